"""A consistent copy of the database, made while it is in use."""

import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import duckdb

from poolwatch.ingest.statements import statements_beside
from poolwatch.parsers.events import LOG_FAMILIES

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
                "path": quoted(str(path), "'"),
                "original": quoted(original, '"'),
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


def lost_by_replacing(old: Path, new: Path) -> str | None:
    """Names something that the database `old` holds and the backup `new` does not."""
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as session:
        try:
            for name, path in ("old", old), ("new", new):
                attach = statement("attach_to_compare")
                session.execute(attach.format(name=name, path=quoted(str(path.absolute()), "'")))
            tables = {name for (name,) in session.execute(statement("old_tables")).fetchall()}
            if "raw_jobs" not in tables:
                return "tables of another program"
            # Each release has had only some of these tables.
            lookups = {f"raw_{family}": "lost_events" for family in LOG_FAMILIES}
            lookups |= {"archive_files": "lost_archive", "checkpoints": "lost_identity"}
            for table, lookup in ({"closed_bills": "lost_bills"} | lookups).items():
                query = statement(lookup).format(table=table)
                for (lost,) in session.execute(query).fetchall() if table in tables else ():
                    return str(lost)
        except duckdb.Error:
            return "what cannot be read now"
    return None


def quoted(text: str, quote: str) -> str:
    return quote + text.replace(quote, quote * 2) + quote
