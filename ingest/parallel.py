"""Parses a large log on several cores, with the very result that one would give.

A worker guesses the parser's state at its segment by first reading a little of what precedes it.
Its work is used only if the guess equals the state that the segment before really ended in.
"""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from poolwatch.ingest.arrow import to_tables
from poolwatch.ingest.batch import Batch
from poolwatch.ingest.finder import Source
from poolwatch.ingest.log_file import LogFile
from poolwatch.ingest.positions import Position
from poolwatch.ingest.reader import Progress, Reader
from poolwatch.parsers.events import Event

SEGMENT_BYTES = 2 * 1024 * 1024
FIRST_RUN_UP_BYTES = 64 * 1024
# Beyond this the one writer is the limit.
MAX_WORKERS = 4
# A worker cannot know how many jobs are open, so it counts from here and reports the change.
_MANY = 10**9


class Segment(NamedTuple):
    guessed: Position
    reached: Position
    batch: Batch


class Workers:
    """Start them before the database is opened: forking a process with threads is not safe."""

    def __init__(self) -> None:
        self._count = min(os.cpu_count() or 1, MAX_WORKERS)
        context = multiprocessing.get_context("fork")
        self._pool = ProcessPoolExecutor(self._count, context, _die_with_parent)
        self._pool.submit(int)
        self._run_up = FIRST_RUN_UP_BYTES

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def read_most(self, reader: Reader, source: Source) -> Iterator[Batch]:
        """Move the reader on to the file's last segment."""
        position, size = reader.position, reader.file.opened.st_size
        # A DAGMan run's state reaches back further than any run-up.
        is_suitable = position.origin != "dagman_out" and not reader.file.is_archive
        if not is_suitable or size - position.offset < 3 * SEGMENT_BYTES:
            return
        # The first records set what all the others share: the year, the file's first stamp.
        first = position.offset + 2 * FIRST_RUN_UP_BYTES
        yield Batch(reader.next_batch(up_to=first).events)
        spans = list(pairwise(range(first, size, SEGMENT_BYTES)))
        unsent, pending = deque(spans), deque[Future[Segment | None]]()
        for _, end in spans:
            if reader.progress is not Progress.MORE:
                return
            segment = None
            with suppress(BrokenProcessPool):
                while unsent and len(pending) < 2 * self._count:
                    span = unsent.popleft()
                    pending.append(
                        self._pool.submit(_parse, self._seed(position, span[0]), source, *span)
                    )
                segment = pending.popleft().result()
            if segment and _agree(segment.guessed, position):
                change = segment.reached.state.open_work - segment.guessed.state.open_work
                segment.reached.state.open_work = max(0, position.state.open_work + change)
                reader.skip_to(segment.reached)
                yield segment.batch
            else:
                self._run_up = min(2 * self._run_up, SEGMENT_BYTES)
                yield Batch(reader.next_batch(up_to=end).events, log_bytes=SEGMENT_BYTES)

    def _seed(self, position: Position, start: int) -> Position:
        state = deepcopy(replace(position.state, ordinals={}, open_work=_MANY))
        return position.afresh_at(max(0, start - self._run_up), state)


def _agree(guessed: Position, real: Position) -> bool:
    state = replace(guessed.state, open_work=real.state.open_work)
    return (guessed.offset, guessed.tail_hash, state) == (real.offset, real.tail_hash, real.state)


def _parse(position: Position, source: Source, start: int, end: int) -> Segment | None:
    with suppress(OSError), LogFile(position.path, source.guard) as file:
        reader = Reader(file, position, source.site, live=False)
        reader.next_batch(up_to=start)
        guessed = deepcopy(position)
        events = reader.next_batch(up_to=end).events
        if reader.progress is Progress.MORE:
            return Segment(guessed, position, _pack(events))
    return None


def _pack(events: list[Event]) -> Batch:
    """Arrow crosses between processes cheaply. Only what the parent acts on goes as events:
    damage, and the first to have a guessed time or to name each nodes log.
    """
    notable: dict[object, Event] = {}
    plain = []
    for event in events:
        fields = event.__dict__
        news = fields.get("guessed"), fields.get("nodes_log"), fields.get("owner")
        if "origin" not in fields:
            notable[event.id] = event
        elif (news[0] or news[1]) and news not in notable:
            notable[news] = event
        else:
            plain.append(event)
    return Batch(list(notable.values()), tables=to_tables(plain), log_bytes=SEGMENT_BYTES)


def _die_with_parent() -> None:
    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
