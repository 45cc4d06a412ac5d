"""A consistent copy of the database, made while it is in use."""

import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import duckdb

from poolwatch.ingest.statements import statements_beside

statement = statements_beside(__file__)

CHUNK_BYTES = 1024 * 1024


def backup(connection: duckdb.DuckDBPyConnection, scratch: Path) -> Iterator[bytes]:
    """The copy's bytes. It is made in `scratch`, so the caller chooses no path that we write to."""
    name = f"backup_{uuid.uuid4().hex}"
    path = scratch / f"{name}.duckdb"
    scratch.mkdir(mode=0o700, exist_ok=True)
    try:
        with connection.cursor() as session:
            [(original,)] = session.execute(statement("database_name")).fetchall()
            names = {
                "path": _quoted(str(path), "'"),
                "original": _quoted(original, '"'),
                "copy": name,
            }
            try:
                session.execute(statement("backup").format(**names))
                for (family,) in session.execute(statement("archived_families")).fetchall():
                    session.execute(statement("backup_archived").format(**names, family=family))
                session.commit()
            finally:
                with suppress(duckdb.TransactionException):
                    session.rollback()
                session.execute(statement("finish_backup").format(copy=name))
        with path.open("rb") as copy:
            yield from iter(lambda: copy.read(CHUNK_BYTES), b"")
    finally:
        for leftover in scratch.glob(f"{name}*"):
            leftover.unlink()
        with suppress(OSError):
            scratch.rmdir()


def _quoted(text: str, quote: str) -> str:
    return quote + text.replace(quote, quote * 2) + quote
