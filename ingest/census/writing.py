"""Writes censuses as lines of JSON. The first of each hour is whole, and the rest give changes."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from logging.handlers import RotatingFileHandler
from pathlib import Path

from pydantic_core import to_json

from poolwatch.ingest.census.taking import Answer
from poolwatch.parsers.core.base import Fields

FILE_BYTES = 50_000_000
ROTATED_FILES = 10


@dataclass
class _Written:
    time: int = 0
    records: dict[str, Fields] = field(default_factory=dict)
    digests: set[str] = field(default_factory=set)


class _Rotating(RotatingFileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """A handler would only print the error, and the whole record with it."""
        raise


class CensusFile:
    def __init__(self, path: Path, *, rotates: bool = True) -> None:
        self._file = _Rotating(
            path, maxBytes=FILE_BYTES * rotates, backupCount=ROTATED_FILES, encoding="utf-8"
        )
        self._written: dict[tuple[str, str | None], _Written] = {}

    @staticmethod
    def may_add_to(path: Path) -> bool:
        with path.open("rb") as file:
            return b'{"time":'.startswith(file.read(8))

    def write(self, time: int, answers: list[Answer]) -> None:
        lines = (
            to_json({"time": time, "part": answer.part, "schedd": answer.schedd} | fields).decode()
            for answer in answers
            for fields in self._events(time, answer)
        )
        self._file.emit(logging.makeLogRecord({"msg": "\n".join(lines)}))

    def close(self) -> None:
        self._file.close()

    def _events(self, time: int, answer: Answer) -> Iterator[Fields]:
        before = self._written.pop((answer.part, answer.schedd), _Written())
        if answer.failure:
            yield {"kind": "census_failed", "reason": answer.failure}
            if not answer.records:
                return
        if answer.failure or before.time // 3600 != time // 3600:
            before = _Written()
        now = {record["name"]: record for record in answer.records}
        changes = [
            *(each for digest, each in answer.definitions.items() if digest not in before.digests),
            *(record for name, record in now.items() if record != before.records.get(name)),
            *({"kind": "record_gone", "name": name} for name in before.records if name not in now),
        ]
        yield {
            "kind": "census_taken",
            "changes_since": before.time or None,
            "records": len(changes),
            "collector_started": answer.collector_started,
        }
        yield from ({name: v for name, v in each.items() if v is not None} for each in changes)
        if not answer.failure:
            digests = before.digests | answer.definitions.keys()
            self._written[answer.part, answer.schedd] = _Written(time, now, digests)
