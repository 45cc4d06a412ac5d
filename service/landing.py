"""Keeps a service landing events while the archive's storage is away, and catches up afterwards."""

import logging
import threading
from contextlib import suppress
from pathlib import Path
from threading import Event as Flag

import duckdb

from poolwatch.database.refresher import Refresher
from poolwatch.ingest.batch import Batch
from poolwatch.ingest.store.archive import UNREADABLE, Archive, archive_folder
from poolwatch.ingest.store.schema import transaction
from poolwatch.ingest.store.writer import Store
from poolwatch.parsers.errors import ExplainedError, QueryError

RETRY_SECONDS = 1.0

log = logging.getLogger(__name__)


class Landing:
    def __init__(
        self, connection: duckdb.DuckDBPyConnection, db: Path, store: Store, stop: Flag
    ) -> None:
        self._connection, self._db, self._store, self._stop = connection, db, store, stop
        self._refresher = Refresher(connection)
        # `load` hands its batches over in another thread.
        self._writing = threading.Lock()
        # What is held up, while anything is.
        self.trouble: str | None = None

    def write(self, batch: Batch) -> None:
        with self._writing:
            while not self._has_written(batch):
                # Only the archive can tell whether events as old as its own are new.
                self._note("no event lands")
                if self._stop.wait(RETRY_SECONDS):
                    raise QueryError(f"{self.trouble}, and the service is stopping")

    def catch_up(self) -> None:
        """Call this often. It does nothing unless the archive has come back."""
        if not self.trouble:
            return
        with self._writing, suppress(*UNREADABLE):
            if not self._is_away():
                with transaction(self._connection):
                    self._refresher.take_back()
                    self._refresher.refresh()
                self.trouble = None
                log.info("the archive is back, and all events count")

    def _has_written(self, batch: Batch) -> bool:
        try:
            self._store.write(batch)
            return True
        except UNREADABLE:
            if not self._is_away():
                raise
        with suppress(*UNREADABLE):
            self._store.write(batch, with_archive=False)
            self._note("events that bear on archived ones do not count")
            self._refresher.refresh_around_archive()
            return True
        return False

    def _is_away(self) -> bool:
        with suppress(ExplainedError, OSError):
            Archive(self._connection, self._db).require_files()
            return False
        return True

    def _note(self, effect: str) -> None:
        trouble = f"the archive {archive_folder(self._db)} is away, and {effect} until it is back"
        if trouble != self.trouble:
            log.error("%s", trouble)
        self.trouble = trouble
