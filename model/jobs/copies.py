"""One event can have several ids: in another zone, torn, or with a guessed date."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from operator import attrgetter
from typing import NamedTuple

from poolwatch.model.jobs import ulog
from poolwatch.model.jobs.nulls import greatest
from poolwatch.model.jobs.records import EVENT_LOG_RANK, Event

# Zones differ by whole quarters of an hour.
QUARTER = 900
_FARTHEST_FROM_UTC = 14 * 3600
# Of two zones. Only a guessed year can put two copies of an event further apart.
FARTHEST_APART = 26 * 3600
_ANCHORS = {ulog.SUBMIT, ulog.EXECUTE, ulog.EVICTED} | ulog.LEAVES_QUEUE

Log = tuple[str, int]


class Surplus(NamedTuple):
    """A copy that another tells better, and how far its log is off from `other_source`."""

    copy: Event
    zone_error: float | None = None
    other_source: str | None = None


def merged(copies: list[Event]) -> tuple[list[Event], dict[Event, Surplus]]:
    """All the copies, dated in the right zone; and those of them that are surplus."""
    sure = {(e.file_id, e.source_offset) for e in copies if not (e.guessed or e.torn)}
    has_two_logs = len({e.rank and (e.file_id, e.rank) for e in copies}) > 1
    shifts = _shifts(copies) if has_two_logs else {}
    if len(sure) == len(copies) and not shifts:
        return copies, {}
    dated, shifted = list(copies), {}
    for place, copy in enumerate(copies):
        if shift := shifts.get((copy.file_id, copy.rank)):
            dated[place] = replace(copy, time=copy.time - shift[0])
            shifted[dated[place]] = Surplus(copy, *shift)
    return dated, _surplus(dated, shifted)


def _shifts(copies: list[Event]) -> dict[Log, tuple[int, str]]:
    """Of two logs whose records are whole quarters apart, the less trusted or later is wrong."""
    seconds, alike = defaultdict(list), defaultdict(list)
    for copy in sorted(copies, key=attrgetter("time")):
        if copy.code in _ANCHORS and copy.guessed != "hour":
            # The files of an EventLog are one log.
            log = "" if copy.rank == EVENT_LOG_RANK else copy.file_id, copy.rank
            place, second = copy.slot or copy.execute_host or copy.submit_host, int(copy.time)
            seconds[log].append(second)
            alike[copy.code, place, second % QUARTER].append((second, log, copy.source))
    twins: dict[tuple[Log, Log, int], list[str]] = defaultdict(list)
    for group in alike.values():
        times = [second for second, *_ in group]
        for own, own_log, _ in group:
            for other, other_log, source in group[_near(times, own, _FARTHEST_FROM_UTC)]:
                if own_log[0] != other_log[0] and (own_log[1], own) >= (other_log[1], other):
                    twins[own_log, other_log, own - other].append(source)
    if not any(error for *_, error in twins):
        return {}
    proven = defaultdict(list)
    for (own_log, other_log, error), sources in twins.items():
        # Two records can be so far apart by chance. In a wrong zone, all that both logs reach are.
        both = [second - error for second in seconds[own_log]], seconds[other_log]
        since, until = max(map(min, both)), min(map(max, both))
        in_reach = max(sum(since <= second <= until for second in each) for each in both)
        if (len(sources) > 1 or own_log[1] != other_log[1]) and in_reach <= len(sources):
            proven[own_log].append((error != 0, -len(sources), error, min(sources)))
    best = {log: min(errors)[2:] for log, errors in proven.items()}
    return {log: shift for log, shift in best.items() if shift[0]}


def _surplus(copies: list[Event], shifted: dict[Event, Surplus]) -> dict[Event, Surplus]:
    is_reread = len({(copy.file_id, copy.source_offset) for copy in copies}) < len(copies)
    alike, errors = defaultdict(list), defaultdict(list)
    for copy in sorted(copies, key=attrgetter("time")):
        alike[copy.code, copy.node, copy.transfer_type, int(copy.time) % QUARTER].append(copy)
    for group in alike.values():
        suspects = [e for e in group if is_reread or e.guessed or e.torn or e in shifted]
        times = [e.time for e in group]
        for own in suspects:
            reach = math.inf if own.guessed == "year" else FARTHEST_APART
            for other in group[_near(times, own.time, reach)]:
                if own.id != other.id and (worse := _worse(own, other, shifted)):
                    is_same_file = own.file_id == other.file_id
                    errors[worse].append(own.time - other.time if is_same_file else None)
    return {e: shifted.get(e) or Surplus(e, greatest(*own) or None) for e, own in errors.items()}


def _near(times: Sequence[float], time: float, reach: float) -> slice:
    """A job that restarts by the clock has too many alike events to compare each with all."""
    return slice(bisect_left(times, time - reach), bisect_right(times, time + reach))


def _worse(own: Event, other: Event, shifted: dict[Event, Surplus]) -> Event | None:
    """The copy that gives way, if the two are of one event."""
    distance = abs(own.time - other.time)
    if _is_misdated(own, other, distance):
        # Keep the copy from the more trusted log; of two as trusted, the one that was not guessed.
        return other if other.rank > own.rank else own
    is_weaker = (own.torn and not other.torn) or (own in shifted and other not in shifted)
    if distance < 1 and is_weaker:
        return own
    # One record was read twice, in two zones.
    is_same = (own.file_id, own.source_offset) == (other.file_id, other.source_offset)
    is_later = (own.rank, own.time) > (other.rank, other.time)
    return own if is_same and distance <= FARTHEST_APART and is_later else None


def _is_misdated(own: Event, other: Event, distance: float) -> bool:
    if own.file_id == other.file_id or (other.guessed and other.rank == own.rank):
        return False
    if own.guessed == "year":
        one, two = (datetime.fromtimestamp(e.time, UTC).timetuple().tm_yday for e in (own, other))
        return distance > 360 * 86_400 and abs(one - two) in (0, 1, 2, 364, 365)
    return own.guessed == "hour" and distance in (0, 1800, 3600)
