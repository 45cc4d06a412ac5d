"""Keeps the derived tables in step with the events.

Whatever changes events leaves marks, in the same transaction. The refresher then derives the rows
of those marks again, a chunk at a time. A full build is the same, with every event marked.
"""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import duckdb

from poolwatch.database import catalogue, folds
from poolwatch.ingest.store.archive import UNREADABLE
from poolwatch.ingest.store.schema import transaction
from poolwatch.parsers.events import FAMILIES, LOG_FAMILIES, Family
from poolwatch.queries.statements import names_in, statement

# A chunk is as much time as holds this many events. It bounds the memory of a refresh.
CHUNK_EVENTS = 150_000
# DuckDB gives tables as small as a chunk's one core each. So with this many marks, a chunk's jobs
# are dealt out by cluster to lanes that run side by side.
MIN_MARKS_FOR_LANES = 10_000
LANES = min(len(os.sched_getaffinity(0)), 4)

# The modules in folds/, by the SQL step that each follows.
FOLD_AFTER = {
    "derived/daemons/1_daemon_lines": "stops",
    "derived/jobs/2_records": "jobs",
    "derived/census/1_due_hours": "census",
    "derived/blockers/02_verdicts": "verdicts",
}


class Marks(NamedTuple):
    part: str
    number: int
    first_hour: int


class Refresher:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection
        # Each file's statements. Parsing them again would be a sixth of a small refresh.
        self._steps: dict[str, list[duckdb.Statement]] = {}

    def mark(self, family: Family) -> None:
        """Mark what depends on the rows of `changed_events`, which the caller provides."""
        self._connection.execute(statement(f"derived/marks/{family}"))

    def refresh(self) -> None:
        """Deal with every mark, within the caller's transaction."""
        self._take_settings()
        while marks := self.marks():
            self._refresh_chunk(self._connection, marks[0])

    def catch_up(self) -> Iterator[Marks]:
        """Deal with every mark, and commit each chunk. Before each, yields its part's marks."""
        with transaction(self._connection):
            self._take_settings()
        while marks := self.marks():
            yield (due := marks[0])
            lanes = LANES if due.part == "jobs" and due.number >= MIN_MARKS_FOR_LANES else 1
            with ThreadPoolExecutor(lanes) as threads:
                list(threads.map(partial(self._refresh_lane, due, lanes), range(lanes)))

    def derive_aside(self) -> None:
        """Give a reading session blockers of its own, if its settings call for others."""
        if self._settings_differ():
            self._connection.execute(statement("derived/work_aside"))
            self.refresh()

    def refresh_around_archive(self) -> None:
        """While the archive is away: put aside the marks that need it, and deal with the others."""
        while True:
            self._connection.execute(statement("derived/put_aside_archived"))
            if not (marks := self.marks()):
                return
            try:
                with transaction(self._connection):
                    self._refresh_chunk(self._connection, marks[0])
            except UNREADABLE:
                self._connection.execute(statement("derived/put_aside"), {"part": marks[0].part})

    def take_back(self) -> None:
        """With the archive at hand: drop what repeats it, and make all marks due again."""
        archived = self._connection.execute(catalogue.statement("archived_families")).fetchall()
        for (family,) in archived if self.is_behind() else ():
            self._connection.execute(catalogue.statement("drop_repeats").format(family=family))
        self._connection.execute(statement("derived/take_back"))

    def is_behind(self) -> bool:
        """Whether there are any marks, due or put aside."""
        return bool(self._connection.execute(statement("derived/any_mark")).fetchall())

    def start_over(self) -> None:
        """Empty the derived tables, and mark every event."""
        catalogue.install_tables(self._connection)
        for family in FAMILIES:
            table = f"stored_{family}" if family in LOG_FAMILIES else f"raw_{family}"
            self._connection.execute(catalogue.statement("all_changed").format(table=table))
            self.mark(family)
        self._connection.execute(catalogue.statement("none_changed"))

    def marks(self) -> list[Marks]:
        """Those of each part, in the order in which they are dealt with."""
        rows = self._connection.execute(statement("derived/count_marks")).fetchall()
        return sorted(map(Marks._make, rows), key=lambda marks: catalogue.PARTS.index(marks.part))

    def _take_settings(self) -> None:
        """Mark the blockers if the settings that they depend on have changed."""
        if self._settings_differ():
            self._connection.execute(statement("derived/take_settings"))

    def _settings_differ(self) -> bool:
        return bool(self._connection.execute(statement("derived/settings_differ")).fetchall()[0][0])

    def _refresh_lane(self, marks: Marks, lanes: int, lane: int) -> None:
        with self._connection.cursor() as session, transaction(session):
            self._refresh_chunk(session, marks, lane, lanes)

    def _refresh_chunk(
        self, session: duckdb.DuckDBPyConnection, marks: Marks, lane: int = 0, lanes: int = 1
    ) -> None:
        wanted = {"part": marks.part, "first_hour": marks.first_hour, "events": CHUNK_EVENTS}
        session.execute(statement("derived/choose_part"), wanted | {"lane": lane, "lanes": lanes})
        for name in "derived/take_marks", *names_in(f"derived/{marks.part}"):
            if name.endswith("mark_waiting") and not _has_totals(session):
                continue
            if name not in self._steps:
                self._steps[name] = session.extract_statements(statement(name))
            for step in self._steps[name]:
                session.execute(step)
            if name in FOLD_AFTER:
                folds.run(FOLD_AFTER[name], session)


def _has_totals(session: duckdb.DuckDBPyConnection) -> bool:
    """Without stored totals of waiting, there are none to mark."""
    return bool(session.execute(statement("derived/any_totalled")).fetchall())
