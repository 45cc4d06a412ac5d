"""Opens the database with its tables and views up to date."""

import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import duckdb

from poolwatch.database import catalogue
from poolwatch.database.deriving import derive, is_derived
from poolwatch.database.making_private import due_step, make_private
from poolwatch.database.read_only import lock_down
from poolwatch.ingest.statements import statements_beside
from poolwatch.ingest.store import schema
from poolwatch.ingest.store.archive import Archive, archive_folder
from poolwatch.parsers.errors import ExplainedError, QueryError

statement = statements_beside(__file__)

# A reader or a service that is stopping lets go within this time.
LOCK_WAIT_SECONDS = 3.0
# What `drop_cache` leaves in memory.
KEPT_CACHE_BYTES = 48_000_000
# For a reading command that has to bring the database up to date.
REBUILD_MEMORY = "2GB"
_HEADERS_BYTES = 3 * 4096
_CONFIG = {
    "autoinstall_known_extensions": False,
    "python_enable_replacements": False,
    # For new files. Most columns are NULL in most rows, and small blocks waste less on those.
    "default_block_size": 64 * 1024,
    # For new files and backups, so that a newer DuckDB writes nothing that 2.0 cannot open.
    "storage_compatibility_version": "v2.0.0",
}


class Locked(QueryError):
    """Another process holds the database."""


def beside(db: Path, suffix: str) -> Path:
    return Path(os.path.realpath(db) + suffix)


def require_database(db: Path) -> None:
    if not db.exists() or not db.stat().st_size:
        raise QueryError(f"there is no database at {db}; `poolwatch load` makes one")


@contextmanager
def open_for_writing(
    db: Path, memory_limit: str | None = None, *, forget_missing_archive: bool = False
) -> Iterator[duckdb.DuckDBPyConnection]:
    with ExitStack() as stack:
        connection = stack.enter_context(_connect_to_write(db, memory_limit))
        schema.migrate(connection)
        _fit_to_archive(connection, db, forget_missing=forget_missing_archive)
        if make_private(connection, db):
            stack.close()
            connection = stack.enter_context(_connect_to_write(db, memory_limit))
            _fit_to_archive(connection, db, forget_missing=forget_missing_archive)
        # A backup that a crash interrupted.
        shutil.rmtree(beside(db, ".backup"), ignore_errors=True)
        connection.execute(statement("allow_tuning"))
        lock_down(connection, beside(db, ".backup"), archive_folder(db))
        if not forget_missing_archive:
            derive(connection)
        yield connection


def _connect_to_write(db: Path, memory_limit: str | None) -> duckdb.DuckDBPyConnection:
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            return _connect(db, read_only=False, memory_limit=memory_limit)
        except Locked:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)
        except QueryError:
            if not _is_stump(db):
                raise
            db.resolve().unlink()
            return _connect(db, read_only=False, memory_limit=memory_limit)


def _fit_to_archive(
    connection: duckdb.DuckDBPyConnection, db: Path, *, forget_missing: bool
) -> None:
    archive = Archive(connection, db)
    if forget_missing:
        # Events may now come and go with whole files, which leaves no marks.
        catalogue.disown_tables(connection)
    else:
        archive.require_files()
    if forget_missing or not archive.is_current():
        try:
            archive.renew(forget_missing=forget_missing)
        except duckdb.Error as error:
            raise QueryError(f"cannot read the archive: {one_line(error)}") from None


@contextmanager
def open_for_reading(db: Path, scratch: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    require_database(db)
    with _connect(db, read_only=True) as connection:
        try:
            if is_current := schema.is_current(connection):
                archive = Archive(connection, db)
                archive.require_files()
                is_current = (
                    archive.is_current() and is_derived(connection) and not due_step(connection)
                )
        except ExplainedError as error:
            raise QueryError(f"{db}: {error}") from None
        if is_current:
            lock_down(connection, scratch, archive_folder(db))
            yield connection
            return
    # An older release wrote it, it has moved, or a load was cut short. A writer mends all that.
    if not (os.access(db, os.W_OK) and os.access(db.resolve().parent, os.W_OK)):
        raise QueryError(
            f"{db} must be brought up to date before it is read, and you cannot write to it or its"
            " folder; run this command once as its owner, or on a copy"
        )
    with open_for_writing(db, REBUILD_MEMORY):
        pass
    with open_for_reading(db, scratch) as connection:
        yield connection


def drop_cache(connection: duckdb.DuckDBPyConnection, memory_limit: str) -> None:
    """DuckDB keeps all that it has written in memory, until its limit makes it let go."""
    [(in_use,)] = connection.execute(statement("memory_in_use")).fetchall()
    with suppress(duckdb.OutOfMemoryException):
        connection.execute(
            statement("set_memory_limit"), {"limit": f"{in_use + KEPT_CACHE_BYTES}B"}
        )
    connection.execute(statement("set_memory_limit"), {"limit": memory_limit})


def _connect(
    db: Path, *, read_only: bool, memory_limit: str | None = None
) -> duckdb.DuckDBPyConnection:
    config = _CONFIG | ({"memory_limit": memory_limit} if memory_limit else {})
    try:
        # An absolute path, so that no name is taken for a URL or for ":memory:".
        return duckdb.connect(os.path.abspath(db), read_only, config)  # type: ignore[arg-type]
    except duckdb.Error as error:
        if "Could not set lock" not in str(error):
            raise QueryError(f"cannot open the database {db}: {one_line(error)}") from None
        holder = re.search(r"PID \d+", str(error))
        raise Locked(
            f"{db} is in use by another process ({holder[0] if holder else 'PID unknown'})"
        ) from None


def _is_stump(db: Path) -> bool:
    """Whether a full disk or a kill cut the file short within its headers, as it was being made."""
    if not db.is_file() or db.stat().st_size >= _HEADERS_BYTES or beside(db, ".wal").exists():
        return False
    head = db.read_bytes()
    return not head or head[8:12] == b"DUCK"


def one_line(error: Exception) -> str:
    """DuckDB's message without the excerpt of the query that it ends with."""
    return " ".join(re.split(r"\n+LINE \d+:", str(error))[0].split())
