"""The archive command, and a service's retention."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, time, timedelta

import duckdb
from prometheus_client.core import GaugeMetricFamily, Metric

from poolwatch.cli.settings import Settings
from poolwatch.cli.wiring import zone_of
from poolwatch.cli.writing import database
from poolwatch.database.opening import one_line, require_database
from poolwatch.ingest.store.archive import Archive, archive_folder
from poolwatch.parsers.errors import ExplainedError
from poolwatch.queries.period import instant
from poolwatch.queries.wording import counted

CHECK_SECONDS = 3600
_ADVICE = "stop it for the while, or give it the setting archive_after_days"

log = logging.getLogger(__name__)


def archive(settings: Settings, before: str | None, *, resync: bool) -> None:
    if before:
        limit = datetime.fromtimestamp(instant(before, zone_of(settings)), UTC)
    elif settings.archive_after_days:
        limit = _days_ago(settings.archive_after_days)
    elif resync:
        limit = datetime.fromtimestamp(0, UTC)
    else:
        raise ExplainedError("give --before DATE, or the setting archive_after_days")
    require_database(settings.db)
    folder = archive_folder(settings.db)
    with database(settings, _ADVICE, forget_missing_archive=resync) as connection:
        try:
            files = list(Archive(connection, settings.db).move(limit, accept_new_files=resync))
        except duckdb.Error as error:
            raise ExplainedError(f"cannot archive to {folder}: {one_line(error)}") from None
    print(f"Moved {counted(sum(files), 'event')} to {counted(len(files), 'file')} in {folder}.")


class Retention:
    """Archives beside ingestion. A failure loses nothing, so it is only reported and retried."""

    def __init__(self, settings: Settings, connection: duckdb.DuckDBPyConnection) -> None:
        self._days, self._db = settings.archive_after_days, settings.db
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
                for events in Archive(self._session, self._db).move(_days_ago(self._days)):
                    log.info("archived %s", counted(events, "event"))
                    if self._stop.is_set():
                        return
                self._is_failing = False
            except (duckdb.Error, OSError, ExplainedError) as error:
                if not self._stop.is_set():
                    self._is_failing = True
                    log.error("cannot archive to %s: %s", archive_folder(self._db), one_line(error))
            self._stop.wait(CHECK_SECONDS)


def _days_ago(days: int) -> datetime:
    """Midnight in UTC, so that each day makes one file."""
    return datetime.combine(datetime.now(UTC).date() - timedelta(days), time(), UTC)
