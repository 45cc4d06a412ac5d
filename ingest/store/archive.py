"""Moves old events to Parquet files, where the views and the search for repeats still find them."""

import glob
import logging
import os
import shutil
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import duckdb

from poolwatch.ingest.statements import statements_beside
from poolwatch.ingest.store.schema import transaction
from poolwatch.parsers.errors import ExplainedError
from poolwatch.parsers.events import LOG_FAMILIES

statement = statements_beside(__file__)

# What DuckDB raises for a file of the archive that is missing or damaged.
UNREADABLE = duckdb.IOException, duckdb.InvalidInputException
_AS_TEXT = ("UUID", "JSON")
_RESYNC = "or have `poolwatch archive --resync` take the folder as it is"

log = logging.getLogger(__name__)


class Listed(NamedTuple):
    family: str
    name: str
    last_at: datetime


def archive_folder(db: Path) -> Path:
    """It may be a link to other storage."""
    return Path(f"{db.resolve()}.archive").resolve()


def pass_over_archive(session: duckdb.DuckDBPyConnection) -> None:
    """From now on, this session sees only the events that are in the database itself."""
    for family in LOG_FAMILIES:
        session.execute(statement("archive/pass_over").format(family=family))


class Archive:
    """The database lists the files that count. Files never change, and none is ever deleted.

    Gaps, damaged records and retractions are few, so they are never archived.
    """

    def __init__(self, connection: duckdb.DuckDBPyConnection, db: Path) -> None:
        self._connection, self._db, self._folder = connection, db, archive_folder(db)

    def require_files(self) -> None:
        for file in self._listed():
            if not (self._folder / file.name).exists():
                raise ExplainedError(
                    f"the archive lacks {self._folder / file.name}; bring it back, {_RESYNC}"
                )

    def is_current(self) -> bool:
        """False if the folder has moved, or a migration has changed a table, since `renew`."""
        stamps = dict(self._connection.execute(statement("archive/view_stamps")).fetchall())
        return all(
            stamps[f"stored_{family}"] == _fingerprint(self._view(family))
            for family in {file.family for file in self._listed()}
        )

    def renew(self, *, forget_missing: bool = False) -> None:
        """Fit the views to the tables' present columns, and to the folder where it is now."""
        with transaction(self._connection):
            for file in self._listed():
                if forget_missing and not (self._folder / file.name).exists():
                    self._connection.execute(statement("archive/unlist_file"), {"name": file.name})
                    noted = {"name": file.name, "family": file.family}
                    self._connection.execute(statement("archive/note_given_up"), noted)
                    log.warning("the events of %s no longer count", self._folder / file.name)
            self._connection.execute(statement("archive/relocate"), {"folder": str(self._folder)})
            for family in LOG_FAMILIES:
                self._expose(family)
                if forget_missing:
                    check = statement("archive/check_files").format(family=family)
                    self._connection.execute(check).fetchall()

    def move(self, before: datetime, *, accept_new_files: bool = False) -> Iterator[int]:
        """Archive the events before that time. Yields the number in each file.

        1. Some days' rows are written to a hidden folder, a file a day, flushed, and moved.
        2. One transaction lists the files, deletes their rows and renews the view.

        A crash between the two leaves files that are not listed, and the next move begins there.
        A file with events that the database lacks is refused, unless `accept_new_files` is set.
        """
        listed = {file.name for file in self._listed()}
        for family in LOG_FAMILIES:
            for path in sorted(self._folder.glob(f"{family}/date=*/*.parquet")):
                if str(path.relative_to(self._folder)) not in listed:
                    yield from self._take_in(family, [path], accept_new_files)
            days = statement("archive/days").format(family=family)
            for since, until in self._connection.execute(days, {"before": before}).fetchall():
                # A service may have deleted their rows meanwhile.
                if paths := self._write(family, since, until):
                    yield from self._take_in(family, paths, False)

    def _write(self, family: str, since: datetime, until: datetime) -> list[Path]:
        # Spark and Trino pass over names that begin with a dot.
        unfinished, paths = self._folder / ".unfinished-days", []
        shutil.rmtree(unfinished, ignore_errors=True)
        # Release 0.1 left this behind if it was killed.
        (self._folder / ".unfinished").unlink(missing_ok=True)
        self._folder.mkdir(exist_ok=True)
        columns = ", ".join(
            f'"{name}"::{"VARCHAR" if kind in _AS_TEXT else kind} as "{name}"'
            for name, kind, _ in self._columns(family)
        )
        try:
            self._connection.execute(
                statement("archive/write_days").format(family=family, columns=columns),
                {"since": since, "until": until, "folder": str(unfinished)},
            )
            for written in sorted(unfinished.glob("*/*.parquet")):
                written.chmod(self._db.stat().st_mode & 0o660)
                flush(written)
                (day := self._folder / family / written.parent.name).mkdir(
                    parents=True, exist_ok=True
                )
                paths.append(written.rename(day / f"{uuid.uuid4().hex}.parquet"))
        finally:
            # On a full disk, half a file would hold the last of the room.
            shutil.rmtree(unfinished, ignore_errors=True)
        for folder in {folder for path in paths for folder in path.parents[:4]}:
            flush(folder)
        return paths

    def _take_in(self, family: str, paths: list[Path], accept_new_files: bool) -> list[int]:
        files = {"paths": list(map(_unglobbed, paths))}
        with transaction(self._connection):
            listed = self._connection.execute(
                statement("archive/list_files"),
                files | {"family": family, "folder": str(self._folder)},
            ).fetchall()
            [(dropped,)] = self._connection.execute(
                statement("archive/drop_rows").format(family=family), files
            ).fetchall()
            if dropped < sum(events for (events,) in listed):
                self._check_new_file(family, paths[0], accept_new_files)
            self._expose(family)
        return [events for (events,) in listed]

    def _check_new_file(self, family: str, path: Path, is_accepted: bool) -> None:
        twice = statement("archive/repeats").format(family=family)
        if self._connection.execute(twice, {"paths": [_unglobbed(path)]}).fetchall() != [(0,)]:
            raise ExplainedError(f"{path} repeats events of another archive file; move it away")
        # They may be the same events under another zone or schedd, and would be billed twice.
        if not is_accepted:
            raise ExplainedError(
                f"{path} has events that this database does not; move it away, {_RESYNC}"
            )

    def _expose(self, family: str) -> None:
        view = self._view(family)
        self._connection.execute(view)
        stamp = statement("archive/stamp_view").format(family=family, stamp=_fingerprint(view))
        self._connection.execute(stamp)

    def _view(self, family: str) -> str:
        """The statement that defines `stored_<family>`."""
        if not (files := [file for file in self._listed() if file.family == family]):
            return statement("archive/view_without_files").format(family=family)
        paths = (_unglobbed(self._folder / file.name).replace("'", "''") for file in files)
        return statement("archive/view_with_files").format(
            family=family,
            columns=", ".join(
                f"'{name}': {{name: '{name}', type: '{kind}', default_value: ({default})::varchar}}"
                for name, kind, default in self._columns(family)
            ),
            paths=", ".join(f"'{path}'" for path in paths),
            last_at=max(file.last_at for file in files).astimezone(UTC).isoformat(),
        )

    def _listed(self) -> list[Listed]:
        found = self._connection.execute(statement("archive/files")).fetchall()
        return [Listed(*row) for row in found]

    def _columns(self, family: str) -> list[tuple[str, str, str]]:
        """The name, type and default of each."""
        table = {"table": f"raw_{family}"}
        return self._connection.execute(statement("archive/columns"), table).fetchall()


def _fingerprint(text: str) -> str:
    return blake2b(text.encode(), digest_size=8).hexdigest()


def _unglobbed(path: Path) -> str:
    """DuckDB reads every path as a pattern."""
    return glob.escape(str(path))


def flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
