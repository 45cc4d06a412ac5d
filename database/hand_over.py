"""Lets `load`, `forget` and `archive` have the service that holds the database make their changes.

`load` still reads the logs itself, as the service's sandbox may not show them.
"""

import os
import socket
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import IO, Literal, NamedTuple

import pyarrow as pa
from pydantic import BaseModel

from poolwatch.answers.requests import SqlRequest
from poolwatch.database import wire
from poolwatch.database.client import (
    RESTART_SECONDS,
    ask_for_rows,
    ask_for_table,
    ask_service,
    connect_to_service,
)
from poolwatch.ingest.batch import Batch
from poolwatch.ingest.follow.positions import PREFIX, restored
from poolwatch.ingest.store import writer
from poolwatch.ingest.store.arrow import to_tables
from poolwatch.ingest.store.writer import StoredFile
from poolwatch.parsers.errors import QueryError
from poolwatch.parsers.events import Family
from poolwatch.queries.statements import Row

_STOPPED = "the service has stopped; run the command again, and it goes on from here"


class WriteRequest(BaseModel):
    """Once the service agrees, the frames of one batch follow: a `_Heading`, then its tables."""

    kind: Literal["write"] = "write"


class ReplaceRequest(BaseModel):
    """As a `WriteRequest`, with any number of changes, which share one transaction."""

    kind: Literal["replace"] = "replace"
    # How many events each forgotten file had when the client looked.
    events_by_file: dict[str, int]


class ArchiveRequest(BaseModel):
    """The answer has a frame for each file, with the number of its events."""

    kind: Literal["archive"] = "archive"
    before: datetime


class Change(NamedTuple):
    forgotten: list[StoredFile]
    batch: Batch


class _Heading(BaseModel):
    forgotten: list[StoredFile] = []
    checkpoints: dict[str, str | None]
    families: list[Family] = []


class HandOver:
    def __init__(self, db: Path) -> None:
        self._db = db
        # Within `all_or_nothing`, the frames wait here, and the service goes on meanwhile.
        self._spool: IO[bytes] | None = None
        self._forgotten_keys: set[str] = set()
        self._seen, self._forgotten_events = Counter[str](), dict[str, int]()

    def checkpoints(self) -> dict[str, str]:
        saved = {row["key"]: row["value"] for row in self._stored("checkpoints")}
        return {key: value for key, value in saved.items() if key not in self._forgotten_keys}

    def files(self) -> list[Row]:
        self._seen = events_by_file(files := self._stored("stored_files"))
        return files

    def rows(self, name: str) -> list[Row]:
        return ask_for_rows(self._db, name)

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        with tempfile.TemporaryFile() as self._spool:
            yield
            self._spool.seek(0)
            request = ReplaceRequest(events_by_file=self._forgotten_events)
            self._send(request, iter(partial(self._spool.read, 1 << 20), b""))
        self._spool, self._forgotten_keys = None, set()
        self._await_restart()

    def _await_restart(self) -> None:
        """Only an answer shows that it is back: the socket of its former self lingers a moment."""
        deadline = time.monotonic() + RESTART_SECONDS
        while time.monotonic() < deadline:
            with suppress(QueryError):
                list(ask_service(self._service(), SqlRequest(query="select 1")))
                return
            time.sleep(0.1)

    def forget(self, files: Iterable[StoredFile], checkpoints: Iterable[str]) -> None:
        assert self._spool, "only within all_or_nothing"
        heading = _Heading(forgotten=list(files), checkpoints=dict.fromkeys(checkpoints))
        self._forgotten_keys.update(heading.checkpoints)
        ids = self._seen.keys() & {file.file_id for file in heading.forgotten}
        self._forgotten_events |= {file_id: self._seen[file_id] for file_id in ids}
        self._spool.write(wire.frame(wire.DATA, heading.model_dump_json().encode()))

    def write(self, batch: Batch) -> None:
        frames = (wire.frame(wire.DATA, part) for part in _parts_of(batch))
        if self._spool:
            self._spool.writelines(frames)
        else:
            self._send(WriteRequest(), frames)

    def archive(self, before: datetime) -> list[int]:
        return list(map(int, ask_service(self._service(), ArchiveRequest(before=before))))

    def _stored(self, name: str) -> list[Row]:
        return ask_for_table(self._db, SqlRequest(query=writer.statement(name))).to_pylist()

    def _service(self) -> socket.socket:
        if not (service := connect_to_service(self._db)):
            raise QueryError(_STOPPED)
        return service

    def _send(self, request: BaseModel, frames: Iterable[bytes]) -> None:
        try:
            with self._service() as service, service.makefile("rwb") as stream:
                stream.write(wire.request_line(request))
                stream.flush()
                answers = wire.read_frames(stream)
                next(answers)
                stream.writelines(frames)
                stream.write(wire.frame(wire.END))
                stream.flush()
                next(answers, None)
                # It hangs up once it is done, or has made way for its successor.
                stream.read()
        except ConnectionError:
            raise QueryError(_STOPPED) from None


def events_by_file(stored_files: Iterable[Row]) -> Counter[str]:
    events = Counter[str]()
    for row in stored_files:
        events[row["file_id"]] += row["events"]
    return events


def without_lost_files(checkpoints: dict[str, str]) -> dict[str, str]:
    """A file that has left its path is the service's to find, or to report as lost."""
    return {
        key: value
        for key, value in checkpoints.items()
        if not key.startswith(PREFIX) or os.path.lexists(restored(value).path)
    }


def _parts_of(batch: Batch) -> Iterator[bytes]:
    tables = [*to_tables(batch.events), *batch.tables]
    heading = _Heading(checkpoints=batch.checkpoints, families=[family for family, _ in tables])
    yield heading.model_dump_json().encode()
    for _, table in tables:
        buffer = pa.BufferOutputStream()
        with pa.ipc.new_stream(buffer, table.schema) as stream:
            stream.write_table(table)
        yield buffer.getvalue().to_pybytes()


def changes_in(frames: Iterator[bytes]) -> Iterator[Change]:
    for first in frames:
        heading = _Heading.model_validate_json(first)
        tables = [(name, pa.ipc.open_stream(next(frames)).read_all()) for name in heading.families]
        yield Change(heading.forgotten, Batch([], heading.checkpoints, tables))
