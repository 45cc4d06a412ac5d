"""The span of time that a report covers."""

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from poolwatch.parsers.core.stamps import YEARS
from poolwatch.parsers.errors import ExplainedError

WEEK_SECONDS = 7 * 86_400


class Period(BaseModel):
    """From `since` up to but not including `until`. The period before runs from `before`.

    All are Unix times, since Python subtracts local times without regard to clock changes.
    """

    label: str
    zone: str
    before: float
    since: float
    until: float

    @property
    def edges(self) -> tuple[datetime, datetime]:
        return datetime.fromtimestamp(self.since, UTC), datetime.fromtimestamp(self.until, UTC)

    @classmethod
    def last_week(cls, now: float, zone: ZoneInfo) -> Self:
        today = datetime.fromtimestamp(now, zone).date()
        return cls.week(f"{today - timedelta(weeks=1):%G-W%V}", zone)

    @classmethod
    def last_month(cls, now: float, zone: ZoneInfo) -> Self:
        first = datetime.fromtimestamp(now, zone).date().replace(day=1)
        return cls.month(f"{first - timedelta(days=1):%Y-%m}", zone)

    @classmethod
    def week(cls, text: str, zone: ZoneInfo) -> Self:
        year, week = _numbers(r"(\d{4})(?:[-/ ]?W|[-/])(\d\d?)", text, "an ISO week, like 2026-W51")
        try:
            monday = date.fromisocalendar(year, week, 1)
        except ValueError:
            raise ExplainedError(f"{year} has no week {week}") from None
        return cls._of_days(
            f"{monday:%G-W%V}", zone, *(monday + timedelta(weeks=n) for n in (-1, 0, 1))
        )

    @classmethod
    def month(cls, text: str, zone: ZoneInfo) -> Self:
        year, month = _numbers(r"(\d{4})[-/](0?[1-9]|1[0-2])", text, "a month, like 2026-12")
        months = (divmod(year * 12 + month - 1 + n, 12) for n in (-1, 0, 1))
        return cls._of_days(f"{year}-{month:02}", zone, *(date(y, m + 1, 1) for y, m in months))

    @classmethod
    def between(cls, start: str, end: str | None, now: float, zone: ZoneInfo) -> Self:
        since, until = instant(start, zone), instant(end, zone) if end else int(now)
        if until <= since:
            raise ExplainedError("--to must be later than --from; the period ends just before it")
        label = " to ".join(
            f"{datetime.fromtimestamp(edge, zone):%Y-%m-%d %H:%M:%S}".removesuffix(
                ":00"
            ).removesuffix(" 00:00")
            for edge in (since, until)
        )
        return cls(label=label, zone=zone.key, before=2 * since - until, since=since, until=until)

    @classmethod
    def ending(cls, last_at: float, zone: str, seconds: int = WEEK_SECONDS) -> Self:
        """The time up to a last event, which is within it."""
        until = int(last_at) + 1
        return cls(label="", zone=zone, before=until - seconds, since=until - seconds, until=until)

    @classmethod
    def _of_days(cls, label: str, zone: ZoneInfo, *days: date) -> Self:
        before, since, until = (datetime.combine(day, time(), zone).timestamp() for day in days)
        return cls(label=label, zone=zone.key, before=before, since=since, until=until)

    def local(self, at: float) -> datetime:
        return datetime.fromtimestamp(at, ZoneInfo(self.zone))


def instant(text: str, zone: ZoneInfo) -> float:
    """A date or time, which is in `zone` unless it says otherwise."""
    try:
        at = _parsed(" ".join(text.split()))
    except ValueError:
        at = None
    if at is None or at.year not in range(1970, YEARS.stop + 1):
        raise ExplainedError(f"{text!r} is not an ISO time, like 2026-03-04 or 2026-03-04T09:15Z")
    return (at if at.tzinfo else at.replace(tzinfo=zone)).timestamp()


def _parsed(text: str) -> datetime:
    """ISO with loose punctuation, and the other forms that we print. None is ambiguous."""
    if re.fullmatch(r"\d{10}(\.\d+)?|\d(\.\d+)?e\+09", text):
        return datetime.fromtimestamp(float(text), UTC)
    if text[:1].isalpha():
        return datetime.strptime(text, "%a %d %b %Y %H:%M")  # noqa: DTZ007
    text = re.sub(
        r"^(\d{4})[-/](\d\d?)(?:[-/](\d\d?)|$)",
        lambda day: f"{day[1]}-{day[2]:0>2}-{day[3] or 1:0>2}",
        text.upper(),
    )
    text = re.sub(r"(?<=[ T])(?=\d:)", "0", text)
    return datetime.fromisoformat(re.sub(r" ?(UTC|GMT)$", "Z", text))


def _numbers(pattern: str, text: str, wanted: str) -> tuple[int, int]:
    found = re.fullmatch(pattern, text.strip(), re.IGNORECASE)
    if not found or int(found[1]) not in YEARS:
        raise ExplainedError(f"{text!r} is not {wanted}")
    return int(found[1]), int(found[2])
