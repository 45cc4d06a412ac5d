"""The commands that read the database: sql, metrics and backup."""

import os
import sys
import tempfile
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from poolwatch.api.client import ask, ask_for_table
from poolwatch.api.requests import BackupRequest, MetricsRequest, SqlRequest
from poolwatch.cli import tables
from poolwatch.cli.settings import Settings
from poolwatch.cli.wiring import zone_of
from poolwatch.parsers.errors import ExplainedError

_FORMATS = {"table": tables.as_table, "csv": tables.as_csv, "json": tables.as_json}


def sql(
    settings: Settings, query: str, form: str, out: Path | None, shown_in: ZoneInfo | None
) -> None:
    if form == "parquet" and not out and sys.stdout.isatty():
        raise ExplainedError("Parquet is binary: give --out FILE, or redirect the output")
    _refuse_database(settings, out)
    table = ask_for_table(settings.db, SqlRequest(query=query, thresholds=settings.thresholds))
    with out.open("wb") if out else nullcontext(sys.stdout.buffer) as stream:
        if form == "parquet":
            import pyarrow.parquet

            pyarrow.parquet.write_table(table, stream)
            return
        try:
            stream.writelines(text.encode() for text in _FORMATS[form](table, shown_in or UTC))
        except OverflowError:
            raise ExplainedError(
                "the result has a date beyond the year 9999; cast it to text"
            ) from None


def metrics(settings: Settings, at: str | None, only_pool: str | None) -> None:
    instant = _instant(at, settings) if at else None
    request = MetricsRequest(at=instant, pool=only_pool, thresholds=settings.thresholds)
    sys.stdout.buffer.write(b"".join(ask(settings.db, request)))


def backup(settings: Settings, target: Path) -> None:
    _refuse_database(settings, target)
    if target.is_dir() or not target.parent.is_dir():
        raise ExplainedError(f"{target}: give the name of a file, in a folder that exists")
    # The target changes only once the copy is whole.
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        partial = Path(folder, "partial")
        with partial.open("wb") as stream:
            stream.writelines(ask(settings.db, BackupRequest(), scratch_in=Path(folder).absolute()))
            stream.flush()
            os.fsync(stream.fileno())
        partial.chmod(settings.db.stat().st_mode & 0o666)
        partial.replace(target)
    print(f"Wrote {target} ({target.stat().st_size / 1e6:,.1f} MB).")


def _refuse_database(settings: Settings, target: Path | None) -> None:
    if target and target.exists() and settings.db.exists() and target.samefile(settings.db):
        raise ExplainedError(f"{target} is the database itself")


def _instant(text: str, settings: Settings) -> float:
    try:
        at = datetime.fromisoformat(text)
        return (at if at.tzinfo else at.replace(tzinfo=zone_of(settings))).timestamp()
    except ValueError:
        raise ExplainedError(
            f"--at: {text!r} is not an ISO time, like 2026-03-04T09:15:00Z"
        ) from None
