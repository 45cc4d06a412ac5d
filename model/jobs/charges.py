"""Each run's size and waste, on which bills rest."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from poolwatch.model.jobs.claims import Request
from poolwatch.model.jobs.job import Job
from poolwatch.model.jobs.nulls import at_most, first, least, minus
from poolwatch.model.jobs.records import AD
from poolwatch.model.jobs.runs import Run

MOST_NODES = 10_000


class Hinted(NamedTuple):
    """What a job's other events say, for a run whose own do not give its size."""

    cores: float | None = None
    gpus: float | None = None
    request_cores: float | None = None
    was_resized: bool = False


_NO_HINTS = Hinted()


def by_node(job: Job, runs: list[Run]) -> Iterator[Run]:
    """History tells of a parallel job as a whole, and some logs lack the events of its nodes."""
    for run in runs:
        nodes = first(run.nodes, job.history and job.history.nodes) if run.node is None else None
        if nodes and nodes > 1:
            share = None if run.cpu_seconds is None else run.cpu_seconds / nodes
            for node in range(round(min(nodes, MOST_NODES))):
                yield replace(run, node=node, cpu_seconds=share, slot=None, machine=None)
        else:
            yield run


def size(run: Run, job: Job, request: Request) -> None:
    history, hinted = job.history, _hinted(job, run) if run.cores is None else _NO_HINTS
    allocated = run.cores
    if history and history.cores is not None:
        outranks = run.is_from_users_logs and run.is_last and job.last_ad and run.node is None
        # Another run's allocation says nothing if the request has changed.
        if outranks or (allocated is None and (run.is_last or not hinted.was_resized)):
            allocated = history.cores
    asked_gpus = request.gpus if run.cores is None else None
    run.gpus = first(run.gpus, history and history.gpus, hinted.gpus, asked_gpus) or 0
    run.memory_mb = first(run.memory_mb, history and history.memory_mb)
    run.request_memory_mb = first(run.request_memory_mb, request.memory_mb)
    how, run.cores = (None, allocated) if allocated is not None else _estimate(run, hinted, request)
    run.estimated_because, run.has_size = run.estimated_because or how, how != "cores_assumed"
    # A job can keep more cores busy than it was given, but not more than a machine has.
    seconds = first(minus(run.ended_at, run.started_at), 30 * 86_400) or 0
    if not at_most(0, run.cpu_seconds) or not at_most(
        run.cpu_seconds, (seconds + 60) * max(256, 4 * (run.cores or 0))
    ):
        run.cpu_seconds = None


def _estimate(run: Run, hinted: Hinted, request: Request) -> tuple[str, float]:
    if hinted.cores is not None and not hinted.was_resized:
        return "cores_of_another_run", hinted.cores
    asked = first(run.request_cores, hinted.request_cores, request.cores)
    return ("cores_assumed", 1) if asked is None else ("cores_requested", asked)


def _hinted(job: Job, run: Run) -> Hinted:
    times = defaultdict(list)
    for step in job.steps:
        times[step.cores, step.gpus, step.request_cores].append(step.time)
    for hint in job.hints:
        times[hint.cores if hint.code == AD else None, None, hint.request_cores].append(hint.time)
    at = run.started_at
    distances = {
        told: 0 if at is None else max(min(own) - at, at - max(own), 0)
        for told, own in times.items()
        if told[0] is not None or told[2] is not None
    }
    cores, gpus, request_cores = (
        least(
            (distance, told[part]) for told, distance in distances.items() if told[part] is not None
        )
        for part in range(3)
    )
    was_resized = len({told[2] for told in distances} - {None}) > 1
    return Hinted(
        cores and cores[1], gpus and gpus[1], request_cores and request_cores[1], was_resized
    )


def waste(run: Run) -> None:
    """Work is lost back to the run's last checkpoint."""
    if run.outcome == "completed":
        run.wasted_on = "failed" if run.exit_code or run.signal is not None else None
    elif run.outcome not in ("running", "unknown"):
        run.wasted_on = run.outcome
    if run.wasted_on and run.started_at is not None:
        run.wasted_seconds = max(
            0, minus(run.ended_at, max(run.started_at, run.checkpoint_at or 0)) or 0
        )
    elif not run.wasted_on:
        run.wasted_seconds = 0 if run.outcome == "completed" else run.uncommitted_seconds
    if run.uncommitted_seconds:
        run.wasted_on = "unknown"
    elif at_most(run.ended_at, run.checkpoint_at):
        run.wasted_on = None
