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
from poolwatch.queries.statements import names_in, rows, run

# A chunk is as much time as holds this many events. It bounds the memory of a refresh.
CHUNK_EVENTS = 110_000
# DuckDB gives tables as small as a chunk's one core each. So with this many marks, a chunk's jobs
# are dealt out by cluster to lanes that run side by side.
MIN_MARKS_FOR_LANES = 10_000
LANES = min(len(os.sched_getaffinity(0)), 4)

# The modules in folds/, by the SQL step that each follows if that has run to its end.
FOLD_AFTER = {
    "derived/daemons/1_daemon_lines": "stops",
    "derived/jobs/1_due_jobs": "jobs",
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

    def mark(self, family: Family) -> None:
        """Mark what depends on the rows of `changed_events`, which the caller provides."""
        run(self._connection, f"derived/marks/{family}")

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
            run(self._connection, "derived/work_aside")
            self.refresh()

    def refresh_around_archive(self) -> None:
        """While the archive is away: put aside the marks that need it, and deal with the others."""
        while True:
            run(self._connection, "derived/put_aside_archived")
            if not (marks := self.marks()):
                return
            try:
                with transaction(self._connection):
                    self._refresh_chunk(self._connection, marks[0])
            except UNREADABLE:
                run(self._connection, "derived/put_aside", part=marks[0].part)

    def take_back(self) -> None:
        """With the archive at hand: drop what repeats it, and make all marks due again."""
        archived = self._connection.execute(catalogue.statement("archived_families")).fetchall()
        for (family,) in archived if self.is_behind() else ():
            self._connection.execute(catalogue.statement("drop_repeats").format(family=family))
        run(self._connection, "derived/take_back")

    def is_behind(self) -> bool:
        """Whether there are any marks, due or put aside."""
        return bool(rows(self._connection, "derived/any_mark"))

    def start_over(self) -> None:
        """Empty the derived tables, and mark every event."""
        catalogue.install_tables(self._connection)
        for family in FAMILIES:
            table = f"stored_{family}" if family in LOG_FAMILIES else f"raw_{family}"
            self._connection.execute(catalogue.statement("all_changed").format(table=table))
            if rows(self._connection, "derived/any_change"):
                self.mark(family)
        self._connection.execute(catalogue.statement("none_changed"))

    def marks(self) -> list[Marks]:
        """Those of each part, in the order in which they are dealt with."""
        counted = (Marks(**row) for row in rows(self._connection, "derived/count_marks"))
        return sorted(counted, key=lambda marks: catalogue.PARTS.index(marks.part))

    def _take_settings(self) -> None:
        """Mark the blockers if the settings that they depend on have changed."""
        if self._settings_differ():
            run(self._connection, "derived/take_settings")

    def _settings_differ(self) -> bool:
        return bool(rows(self._connection, "derived/settings_differ"))

    def _refresh_lane(self, marks: Marks, lanes: int, lane: int) -> None:
        with self._connection.cursor() as session, transaction(session):
            self._refresh_chunk(session, marks, lane, lanes)

    def _refresh_chunk(
        self, session: duckdb.DuckDBPyConnection, marks: Marks, lane: int = 0, lanes: int = 1
    ) -> None:
        wanted = {"part": marks.part, "first_hour": marks.first_hour, "events": CHUNK_EVENTS}
        run(session, "derived/choose_marks", **wanted, lane=lane, lanes=lanes)
        for name in "derived/take_marks", *names_in(f"derived/{marks.part}"):
            if run(session, name) and name in FOLD_AFTER:
                folds.run(FOLD_AFTER[name], session)
