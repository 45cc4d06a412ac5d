"""Tells apart the jobs that have had one id, and gathers each one's records."""

from dataclasses import dataclass, field
from math import inf

from poolwatch.model.jobs.nulls import apart, at_most, first, minus
from poolwatch.model.jobs.records import (
    AD,
    DISCONNECTED,
    EVENT_LOG_RANK,
    LEAVES_QUEUE,
    OPENS_RUN,
    STEPS,
    SUBMIT,
    Ad,
    Event,
)
from poolwatch.parsers.events.codes import JobCode

# The order in which a job's events of one second most likely happened.
_USUAL_ORDER = {
    int(JobCode[name]): place
    for place, name in enumerate((
        "SUBMIT", "NODE_EXECUTE", "EXECUTE", "IMAGE_SIZE", "SUSPENDED", "UNSUSPENDED",
        "DISCONNECTED", "RECONNECTED", "NODE_TERMINATED", "RECONNECT_FAILED", "SHADOW_EXCEPTION",
        "EVICTED", "TERMINATED", "HELD", "ABORTED", "RELEASED",
    ))
}  # fmt: skip


@dataclass(slots=True)
class Job:
    """It has steps, or an ad in history, or both."""

    steps: list[Event]
    # The 028s, and each copy whose log has an owner: only the one in a user's log has that.
    hints: list[Event] = field(default_factory=list)
    history: Ad | None = None
    # How far its events are off from its ad's UTC times.
    zone_error: float | None = None
    is_superseded: bool = False
    submitted_at: float | None = None
    first_started_at: float | None = None
    # A termination can be written twice, and be followed by a removal. The first counts.
    ending: Event | None = None

    def __post_init__(self) -> None:
        for step in reversed(self.steps):
            if step.code == SUBMIT:
                self.submitted_at = step.time
            elif step.code in OPENS_RUN:
                self.first_started_at = step.time
            elif step.code in LEAVES_QUEUE:
                self.ending = step

    @property
    def first_record(self) -> Event | Ad:
        record = self.steps[0] if self.steps else self.history
        assert record
        return record

    @property
    def last_ad(self) -> Ad | None:
        """Its ad in history, if it has left the queue. Until then it has only those of its runs."""
        return None if not self.history or self.history.is_epoch else self.history

    @property
    def began_at(self) -> float | None:
        queued = self.history.queued if self.history else None
        return first(self.submitted_at, queued, self.steps[0].time if self.steps else None)

    @property
    def last_known_at(self) -> float:
        last_step = self.steps[-1].time if self.steps else -inf
        return max(last_step, self.history.time) if self.history else last_step

    @property
    def finished_at(self) -> float | None:
        last = self.ending or self.last_ad
        return last.time if last else None

    @property
    def has_lost_schedd(self) -> bool:
        return any(e.code == DISCONNECTED and "schedd" in (e.reason or "") for e in self.steps)


def jobs_of(events: list[Event], ads: list[Ad], *, has_factory: bool) -> list[Job]:
    jobs = [Job(steps) for steps in _lives(_in_order(events), has_factory)]
    for job, following in zip(jobs, [*jobs[1:], None], strict=False):
        since, until = int(job.steps[0].time), int(following.steps[0].time) if following else inf
        job.hints = [
            event
            for event in events
            if (event.code == AD or event.writer)
            and event.time < until
            and (
                event.time >= since
                or (job is jobs[0] and (job.submitted_at is None or event.rank == EVENT_LOG_RANK))
            )
        ]
    jobs += _give_history(jobs, ads) if ads else []
    if len(jobs) > 1:
        # Of two that began together, the one that only history has counts as the later.
        order = sorted(
            jobs, key=lambda job: (job.began_at or inf, "" if job.steps else job.first_record.id)
        )
        for job in order[:-1]:
            job.is_superseded = True
    return jobs


def _in_order(events: list[Event]) -> list[Event]:
    """One copy of each step. Within a second, the order of one file is the true one."""
    best: dict[str, Event] = {}
    for event in events:
        if event.code in STEPS and (event.id not in best or event.rank < best[event.id].rank):
            best[event.id] = event
    file_at: dict[float, str] = {}
    mixed = {e.time for e in best.values() if file_at.setdefault(e.time, e.file_id) != e.file_id}
    return sorted(
        best.values(),
        key=lambda e: (
            e.time,
            0 if e.time in mixed else e.source_offset,
            _USUAL_ORDER.get(e.code, 1),
            e.id,
        ),
    )


def _lives(steps: list[Event], has_factory: bool) -> list[list[Event]]:
    lives: list[list[Event]] = []
    has_ended = False
    for step in steps:
        if step.code == SUBMIT and lives:
            # After a crash of its schedd, a factory may make the same job again.
            before = lives[-1][-1]
            is_new = not (before.code == SUBMIT and (before.time == step.time or has_factory))
        else:
            # A job that starts after it has ended is another, whose submission is missing.
            is_new = not lives or (has_ended and step.code in OPENS_RUN)
        if is_new:
            lives.append([])
        lives[-1].append(step)
        if step.code in LEAVES_QUEUE:
            has_ended = True
        elif step.code == SUBMIT or step.code in OPENS_RUN:
            has_ended = False
    return lives


def _give_history(jobs: list[Job], ads: list[Ad]) -> list[Job]:
    """Give each job its last ad, or its latest run's. Returns the jobs that only history has."""
    latest: dict[tuple[float | None, str | None], Ad] = {}
    for ad in sorted(
        ads, key=lambda ad: (ad.is_epoch, -ad.time if ad.is_epoch else ad.time, ad.id)
    ):
        latest.setdefault((ad.queued, ad.own_schedd), ad)
    suitors: dict[Ad, list[Job]] = {ad: [] for ad in latest.values()}
    for job in jobs:
        seen_at = job.steps[0].time
        if possible := [ad for ad in suitors if _may_be(job, ad)]:
            nearest = min(
                possible, key=lambda ad: (seen_at > ad.time + 2, apart(seen_at, ad.queued), ad.id)
            )
            suitors[nearest].append(job)
    for ad, own in suitors.items():
        if own:
            job = min(own, key=lambda job: (apart(job.steps[0].time, ad.queued), job.steps[0].id))
            job.history, job.zone_error = ad, _zone_error(job, ad)
    return [Job([], history=ad) for ad, own in suitors.items() if not own]


def _may_be(job: Job, ad: Ad) -> bool:
    """A submission can be logged well after the job was queued, as when it is spooled."""
    seen_at = job.steps[0].time
    return ad.queued is not None and (
        ad.queued - 120 <= seen_at <= ad.time + 120
        or _zone_error(job, ad) is not None
        # A job goes on after its latest epoch.
        or (ad.is_epoch and job.submitted_at is None and seen_at >= ad.queued)
    )


def _zone_error(job: Job, ad: Ad) -> float | None:
    """Events read in the wrong zone are off by the same quarters of an hour at both ends."""
    error = minus(job.submitted_at, ad.queued)
    if error is None or not 890 <= abs(error) <= 26 * 3600 or (abs(error) + 2) % 900 > 4:
        return None
    at_end = job.ending.time - ad.time if job.ending else None
    later_error = minus(job.first_started_at, ad.first_started) if ad.is_epoch else at_end
    return round(error / 900) * 900 if at_most(apart(error, later_error), 10) else None
