"""Parses logs on several cores, with the very result that one would give.

In a large log, a worker guesses the parser's state at its segment by first reading a little of
what precedes it. Its work is used only if the guess equals the state that the segment before
really ended in.
"""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from pydantic import ValidationError

from poolwatch.ingest.batch import Batch
from poolwatch.ingest.bulk.drafting import drafting_reader
from poolwatch.ingest.bulk.drafts import Drafts
from poolwatch.ingest.bulk.small_logs import read_small_logs
from poolwatch.ingest.bulk.tables import drafts_to_tables
from poolwatch.ingest.bulk.workers import WorkerPool
from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.log_file import LogFile
from poolwatch.ingest.follow.positions import Position
from poolwatch.ingest.follow.reader import Progress, Reader
from poolwatch.ingest.follow.scanner import Change
from poolwatch.ingest.follow.tracker import SmallLogs

SEGMENT_BYTES = 3 * 1024 * 1024
# A worker reads this much before its segment to guess the state. A wrong guess doubles it.
FIRST_WARM_UP_BYTES = 64 * 1024
# With fewer segments or files than this, the workers would cost more than they save.
MIN_SEGMENTS, MIN_FILES = 2, 20
# What opening a file costs, in bytes of log that could be parsed instead.
_BYTES_PER_OPEN = 1000
# A worker cannot know how many jobs are open, so it counts from here and reports the change.
_OPEN_WORK_BASE = 10**9


class Segment(NamedTuple):
    guessed: Position
    reached: Position
    batch: Batch


class Workers(WorkerPool):
    def __init__(self) -> None:
        super().__init__()
        self._warm_up = FIRST_WARM_UP_BYTES

    def read_small(self, files: list[Change]) -> Iterator[SmallLogs]:
        """Read the files in bundles. The follower itself reads any that the results leave out."""
        if len(files) >= MIN_FILES:
            yield from self.in_order(read_small_logs, _bundles(files))

    def read_most(self, reader: Reader, source: Source) -> Iterator[Batch]:
        """Move the reader on to just before the file's end, or its first hole."""
        position, file = reader.position, reader.file
        size = min(file.opened.st_size, file.next_hole(position.offset))
        is_suitable = position.kind.in_segments and not file.is_archive
        if not is_suitable or size - position.offset < MIN_SEGMENTS * SEGMENT_BYTES:
            return
        # The first records set what all the others share: the year, the file's first stamp.
        first, last = position.offset + 2 * FIRST_WARM_UP_BYTES, size - FIRST_WARM_UP_BYTES
        yield Batch(reader.next_batch(up_to=first).events)
        spans = list(pairwise([*range(first, last, SEGMENT_BYTES), last]))
        tasks = ((self._seed(position, start), source, start, end) for start, end in spans)
        for (_, end), segment in zip(spans, self.in_order(_parse, tasks), strict=False):
            if reader.progress is not Progress.MORE:
                return
            if segment and _agree(segment.guessed, position):
                change = segment.reached.state.open_work - segment.guessed.state.open_work
                segment.reached.state.open_work = max(0, position.state.open_work + change)
                reader.skip_to(segment.reached)
                yield segment.batch
            else:
                self._warm_up = min(2 * self._warm_up, SEGMENT_BYTES)
                yield Batch(reader.next_batch(up_to=end).events, log_bytes=SEGMENT_BYTES)

    def _seed(self, position: Position, start: int) -> Position:
        state = deepcopy(replace(position.state, ordinals={}, open_work=_OPEN_WORK_BASE))
        return position.afresh_at(max(0, start - self._warm_up), state)


def _bundles(files: list[Change]) -> Iterator[list[tuple[str, Source]]]:
    bundle, size = [], 0
    for path, source, found in files:
        if found and found.st_size < MIN_SEGMENTS * SEGMENT_BYTES:
            bundle.append((path, source))
            size += found.st_size + _BYTES_PER_OPEN
        if size >= SEGMENT_BYTES:
            yield bundle
            bundle, size = [], 0
    yield bundle


def _agree(guessed: Position, real: Position) -> bool:
    state = replace(guessed.state, open_work=real.state.open_work)
    return (guessed.offset, guessed.tail_hash, state) == (real.offset, real.tail_hash, real.state)


def _parse(task: tuple[Position, Source, int, int]) -> Segment | None:
    position, source, start, end = task
    with suppress(OSError), LogFile(position.path, source.guard) as file:
        drafting_reader(file, position, source.site, Drafts()).next_batch(up_to=start)
        for drafts in Drafts(), None:
            reader = drafting_reader(file, deepcopy(position), source.site, drafts)
            events = reader.next_batch(up_to=end).events
            if reader.progress is not Progress.MORE:
                break
            with suppress(ValidationError):
                tables = drafts_to_tables(drafts) if drafts else []
                return Segment(position, reader.position, Batch(events, {}, tables, end - start))
    return None
