"""Drives the readers, and keeps some open so that a file deleted between polls can be finished."""

import itertools
import logging
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence

from poolwatch.ingest.batch import Batch
from poolwatch.ingest.follow.dag_watch import DagWatch
from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.log_file import LogFile
from poolwatch.ingest.follow.positions import Position, Positions
from poolwatch.ingest.follow.reader import Progress, Reader
from poolwatch.ingest.follow.scanner import Scanner
from poolwatch.parsers.core.context import Site
from poolwatch.parsers.events import Event

MAX_OPEN_FILES = 64
IDLE_SECONDS = 60
# A poll reads at most this many chunks of a file, so that a flood in one holds up no other.
CHUNKS_PER_POLL = 4

log = logging.getLogger(__name__)

Steps = Iterator[Batch]
Annotate = Callable[[list[Event], Reader, Source], list[Event]]
ReadMost = Callable[[Reader, Source], Iterable[Batch]]


class OpenFiles:
    def __init__(
        self,
        positions: Positions,
        scanner: Scanner,
        dags: DagWatch,
        read_most: ReadMost,
        annotators: Sequence[Annotate],
        *,
        live: bool,
    ) -> None:
        self._positions, self._scanner, self._dags = positions, scanner, dags
        self._read_most, self._annotators, self._live = read_most, annotators, live
        self.chatter = 0
        self.is_behind = False
        # Each open reader and when it last read, the least recent first.
        self._readers: OrderedDict[str, tuple[Reader, float]] = OrderedDict()

    def get(self, position: Position) -> Reader | None:
        return self._readers[position.key][0] if position.key in self._readers else None

    def add(self, file: LogFile, position: Position, site: Site) -> Reader:
        self.close(position)
        reader = Reader(file, position, site, live=self._live)
        self._readers[position.key] = reader, time.monotonic()
        return reader

    def read(self, reader: Reader, source: Source, *, ended: bool, at_path: bool = True) -> Steps:
        path, position = reader.file.path, reader.position
        try:
            for step in self._chunks(reader, source, ended=ended, at_path=at_path):
                self._positions.touch(position)
                self._dags.note(step, source, reader.site)
                yield step
        except OSError as error:
            reader.progress = Progress.FAILED
            self._scanner.fail(path, error)
        self.is_behind |= reader.progress is Progress.MORE
        if at_path and reader.progress is Progress.AT_END:
            self._scanner.done(path, reader.seen)
        elif at_path and reader.progress is not Progress.FAILED:
            self._scanner.revisit(path, source)
        if reader.leftover and not self._live:
            log.warning("%s ends in an unfinished record, which is left for next time", path)
        self._keep_or_close(reader)

    def _chunks(self, reader: Reader, source: Source, *, ended: bool, at_path: bool) -> Steps:
        yield from self._read_most(reader, source)
        # A pool-wide log that has left its path must be finished before its successor is begun.
        is_rationed = self._live and (at_path or not reader.position.kind.pool_wide)
        for _ in range(CHUNKS_PER_POLL) if is_rationed else itertools.count():
            parsed = reader.next_batch(ended=ended)
            self.chatter += parsed.chatter
            for annotate in self._annotators:
                parsed.events.extend(annotate(parsed.events, reader, source))
            yield Batch(parsed.events, log_bytes=parsed.consumed)
            if reader.progress is not Progress.MORE:
                return

    def _keep_or_close(self, reader: Reader) -> None:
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
            self.close(min(positions, key=lambda kept: kept.kind.pool_wide))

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
