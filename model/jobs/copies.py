"""One event can have several ids: in another zone, torn, or with a guessed date."""

from collections import defaultdict
from datetime import UTC, datetime
from itertools import product
from typing import NamedTuple

from poolwatch.model.jobs.nulls import greatest
from poolwatch.model.jobs.records import (
    EVENT_LOG_RANK,
    EVICTED,
    EXECUTE,
    LEAVES_QUEUE,
    SUBMIT,
    Event,
)

# Zones differ by whole quarters of an hour.
QUARTER = 900
_ANCHORS = {SUBMIT, EXECUTE, EVICTED} | LEAVES_QUEUE

Log = tuple[str, int]


class Shift(NamedTuple):
    """How far a log is off from `other_source`."""

    zone_error: float | None
    other_source: str | None


def merged(copies: list[Event]) -> tuple[list[Event], dict[int, Shift]]:
    """All the copies, dated in the right zone; and the rows that another copy tells better."""
    is_plain = not any(copy.guessed or copy.torn for copy in copies)
    is_reread = len({(copy.file_id, copy.source_offset) for copy in copies}) < len(copies)
    shifts = _shifts(copies) if len({_log_of(copy) for copy in copies}) > 1 else {}
    if is_plain and not is_reread and not shifts:
        return copies, {}
    shifted = {
        copy.row: shift for copy in copies if (shift := shifts.get((copy.file_id, copy.rank)))
    }
    dated = [
        copy._replace(time=copy.time - (shifted[copy.row].zone_error or 0))
        if copy.row in shifted
        else copy
        for copy in copies
    ]
    return dated, _surplus(dated, shifted, is_reread)


def _log_of(copy: Event) -> Log:
    """The files of an EventLog are one log."""
    return "" if copy.rank == EVENT_LOG_RANK else copy.file_id, copy.rank


def _shifts(copies: list[Event]) -> dict[Log, Shift]:
    """Of two logs whose records are whole quarters apart, the less trusted or later is wrong."""
    seconds, alike = defaultdict(list), defaultdict(list)
    for copy in copies:
        if copy.code in _ANCHORS and copy.guessed != "hour":
            place = copy.slot or copy.execute_host or copy.submit_host
            seconds[_log_of(copy)].append(int(copy.time))
            alike[copy.code, place, int(copy.time) % QUARTER].append(copy)
    twins: dict[tuple[Log, Log, int], list[str]] = defaultdict(list)
    for own, other in (pair for group in alike.values() for pair in product(group, repeat=2)):
        error, logs = int(own.time) - int(other.time), (_log_of(own), _log_of(other))
        if (
            logs[0][0] != logs[1][0]
            and abs(error) <= 14 * 3600
            and (own.rank, error) >= (other.rank, 0)
        ):
            twins[*logs, error].append(other.source)
    proven = defaultdict(list)
    for (own_log, other_log, error), sources in twins.items():
        # Two records can be so far apart by chance. In a wrong zone, all that both logs reach are.
        both = [second - error for second in seconds[own_log]], seconds[other_log]
        since, until = max(map(min, both)), min(map(max, both))
        in_reach = max(sum(since <= second <= until for second in each) for each in both)
        if (len(sources) > 1 or own_log[1] != other_log[1]) and in_reach <= len(sources):
            proven[own_log].append((error != 0, -len(sources), error, min(sources)))
    best = {log: min(errors)[2:] for log, errors in proven.items()}
    return {log: Shift(error, source) for log, (error, source) in best.items() if error}


def _surplus(copies: list[Event], shifted: dict[int, Shift], is_reread: bool) -> dict[int, Shift]:
    alike = defaultdict(list)
    for copy in copies:
        alike[copy.code, copy.node, copy.transfer_type, int(copy.time) % QUARTER].append(copy)
    reread_errors = defaultdict(list)
    for group in alike.values():
        suspects = [e for e in group if is_reread or e.guessed or e.torn or e.row in shifted]
        for own, other in product(suspects, group):
            if own.id != other.id and (worse := _worse(own, other, shifted)):
                is_same_file = own.file_id == other.file_id
                reread_errors[worse.row].append(own.time - other.time if is_same_file else None)
    return {
        row: shifted.get(row) or Shift(greatest(errors) or None, None)
        for row, errors in reread_errors.items()
    }


def _worse(own: Event, other: Event, shifted: dict[int, Shift]) -> Event | None:
    """The copy that gives way, if the two are of one event."""
    distance = abs(own.time - other.time)
    if _is_misdated(own, other, distance):
        # Keep the copy from the more trusted log; of two as trusted, the one that was not guessed.
        return other if other.rank > own.rank else own
    if distance < 1 and own.torn and not other.torn:
        return own
    if distance < 1 and own.row in shifted and other.row not in shifted:
        return own
    # One record was read twice, in two zones.
    is_same = (own.file_id, own.source_offset) == (other.file_id, other.source_offset)
    is_later = (own.rank, own.time) > (other.rank, other.time)
    return own if is_same and distance <= 26 * 3600 and is_later else None


def _is_misdated(own: Event, other: Event, distance: float) -> bool:
    if own.file_id == other.file_id or (other.guessed and other.rank == own.rank):
        return False
    if own.guessed == "year":
        days = abs(_day_of_year(own.time) - _day_of_year(other.time))
        return distance > 360 * 86_400 and days in (0, 1, 2, 364, 365)
    return own.guessed == "hour" and distance in (0, 1800, 3600)


def _day_of_year(at: float) -> int:
    return datetime.fromtimestamp(at, UTC).timetuple().tm_yday
