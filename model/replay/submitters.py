"""A submitter's idle jobs, and its standing with the accountant."""

import math
from collections.abc import Callable
from heapq import heapify, heappop, heappush

from poolwatch.model.replay.policy import Policy
from poolwatch.model.replay.quotas import Group

LEAST_PRIORITY = 0.5


class Submitter:
    def __init__(
        self, name: str, group: Group, policy: Policy, recent_use: float, since: float
    ) -> None:
        self.name, self.group, self._factor = name, group, policy.factor(name)
        self.ceiling, self.floor = policy.ceilings.get(name, math.inf), policy.floors.get(name, 0)
        self._half_life: float = policy["PRIORITY_HALFLIFE"]
        self._recent_use, self._counted_at = max(LEAST_PRIORITY, recent_use), since
        self.used = 0.0
        # By kind, a heap of the numbers of its idle jobs.
        self.idle: dict[int, list[int]] = {}

    def priority(self, now: float) -> float:
        """The lower, the better."""
        return self._factor * self._recent_use_at(now)

    def _recent_use_at(self, now: float) -> float:
        fading: float = 0.5 ** ((now - self._counted_at) / self._half_life)
        return max(LEAST_PRIORITY, self.used + (self._recent_use - self.used) * fading)

    def charge(self, weight: float, now: float) -> None:
        self._recent_use, self._counted_at = self._recent_use_at(now), now
        # Rounding keeps fractional weights from leaving a trace.
        self.used = round(self.used + weight, 6)
        self.group.used = round(self.group.used + weight, 6)

    def enqueue(self, job: int, kind: int, weight: float) -> None:
        heappush(self.idle.setdefault(kind, []), job)
        self.group.idle += weight

    def dequeue(self, kind: int, weight: float, job: int | None = None) -> int:
        """That job, or else the first of its kind."""
        jobs = self.idle[kind]
        if job is None or job == jobs[0]:
            job = heappop(jobs)
        else:
            jobs.remove(job)
            heapify(jobs)
        if not jobs:
            del self.idle[kind]
        self.group.idle = round(self.group.idle - weight, 6)
        return job

    def first_kind(self, can_run: Callable[[int], bool]) -> int | None:
        """That of the first idle job that can run."""
        return min(filter(can_run, self.idle), key=lambda kind: self.idle[kind][0], default=None)
