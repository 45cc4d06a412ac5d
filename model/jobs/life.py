"""One job id, from its records to its jobs, their runs and their waits."""

from typing import NamedTuple

from poolwatch.model.jobs import books, charges, claims, copies, history, mending, states, trust
from poolwatch.model.jobs.job import Job, jobs_of
from poolwatch.model.jobs.nulls import at_most, first, greatest
from poolwatch.model.jobs.records import (
    AD,
    COMPLETED_STATUS,
    EVENT_LOG_RANK,
    EVICTED,
    HELD,
    IMAGE_SIZE,
    OPENS_RUN,
    RECONNECT_FAILED,
    RELEASED,
    SHADOW_EXCEPTION,
    SUBMIT,
    SUSPENDED,
    TERMINATED,
    UNSUSPENDED,
    Ad,
    Event,
    Schedd,
)
from poolwatch.model.jobs.runs import Run, logged_runs
from poolwatch.model.jobs.stops import is_by_policy
from poolwatch.parsers.events.codes import JobCode

_STATUS_AFTER = (
    {HELD: "held"}
    | dict.fromkeys((*OPENS_RUN, IMAGE_SIZE, SUSPENDED, UNSUSPENDED), "running")
    | dict.fromkeys((SUBMIT, EVICTED, SHADOW_EXCEPTION, RELEASED, RECONNECT_FAILED), "idle")
)


class Result(NamedTuple):
    status: str | None
    exit_code: int | None = None
    signal: int | None = None
    remove_reason: str | None = None
    is_removed_by_policy: bool = False


class Life(NamedTuple):
    job: Job
    claim: claims.Claim
    request: claims.Request
    queued_at: float | None
    result: Result
    runs: list[Run]
    waits: list[states.Wait]
    books: books.Books


class Story(NamedTuple):
    """Of one id."""

    # Every copy, dated in the right zone.
    copies: list[Event]
    surplus: dict[int, copies.Shift]
    sifted: trust.Sifted
    lives: list[Life]


def story_of(
    events: list[Event], ads: list[Ad], schedd: Schedd, factory: list[Event] | None
) -> Story:
    """`factory` has the believed events of the cluster itself. With None, these are those."""
    dated, surplus = copies.merged(events)
    sifted = trust.sifted(dated, surplus, ads, schedd)
    own = [] if factory is None else sifted.believed
    lives = [
        _life_of(job, own, ads, schedd, factory or [])
        for job in jobs_of(own, ads, has_factory=bool(factory))
    ]
    return Story(dated, surplus, sifted, lives)


def _life_of(
    job: Job, events: list[Event], ads: list[Ad], schedd: Schedd, factory: list[Event]
) -> Life:
    job_ads = [hint for hint in job.hints if hint.code == AD]
    claim, request = claims.claim_of(job, job_ads), claims.request_of(job, job_ads)
    queued_at = first(
        _factory_at(job, factory), job.submitted_at, job.history and job.history.queued
    )
    if not request.uses_slot:
        return Life(job, claim, request, queued_at, _result(job), [], [], books.Books())

    runs, epochs = logged_runs(job.steps), history.epochs_of(job, ads)
    last = history.last_run_of(job.last_ad) if job.last_ad else None
    logged = books.Logged(runs) if last else None
    believed = books.believed(job, runs, last) if last and runs else None
    if believed is not None:
        # How and when the job left the queue is then history's to say as well.
        runs, job.ending = believed, None
    mending.mend(job, runs, epochs, last, schedd)
    if last:
        runs += list(
            mending.only_in_history(job, runs, last, schedd, is_contradicted=believed is not None)
        )
    runs = list(charges.by_node(job, runs))
    for run in runs:
        run.outcome = run.outcome or ("running" if run.ended_at is None else "unknown")
        run.stopped_by = None if run.ended_at is None else run.stopped_by or "unknown"
        run.remote_pool = _remote_pool(run, job, events)
        charges.size(run, job, request)
        charges.waste(run)

    waits = states.waits_of(job, runs, queued_at)
    compared = books.Books()
    if last and logged:
        beside = (w for w in waits if w.state.state in ("starting", "disconnected"))
        overhead = sum(wait.ended_at - wait.started_at for wait in beside if wait.ended_at)
        compared = books.compared(job, logged, last, epochs, overhead)
    return Life(job, claim, request, queued_at, _result(job), runs, waits, compared)


def _factory_at(job: Job, factory: list[Event]) -> float | None:
    """A job that a factory makes has waited since its cluster was submitted."""
    if not factory or (made_at := job.submitted_at) is None:
        return None
    is_logged = any(step.code == SUBMIT and step.rank == EVENT_LOG_RANK for step in job.steps)
    heard = [each for each in factory if each.rank == EVENT_LOG_RANK or not is_logged]
    began = greatest(
        e.time for e in heard if e.code == JobCode.CLUSTER_SUBMIT and e.time <= made_at
    )
    ended = greatest(e.time for e in heard if e.code == JobCode.CLUSTER_REMOVE and e.time < made_at)
    # A factory that had gone made no job, so the cluster's number was used again.
    return began if ended is None or at_most(ended, began) else None


def _remote_pool(run: Run, job: Job, events: list[Event]) -> str | None:
    """The pool that the job's ad says the run flocked to, or "" if it says none."""
    if run.remote_pool is not None:
        return run.remote_pool
    if job.history and run.machine is not None and run.machine == job.history.machine:
        return job.history.remote_pool or ""
    return greatest([event.remote_pool for event in events if event.time == run.started_at])


def _result(job: Job) -> Result:
    ending, ad = job.ending, job.history
    if not (ending or job.last_ad):
        statuses = (_STATUS_AFTER.get(step.code) for step in reversed(job.steps))
        return Result(next(filter(None, statuses), None))
    if not (ending.code == TERMINATED if ending else ad and ad.status == COMPLETED_STATUS):
        reason = first(ending and ending.reason, ad and ad.reason)
        return Result("removed", None, None, reason, is_by_policy(reason))
    # A torn event may lack the result.
    has_result = ending and (ending.exit_code is not None or ending.signal is not None)
    told = ending if has_result or not ad else ad
    assert told
    return Result("completed", told.exit_code, told.signal)
