"""Refuses a name for output whose file holds something else of worth, or cannot be examined."""

import tomllib
from contextlib import suppress
from pathlib import Path

from poolwatch.cli.outputs import is_device
from poolwatch.database.opening import beside
from poolwatch.ingest.follow.log_file import LogFile
from poolwatch.ingest.store.archive import archive_folder
from poolwatch.parsers.core.signs import HEAD_BYTES
from poolwatch.parsers.errors import ExplainedError
from poolwatch.parsers.recognise import is_log_with_unknown_stamps, recognise
from poolwatch.settings.site import Settings

# What follows a database's name in those of its write-ahead log and its archive.
_PART_ENDINGS = ".wal", "-wal", ".archive"


def check_for_result(settings: Settings, target: Path | None) -> None:
    if target:
        check_for_backup(settings, target)
        _refuse_database(target)


def check_for_backup(settings: Settings, target: Path) -> None:
    """A database passes, since it may be an earlier backup."""
    _refuse_log_or_part(target)
    if target.resolve().is_relative_to(archive_folder(settings.db)):
        raise ExplainedError(f"{target} lies in the database's archive; give another name")
    if not _would_be_replaced(target):
        return
    if settings.db.exists() and target.samefile(settings.db):
        raise ExplainedError(f"{target} is the database itself")
    if _is_settings(target):
        raise ExplainedError(f"{target} is a settings file; give another name")
    if any(beside(target, suffix).exists() for suffix in (".sock", ".wal")):
        raise ExplainedError(f"{target} is a database that is in use, or was not closed")


def check_for_settings(target: Path) -> None:
    _refuse_log_or_part(target)
    _refuse_database(target)


def is_database(path: Path) -> bool:
    """DuckDB's, or a shipper's state. It may be compressed."""
    if not _would_be_replaced(path):
        return False
    # DuckDB starts with a checksum, which LogFile can take for a hole or for gzip.
    with path.open("rb") as plain, _opened(path) as file:
        heads = plain.read(HEAD_BYTES), file.read(0, HEAD_BYTES)
    return any(head[8:12] == b"DUCK" or head.startswith(b"SQLite format") for head in heads)


def _refuse_database(target: Path) -> None:
    if is_database(target):
        raise ExplainedError(f"{target} is a database; give another name")


def _refuse_log_or_part(target: Path) -> None:
    # This names a loop of links as such, where `resolve` would raise RuntimeError.
    with suppress(FileNotFoundError):
        target.stat()
    final = target.resolve()
    for path in map(str, (final, *final.parents, *target.absolute().parents)):
        for ending in filter(path.endswith, _PART_ENDINGS):
            if is_database(db := Path(path.removesuffix(ending))):
                raise ExplainedError(f"{target} is part of the database {db}; give another name")
    if _would_be_replaced(target):
        head = _head(target)
        if recognise(head, str(final)) or is_log_with_unknown_stamps(head, final.name):
            raise ExplainedError(f"{target} is one of HTCondor's logs; give another name")


def _is_settings(path: Path) -> bool:
    if ".toml" in (path.suffix, path.resolve().suffix):
        return True
    with suppress(ValueError):
        names = tomllib.loads(_head(path).decode("utf-8-sig"))
        return any(name in Settings.model_fields for name in names)
    return False


def _head(path: Path) -> bytes:
    with _opened(path) as file:
        return file.head(HEAD_BYTES)


def _opened(path: Path) -> LogFile:
    """LogFile refuses another user's link, but what the link leads to is at stake here."""
    return LogFile(str(path.resolve()))


def _would_be_replaced(target: Path) -> bool:
    return target.exists() and not is_device(target)
