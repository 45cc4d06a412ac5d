"""Once for each database: closes its files to other accounts, and takes secrets out of them.

The checkpoint `making_private` says which step is due, so that a kill leaves none undone.
"""

import logging
from contextlib import suppress
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from poolwatch.database.backup import quoted
from poolwatch.database.refresher import Refresher
from poolwatch.ingest.permissions import close_to_others, take_over_access
from poolwatch.ingest.statements import statements_beside
from poolwatch.ingest.store.archive import archive_folder, flush
from poolwatch.ingest.store.schema import transaction
from poolwatch.parsers.errors import QueryError
from poolwatch.parsers.secrets import CLUES, cleaned_json, without_secrets

statement = statements_beside(__file__)

STEP = "making_private"
# The columns that can quote a user.
_TEXTS = {
    "raw_jobs": ("reason", "log_notes", "user_notes", "execute_host", "attributes"),
    "raw_history": ("reason", "hold_reason", "vacate_reason"),
    "raw_daemons": ("text",),
    "raw_dagman": ("text", "command"),
    "raw_pipeline": ("text",),
    "checkpoints": ("value",),
}

log = logging.getLogger(__name__)


def due_step(connection: duckdb.DuckDBPyConnection) -> str | None:
    found = connection.execute(statement("checkpoint"), {"key": STEP}).fetchall()
    return found[0][0] if found else None


def make_private(connection: duckdb.DuckDBPyConnection, db: Path) -> bool:
    """Returns whether the file was replaced, in which case it must be opened again."""
    if due_step(connection) == "clean":
        _close_files(db)
        archived = connection.execute(statement("private/archived")).fetchall()
        for path in (archive_folder(db) / name for (name,) in archived):
            try:
                _clean_file(path)
            except (OSError, pa.ArrowException) as error:
                raise QueryError(
                    f"the upgrade cannot take secrets out of {path}: {error}; make it readable and"
                    " its folder writable, or move it away and run `poolwatch archive --resync`"
                ) from None
        with transaction(connection):
            stored = [
                _clean_column(connection, table, column)
                for table, columns in _TEXTS.items()
                for column in columns
            ]
            # The secrets of archived events linger in the database's file too.
            if any(stored) or archived:
                Refresher(connection).start_over()
                connection.execute(statement("private/copy_next"))
            else:
                connection.execute(statement("private/finish"))
    if not due_step(connection):
        return False
    _replace_with_copy(connection, db.resolve())
    log.warning(
        "took any passwords and jobs' arguments out of %s; earlier backups, reports and"
        " exports, and Kafka's topics, may still have them",
        db,
    )
    return True


def _close_files(db: Path) -> None:
    folder, was_open = archive_folder(db), False
    for path in db.resolve(), Path(f"{db.resolve()}.wal"), folder, *folder.rglob("*"):
        with suppress(FileNotFoundError, PermissionError):
            was_open |= close_to_others(path)
    if was_open:
        log.warning("%s can now be read only by its owner and its group", db)


def _clean_column(connection: duckdb.DuckDBPyConnection, table: str, column: str) -> bool:
    names = {"table": table, "column": column}
    suspects = connection.execute(statement("private/suspects").format(**names), {"clues": CLUES})
    changes = _changes([text for (text,) in suspects.fetchall()])
    if changes:
        connection.register("changes", pa.table({"old": [*changes], "new": [*changes.values()]}))
        connection.execute(statement("private/clean").format(**names))
        connection.unregister("changes")
    return bool(changes)


def _clean_file(path: Path) -> None:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(path)
    columns = set(_TEXTS.get(f"raw_{path.parts[-3]}", ())) & set(file.schema_arrow.names)
    changes: dict[str, str] = {}
    for values in file.read(list(columns)).columns:
        suspects = pc.unique(values.filter(pc.match_substring_regex(values, CLUES)))
        changes |= _changes(suspects.to_pylist())
    if not changes:
        return
    table = file.read()
    for name in columns:
        texts = [text and changes.get(text, text) for text in table[name].to_pylist()]
        table = table.set_column(table.column_names.index(name), name, pa.array(texts, pa.string()))
    with (unfinished := path.with_name(".cleaned")).open("wb") as stream:
        take_over_access(unfinished, path.stat())
        pyarrow.parquet.write_table(table, stream, compression="zstd")
    _put_in_place(unfinished, path)


def _changes(texts: list[str]) -> dict[str, str]:
    cleaned = {t: cleaned_json(t) if t.startswith("{") else without_secrets(t) for t in texts}
    return {old: new for old, new in cleaned.items() if new != old}


def _replace_with_copy(connection: duckdb.DuckDBPyConnection, db: Path) -> None:
    """A changed row leaves its old text in the file's free blocks."""
    copy = Path(f"{db}.cleaned")
    for leftover in copy, Path(f"{copy}.wal"):
        leftover.unlink(missing_ok=True)
    [(original,)] = connection.execute(statement("database_name")).fetchall()
    names = {"path": quoted(str(copy), "'"), "original": quoted(original, '"')}
    connection.execute(statement("private/copy").format(**names))
    take_over_access(copy, db.stat())
    _put_in_place(copy, db)


def _put_in_place(new: Path, old: Path) -> None:
    flush(new)
    new.replace(old)
    flush(old.parent)
