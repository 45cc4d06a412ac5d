"""Lets `load` give its batches to the service that holds the database.

`load` still reads the logs itself, as the service's sandbox may not show them.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import pyarrow as pa
from pydantic import BaseModel

from poolwatch.answers.requests import SqlRequest
from poolwatch.database import wire
from poolwatch.database.client import ask_for_rows, ask_for_table, connect_to_service
from poolwatch.ingest.batch import Batch
from poolwatch.ingest.follow.positions import PREFIX, restored
from poolwatch.ingest.store import writer
from poolwatch.ingest.store.arrow import to_tables
from poolwatch.parsers.errors import QueryError
from poolwatch.parsers.events import Family
from poolwatch.queries.statements import Row

_STOPPED = "the service has stopped; run `load` again, and it goes on from here"


class WriteRequest(BaseModel):
    """Once the service agrees, the frames of one batch follow: a `_Heading`, then its tables."""

    kind: Literal["write"] = "write"


class _Heading(BaseModel):
    checkpoints: dict[str, str | None]
    families: list[Family]


class HandOver:
    def __init__(self, db: Path) -> None:
        self._db = db

    def checkpoints(self) -> dict[str, str]:
        """A file that has left its path is the service's to find, or to report as lost."""
        table = ask_for_table(self._db, SqlRequest(query=writer.statement("checkpoints")))
        saved = {row["key"]: row["value"] for row in table.to_pylist()}
        return {
            key: value
            for key, value in saved.items()
            if not key.startswith(PREFIX) or os.path.lexists(restored(value).path)
        }

    def rows(self, name: str) -> list[Row]:
        return ask_for_rows(self._db, name)

    def write(self, batch: Batch) -> None:
        if not (service := connect_to_service(self._db)):
            raise QueryError(_STOPPED)
        try:
            with service, service.makefile("rwb") as stream:
                stream.write(wire.request_line(WriteRequest()))
                stream.flush()
                answers = wire.read_frames(stream)
                next(answers)
                stream.writelines(wire.frame(wire.DATA, part) for part in _parts_of(batch))
                stream.write(wire.frame(wire.END))
                stream.flush()
                next(answers, None)
        except ConnectionError:
            raise QueryError(_STOPPED) from None


def _parts_of(batch: Batch) -> Iterator[bytes]:
    tables = [*to_tables(batch.events), *batch.tables]
    heading = _Heading(checkpoints=batch.checkpoints, families=[family for family, _ in tables])
    yield heading.model_dump_json().encode()
    for _, table in tables:
        buffer = pa.BufferOutputStream()
        with pa.ipc.new_stream(buffer, table.schema) as stream:
            stream.write_table(table)
        yield buffer.getvalue().to_pybytes()


def batch_in(frames: Iterator[bytes]) -> Batch:
    first, *rest = frames
    heading = _Heading.model_validate_json(first)
    tables = (pa.ipc.open_stream(frame).read_all() for frame in rest)
    return Batch([], heading.checkpoints, list(zip(heading.families, tables, strict=True)))
