"""Gives the logged runs what their events lack, and adds those that only history has."""

from collections import defaultdict
from collections.abc import Iterator

from poolwatch.model.jobs.books import Tally
from poolwatch.model.jobs.history import Epoch, LastRun
from poolwatch.model.jobs.job import Job
from poolwatch.model.jobs.nulls import apart, at_most, below, first, greatest, least, minus
from poolwatch.model.jobs.records import COMPLETED_STATUS, Schedd
from poolwatch.model.jobs.runs import Run
from poolwatch.model.jobs.stops import VAGUE


def mend(
    job: Job, runs: list[Run], epochs: list[Epoch], last: LastRun | None, schedd: Schedd
) -> None:
    lanes, matched = defaultdict(list), set[int]()
    for run in runs:
        lanes[run.node].append(run.last_sign_at)
    for run in runs:
        if candidates := epochs and [epoch for epoch in epochs if _may_be(run, epoch)]:
            matched.update(epoch.ad.row for epoch in candidates)
            _take_epoch(run, min(candidates, key=lambda each: _distance(run, each)))
        elif run.ended_at is None:
            _find_end(job, run, last, schedd)
        if run.started_at is None:
            # Whether the logs have something of each run that history counts, this one first.
            lane = lanes[run.node]
            is_first = last and len(lane) >= last.ad.starts and run.last_sign_at == least(lane)
            run.started_at = _start_by_history(run, last, bool(is_first)) or run.first_sign_at
        if run.outcome == "lost":
            run.estimated_because = "contact_lost"
        elif not candidates and not run.has_start:
            run.estimated_because = "start_missing"
        elif not candidates and run.ended_at != run.closed_at:
            run.estimated_because = "end_missing"
    runs += (epoch.run for epoch in epochs if epoch.ad.row not in matched)


def _may_be(run: Run, epoch: Epoch) -> bool:
    began = first(run.started_at, run.first_sign_at, run.closed_at)
    return at_most(began, epoch.ad.time + (1 if run.started_at else 30)) and at_most(
        epoch.ad.last_started,
        minus(first(run.closed_at, run.last_sign_at), 0 if run.has_start else 2),
    )


def _distance(run: Run, epoch: Epoch) -> tuple[float | None, float | None]:
    theirs = epoch.run.started_at if run.started_at else epoch.ad.time
    return apart(
        first(run.started_at, run.ended_at, run.first_sign_at), theirs
    ), epoch.run.started_at


def _take_epoch(run: Run, epoch: Epoch) -> None:
    told = epoch.run
    run.agrees_with_epoch = at_most(apart(run.closed_at, epoch.ad.time), 3) and at_most(
        apart(run.started_at, told.started_at), 3
    )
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


def _find_end(job: Job, run: Run, last: LastRun | None, schedd: Schedd) -> None:
    """A run without an end is over, and not going, if anything shows that its end was missed."""
    if last and run.is_last and at_most(minus(last.ad.last_started, 2), run.last_sign_at):
        told = last.run
        run.ended_at = greatest([least([run.last_sign_at, last.ad.time]), told.ended_at])
        run.outcome, run.stopped_by, run.stop_detail = (
            told.outcome,
            told.stopped_by,
            told.stop_detail,
        )
        run.exit_code, run.signal = told.exit_code, told.signal
        run.cpu_seconds = told.cpu_seconds if run.node is None else run.cpu_seconds
    elif last or not run.is_last or job.is_superseded:
        run.ended_at = run.last_sign_at
    else:
        own = (gap for gap in schedd.gaps if gap.is_in_event_log or gap.file_id == run.last_file_id)
        run.ended_at = least(
            gap.started_at for gap in own if at_most(run.last_sign_at, gap.started_at)
        )


def _start_by_history(run: Run, last: LastRun | None, is_first: bool) -> float | None:
    if (
        last
        and run.is_last
        and at_most(last.ad.last_started, run.ended_at if run.closer else run.last_sign_at)
    ):
        return last.ad.last_started
    if last and is_first and at_most(last.ad.first_started, run.last_sign_at):
        return last.ad.first_started
    return None


def only_in_history(
    job: Job, runs: list[Run], last: LastRun, schedd: Schedd, *, is_contradicted: bool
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
    has_loss = (
        not runs
        or job.submitted_at is None
        or lacks_last
        or is_contradicted
        or any(run.is_from_history for run in runs)
        or any(
            at_most(job.began_at, g.started_at) and at_most(g.started_at, job.last_known_at)
            for g in schedd.gaps
        )
    )
    if seconds > 0 and ad.starts > tally.runs + lacks_last and has_loss:
        # History has only the total of a job's earlier runs, so they make one.
        earlier = Run(ad.first_started, minus(ad.first_started, -seconds), nodes=ad.nodes)
        earlier.estimated_because, earlier.is_from_history = "history_only", True
        if not runs:
            earlier.cpu_seconds = minus(ad.total_cpu_seconds, ad.run_cpu_seconds)
        # What a completed job did not commit was lost.
        if not runs and ad.status == COMPLETED_STATUS and ad.committed_seconds:
            uncommitted = minus(ad.wall_seconds, ad.committed_seconds) or 0
            earlier.uncommitted_seconds = max(0, min(seconds, uncommitted))
        yield earlier
