"""When each job comes: when it really did, or else once the jobs that it follows have ended."""

import math
from collections import Counter, defaultdict
from heapq import heapify, heappop, heappush

from poolwatch.model.replay.work import Work


class Arrivals:
    def __init__(self, work: Work) -> None:
        self._work = work
        self._links_after: dict[int, list[int]] = defaultdict(list)
        self._parents_left = [len(link.parents) for link in work.links]
        self._links_left = Counter[int]()
        self._really_ready_at: dict[int, float] = defaultdict(float)
        for number, (parents, children) in enumerate(work.links):
            for parent in parents:
                self._links_after[parent].append(number)
            ended_at = max((work.jobs[n].started_at or 0) + work.jobs[n].seconds for n in parents)
            for child in children:
                self._links_left[child] += 1
                self._really_ready_at[child] = max(self._really_ready_at[child], ended_at)
        self._due = [(job.came_at, n) for n, job in enumerate(work.jobs) if not self._links_left[n]]
        heapify(self._due)
        self._skipped: set[int] = set()

    @property
    def next_at(self) -> float:
        while self._due and self._due[0][1] in self._skipped:
            heappop(self._due)
        return self._due[0][0] if self._due else math.inf

    def pop(self) -> tuple[int, float]:
        came_at, job = heappop(self._due)
        return job, came_at

    def skip(self, job: int) -> None:
        """It is running already."""
        self._skipped.add(job)

    def note_end(self, job: int, now: float) -> None:
        for link in self._links_after.get(job, ()):
            self._parents_left[link] -= 1
            for child in () if self._parents_left[link] else self._work.links[link].children:
                self._links_left[child] -= 1
                if not self._links_left[child]:
                    pause = self._work.jobs[child].came_at - self._really_ready_at[child]
                    heappush(self._due, (now + max(0, pause), child))
