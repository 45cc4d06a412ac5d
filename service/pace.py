"""Keeps a steady trickle of events from taking a whole core.

Every write has the fixed cost of a refresh. Resting between writes makes them fewer and larger.
"""

from poolwatch.ingest.batch import Batch

# The share of time that small writes may take, once they have had `BURST_SECONDS` at full speed.
SHARE = 0.1
BURST_SECONDS = 20
LONGEST_REST_SECONDS = 20
# A batch this large is part of a backlog, which must not wait. During the longest rest, a million
# jobs a day write about a quarter of it.
BACKLOG_EVENTS, BACKLOG_BYTES = 10_000, 4 * 1024 * 1024


class Pace:
    def __init__(self) -> None:
        # When the writes so far would have ended, had each been followed by its rest.
        self._paid_at = float("-inf")

    def note(self, batch: Batch, began: float, ended: float) -> None:
        if batch.tables or len(batch.events) >= BACKLOG_EVENTS or batch.log_bytes >= BACKLOG_BYTES:
            self._paid_at = min(self._paid_at, ended)
        else:
            earliest = began - BURST_SECONDS / SHARE
            due = max(self._paid_at, earliest) + (ended - began) / SHARE
            self._paid_at = min(due, ended + LONGEST_REST_SECONDS)

    def rest(self, now: float) -> float:
        return max(0, self._paid_at - now)
