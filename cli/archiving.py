"""The archive command."""

from datetime import UTC, datetime

import duckdb

from poolwatch.answers.period import instant
from poolwatch.answers.wording import counted
from poolwatch.cli.wiring import zone_of
from poolwatch.cli.writing import database
from poolwatch.database.client import is_served
from poolwatch.database.deriving import derive
from poolwatch.database.hand_over import HandOver
from poolwatch.database.opening import one_line, require_database
from poolwatch.ingest.store.archive import Archive, archive_folder
from poolwatch.parsers.errors import ExplainedError
from poolwatch.service.retention import days_ago
from poolwatch.settings.site import Settings

_ADVICE = "--resync rebuilds what is derived, so stop the service for the while"


def archive(settings: Settings, before: str | None, *, resync: bool) -> None:
    if before:
        limit = datetime.fromtimestamp(instant(before, zone_of(settings)), UTC)
    elif settings.archive_after_days:
        limit = days_ago(settings.archive_after_days)
    elif resync:
        limit = datetime.fromtimestamp(0, UTC)
    else:
        raise ExplainedError("give --before DATE, or the setting archive_after_days")
    require_database(settings.db)
    folder = archive_folder(settings.db)
    if is_served(settings.db) and not resync:
        files = HandOver(settings.db).archive(limit)
    else:
        with database(settings, _ADVICE, forget_missing_archive=resync) as connection:
            try:
                files = list(Archive(connection, settings.db).move(limit, accept_new_files=resync))
            except duckdb.Error as error:
                raise ExplainedError(f"cannot archive to {folder}: {one_line(error)}") from None
            derive(connection)
    print(f"Moved {counted(sum(files), 'event')} to {counted(len(files), 'file')} in {folder}.")
