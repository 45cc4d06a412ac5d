"""Archives old events while a service runs."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, time, timedelta
from pathlib import Path

import duckdb
from prometheus_client.core import GaugeMetricFamily, Metric

from poolwatch.database.opening import one_line
from poolwatch.ingest.store.archive import Archive, archive_folder
from poolwatch.parsers.errors import ExplainedError
from poolwatch.queries.wording import counted

CHECK_SECONDS = 3600

log = logging.getLogger(__name__)


class Retention:
    """Archives beside ingestion. A failure loses nothing, so it is only reported and retried."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, db: Path, days: int | None) -> None:
        self._days, self._db = days, db
        self._session, self._stop, self._is_failing = connection.cursor(), threading.Event(), False

    @contextmanager
    def running(self) -> Iterator[None]:
        worker = threading.Thread(target=self._work, name="archiver")
        worker.start()
        try:
            yield
        finally:
            self._stop.set()
            while worker.is_alive():
                self._session.interrupt()
                worker.join(0.05)

    def metrics(self) -> Iterator[Metric]:
        yield GaugeMetricFamily(
            "poolwatch_archive_failing", "1 if the last archiving failed.", self._is_failing
        )

    def _work(self) -> None:
        while self._days and not self._stop.is_set():
            try:
                for events in Archive(self._session, self._db).move(days_ago(self._days)):
                    log.info("archived %s", counted(events, "event"))
                    if self._stop.is_set():
                        return
                self._is_failing = False
            except (duckdb.Error, OSError, ExplainedError) as error:
                if not self._stop.is_set():
                    self._is_failing = True
                    log.error("cannot archive to %s: %s", archive_folder(self._db), one_line(error))
            self._stop.wait(CHECK_SECONDS)


def days_ago(days: int) -> datetime:
    """Midnight in UTC, so that each day makes one file."""
    return datetime.combine(datetime.now(UTC).date() - timedelta(days), time(), UTC)
