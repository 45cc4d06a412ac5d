"""Keeps a service landing events while the archive's storage is away, and catches up afterwards."""

import logging
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from poolwatch.database.hand_over import Change, events_by_file
from poolwatch.database.refresher import Refresher
from poolwatch.ingest.batch import Batch
from poolwatch.ingest.store.archive import UNREADABLE, Archive, archive_folder
from poolwatch.ingest.store.schema import transaction
from poolwatch.ingest.store.writer import Store
from poolwatch.parsers.errors import ExplainedError

log = logging.getLogger(__name__)


class Landing:
    def __init__(self, connection: duckdb.DuckDBPyConnection, db: Path, store: Store) -> None:
        self._connection, self._db, self._store = connection, db, store
        self._refresher = Refresher(connection)
        # `load` hands its batches over in another thread.
        self._writing = threading.Lock()
        # Says so while some events do not count.
        self.trouble: str | None = None

    def write(self, batch: Batch) -> None:
        with self._writing:
            if not self.trouble:
                with suppress(*UNREADABLE):
                    self._store.write(batch)
                    return
            # A failure that has another cause than the archive comes again here.
            self._store.write(batch, with_archive=False)
            self._refresher.refresh_around_archive()
            if not self.trouble:
                self.trouble = (
                    f"the archive {archive_folder(self._db)} is away or unreadable, so events that"
                    " bear on archived ones do not count until it is back"
                )
                log.error("%s", self.trouble)

    @contextmanager
    def replacing(self, changes: Iterable[Change], expected: Mapping[str, int]) -> Iterator[None]:
        """Makes the changes in one transaction. Nothing else is written until the block ends.

        Refuses unless the files still have the `expected` numbers of events.
        """
        with self._writing:
            if expected and not expected.items() <= events_by_file(self._store.files()).items():
                raise ExplainedError(
                    "more of those logs has come from Kafka meanwhile, and would be lost;"
                    " stop consume, and run the command again"
                )
            with self._store.all_or_nothing():
                for forgotten, batch in changes:
                    if forgotten:
                        self._store.forget(forgotten, ())
                    self._store.write(batch)
            yield

    def catch_up(self) -> None:
        """Call this often. It does nothing unless the archive has come back."""
        if not self.trouble:
            return
        with self._writing, suppress(ExplainedError, OSError, *UNREADABLE):
            Archive(self._connection, self._db).require_files()
            with transaction(self._connection):
                self._refresher.take_back()
                self._refresher.refresh()
            self.trouble = None
            log.info("the archive is back, and all events count")
