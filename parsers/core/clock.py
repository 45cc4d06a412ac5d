"""Turns stamps into instants, finding the year and the pass of the repeated hour in the log."""

from calendar import isleap
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from zoneinfo import ZoneInfo

from poolwatch.parsers.core.context import Context
from poolwatch.parsers.core.stamps import Stamp, read_stamp
from poolwatch.parsers.core.state import ClockState
from poolwatch.parsers.events.base import Guess

DAY = 86_400
# Many processes append to a log, so stamps step back a little.
DISORDER_SECONDS = 120
# A stamp this close to the one before shares its year without further evidence.
STEADY_DAYS = range(-1, 8)
# Logs appended to one another step back by the length of a job, which is no turn of the year.
MOST_DAYS_BACK = 90
# A file time this close to the last stamp was set by the writer, not by a copy.
MTIME_SLACK = 300
# In the repeated hour, this many records are searched for the end of a run.
MAX_CLUES = 10
_SECONDS = {f":{second:02}": second for second in range(60)}


class Clue(NamedTuple):
    """What one record says about time."""

    stamp: Stamp
    # The Unix time at which a run ended, and how long it had lasted.
    ended: int | None = None
    run_seconds: int | None = None
    # Finds the stamp of that run's start, if it is shortly before the given offset.
    find_start: Callable[[int], Stamp | None] = lambda _: None


class Clock:
    def __init__(
        self, context: Context, state: ClockState, clues_from: Callable[[int], Iterator[Clue]]
    ) -> None:
        self._context, self._state, self._clues_from = context, state, clues_from
        self._zone = context.site.zone
        # What to add to the last instant whose hour was a guess. Ids are made without it, as they
        # must stay what they were before runs' lengths were used as evidence.
        self.correction = 0
        # A cache of the last stamp's minute, as text and as Unix time. None in a repeated hour.
        self.minute: tuple[str, int] | None = None

    def resolve(self, stamp: Stamp, offset: int) -> tuple[int, Guess | None]:
        """The Unix time of the record at `offset`, and the part of it that is a guess."""
        state, self.minute = self._state, None
        year, year_guessed = (stamp.year, False) if stamp.year else self._year(stamp, offset)
        instant, again = stamp.instants(year, self._zone)
        guess: Guess | None = None
        if instant != again:
            first = instant
            instant, guess = self._choose_hour(first, again, year, offset)
            is_wrong = instant == first and self._is_second_pass(first, again, year, offset, guess)
            self.correction, guess = (again - first, "hour") if is_wrong else (0, guess)
        state.last, state.year, state.year_guessed = instant, year, year_guessed
        return instant, "year" if year_guessed else guess

    def resolve_text(self, text: str, offset: int) -> tuple[int, Guess | None]:
        """Like `resolve`, for a stamp as text. It is quick if the minute is the last stamp's."""
        state, minute, second = self._state, text[:-3], _SECONDS.get(text[-3:])
        if second is not None and self.minute and self.minute[0] == minute:
            state.last = self.minute[1] + second
            return state.last, "year" if state.year_guessed else None
        if second is not None and (dated := _dated_minute(minute, self._zone)):
            state.year, start = dated
            state.last, state.year_guessed, self.minute = start + second, False, (minute, start)
            return state.last, None
        instant, guess = self.resolve(stamp := read_stamp(text), offset)
        if second is not None and stamp.instants(state.year or 0, self._zone) == (instant, instant):
            self.minute = minute, instant - second
        return instant, guess

    def peek(self, stamp: Stamp, offset: int) -> tuple[int, Guess | None]:
        """Like `resolve`, but later stamps are read as if this one had not been."""
        clock = Clock(self._context, replace(self._state), self._clues_from)
        instant, guess = clock.resolve(stamp, offset)
        return instant + clock.correction, guess

    def anchor(self, instant: int) -> None:
        """Take the time of an EventLog's header as that of the stamp before the next."""
        if not self._context.site.year:
            state, self.minute = self._state, None
            state.last, state.year_guessed = instant, False
            state.year = datetime.fromtimestamp(instant, self._zone).year

    def _year(self, stamp: Stamp, offset: int) -> tuple[int, bool]:
        state, override = self._state, self._context.site.year
        if state.last is None or state.year is None:
            return (override, False) if override else self._search_year(offset)
        following = state.year
        if not self._is_steady(stamp, following, state.last):
            before = datetime.fromtimestamp(state.last, self._zone)
            following = before.year + _step(before.month, before.day, stamp)[1]
            if not override and not self._is_steady(stamp, following, state.last):
                return self._search_year(offset, fallback=following)
        return following, state.year_guessed

    def _is_steady(self, stamp: Stamp, year: int, last: int) -> bool:
        try:
            return (stamp.instants(year, self._zone)[0] - last) // DAY in STEADY_DAYS
        except ValueError:
            return False

    def _search_year(self, offset: int, fallback: int | None = None) -> tuple[int, bool]:
        """Read on to the first record with a year, counting the New Years on the way.

        After a break in the stamps, `fallback` is the likeliest year, and the search ends at the
        next break, whose evidence would be no better.
        """
        last: Stamp | None = None
        new_years, leap_day_after = 0, None
        for stamp, ended, *_ in self._clues_from(offset):
            if last and (last.month != stamp.month or last.day != stamp.day):
                days, turned = _step(last.month, last.day, stamp)
                if fallback and days not in STEADY_DAYS:
                    return fallback, self._state.year_guessed
                new_years += turned
            last = stamp
            if stamp.year:
                return stamp.year - new_years, False
            if ended is not None:
                return self._latest_year(stamp, ended + 30 * DAY) - new_years, False
            if stamp.month == 2 and stamp.day == 29:
                leap_day_after = new_years
        if last is None:
            raise ValueError("no such date")
        written_at = self._context.written_at()
        year = self._latest_year(last, written_at + DAY)
        if any(abs(at - written_at) <= MTIME_SLACK for at in last.instants(year, self._zone)):
            return year - new_years, False
        if fallback:
            return fallback, self._state.year_guessed
        year -= new_years
        while leap_day_after is not None and not isleap(year + leap_day_after):
            year -= 1
        return year, True

    def _latest_year(self, stamp: Stamp, limit: float) -> int:
        newest = datetime.fromtimestamp(limit, UTC).year + 1
        for year in range(newest, newest - 9, -1):
            with suppress(ValueError):
                if stamp.instants(year, self._zone)[0] <= limit:
                    return year
        raise ValueError("the stamp has no year, and the file's time gives none; use --year")

    def _choose_hour(
        self, first: int, again: int, year: int, offset: int
    ) -> tuple[int, Guess | None]:
        """Choose between the two readings of a stamp in the repeated hour."""
        clues = self._clues_from(offset)
        own, last = next(clues, None), self._state.last
        if own and own.ended is not None:
            return min(first, again, key=lambda instant: abs(instant - (own.ended or 0))), None
        if last is not None and first < last - DISORDER_SECONDS:
            return again, None
        if last is not None and first <= last + DISORDER_SECONDS:
            return first, None
        latest = first
        for stamp, ended, run_seconds, _ in clues:
            early, late = stamp.instants(stamp.year or year, self._zone)
            if early < latest - DISORDER_SECONDS:
                return first, None
            if ended is not None or (run_seconds is not None and early == late):
                run_began = (early if ended is None else ended) - (run_seconds or 0)
                return (again if again <= run_began + DISORDER_SECONDS else first), "hour"
            if early == late:
                # Only the second pass runs on into the next hour without a break.
                ran_on = early - (latest + again - first) <= MTIME_SLACK
                return (again if ran_on else first), "hour"
            latest = early
        just_written = abs(self._context.written_at() - (latest + again - first)) <= MTIME_SLACK
        return (again if just_written else first), "hour"

    def _is_second_pass(
        self, first: int, again: int, year: int, offset: int, guess: Guess | None
    ) -> bool:
        """From 24.8 a 005 has no UTC time. A run's start and length still show when it ended."""
        state, hour = self._state, again - first
        if state.second_pass_from and -DISORDER_SECONDS <= first - state.second_pass_from < hour:
            return True
        with suppress(ValueError):
            if guess and self._run_ends_in_second_pass(first, year, offset):
                state.second_pass_from = first
        return state.second_pass_from == first

    def _run_ends_in_second_pass(self, latest: int, year: int, offset: int) -> bool:
        """Only the records that follow without a pause are sure to be of the same pass."""
        for stamp, _, run_seconds, find_start in islice(self._clues_from(offset), MAX_CLUES):
            early, late = stamp.instants(stamp.year or year, self._zone)
            if early == late or abs(early - latest) > DISORDER_SECONDS:
                break
            if run_seconds is not None and (start := find_start(offset)):
                ends = [at + run_seconds for at in start.instants(start.year or year, self._zone)]
                return all(abs(end - late) < abs(end - early) for end in ends)
            latest = early
        return False


@lru_cache(maxsize=8192)
def _dated_minute(text: str, zone: ZoneInfo) -> tuple[int, int] | None:
    """The year and Unix time of a minute, if it has a year and is in no repeated hour."""
    with suppress(ValueError):
        if (stamp := read_stamp(f"{text}:00")).year:
            first, again = stamp.instants(stamp.year, zone)
            return (stamp.year, first) if first == again else None
    return None


def _step(month: int, day: int, stamp: Stamp) -> tuple[int, int]:
    """The days from a date to a yearless stamp, and the New Years passed: 1, 0 or -1."""
    within_year = (date(2000, stamp.month, stamp.day) - date(2000, month, day)).days
    days = (within_year + MOST_DAYS_BACK) % 366 - MOST_DAYS_BACK
    return days, (days - within_year) // 366
