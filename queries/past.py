"""What a service remembers between scrapes, so that none has to read all of history.

It is dropped as soon as the rows that it came from are not the same.
"""

from typing import NamedTuple

import duckdb

from poolwatch.queries.episode import Episode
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
