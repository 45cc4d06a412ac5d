"""The export parquet command. It brings a folder into step with the database, a day at a time."""

import json
import os
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from poolwatch.cli.outputs import replacing
from poolwatch.cli.settings import Settings
from poolwatch.database.client import ask
from poolwatch.database.opening import require_database
from poolwatch.database.requests import ParquetRequest
from poolwatch.ingest.store.archive import archive_folder
from poolwatch.parsers.errors import ExplainedError
from poolwatch.queries.exports.parquet import FINGERPRINT, VIEWS
from poolwatch.queries.wording import counted

_FILE_NAME = "poolwatch.parquet"


def export(settings: Settings, folder: Path, admin_logs_only: bool) -> None:
    require_database(settings.db)
    if folder.resolve().is_relative_to(archive_folder(settings.db).resolve()):
        raise ExplainedError(f"{folder} is the database's archive; give another folder")
    known = {view: _fingerprints(folder / view) for view in VIEWS}
    variables = settings.for_views | {"admin_logs_only": json.dumps(admin_logs_only)}
    for view in VIEWS:
        request = ParquetRequest(view=view, known=known[view], variables=variables)
        print(f"{folder / view}: {_update(settings.db, folder / view, request)}.", flush=True)


def _fingerprints(folder: Path) -> dict[str, str]:
    """By day. A damaged file has none that fits, so it is written again."""
    found = {}
    for path in folder.glob("**/*.parquet"):
        day = path.parent.name.removeprefix("date=")
        if path != _file_of(folder, day):
            raise ExplainedError(
                f"{path} is no part of an export, but would be read as one; give another folder"
            )
        found[day] = ""
        with suppress(pa.ArrowException, OSError):
            metadata = pyarrow.parquet.read_schema(path).metadata or {}
            found[day] = metadata.get(FINGERPRINT, b"").decode()
    return found


def _update(db: Path, folder: Path, request: ParquetRequest) -> str:
    answers = ask(db, request)
    has_changed: dict[str, bool] = json.loads(next(answers))
    changed = list(filter(has_changed.get, has_changed))
    for day, content in zip(changed, answers, strict=True):
        (path := _file_of(folder, day)).parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as stream:
            os.fchmod(stream.fileno(), db.stat().st_mode & 0o666)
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
