"""A job, and how the jobs that have had one id are told apart."""

from bisect import bisect_right
from dataclasses import dataclass, field
from math import inf
from operator import attrgetter

from poolwatch.model.jobs import ulog
from poolwatch.model.jobs.copies import FARTHEST_APART
from poolwatch.model.jobs.nulls import apart, at_most, first, minus
from poolwatch.model.jobs.records import EVENT_LOG_RANK, Ad, Event
from poolwatch.parsers.codes import JobCode

# The order in which a job's events of one second most likely happened.
_USUAL_ORDER = {
    JobCode[name].value: place
    for place, name in enumerate((
        "SUBMIT", "NODE_EXECUTE", "EXECUTE", "IMAGE_SIZE", "SUSPENDED", "UNSUSPENDED",
        "DISCONNECTED", "RECONNECTED", "NODE_TERMINATED", "RECONNECT_FAILED", "SHADOW_EXCEPTION",
        "EVICTED", "TERMINATED", "HELD", "ABORTED", "RELEASED",
    ))
}  # fmt: skip
_TIME = attrgetter("time")


@dataclass(slots=True, eq=False)
class Job:
    """It has steps, or an ad in history, or both. What derived_jobs has a column for is stored."""

    id_number: int
    job_id: str
    source: str
    source_offset: int
    began_at: float | None
    last_known_at: float
    first_seen_at: float | None = None
    steps: list[Event] = field(default_factory=list)
    codes: list[int] = field(default_factory=list)
    starts: list[Event] = field(default_factory=list)
    submission: Event | None = None
    # A termination can be written twice, and be followed by a removal. The first counts.
    ending: Event | None = None
    dag_node: str | None = None
    submit_host: str | None = None
    noted: list[str | None] | None = None
    # The 028s, and each copy whose log has an owner: only the one in a user's log has that.
    hints: list[Event] = field(default_factory=list)
    # Its latest ad. That is `history_line` too, once it has left the queue.
    history: Ad | None = None
    history_line: Ad | None = None
    # How far its events are off from its ad's UTC times.
    zone_error: float | None = None
    is_superseded: bool = False
    by_admin_logs: bool | None = None
    # claims.py fills these. A job that is known to have no group has the submitter "".
    owner: str | None = None
    owner_evidence: str | None = None
    submitter: str | None = None
    acct_group: str | None = None
    group_evidence: str | None = None
    lacks_ad: bool = True
    own_schedd: str | None = None
    universe: int | None = None
    uses_slot: bool = True
    request_cpus: float | None = None
    request_gpus: float | None = None
    request_memory_mb: float | None = None
    # life.py fills these.
    submitted_at: float | None = None
    started_at: float | None = None
    finished_at: float | None = None
    has_logged_submission: bool = False
    has_logged_end: bool = False
    status: str | None = None
    exit_code: int | None = None
    signal: int | None = None
    remove_reason: str | None = None
    is_removed_by_policy: bool = False
    logged_seconds: float | None = None
    booked_seconds: float | None = None
    books_differ_in: str | None = None

    def take(self, step: Event) -> None:
        self.steps.append(step)
        self.codes.append(code := step.code)
        self.last_known_at = step.time
        if code == ulog.SUBMIT and not self.submission:
            self.submission, self.began_at = step, step.time
        elif code in ulog.OPENS_RUN:
            self.starts.append(step)
        elif code in ulog.LEAVES_QUEUE:
            self.ending = self.ending or step
        if step.dag_node is not None:
            self.dag_node = min(step.dag_node, self.dag_node or step.dag_node)
        if step.submit_host is not None:
            self.submit_host = min(step.submit_host, self.submit_host or step.submit_host)
        self.noted = self.noted or step.noted

    def take_history(self, ad: Ad) -> None:
        self.history, self.history_line = ad, None if ad.is_epoch else ad
        self.last_known_at, self.zone_error = max(self.last_known_at, ad.time), self._off_from(ad)
        if not self.submission:
            self.began_at = first(ad.queued, self.first_seen_at)

    def may_have(self, ad: Ad) -> bool:
        """A submission can be logged well after the job was queued, as when it is spooled."""
        seen_at = self.steps[0].time
        return ad.queued is not None and (
            ad.queued - 120 <= seen_at <= ad.time + 120
            or self._off_from(ad) is not None
            # A job goes on after its latest epoch.
            or (ad.is_epoch and not self.submission and seen_at >= ad.queued)
        )

    def has_lost_schedd(self) -> bool:
        return any(e.code == ulog.DISCONNECTED and "schedd" in (e.reason or "") for e in self.steps)

    def _off_from(self, ad: Ad) -> float | None:
        """Events read in the wrong zone are off by the same quarters of an hour at both ends."""
        error = minus(self.submission.time, ad.queued) if self.submission else None
        if error is None or not 890 <= abs(error) <= FARTHEST_APART or (abs(error) + 2) % 900 > 4:
            return None
        at_end = self.ending.time - ad.time if self.ending else None
        at_start = minus(self.starts[0].time, ad.first_started) if self.starts else None
        is_alike = at_most(apart(error, at_start if ad.is_epoch else at_end), 10)
        return round(error / 900) * 900 if is_alike else None


def jobs_of(events: list[Event], ads: list[Ad], *, has_factory: bool) -> list[Job]:
    jobs: list[Job] = []
    has_ended = False
    for step in _in_order(events):
        if step.code == ulog.SUBMIT and jobs:
            # After a crash of its schedd, a factory may make the same job again.
            before = jobs[-1].steps[-1]
            is_new = not (before.code == ulog.SUBMIT and (before.time == step.time or has_factory))
        else:
            # A job that starts after it has ended is another, whose submission is missing.
            is_new = not jobs or (has_ended and step.code in ulog.OPENS_RUN)
        if is_new:
            at = step.time
            jobs.append(Job(step.id_number, step.id, step.source, step.source_offset, at, at, at))
        jobs[-1].take(step)
        if step.code in ulog.LEAVES_QUEUE:
            has_ended = True
        elif is_new or step.code == ulog.SUBMIT:
            has_ended = False
    if jobs:
        _give_hints(jobs, [event for event in events if event.writer or event.code == ulog.AD])
    if ads:
        jobs += _give_history(jobs, ads)
    if len(jobs) > 1:
        # Of two that began together, the one that only history has counts as the later.
        order = sorted(jobs, key=lambda job: (job.began_at or inf, "" if job.steps else job.job_id))
        for job in order[:-1]:
            job.is_superseded = True
    return jobs


def _in_order(events: list[Event]) -> list[Event]:
    """One copy of each step: the most trusted, which comes last in `events`.

    Within a second, the order of one file is the true one.
    """
    steps = {event.id: event for event in events if event.code in ulog.STEPS}.values()
    if len(set(map(_TIME, steps))) == len(steps):
        return sorted(steps, key=_TIME)
    file_at: dict[float, str] = {}
    mixed = {e.time for e in steps if file_at.setdefault(e.time, e.file_id) != e.file_id}

    def place(e: Event) -> tuple[float, int, int, str]:
        return e.time, 0 if e.time in mixed else e.source_offset, _USUAL_ORDER.get(e.code, 1), e.id

    return sorted(steps, key=place)


def _give_hints(jobs: list[Job], hints: list[Event]) -> None:
    beginnings = [int(job.steps[0].time) for job in jobs]
    for hint in hints:
        begun = bisect_right(beginnings, hint.time)
        # Before a submission, only the EventLog can speak of the job.
        if begun or hint.rank == EVENT_LOG_RANK or not jobs[0].submission:
            jobs[begun - 1 if begun else 0].hints.append(hint)


def _give_history(jobs: list[Job], ads: list[Ad]) -> list[Job]:
    """Give each job its last ad, or its latest run's. Returns the jobs that only history has."""
    latest: dict[tuple[float | None, str | None], Ad] = {}
    for ad in sorted(ads, key=lambda a: (a.is_epoch, -a.time if a.is_epoch else a.time, a.id)):
        latest.setdefault((ad.queued, ad.own_schedd), ad)
    suitors: dict[Ad, list[Job]] = {ad: [] for ad in latest.values()}
    for job in jobs:
        at = job.steps[0].time
        if possible := list(filter(job.may_have, suitors)):
            nearest = min(possible, key=lambda a: (at > a.time + 2, apart(at, a.queued), a.id))
            suitors[nearest].append(job)
    unlogged = []
    for ad, own in suitors.items():
        if not own:
            own.append(Job(ad.id_number, ad.id, ad.source, ad.source_offset, None, ad.time))
            unlogged += own
        min(own, key=lambda job: (apart(job.first_seen_at, ad.queued), job.job_id)).take_history(ad)
    return unlogged
