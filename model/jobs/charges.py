"""Each run's size and waste, on which bills rest."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from poolwatch.model.jobs import ulog
from poolwatch.model.jobs.job import Job
from poolwatch.model.jobs.nulls import at_most, first, minus
from poolwatch.model.jobs.records import Ad
from poolwatch.model.jobs.run import Run

MOST_NODES = 10_000


def by_node(runs: list[Run], history: Ad) -> Iterator[Run]:
    """History tells of a parallel job as a whole, and some logs lack the events of its nodes."""
    for run in runs:
        if run.node is None and (nodes := first(run.nodes, history.nodes) or 0) > 1:
            share = None if run.cpu_seconds is None else run.cpu_seconds / nodes
            for node in range(round(min(nodes, MOST_NODES))):
                yield replace(run, node=node, cpu_seconds=share, slot=None, machine=None)
        else:
            yield run


def size(run: Run, job: Job) -> None:
    cores = gpus = asked = None
    was_resized, has_own_cores = False, run.cores is not None
    if not has_own_cores:
        cores, gpus, asked, was_resized = _hinted(job, run.started_at)
        gpus = first(gpus, job.request_gpus)
    if ad := job.history:
        outranks = run.is_from_users_logs and run.is_last and job.history_line and run.node is None
        # Another run's allocation says nothing if the request has changed.
        if outranks or (not has_own_cores and (run.is_last or not was_resized)):
            run.cores = first(ad.cores, run.cores)
        gpus, run.memory_mb = first(ad.gpus, gpus), first(run.memory_mb, ad.memory_mb)
    run.gpus = first(run.gpus, gpus) or 0
    run.request_memory_mb = first(run.request_memory_mb, job.request_memory_mb)
    how = None
    if run.cores is None and cores is not None and not was_resized:
        how, run.cores = "cores_of_another_run", cores
    elif run.cores is None:
        asked = first(run.request_cores, asked, job.request_cpus)
        how, run.cores = ("cores_assumed", 1) if asked is None else ("cores_requested", asked)
    run.estimated_because, run.has_size = run.estimated_because or how, how != "cores_assumed"
    # A job can keep more cores busy than it was given, but not more than a machine has.
    seconds = minus(run.ended_at, run.started_at)
    most = ((30 * 86_400 if seconds is None else seconds) + 60) * max(256, 4 * run.cores)
    if run.cpu_seconds is not None and not 0 <= run.cpu_seconds <= most:
        run.cpu_seconds = None


def _hinted(job: Job, at: float | None) -> tuple[float | None, float | None, float | None, bool]:
    """The cores, GPUs and requested cores in the nearest other events, and if the last changed."""
    distances = {
        told: 0 if at is None else max(since - at, at - until, 0)
        for told, since, until in _sizes_told(job)
    }
    known = (
        [(d, told[n]) for told, d in distances.items() if told[n] is not None] for n in range(3)
    )
    cores, gpus, asked = (min(each)[1] if each else None for each in known)
    return cores, gpus, asked, len({told[2] for told in distances} - {None}) > 1


@lru_cache(maxsize=1)
def _sizes_told(job: Job) -> list[tuple[tuple[float | None, ...], float, float]]:
    """Each with the first and last time at which it was. All of a job's runs may ask."""
    times = defaultdict(list)
    for step in job.steps:
        times[step.cores, step.gpus, step.request_cores].append(step.time)
    for e in job.hints:
        times[e.cores if e.code == ulog.AD else None, None, e.request_cores].append(e.time)
    return [(told, min(at), max(at)) for told, at in times.items() if told[::2] != (None, None)]


def waste(run: Run) -> None:
    """Work is lost back to the run's last checkpoint."""
    if run.outcome == "completed":
        run.wasted_on = "failed" if run.exit_code or run.signal is not None else None
    elif run.outcome not in ("running", "unknown"):
        run.wasted_on = run.outcome
    if not run.wasted_on:
        run.wasted_seconds = 0 if run.outcome == "completed" else run.uncommitted_seconds
    elif run.started_at is not None:
        saved_at = max(run.started_at, run.checkpoint_at or 0)
        run.wasted_seconds = max(0, minus(run.ended_at, saved_at) or 0)
    if run.uncommitted_seconds:
        run.wasted_on = "unknown"
    elif run.wasted_on and at_most(run.ended_at, run.checkpoint_at):
        run.wasted_on = None
