"""Which events of users' logs count. Users can write what they like there, about anyone's job."""

from collections.abc import Container
from dataclasses import replace
from math import inf

from poolwatch.model.jobs import ulog
from poolwatch.model.jobs.nulls import at_most
from poolwatch.model.jobs.records import EVENT_LOG_RANK, Ad, Event, Schedd
from poolwatch.parsers.codes import JobCode


def sifted(
    copies: list[Event], surplus: Container[Event], ads: list[Ad], schedd: Schedd
) -> tuple[list[Event], list[Event], bool]:
    """The events that count; the steps that do not, with the reason; and whether any is only in a
    user's log, so that what the EventLog comes to cover matters."""
    kept = [copy for copy in copies if copy not in surplus] if surplus else copies
    logged = [copy for copy in copies if copy.rank == EVENT_LOG_RANK]
    if len(logged) == len(copies) or not (logged or ads or schedd.coverage):
        return kept, [], bool(kept) and not logged
    ids, torn = {e.id for e in logged}, {(e.code, e.time) for e in logged if e.torn}
    believed, unconfirmed, own_logs = [], [], {e.file_id for e in copies if e in surplus}
    for copy in kept:
        if copy.id in ids or (copy.code, copy.time) in torn:
            believed.append(copy)
            own_logs.update([copy.file_id] if copy.rank != EVENT_LOG_RANK else ())
        else:
            unconfirmed.append(copy)
    known_since = _known_since(logged, ads)
    owners, disbelieved = {each.owner for each in (*logged, *ads)} - {None}, []
    for copy in unconfirmed:
        is_step = copy.code in ulog.STEPS or copy.code == JobCode.CLUSTER_SUBMIT
        is_covered = _is_covered(copy.time, schedd)
        is_anothers_log = copy.time >= known_since and (
            copy.writer not in owners
            if copy.writer and owners
            else bool(logged) and copy.file_id not in own_logs
        )
        # The EventLog never has DAGMan's own events, nor the ads that a job asks for.
        if (is_covered and is_step) or is_anothers_log:
            reason = "not_in_event_log" if is_covered and is_step else "not_the_jobs_log"
            disbelieved += [replace(copy, reason=reason)] * is_step
        elif part := _believable_part(copy, is_covered, schedd):
            believed.append(part)
    return believed, disbelieved, bool(unconfirmed)


def _known_since(logged: list[Event], ads: list[Ad]) -> float:
    """Before the submission that the administrator's logs show, the id was another job's."""
    signs = [(each.time, each.code != ulog.SUBMIT) for each in logged]
    signs += [(ad.queued - 2, False) for ad in ads if ad.queued is not None]
    earliest, is_later_event = min(signs, default=(-inf, True))
    return -inf if is_later_event else earliest


def _is_covered(time: float, schedd: Schedd) -> bool:
    return any(since <= time <= until for since, until in schedd.coverage) and not any(
        gap.is_in_event_log and at_most(gap.started_at, time) and at_most(time, gap.ended_at)
        for gap in schedd.gaps
    )


def _believable_part(copy: Event, is_covered: bool, schedd: Schedd) -> Event | None:
    """Only a user's own log has the ads that the job asks for. They may say whose job it is."""
    named = copy.owner or (copy.noted and copy.noted[0])
    # Without an EventLog, users' logs are all there is, and may well be someone's copies.
    names_another = named and copy.writer and named != copy.writer and schedd.coverage
    if not (is_covered or names_another):
        return copy
    if names_another and copy.code == ulog.AD:
        return None
    return replace(
        copy, universe=None, cores=None, request_cores=None, request_gpus=None, is_routed=False,
        noted=None if names_another else copy.noted,
    )  # fmt: skip
