"""Parses logs on several cores, with the very result that one would give.

In a large log, a worker guesses the parser's state at its segment by first reading a little of
what precedes it. Its work is used only if the guess equals the state that the segment before
really ended in.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import count
from typing import NamedTuple

from poolwatch.ingest.batch import Batch
from poolwatch.ingest.bulk.reading import packed, read
from poolwatch.ingest.bulk.small_logs import read_small_logs
from poolwatch.ingest.bulk.workers import WorkerPool
from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.log_file import LogFile
from poolwatch.ingest.follow.open_files import Annotate
from poolwatch.ingest.follow.positions import Position
from poolwatch.ingest.follow.reader import Reader
from poolwatch.ingest.follow.scanner import Change
from poolwatch.ingest.follow.sites import Sites
from poolwatch.ingest.follow.tracker import SmallLogs

SEGMENT_BYTES = 3 * 1024 * 1024
# A worker reads this much before its segment to guess the state. A wrong guess doubles it.
FIRST_WARM_UP_BYTES = 64 * 1024
# These are left over, so that only the follower ever meets the end of a file.
_LAST_BYTES = 16
# With fewer files than this, the workers would cost more than they save.
MIN_FILES = 20
# What opening a file costs, in bytes of log that could be parsed instead.
_BYTES_PER_OPEN = 1000
# A worker cannot know how many jobs are open, so it counts from here and reports the change.
_OPEN_WORK_BASE = 10**9


class Segment(NamedTuple):
    seed: Position
    start: int
    end: int
    # The text from the seed to the end. A compressed log can only be read from its beginning.
    text: bytes


class Guess(NamedTuple):
    warm_up: int
    end: int
    # The positions at the segment's start, unless the file could not be read, and at its end.
    guessed: Position | None
    reached: Position
    batch: Batch


class Workers(WorkerPool):
    def __init__(self, annotators: Sequence[Annotate]) -> None:
        super().__init__()
        self._annotators, self._warm_up = annotators, FIRST_WARM_UP_BYTES

    def read_small(self, files: list[Change], sites: Sites) -> Iterator[SmallLogs]:
        """Read the files in bundles. The follower itself reads any that the results leave out."""
        if len(files) >= MIN_FILES:
            read_bundle = partial(read_small_logs, self._annotators, sites)
            yield from self.in_order(read_bundle, _bundles(files))

    def read_most(self, reader: Reader, source: Source) -> Iterator[Batch]:
        """Move the reader on to just before the file's end, or before a long hole."""
        position, file = reader.position, reader.file
        # The first records set what all the others share: the year, the file's first stamp.
        first = position.offset + 2 * FIRST_WARM_UP_BYTES
        if not position.kind.in_segments or file.opened.st_size < first + FIRST_WARM_UP_BYTES:
            return
        yield read(file, position, source, self._annotators, first)
        reader.skip_to(position)
        parse = partial(_parse, source, self._annotators)
        for guess in self.in_order(parse, self._cut(position, source, first)):
            warm_up, end, guessed, reached, batch = guess
            if guessed and _agree(guessed, position):
                change = reached.state.open_work - guessed.state.open_work
                reached.state.open_work = max(0, position.state.open_work + change)
            else:
                # Several segments are under way with the same warm-up, and may all be wrong.
                self._warm_up = min(max(self._warm_up, 2 * warm_up), SEGMENT_BYTES)
                batch = packed(read(file, position, source, self._annotators, end))
                reached = position
            reader.skip_to(reached)
            yield batch

    def _cut(self, position: Position, source: Source, first: int) -> Iterator[Segment]:
        with suppress(OSError), LogFile(position.path, source.guard) as file:
            for start in count(first, SEGMENT_BYTES):
                state = deepcopy(replace(position.state, ordinals={}, open_work=_OPEN_WORK_BASE))
                seed = position.afresh_at(max(0, start - self._warm_up), state)
                text = file.read(seed.offset, start + SEGMENT_BYTES + _LAST_BYTES - seed.offset)
                end = seed.offset + len(text) - _LAST_BYTES
                if end <= start or text.endswith(b"\0"):
                    return
                yield Segment(seed, start, end, text)


def _bundles(files: list[Change]) -> Iterator[list[tuple[str, Source]]]:
    bundle, size = [], 0
    for path, source, found in files:
        if found and found.st_size < SEGMENT_BYTES:
            bundle.append((path, source))
            size += found.st_size + _BYTES_PER_OPEN
        if size >= SEGMENT_BYTES:
            yield bundle
            bundle, size = [], 0
    yield bundle


def _agree(guessed: Position, real: Position) -> bool:
    state = replace(guessed.state, open_work=real.state.open_work)
    return (guessed.offset, guessed.tail_hash, state) == (real.offset, real.tail_hash, real.state)


def _parse(source: Source, annotators: Sequence[Annotate], segment: Segment) -> Guess:
    position, start, end, text = segment
    warm_up = start - position.offset
    with suppress(OSError), LogFile(position.path, source.guard) as file:
        file.excerpt = position.offset, text
        read(file, position, source, (), start)
        guessed = deepcopy(position)
        batch = packed(read(file, position, source, annotators, end))
        return Guess(warm_up, end, guessed, position, batch)
    return Guess(warm_up, end, None, position, Batch())
