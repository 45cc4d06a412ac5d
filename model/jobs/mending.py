"""Gives the logged runs what their events lack, and adds those that only history has."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from math import inf

from poolwatch.model.jobs.books import Tally
from poolwatch.model.jobs.history import Epoch, LastRun
from poolwatch.model.jobs.job import Job
from poolwatch.model.jobs.nulls import apart, at_most, below, first, greatest, least, minus
from poolwatch.model.jobs.records import COMPLETED_STATUS, Ad, Gap
from poolwatch.model.jobs.run import Run
from poolwatch.model.jobs.stops import VAGUE


def mend(
    job: Job, runs: list[Run], epochs: list[Epoch], last: LastRun | None, gaps: list[Gap]
) -> None:
    matched, lanes = set[Ad](), defaultdict(list)
    for run in runs if last else ():
        lanes[run.node].append(run.last_sign_at)
    # Starts may be out of order. The earliest from each epoch on is not, and can be bisected.
    starts = [ad.last_started or inf for ad, _ in epochs]
    earliest_starts = [*accumulate(reversed(starts), min)][::-1]
    for run in runs:
        if candidates := epochs and _overlapping(run, epochs, earliest_starts):
            matched.update(epoch.ad for epoch in candidates)
            _take_epoch(run, min(candidates, key=lambda each: _distance(run, each)))
        elif run.ended_at is None:
            _find_end(job, run, last, gaps)
        if run.started_at is None:
            booked = last and _start_by_history(run, last.ad, lanes[run.node])
            run.started_at = booked or run.first_sign_at
        if run.outcome == "lost":
            run.estimated_because = "contact_lost"
        elif not candidates and not run.opening:
            run.estimated_because = "start_missing"
        elif not candidates and run.ended_at != run.closed_at:
            run.estimated_because = "end_missing"
    runs += [run for ad, run in epochs if ad not in matched]


def _overlapping(run: Run, epochs: list[Epoch], earliest_starts: list[float]) -> list[Epoch]:
    began = first(run.started_at, run.first_sign_at, run.closed_at)
    ended = minus(first(run.closed_at, run.last_sign_at), 0 if run.opening else 2)
    if began is None or ended is None:
        return []
    leeway = 1 if run.started_at else 30
    since = bisect_left(epochs, began, key=lambda epoch: epoch.ad.time + leeway)
    near = epochs[since : bisect_right(earliest_starts, ended)]
    return [epoch for epoch in near if at_most(epoch.ad.last_started, ended)]


def _distance(run: Run, epoch: Epoch) -> tuple[float | None, float | None]:
    theirs = epoch.run.started_at if run.started_at else epoch.ad.time
    own = first(run.started_at, run.ended_at, run.first_sign_at)
    return apart(own, theirs), epoch.run.started_at


def _take_epoch(run: Run, epoch: Epoch) -> None:
    told = epoch.run
    errors = apart(run.closed_at, epoch.ad.time), apart(run.started_at, told.started_at)
    run.agrees_with_epoch = all(at_most(error, 3) for error in errors)
    if run.stopped_by in VAGUE and told.stopped_by != "unknown":
        run.stopped_by = told.stopped_by
    if run.is_from_users_logs:
        run.cores, run.gpus = first(told.cores, run.cores), first(told.gpus, run.gpus)
    if run.node is None:
        run.cpu_seconds = first(run.cpu_seconds, told.cpu_seconds)
    for name in _FROM_EPOCH:
        setattr(run, name, first(getattr(run, name), getattr(told, name)))


_FROM_EPOCH = (
    "started_at", "ended_at", "outcome", "stopped_by", "stop_detail", "exit_code", "signal",
    "checkpoint_at", "cores", "gpus", "memory_mb", "remote_pool",
)  # fmt: skip


def _find_end(job: Job, run: Run, last: LastRun | None, gaps: list[Gap]) -> None:
    """A run without an end is over, and not going, if anything shows that its end was missed."""
    if last and run.is_last and at_most(minus(last.ad.last_started, 2), run.last_sign_at):
        told = last.run
        run.ended_at = greatest(least(run.last_sign_at, last.ad.time), told.ended_at)
        run.outcome, run.stopped_by = told.outcome, told.stopped_by
        run.stop_detail, run.exit_code, run.signal = told.stop_detail, told.exit_code, told.signal
        run.cpu_seconds = told.cpu_seconds if run.node is None else run.cpu_seconds
    elif last or not run.is_last or job.is_superseded:
        run.ended_at = run.last_sign_at
    else:
        own = (gap for gap in gaps if gap.is_in_event_log or gap.file_id == run.last_file_id)
        run.ended_at = least(*(at for at, *_ in own if at_most(run.last_sign_at, at)))


def _start_by_history(run: Run, ad: Ad, signs: list[float | None]) -> float | None:
    if run.is_last and at_most(ad.last_started, run.ended_at if run.closer else run.last_sign_at):
        return ad.last_started
    # Whether the logs have a sign of each run that history counts, and this one's comes first.
    is_first = len(signs) >= ad.starts and run.last_sign_at == least(*signs)
    return ad.first_started if is_first and at_most(ad.first_started, run.last_sign_at) else None


def only_in_history(
    job: Job, runs: list[Run], last: LastRun, gaps: list[Gap], is_contradicted: bool
) -> Iterator[Run]:
    ad, tally = last.ad, Tally(runs)
    if ad.starts <= tally.runs or ad.last_started is None:
        return
    ended_before = not runs or at_most(tally.last_end, ad.last_started)
    if runs and tally.last_start is None and ended_before and not last.never_ran:
        return
    began_before = not runs or below(tally.last_start, ad.last_started - 2)
    if lacks_last := began_before and ended_before and not last.never_ran:
        yield last.run
    of_last = last.seconds if lacks_last or last.never_ran else 0
    seconds = minus(ad.wall_seconds, (tally.seconds or 0) + of_last) or 0
    # NumJobStarts can exceed the starts in a complete log, so there must be a sign of loss.
    has_gap = any(at_most(job.began_at, at) and at_most(at, job.last_known_at) for at, *_ in gaps)
    is_partial = not (runs and job.submission) or any(run.is_from_history for run in runs)
    has_loss = has_gap or is_partial or lacks_last or is_contradicted
    if seconds > 0 and ad.starts > tally.runs + lacks_last and has_loss:
        # History has only the total of a job's earlier runs, so they make one.
        earlier = Run(ad.first_started, minus(ad.first_started, -seconds), nodes=ad.nodes)
        earlier.estimated_because, earlier.is_from_history = "history_only", True
        if not runs:
            earlier.cpu_seconds = minus(ad.total_cpu_seconds, ad.cpu_seconds)
        # What a completed job did not commit was lost.
        if not runs and ad.status == COMPLETED_STATUS and ad.committed_seconds:
            uncommitted = minus(ad.wall_seconds, ad.committed_seconds) or 0
            earlier.uncommitted_seconds = max(0, min(seconds, uncommitted))
        yield earlier
