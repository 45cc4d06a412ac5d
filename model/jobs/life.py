"""One job id, from its records to its jobs, their runs and their waits. Begin reading here."""

from dataclasses import dataclass, replace

from poolwatch.model.jobs import books, charges, claims, copies, history, mending, trust, ulog
from poolwatch.model.jobs.attempts import logged_runs
from poolwatch.model.jobs.job import Job, jobs_of
from poolwatch.model.jobs.nulls import at_most, first, greatest
from poolwatch.model.jobs.records import COMPLETED_STATUS, EVENT_LOG_RANK, Ad, Event, Gap, Schedd
from poolwatch.model.jobs.run import Run
from poolwatch.model.jobs.states import Wait, waits_of
from poolwatch.model.jobs.stops import is_by_policy
from poolwatch.parsers.codes import JobCode

_RUNNING_AFTER = *ulog.OPENS_RUN, ulog.IMAGE_SIZE, ulog.SUSPENDED, ulog.UNSUSPENDED
_IDLE_AFTER = ulog.SUBMIT, ulog.EVICTED, ulog.SHADOW_EXCEPTION, ulog.RELEASED, ulog.RECONNECT_FAILED
_STATUS_AFTER = dict.fromkeys(_RUNNING_AFTER, "running") | dict.fromkeys(_IDLE_AFTER, "idle")
_STATUS_AFTER[ulog.HELD] = "held"

Life = tuple[Job, list[Run], list[Wait]]
# The pool that an id's 028s say it had flocked to, by their time.
Pools = dict[float | None, str]


@dataclass(slots=True)
class Story:
    """Of one id."""

    id_number: int
    first_at: float
    last_at: float
    has_unconfirmed_events: bool
    believed: list[Event]
    disbelieved: list[Event]
    surplus: dict[Event, copies.Surplus]
    lives: list[Life]


def story_of(
    events: list[Event], ads: list[Ad], schedd: Schedd, factory: list[Event] | None
) -> Story:
    """`factory` has the believed events of the cluster itself. With None, these are those."""
    logged = [each for each in events if each.rank == EVENT_LOG_RANK]
    of_admin = factory and [each for each in factory if each.rank == EVENT_LOG_RANK]
    if len(logged) == len(events) and not [each for each in logged if each.noted]:
        return _story(events, ads, schedd, of_admin, by_admin_logs=None)
    # Where users' logs or notes tell of an id, it is folded again from the administrator's alone.
    story = _story(events, ads, schedd, factory, by_admin_logs=False)
    if logged or ads:
        logged = [replace(each, noted=None) if each.noted else each for each in logged]
        story.lives += _story(logged, ads, schedd, of_admin, by_admin_logs=True).lives
    return story


def _story(
    events: list[Event],
    ads: list[Ad],
    schedd: Schedd,
    factory: list[Event] | None,
    by_admin_logs: bool | None,
) -> Story:
    dated, surplus = copies.merged(events)
    believed, disbelieved, has_unconfirmed = trust.sifted(dated, surplus, ads, schedd)
    own, lives = [] if factory is None else believed, []
    pools: Pools = dict(sorted([(e.time, e.remote_pool) for e in own if e.remote_pool is not None]))
    for job in jobs_of(own, ads, has_factory=bool(factory)):
        job.by_admin_logs = by_admin_logs
        lives.append(_life(job, pools, ads, schedd.gaps, factory))
    records = (*events, *ads) if dated is events else (*events, *dated, *ads)
    times, number = [record.time for record in records], records[0].id_number
    span = number, min(times), max(times), has_unconfirmed
    return Story(*span, believed, disbelieved, surplus, lives)


def _life(
    job: Job, pools: Pools, ads: list[Ad], gaps: list[Gap], factory: list[Event] | None
) -> Life:
    job_ads = [hint for hint in job.hints if hint.code == ulog.AD]
    claims.name_owner(job, job_ads)
    claims.take_request(job, job_ads)
    _begin(job, factory)
    if not job.uses_slot:
        _finish(job)
        return job, [], []

    runs, epochs = logged_runs(job), history.epochs_of(job, ads)
    last = history.last_run_of(job.history_line) if job.history_line else None
    logged = books.Tally(runs) if last else None
    believed = books.believed(job, runs, logged, last) if last and logged and runs else None
    if is_contradicted := believed is not None:
        # How and when the job left the queue is then history's to say as well.
        runs, job.ending = believed or [], None
    mending.mend(job, runs, epochs, last, gaps)
    if last:
        runs += list(mending.only_in_history(job, runs, last, gaps, is_contradicted))
    if job.history:
        runs = list(charges.by_node(runs, job.history))
    _finish(job)

    waits = waits_of(job, runs)
    if last and logged:
        beside = (wait for wait in waits if wait.spent.state in ("starting", "disconnected"))
        overhead = sum(wait.ended_at - wait.started_at for wait in beside if wait.ended_at)
        books.compare(job, logged, last.ad, epochs, overhead)
    for run in runs:
        _charge(run, job, pools)
    return job, runs, waits


def _begin(job: Job, factory: list[Event] | None) -> None:
    ad, submission = job.history, job.submission
    job.has_logged_submission = submission is not None
    job.submitted_at = submission.time if submission else ad.queued if ad else None
    job.started_at = job.starts[0].time if job.starts else None
    if factory and submission:
        job.submitted_at = _factory_at(job, submission.time, factory) or submission.time
    # If the log begins after the submission, its first start may not be the job's first.
    if ad and ad.starts > 0 and not (submission and job.starts):
        job.started_at = first(ad.first_started, job.started_at)


def _factory_at(job: Job, made_at: float, factory: list[Event]) -> float | None:
    """A job that a factory makes has waited since its cluster was submitted."""
    is_logged = any(e.code == ulog.SUBMIT and e.rank == EVENT_LOG_RANK for e in job.steps)
    heard = [(e.code, e.time) for e in factory if e.rank == EVENT_LOG_RANK or not is_logged]
    began = greatest(
        *(at for code, at in heard if code == JobCode.CLUSTER_SUBMIT and at <= made_at)
    )
    ended = greatest(*(at for code, at in heard if code == JobCode.CLUSTER_REMOVE and at < made_at))
    # A factory that had gone made no job, so the cluster's number was used again.
    return began if ended is None or at_most(ended, began) else None


def _finish(job: Job) -> None:
    ending, ad = job.ending, job.history
    job.has_logged_end = bool(ending) or not job.steps
    if not (last := ending or job.history_line):
        job.status = first(*map(_STATUS_AFTER.get, reversed(job.codes)))
        return
    job.finished_at = last.time
    if ending.code == ulog.TERMINATED if ending else ad and ad.status == COMPLETED_STATUS:
        # A torn event may lack the result.
        told = ad if ad and last.exit_code is None and last.signal is None else last
        job.status, job.exit_code, job.signal = "completed", told.exit_code, told.signal
    else:
        job.status, job.remove_reason = "removed", first(last.reason, ad and ad.reason)
        job.is_removed_by_policy = is_by_policy(job.remove_reason)


def _charge(run: Run, job: Job, pools: Pools) -> None:
    run.outcome = run.outcome or ("running" if run.ended_at is None else "unknown")
    run.stopped_by = None if run.ended_at is None else run.stopped_by or "unknown"
    charges.size(run, job)
    charges.waste(run)
    # The pool that the job's ad says the run flocked to, or "" if it says none.
    ad = job.history
    if run.remote_pool is None:
        run.remote_pool = pools.get(run.started_at)
        if ad and run.machine is not None and run.machine == ad.machine:
            run.remote_pool = ad.remote_pool or ""
    # It takes two records to confirm a run: its events, and history.
    is_booked = run.agrees_with_epoch or (
        job.booked_seconds is not None and not job.books_differ_in
    )
    run.confirmed = run.has_size and is_booked and not run.is_from_history
    if run.source is None:
        run.source, run.source_offset = job.source, job.source_offset
    end = run.closer or run
    run.end_source, run.end_source_offset = end.source, end.source_offset
