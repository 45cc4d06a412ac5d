"""The forget command."""

import os
import sys
from datetime import UTC
from pathlib import PurePath

import pyarrow as pa

from poolwatch.answers.requests import SqlRequest
from poolwatch.answers.wording import counted
from poolwatch.cli.writing import ONE_WRITER, database
from poolwatch.database.client import ask_for_table, is_served
from poolwatch.database.deriving import derive
from poolwatch.database.hand_over import HandOver
from poolwatch.database.refresher import Refresher
from poolwatch.ingest.follow.log_file import printable
from poolwatch.ingest.follow.positions import Positions
from poolwatch.ingest.store.replace import Forgetful
from poolwatch.ingest.store.writer import Store, StoredFile, statement
from poolwatch.parsers.errors import ExplainedError
from poolwatch.queries.statements import Row
from poolwatch.reports.tables import as_table
from poolwatch.settings.site import Settings


def forget(settings: Settings, names: list[str], *, is_confirmed: bool) -> None:
    """One path can stand for years of rotated logs, so without confirmation this only lists."""
    stored = ask_for_table(settings.db, SqlRequest(query=statement("stored_files"))).to_pylist()
    if unknown := [name for name in names if not any(_is_named(row, name) for row in stored)]:
        raise ExplainedError(
            f"no rows came from {unknown[0]}; the views' `source` has the names that are known"
        )
    files = {_file_of(row) for row in stored for name in names if _is_named(row, name)}
    # A log's rows all go, under whichever of its names they were read.
    rows = [row for row in stored if _file_of(row) in files]
    sys.stdout.writelines(as_table(pa.Table.from_pylist(rows).drop_columns("last_offset"), UTC))
    logs = counted(len({file.file_id for file in files}), "log")
    what = f"{counted(sum(row['events'] for row in rows), 'event')} of {logs}"
    if not is_confirmed:
        print(f"Nothing has changed. Add --yes to delete these {what}.")
        return
    if is_served(settings.db):
        with (service := HandOver(settings.db)).all_or_nothing():
            _forget(service, files)
    else:
        with database(settings, ONE_WRITER) as connection:
            _forget(Store(connection, Refresher(connection), defer=True), files)
            derive(connection)
    print(f"Deleted {what}.")


def _forget(store: Forgetful, files: set[StoredFile]) -> None:
    saved = Positions(store.checkpoints())
    positions = [
        position.key
        for file in files
        for position in saved.with_file_id(file.file_id)
        if position.pool == file.pool and file.schedd in (None, position.schedd)
    ]
    store.forget(files, positions)


def _is_named(row: Row, name: str) -> bool:
    path = printable(os.path.abspath(name))
    return name == row["file_id"] or PurePath(row["source"]).is_relative_to(path)


def _file_of(row: Row) -> StoredFile:
    return StoredFile(row["file_id"], row["pool"], row["schedd"])
