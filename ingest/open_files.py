"""Keeps some files open between polls, so that one deleted meanwhile can be read to its end."""

import time
from collections import OrderedDict

from poolwatch.ingest.log_file import LogFile
from poolwatch.ingest.positions import Position
from poolwatch.ingest.reader import Progress, Reader
from poolwatch.parsers.context import Site
from poolwatch.parsers.events.base import POOL_WIDE

MAX_OPEN_FILES = 64
IDLE_SECONDS = 60


class OpenFiles:
    def __init__(self, *, live: bool) -> None:
        self._live = live
        # Least recently read first, each with the time of that.
        self._readers: OrderedDict[str, tuple[Reader, float]] = OrderedDict()

    def get(self, position: Position) -> Reader | None:
        return self._readers[position.key][0] if position.key in self._readers else None

    def add(self, file: LogFile, position: Position, site: Site) -> Reader:
        self.close(position)
        reader = Reader(file, position, site, live=self._live)
        self._readers[position.key] = reader, time.monotonic()
        return reader

    def rest(self, reader: Reader) -> None:
        """Close a reader that is of no more use, and the idlest ones beyond the limit."""
        position = reader.position
        self._readers[position.key] = reader, time.monotonic()
        self._readers.move_to_end(position.key)
        if (
            not self._live
            or position.sealed
            or reader.progress in (Progress.REWRITTEN, Progress.FAILED)
        ):
            self.close(position)
        if len(self._readers) > MAX_OPEN_FILES:
            positions = (kept.position for kept, _ in self._readers.values())
            self.close(min(positions, key=lambda kept: kept.origin in POOL_WIDE))

    def release(self, file: LogFile) -> None:
        """Close a file unless a reader has taken it."""
        if not any(reader.file is file for reader, _ in self._readers.values()):
            file.close()

    def close(self, position: Position) -> None:
        if position.key in self._readers:
            self._readers.pop(position.key)[0].file.close()

    def close_idle(self) -> None:
        for reader, read_at in list(self._readers.values()):
            if time.monotonic() - read_at > IDLE_SECONDS and not reader.position.expects_more:
                self.close(reader.position)

    def close_all(self) -> None:
        for reader, _ in list(self._readers.values()):
            self.close(reader.position)
