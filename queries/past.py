"""What a service remembers between scrapes, so that none has to read all of history.

Nothing here can go stale: it is dropped as soon as the rows that it came from are not the same.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import duckdb

from poolwatch.queries.statements import Row, rows

HOUR = 3600


class Key(NamedTuple):
    figure: str
    pool: str
    # A schedd's, or a log's origin.
    name: str


class Total(NamedTuple):
    events: int
    first: float
    last: float


Totals = dict[Key, Total]


class Past:
    """The totals of the query `of`_totals, kept for the times that late events seldom reach."""

    def __init__(self, of: str, recent_hours: int) -> None:
        self._of, self._recent_seconds = of, recent_hours * HOUR
        self._until: float | None = None
        self._signature: Row = {}
        self._totals: Totals = {}
        # Changes whenever the past does.
        self.version = 0
        # Changes whenever a gap between files may have opened or closed.
        self.outline: object = None

    def totals(self, session: duckdb.DuckDBPyConnection, now: float) -> Totals:
        if self._until is not None and self._signed(session, self._until) != self._signature:
            self._until, self._totals = None, {}
            self.version += 1
        [row] = rows(session, f"{self._of}_latest")
        until = min(now, row["latest"] or now) // HOUR * HOUR - self._recent_seconds
        if self._until is None or until > self._until:
            totals = _sum(self._totals, self.between(session, self._until, until))
            signature = self._signed(session, until)
            self._until, self._totals, self._signature = until, totals, signature
        totals = _sum(self._totals, self.between(session, self._until, None))
        self.outline = (
            self.version,
            {key: total if key.figure == "seam" else total.first for key, total in totals.items()},
        )
        return totals

    def between(
        self, session: duckdb.DuckDBPyConnection, since: float | None, until: float | None
    ) -> Totals:
        """After `since`, and up to `until`."""
        return {
            Key(row["figure"], row["pool"], row["name"]): Total(
                row["events"], row["first"], row["last"]
            )
            for row in rows(session, f"{self._of}_totals", since=since, until=until)
        }

    def _signed(self, session: duckdb.DuckDBPyConnection, until: float) -> Row:
        """Rows are only added, so their number tells. A total depends on the hour after it too."""
        return rows(session, f"{self._of}_signature", until=until + HOUR)[0]


def _sum(earlier: Totals, later: Totals) -> Totals:
    return (earlier | later) | {
        key: Total(total.events + later[key].events, total.first, later[key].last)
        for key, total in earlier.items()
        if key in later
    }


@dataclass(frozen=True)
class Episode:
    """An episode of starvation, of which only the last cycles need be read again."""

    started_at: float
    # The time and cause of each of those.
    recent: list[tuple[float, str]]
    # How often each cause came before them, the most recent first.
    earlier: Counter[str] = field(default_factory=Counter)

    def continued_by(self, recent: list[tuple[float, str]]) -> Self | None:
        if recent[0] not in self.recent:
            return None
        passed = self.recent[: self.recent.index(recent[0])]
        return type(self)(self.started_at, recent, _tally(passed) + self.earlier)

    @property
    def seconds(self) -> float:
        return self.recent[-1][0] - self.started_at

    @property
    def cause(self) -> str:
        """As in the view: the commonest, and of two as common the later."""
        return (_tally(self.recent) + self.earlier).most_common(1)[0][0]


def _tally(cycles: list[tuple[float, str]]) -> Counter[str]:
    return Counter(cause for _, cause in reversed(cycles))


class LatestCycle(NamedTuple):
    # The totals of the pool's lines when it was read.
    read_from: Totals
    groups: list[Row]
    episodes: dict[str, Episode]


class Memory:
    def __init__(self) -> None:
        self.of_negotiators = Past("negotiator", recent_hours=2)
        # Users' logs turn up late, or in the wrong zone.
        self.of_jobs = Past("job", recent_hours=26)
        # By pool, while the negotiators' past stays the same.
        self.latest_cycles: dict[tuple[int, str], LatestCycle] = {}
        self._gaps: tuple[object, int] = None, 0

    def losses(self, session: duckdb.DuckDBPyConnection) -> Row:
        """Gaps are sought in all of history, so only after a change that bears on them."""
        [losses] = rows(session, "losses")
        state = losses.pop("reported_gaps"), self.of_negotiators.outline, self.of_jobs.outline
        if state != self._gaps[0]:
            self._gaps = state, rows(session, "gap_count")[0]["count"]
        return {"gaps": self._gaps[1]} | losses
