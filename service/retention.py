"""Archives old events while a service runs."""

import logging
import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from time import sleep

import duckdb
from prometheus_client.core import GaugeMetricFamily, Metric

from poolwatch.answers.wording import counted
from poolwatch.database.opening import one_line
from poolwatch.ingest.store.archive import Archive, archive_folder
from poolwatch.parsers.errors import ExplainedError

CHECK_SECONDS = 3600

log = logging.getLogger(__name__)


class Retention:
    """Archives beside ingestion. A failure loses nothing, so it is only reported and retried."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, db: Path, days: int | None) -> None:
        self._days, self._db, self._folder = days, db, archive_folder(db)
        self._session, self._stop, self._is_failing = connection.cursor(), threading.Event(), False
        # `poolwatch archive` has its moves made here too, in another thread.
        self._moving = threading.Lock()

    @contextmanager
    def running(self) -> Iterator[None]:
        worker = threading.Thread(target=self._work, name="archiver")
        worker.start()
        try:
            yield
        finally:
            self._stop.set()
            while worker.is_alive() or self._moving.locked():
                self._session.interrupt()
                sleep(0.05)

    def metrics(self, *, is_away: bool) -> Iterator[Metric]:
        yield GaugeMetricFamily(
            "poolwatch_archive_failing",
            "1 if it cannot be written or read.",
            self._is_failing or is_away,
        )

    def note_failure(self, error: Exception) -> None:
        if not self._is_failing:
            log.error("cannot archive to %s, or read it: %s", self._folder, one_line(error))
        self._is_failing = True

    def _work(self) -> None:
        while not self._stop.is_set():
            try:
                self._archive()
                self._is_failing = False
            except (duckdb.Error, OSError, ExplainedError) as error:
                if not self._stop.is_set():
                    self.note_failure(error)
            self._stop.wait(CHECK_SECONDS)

    def move(self, before: datetime) -> Generator[int, None, None]:
        """Yields the number of events in each new file."""
        with self._moving:
            archive = Archive(self._session, self._db)
            # If its storage is not mounted, new files would go beneath the mount point.
            archive.require_files()
            for events in archive.move(before):
                yield events
                if self._stop.is_set():
                    raise ExplainedError("the service is stopping")

    def _archive(self) -> None:
        if not self._days:
            with self._moving:
                Archive(self._session, self._db).require_files()
        for events in self.move(days_ago(self._days)) if self._days else ():
            log.info("archived %s", counted(events, "event"))


def days_ago(days: int) -> datetime:
    """Midnight in UTC, so that each day makes one file."""
    return datetime.combine(datetime.now(UTC).date() - timedelta(days), time(), UTC)
