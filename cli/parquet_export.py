"""The export parquet command. It brings a folder into step with the database, a day at a time."""

import json
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from poolwatch.answers.parquet import DATABASE, FINGERPRINT, VIEWS, View
from poolwatch.answers.requests import ParquetRequest
from poolwatch.answers.wording import counted
from poolwatch.cli.outputs import narrow, replacing
from poolwatch.database.client import ask, ask_for_rows, checkpoint
from poolwatch.database.opening import require_database
from poolwatch.ingest.store.archive import archive_folder
from poolwatch.parsers.errors import ExplainedError
from poolwatch.settings.site import Settings

_FILE_NAME = "poolwatch.parquet"
Metadata = dict[bytes, bytes]


def export(settings: Settings, folder: Path, admin_logs_only: bool) -> None:
    require_database(settings.db)
    if folder.resolve().is_relative_to(archive_folder(settings.db).resolve()):
        raise ExplainedError(f"{folder} is the database's archive; give another folder")
    files = {view: _metadata(folder / view) for view in VIEWS}
    _require_ours(settings.db, folder, files)
    known = {
        view: {day: metadata.get(FINGERPRINT, b"").decode() for day, metadata in days.items()}
        for view, days in files.items()
    }
    variables = settings.for_views | {"admin_logs_only": json.dumps(admin_logs_only)}
    for view in VIEWS:
        request = ParquetRequest(view=view, known=known[view], variables=variables)
        print(f"{folder / view}: {_update(settings.db, folder / view, request)}.", flush=True)


def _metadata(folder: Path) -> dict[str, Metadata]:
    """By day. A damaged file has none, so it is written again."""
    found: dict[str, Metadata] = {}
    for path in folder.glob("**/*.parquet"):
        day = path.parent.name.removeprefix("date=")
        if path != _file_of(folder, day):
            raise ExplainedError(
                f"{path} is no part of an export, but would be read as one; give another folder"
            )
        found[day] = {}
        # One that cannot be opened is not known to be damaged, and may be another's.
        with path.open("rb") as file, suppress(pa.ArrowException, OSError):
            found[day] = pyarrow.parquet.read_schema(file).metadata or {}
    return found


def _require_ours(db: Path, folder: Path, files: dict[View, dict[str, Metadata]]) -> None:
    """An export replaces and removes days, so the folder must not mirror another database."""
    own_id = (checkpoint(db, "database_id") or "").encode()
    known_days = cache(partial(_known_days, db))
    for view, days in files.items():
        for day, metadata in days.items():
            path = _file_of(folder / view, day)
            if DATABASE in metadata:
                is_ours = metadata[DATABASE] == own_id
            else:
                # The files of release 0.2 name no database. Their rows must then be of ours.
                has_rows_to_check = FINGERPRINT in metadata and view in ("jobs", "group_cycles")
                is_ours = not has_rows_to_check or _days_in(path, day) <= known_days()
            if not is_ours:
                raise ExplainedError(
                    f"{path} was exported from another database; give each database its own"
                    f" folder, or remove {folder} first"
                )


def _known_days(db: Path) -> set[tuple[object, ...]]:
    return {tuple(row.values()) for row in ask_for_rows(db, "exports/known_days")}


def _days_in(path: Path, day: str) -> set[tuple[object, ...]]:
    rows = pyarrow.parquet.ParquetFile(path).read(["pool", "schedd"]).to_pylist()
    return {(row["pool"], row.get("schedd"), day) for row in rows}


def _update(db: Path, folder: Path, request: ParquetRequest) -> str:
    answers = ask(db, request)
    has_changed: dict[str, bool] = json.loads(next(answers))
    changed = list(filter(has_changed.get, has_changed))
    for day, content in zip(changed, answers, strict=True):
        (path := _file_of(folder, day)).parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as stream:
            narrow(stream, db)
            stream.write(content)
    # Last, since their rows may have moved to other days.
    stale = request.known.keys() - has_changed.keys()
    for day in stale:
        (path := _file_of(folder, day)).unlink()
        with suppress(OSError):
            path.parent.rmdir()
    kept = len(has_changed) - len(changed)
    return f"{counted(len(changed), 'day')} written, {kept:,} unchanged, {len(stale):,} removed"


def _file_of(folder: Path, day: str) -> Path:
    return folder / f"date={day}" / _FILE_NAME
