"""Brings a database's tables up to date, one numbered migration at a time."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from poolwatch.ingest.statements import statements_beside
from poolwatch.parsers.errors import ExplainedError

statement = statements_beside(__file__)

MIGRATIONS = Path(__file__).parent / "migrations"


def is_current(connection: duckdb.DuckDBPyConnection, folder: Path = MIGRATIONS) -> bool:
    return not _pending(connection, folder)


def migrate(connection: duckdb.DuckDBPyConnection, folder: Path = MIGRATIONS) -> None:
    connection.execute(statement("create_schema_version"))
    for version, script in _pending(connection, folder):
        with transaction(connection):
            connection.execute(script.read_text(encoding="utf-8"))
            connection.execute(statement("record_schema_version"), {"version": version})


def _pending(connection: duckdb.DuckDBPyConnection, folder: Path) -> list[tuple[int, Path]]:
    scripts = sorted((int(script.name.split("_")[0]), script) for script in folder.glob("*.sql"))
    try:
        [(stored,)] = connection.execute(statement("schema_version")).fetchall()
    except duckdb.CatalogException:
        raise ExplainedError("this DuckDB file was not made by poolwatch") from None
    if stored > scripts[-1][0]:
        raise ExplainedError(
            f"the database has schema version {stored}, and this poolwatch knows only"
            f" {scripts[-1][0]}; upgrade poolwatch"
        )
    return [(version, script) for version, script in scripts if version > stored]


@contextmanager
def transaction(connection: duckdb.DuckDBPyConnection) -> Iterator[None]:
    # A transaction that ran out of memory is still open.
    with suppress(duckdb.TransactionException):
        connection.rollback()
    try:
        connection.begin()
        yield
        connection.commit()
    except duckdb.OutOfMemoryException:
        # A rollback that finds no memory is fatal, so it waits until the caller has freed some.
        raise
    except BaseException:
        # A failed commit has rolled back already.
        with suppress(duckdb.Error):
            connection.rollback()
        raise
