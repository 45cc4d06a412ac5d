"""Keeps the derived tables in step with the events.

Whatever changes events leaves marks, in the same transaction. The refresher then derives the rows
of those marks again, a chunk at a time. A full build is the same, with every event marked.
"""

from collections.abc import Iterator

import duckdb

from poolwatch.database import catalogue
from poolwatch.ingest.store.schema import transaction
from poolwatch.parsers.events import FAMILIES, LOG_FAMILIES, Family
from poolwatch.queries.statements import names_in, statement

# A chunk is as much time as holds this many events. It bounds the memory of a refresh.
CHUNK_EVENTS = 400_000


class Refresher:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection

    def mark(self, family: Family) -> None:
        """Mark what depends on the rows of `changed_events`, which the caller provides."""
        self._connection.execute(statement(f"derived/marks/{family}"))

    def refresh(self) -> None:
        """Deal with every mark, within the caller's transaction."""
        while part := next(iter(self.marks()), None):
            self._refresh_chunk(part)

    def catch_up(self) -> Iterator[int]:
        """Deal with every mark, and commit each chunk. Yields how many remain before each."""
        while marks := self.marks():
            yield sum(marks.values())
            with transaction(self._connection):
                self._refresh_chunk(next(iter(marks)))

    def start_over(self) -> None:
        """Empty the derived tables, and mark every event."""
        catalogue.install_tables(self._connection)
        for family in FAMILIES:
            table = f"stored_{family}" if family in LOG_FAMILIES else f"raw_{family}"
            self._connection.execute(catalogue.statement("all_changed").format(table=table))
            self.mark(family)
        self._connection.execute(catalogue.statement("none_changed"))

    def marks(self) -> dict[str, int]:
        """How many each part has, in the order in which they are dealt with."""
        counts = dict(self._connection.execute(statement("derived/count_marks")).fetchall())
        return {part: counts[part] for part in catalogue.PARTS if part in counts}

    def _refresh_chunk(self, part: str) -> None:
        self._connection.execute(
            statement("derived/choose_part"), {"part": part, "events": CHUNK_EVENTS}
        )
        for step in "derived/take_marks", *names_in(f"derived/{part}"):
            self._connection.execute(statement(step))
