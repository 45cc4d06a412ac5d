"""The replay's clock, and what a schedd does between the negotiator's cycles.

After one match it fills a partitionable slot's leftovers, and it reuses a claim when a job ends.
Neither asks the negotiator, so both can carry a submitter past any quota or ceiling.
"""

import math
import random
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from functools import partial
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from poolwatch.model.replay.arrivals import Arrivals
from poolwatch.model.replay.collector import Collector
from poolwatch.model.replay.negotiator import Cycle
from poolwatch.model.replay.policy import Policy
from poolwatch.model.replay.quotas import Group, Quotas
from poolwatch.model.replay.submitters import Submitter
from poolwatch.model.replay.work import Slot, Work
from poolwatch.model.resources import Resources
from poolwatch.model.slots import sets_by

# A startd waits this long before it tells the collector that a slot is free.
UPDATE_DELAY_SECONDS = 1
# A schedd asks for a cycle at most once in this time (SCHEDD_MIN_INTERVAL).
RESCHEDULE_SECONDS = 5
PROGRESS_JOBS = 10_000


class Claim(NamedTuple):
    submitter: Submitter
    slot: int
    size: Resources
    limits: tuple[tuple[str, float], ...]
    since: float


class Run(NamedTuple):
    started_at: float
    ended_at: float
    slot: int
    size: Resources


class Outcome(NamedTuple):
    """Each has an item for each job. A job never comes if one that it follows never starts."""

    came_at: list[float | None]
    runs: list[Run | None]


def replay(
    work: Work,
    slots: Sequence[Slot],
    policy: Policy,
    seed: int,
    progress: Callable[[float], None] = lambda _: None,
) -> Outcome:
    """The seed decides what no log tells: when cycles fall, and the fractions of seconds."""
    return _Replay(work, slots, policy, random.Random(seed), progress).run()


class _Replay:
    def __init__(
        self,
        work: Work,
        slots: Sequence[Slot],
        policy: Policy,
        dice: random.Random,
        progress: Callable[[float], None],
    ) -> None:
        self._work, self._policy, self._dice, self._progress = work, policy, dice, progress
        self._collector, self._quotas = Collector(slots, policy.weigh), Quotas(policy)
        self._arrivals, self._limits_in_use = Arrivals(work), Counter[str]()
        self._weights = [policy.weigh(kind.request) for kind in work.kinds]
        self._submitters = {
            name: Submitter(
                name, self._quotas.groups[policy.group_of(name)], policy,
                work.recent_use.get(name, 0), work.since,
            )
            for name in dict.fromkeys(job.submitter for job in work.jobs)
        }  # fmt: skip
        self._active: dict[Group, dict[Submitter, None]] = defaultdict(dict)
        self._outcome = Outcome([None] * len(work.jobs), [None] * len(work.jobs))
        self._now, self._order, self._started = work.since, count(), count(1)
        self._due: list[tuple[float, int, Callable[[], None]]] = []
        self._last_cycle_at = work.since - dice.uniform(0, policy["NEGOTIATOR_INTERVAL"])
        self._asked_for_at = math.inf
        # While this is false, a cycle would only find what the last one did.
        self._has_news = False

    def run(self) -> Outcome:
        self._begin()
        interval, delay = (
            self._policy["NEGOTIATOR_INTERVAL"],
            self._policy["NEGOTIATOR_CYCLE_DELAY"],
        )
        while self._due or self._arrivals.next_at < math.inf or self._has_news:
            step_at = min(self._due[0][0] if self._due else math.inf, self._arrivals.next_at)
            soonest = max(self._asked_for_at, self._last_cycle_at + delay)
            cycle_at = min(soonest, self._last_cycle_at + max(interval, delay))
            if cycle_at < step_at:
                self._now, self._last_cycle_at, self._asked_for_at = cycle_at, cycle_at, math.inf
                self._negotiate()
            elif step_at == self._arrivals.next_at:
                self._now = max(self._now, step_at)
                self._come(*self._arrivals.pop())
            else:
                self._now, _, step = heappop(self._due)
                step()
        return self._outcome

    def _at(self, time: float, step: Callable[[], None]) -> None:
        heappush(self._due, (max(time, self._now), next(self._order), step))

    def _begin(self) -> None:
        """A running job whose machine is gone, or now too small, waits for another."""
        collector, since = self._collector, self._work.since
        for number, slot in enumerate(collector.slots):
            for time in slot.switches:
                self._at(time, partial(self._switch, number))
        of_machine = sets_by(slot.machine for slot in collector.slots)
        for number, job in enumerate(self._work.jobs):
            if job.started_at is not None and job.started_at < since:
                kind = self._work.kinds[job.kind]
                slot_number = collector.best(kind.request, of_machine.get(job.machine or "", 0))
                if slot_number is not None:
                    self._arrivals.skip(number)
                    self._outcome.came_at[number] = job.came_at
                    self._claim(number, slot_number, job.started_at)

    def _switch(self, slot: int) -> None:
        self._collector.switch(slot)
        self._has_news = True

    def _come(self, number: int, came_at: float) -> None:
        job = self._work.jobs[number]
        submitter, self._outcome.came_at[number] = self._submitters[job.submitter], came_at
        submitter.enqueue(number, job.kind, self._weights[job.kind])
        self._active[submitter.group][submitter], self._has_news = None, True
        if self._asked_for_at == math.inf:
            self._asked_for_at = self._now + self._dice.uniform(0, RESCHEDULE_SECONDS)
        if job.leaves_at is not None:
            self._at(job.leaves_at, partial(self._leave, number))

    def _leave(self, number: int) -> None:
        job = self._work.jobs[number]
        if not self._outcome.runs[number]:
            submitter = self._submitters[job.submitter]
            submitter.dequeue(job.kind, self._weights[job.kind], number)
            self._forget_if_gone(submitter)

    def _negotiate(self) -> None:
        collector, quotas = self._collector, self._quotas
        matches = []
        if self._has_news and collector.offers():
            if quotas.root.subtree_quota != collector.pool_size:
                quotas.assign(collector.pool_size)
            state = quotas, collector, self._work.kinds, self._limits_in_use, self._active
            matches = Cycle(self._now, self._policy, *state).run()
        self._has_news = bool(matches)
        to_claim = deque(match[:3] for match in matches)
        while to_claim:
            submitter, job, slot = to_claim.popleft()
            self._claim(job, slot, self._now)
            if self._policy["CLAIM_PARTITIONABLE_LEFTOVERS"]:
                following = self._next_job(submitter, slot, collector.free[slot], ())
                to_claim += [] if following is None else [(submitter, following, slot)]

    def _next_job(
        self, submitter: Submitter, slot: int, room: Resources, limits: Sequence[object]
    ) -> int | None:
        """It must have the very concurrency limits that the negotiator has counted."""

        def can_run(number: int) -> bool:
            request, suits, own_limits = self._work.kinds[number]
            return room.holds(request) and bool(suits >> slot & 1) and own_limits == limits

        kind = submitter.first_kind(can_run)
        return None if kind is None else submitter.dequeue(kind, self._weights[kind])

    def _claim(self, number: int, slot: int, since: float) -> None:
        job = self._work.jobs[number]
        submitter, kind = self._submitters[job.submitter], self._work.kinds[job.kind]
        size = self._collector.carve(slot, kind.request)
        submitter.charge(self._collector.weigh(size), self._now)
        self._active[submitter.group][submitter] = None
        self._limits_in_use.update(dict(kind.limits))
        self._start(number, Claim(submitter, slot, size, kind.limits, since))

    def _start(self, number: int, claim: Claim) -> None:
        job, since = self._work.jobs[number], self._work.since
        started_at = self._now + self._dice.random()
        seconds = job.seconds
        if job.started_at is not None and job.started_at < since:
            started_at, seconds = self._now, max(0, job.started_at + seconds - since)
        ended_at = max(started_at, min(started_at + seconds, job.leaves_at or math.inf))
        self._outcome.runs[number] = Run(started_at, ended_at, claim.slot, claim.size)
        self._at(ended_at, partial(self._end, number, claim))
        if (started := next(self._started)) % PROGRESS_JOBS == 0:
            self._progress(started / len(self._work.jobs))

    def _end(self, number: int, claim: Claim) -> None:
        self._arrivals.note_end(number, self._now)
        is_reusable = (
            self._now - claim.since < self._policy["CLAIM_WORKLIFE"]
            and self._collector.present >> claim.slot & 1
        )
        if is_reusable and (following := self._next_job(*claim[:4])) is not None:
            self._start(following, claim)
        else:
            self._at(self._now + UPDATE_DELAY_SECONDS, partial(self._release, claim))

    def _release(self, claim: Claim) -> None:
        self._collector.give_back(claim.slot, claim.size)
        claim.submitter.charge(-self._collector.weigh(claim.size), self._now)
        self._limits_in_use.subtract(dict(claim.limits))
        self._forget_if_gone(claim.submitter)

    def _forget_if_gone(self, submitter: Submitter) -> None:
        self._has_news = True
        if not (submitter.idle or submitter.used):
            self._active[submitter.group].pop(submitter, None)
