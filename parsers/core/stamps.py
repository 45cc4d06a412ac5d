"""Time stamps as logs spell them, and the instants that they can stand for."""

import re
from datetime import UTC, datetime, timedelta, timezone
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

YEARS = range(1990, 2100)
# Those years as Unix times, to within a day.
INSTANTS = range((YEARS.start - 1970) * 31_556_952, (YEARS.stop - 1970) * 31_556_952)

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_FRACTION = r"(?:[.,]\d{1,9})?"
_ZONE = r"(?P<zone>Z|[+-]\d\d:?\d\d)"
_CLOCK = r"(?P<hour>\d\d):(?P<minute>\d\d):(?P<second>\d\d)" + _FRACTION + _ZONE + "?"
_MONTH_NAME = rf"(?P<month_name>(?i:{'|'.join(_MONTHS)}))[a-z]{{0,6}}"
_EPOCH = r"(?P<epoch>\d{10})" + _FRACTION

# HTCondor's own forms, and those of DEBUG_TIME_FORMAT that can be read in only one way.
_FORMS = (
    r"(?P<month>\d\d?)/(?P<day>\d\d?)(?:/(?P<year>\d{4}|\d\d))? +" + _CLOCK,
    r"(?P<year>\d{4})[-/](?P<month>\d\d)[-/](?P<day>\d\d)[ T]" + _CLOCK,
    _EPOCH + "(?= )",
    rf"\({_EPOCH}\)",
    rf"(?:[A-Z][a-z]{{2}} )?{_MONTH_NAME} +(?P<day>\d\d?) {_CLOCK}(?: (?P<year>\d{{4}})(?= ))?",
)
_DIRECTIVES = {
    "Y": r"(?P<year>\d{4})",
    "y": r"(?P<year>\d\d)",
    "m": r"(?P<month>\d\d?)",
    "b": _MONTH_NAME,
    "B": _MONTH_NAME,
    "d": r"(?P<day>\d\d?)",
    "e": r" ?(?P<day>\d\d?)",
    "H": r"(?P<hour>\d\d?)",
    "I": r"(?P<hour>\d\d?)",
    "p": r"(?P<half>[AP]M)",
    "M": r"(?P<minute>\d\d)",
    "S": r"(?P<second>\d\d)" + _FRACTION,
    "s": _EPOCH,
    "z": _ZONE,
    "Z": r"[A-Z]{2,5}",
    "a": r"[A-Za-z]+",
    "A": r"[A-Za-z]+",
    "%": "%",
}
_SHORTHANDS = {"%F": "%Y-%m-%d", "%D": "%m/%d/%y", "%T": "%H:%M:%S", "%c": "%a %b %e %H:%M:%S %Y"}


class Stamp(NamedTuple):
    year: int | None
    month: int
    day: int
    hour: int
    minute: int
    second: int
    utc_offset: int | None = None

    def instants(self, year: int, zone: ZoneInfo) -> tuple[int, int]:
        """Its Unix times in that year. They differ only in the hour that autumn repeats."""
        _, month, day, hour, minute, second, utc_offset = self
        first, again = _minute_starts(year, month, day, hour, minute, utc_offset, zone)
        return first + second, again + second


@lru_cache(maxsize=1024)
def _minute_starts(
    year: int, month: int, day: int, hour: int, minute: int, utc_offset: int | None, zone: ZoneInfo
) -> tuple[int, int]:
    if year not in YEARS:
        raise ValueError(f"the year {year} is outside {YEARS[0]} to {YEARS[-1]}")
    written_in = zone if utc_offset is None else timezone(timedelta(seconds=utc_offset))
    local = datetime(year, month, day, hour, minute, tzinfo=written_in)
    first = int(local.timestamp())
    return first, max(first, int(local.replace(fold=1).timestamp()))


class StampReader:
    """Finds and reads stamps: HTCondor's usual forms, or one `strftime` format."""

    def __init__(self, time_format: str | None = None) -> None:
        forms = (_translate(time_format),) if time_format else _FORMS
        self._forms = [re.compile(form) for form in forms]
        self.pattern = "|".join(re.sub(r"\(\?P<\w+>", "(?:", form) for form in forms)

    def read(self, text: str) -> Stamp:
        for form in self._forms:
            # Some forms look ahead for the space that follows a stamp.
            if (found := form.match(text + " ")) and found.end() >= len(text):
                return _stamp(found.groupdict())
        raise ValueError(f"{text!r} is not a time stamp")


@lru_cache
def stamp_reader(time_format: str | None = None) -> StampReader:
    return StampReader(time_format)


def _translate(time_format: str) -> str:
    spelt_out = re.sub("%.", lambda found: _SHORTHANDS.get(found[0], found[0]), time_format)
    pieces = re.split("%-?(.)", spelt_out.strip().strip('"').strip())
    directives = pieces[1::2]
    if unknown := set(directives) - set(_DIRECTIVES):
        raise ValueError(f"%{min(unknown)} is not supported in a time format")
    pieces[0::2] = [re.escape(literal) for literal in pieces[0::2]]
    pieces[1::2] = [_DIRECTIVES[directive] for directive in directives]
    pattern = "".join(pieces)
    names = re.findall(r"\(\?P<([a-z]+)", pattern)
    complete = "epoch" in names or {"month", "day", "hour", "minute"} <= set(names)
    if not complete or len(names) != len(set(names)):
        raise ValueError("a time format needs month, day, hour and minute, once each")
    return pattern


def _stamp(parts: dict[str, str]) -> Stamp:
    if epoch := parts.get("epoch"):
        at = datetime.fromtimestamp(int(epoch), UTC)
        return Stamp(at.year, at.month, at.day, at.hour, at.minute, at.second, 0)
    year = int(parts["year"]) if parts.get("year") else None
    if year is not None and year < 100:
        year += 1900 if year >= 90 else 2000
    name = parts.get("month_name")
    month = _MONTHS.index(name.lower()) + 1 if name else int(parts["month"])
    hour, second = int(parts["hour"]), int(parts.get("second") or 0)
    if half := parts.get("half"):
        hour = hour % 12 + (12 if half == "PM" else 0)
    if not 1 <= month <= 12:
        raise ValueError(f"there is no month {month}; if days come first, set the time format")
    if second > 60:
        raise ValueError(f"there is no second {second}")
    offset = _utc_offset(parts["zone"]) if parts.get("zone") else None
    return Stamp(year, month, int(parts["day"]), hour, int(parts["minute"]), second, offset)


def _utc_offset(zone: str) -> int:
    if zone == "Z":
        return 0
    seconds = int(zone[1:3]) * 3600 + int(zone[-2:]) * 60
    return -seconds if zone[0] == "-" else seconds


@lru_cache(maxsize=64)
def read_stamp(text: str) -> Stamp:
    if len(text) == 19 and text[4] == "-" and text[17] < "6":
        # The usual form, by position: this runs once for most events.
        date = int(text[:4]), int(text[5:7]), int(text[8:10])
        return Stamp(*date, int(text[11:13]), int(text[14:16]), int(text[17:]))
    return stamp_reader().read(text)
