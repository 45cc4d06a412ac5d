"""Follows files through growth, rotation, copying and deletion, and yields their events."""

import itertools
import logging
import os
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from poolwatch.ingest.batch import Batch
from poolwatch.ingest.dag_watch import DagWatch
from poolwatch.ingest.finder import Source
from poolwatch.ingest.log_file import LogFile
from poolwatch.ingest.log_set import open_set, state_after
from poolwatch.ingest.open_files import OpenFiles
from poolwatch.ingest.positions import Ledger, Position, signature
from poolwatch.ingest.reader import Progress, Reader, gap_after
from poolwatch.ingest.rotation import Member, Neighbours, live_name
from poolwatch.ingest.scanner import Change, Scanner

POLL_SECONDS = 0.25
# What one file may take of a poll, so that a flood in it does not hold up the others.
CHUNKS_PER_POLL = 4
# How long a file that left its path gets to turn up under another.
GRACE_SECONDS = 3.0

log = logging.getLogger(__name__)

Steps = Iterator[Batch]


@dataclass(frozen=True)
class Options:
    # Whether polls will go on. If not, nothing is worth waiting for.
    live: bool = False
    # Whether naming a pool-wide log also means its rotated files.
    with_rotated: bool = False
    dag_roots: Sequence[Path] = ()
    # Closing a database file would release this process's lock on it, so it is never opened.
    is_ours: Callable[[os.stat_result], bool] = lambda _: False
    # A quicker way through the bulk of a large file.
    read_most: Callable[[Reader, Source], Iterable[Batch]] = lambda *_: ()


class Follower:
    def __init__(
        self, sources: Sequence[Source], checkpoints: Mapping[str, str], options: Options
    ) -> None:
        self.sources, self._options = sources, options
        self.ledger = Ledger(checkpoints)
        self.dags = DagWatch(options.dag_roots, sources, checkpoints)
        self.scanner = Scanner(options.is_ours, self.dags.recheck)
        self.counts: Counter[str] = Counter()
        self.is_behind = False
        self._in_scope: dict[str, Source] = {}
        self._open = OpenFiles(live=options.live)
        self._warned: set[str] = set()

    def close(self) -> None:
        self._open.close_all()

    def poll(self) -> Iterator[Batch]:
        """Read what is new. The batches must be written in order, and none left out."""
        batch = Batch()
        for step in self._steps():
            batch.extend(step)
            if batch.is_full:
                yield self._with_positions(batch)
                batch = Batch()
        if self._with_positions(batch) != Batch():
            yield batch

    def to_end(self) -> Iterator[Batch]:
        yield from self.poll()
        while self.dags.has_news:
            yield from self.poll()

    def pause(self) -> float:
        """How long to wait before the next poll."""
        return 0 if self.is_behind or self.dags.has_news else POLL_SECONDS

    def positions(self) -> list[Position]:
        """Those of the files that the sources cover."""
        return [
            position
            for position in list(self.ledger.positions.values())
            if self._source_of(position)
        ]

    def bytes_behind(self) -> Counter[str]:
        """What is written and not yet read, by source. Another thread may ask."""
        behind = Counter(dict.fromkeys((source.pattern for source in self.sources), 0))
        for path, source, found in self.scanner.outstanding():
            position = self.ledger.at(path, source.site.pool)
            read = position.offset if position and position.inode == found.st_ino else 0
            behind["dag_roots" if source.guard else source.pattern] += max(0, found.st_size - read)
        return behind

    def _with_positions(self, batch: Batch) -> Batch:
        batch.checkpoints = self.ledger.take_changes() | self.dags.take_changes()
        return batch

    def _steps(self) -> Steps:
        self.is_behind = False
        if self.scanner.is_due or self.dags.has_news or not self._options.live:
            yield Batch(self.dags.check())
            changes = self._scan()
        else:
            changes = self.scanner.glance()

        # 1. Files that are where they were. One that has left is read on through its handle.
        strangers: dict[str, Source] = {}
        neighbours = Neighbours()
        for change in sorted(changes, key=lambda change: change.path):
            path, source, found = change
            position = self.ledger.at(path, source.site.pool)
            if position and (yield from self._read_in_place(position, change)):
                continue
            if found:
                strangers[path] = source
            if position and path == live_name(path) and not source.guard:
                unlisted = (
                    other for other in neighbours.of(path) if other not in self.scanner.sources
                )
                strangers |= dict.fromkeys(unlisted, source)

        # 2. Files that are new at their path, and may carry on a position.
        adopted: set[str] = set()
        for path, source in strangers.items():
            if path not in adopted:
                yield from self._adopt(path, source, adopted)

        # 3. Positions that no file has claimed.
        for key, since in list(self.ledger.lost.items()):
            may_turn_up = (
                time.monotonic() - since < GRACE_SECONDS or self.scanner.last_full_scan < since
            )
            if not (self._options.live and may_turn_up):
                yield from self._retire(self.ledger.positions[key])
        self._open.close_idle()

    def _scan(self) -> list[Change]:
        self._in_scope = {
            source.pattern: source for source in (*self.dags.sources(), *self.sources)
        }
        known = {}
        for position in list(self.ledger.positions.values()):
            if source := self._source_of(position):
                known[position.path] = source
            elif not os.path.lexists(position.path):
                self.ledger.lose(position)
        return self.scanner.scan([*self.sources, *self.dags.sources()], known)

    def _source_of(self, position: Position) -> Source | None:
        source = self._in_scope.get(position.pattern)
        return source if source and source.site.pool == position.pool else None

    def _read_in_place(self, position: Position, change: Change) -> Generator[Batch, None, bool]:
        """False if the path no longer holds the position's file."""
        path, source, found = change
        self._use(source, position)
        if found and position.caught_up_at == signature(found):
            self.scanner.done(path, signature(found))
            return True
        is_there = found is not None and found.st_ino == position.inode
        try:
            reader = self._open.get(position) or (
                self._reopen(position, source) if is_there else None
            )
        except OSError as error:
            self.scanner.fail(path, error)
            return True
        if reader:
            yield from self._read(reader, source, ended=position.sealed, at_path=is_there)
            if is_there and reader.progress is not Progress.REWRITTEN:
                return True
        self.counts["rewrites"] += is_there
        self.ledger.lose(position)
        return False

    def _reopen(self, position: Position, source: Source) -> Reader | None:
        with ExitStack() as stack:
            file = stack.enter_context(LogFile(position.path, source.guard))
            identity = source.identify(file)
            if not identity or (identity.file_id, file.opened.st_ino) != (
                position.file_id,
                position.inode,
            ):
                return None
            stack.pop_all()
        return self._open.add(file, position, source.site)

    def _adopt(self, path: str, source: Source, adopted: set[str]) -> Steps:
        """Read a file and, if it rotates, the rest of its set, oldest first."""
        with ExitStack() as stack:
            members = open_set(path, source, self.scanner)
            for file, _ in members:
                stack.callback(self._open.release, file)
                adopted.add(file.path)
            # If the live file was being followed, so is whatever it has been rotated to since.
            followed = self.ledger.last_lost_at(live_name(path), source.site.pool) is not None
            try:
                claims = [self.ledger.claim(*member, source.site) for member in members]
            except OSError as error:
                self.scanner.fail(path, error)
                return
            yield from self._read_set(
                members, claims, source, followed or self._options.with_rotated
            )

    def _read_set(
        self,
        members: list[Member],
        claims: list[Position | None],
        source: Source,
        with_rotated: bool,
    ) -> Steps:
        for index, (member, position) in enumerate(zip(members, claims, strict=True)):
            file, identity = member
            if not (
                position or file.path in self.scanner.sources or (identity.rotates and with_rotated)
            ):
                continue
            if position is None:
                gone = self.ledger.last_lost_at(live_name(file.path), source.site.pool)
                earlier = list(zip(members[:index], claims, strict=False))
                state = state_after(earlier, source, gone if identity.rotates else None)
                position = claims[index] = self.ledger.create(file, identity, source, state)
            own_source = self.scanner.sources.get(file.path) or self._source_of(position) or source
            self._use(own_source, position)
            ended = index < len(members) - 1
            if position.caught_up_at == signature(file.opened) and position.sealed >= ended:
                self._open.close(position)
                self.scanner.done(file.path, signature(file.opened))
                continue
            reader = self._open.add(file, position, own_source.site)
            yield from self._read(reader, own_source, ended=ended)
            if reader.progress in (Progress.MORE, Progress.WAITING):
                for later, _ in members[index + 1 :]:
                    self.scanner.revisit(later.path, source)
                return

    def _read(self, reader: Reader, source: Source, *, ended: bool, at_path: bool = True) -> Steps:
        path, position = reader.file.path, reader.position
        try:
            for step in self._chunks(reader, source, ended=ended, is_rationed=at_path):
                self.ledger.touch(position)
                self.dags.note(step.events, source)
                yield step
        except OSError as error:
            reader.progress = Progress.FAILED
            self.scanner.fail(path, error)
        self.is_behind |= reader.progress is Progress.MORE
        if at_path and reader.progress is Progress.AT_END:
            self.scanner.done(path, reader.seen)
        elif at_path and reader.progress is not Progress.FAILED:
            self.scanner.revisit(path, source)
        if reader.leftover and not self._options.live:
            log.warning("%s ends in an unfinished record, which is left for next time", path)
        self._open.rest(reader)

    def _chunks(self, reader: Reader, source: Source, *, ended: bool, is_rationed: bool) -> Steps:
        yield from self._options.read_most(reader, source)
        is_rationed &= self._options.live and not reader.file.is_archive
        for _ in range(CHUNKS_PER_POLL) if is_rationed else itertools.count():
            parsed = reader.next_batch(ended=ended)
            self.counts["chatter"] += parsed.chatter
            yield Batch(parsed.events)
            if reader.progress is not Progress.MORE:
                return

    def _retire(self, position: Position) -> Steps:
        source, reader = self._source_of(position), self._open.get(position)
        if source and reader:
            yield from self._read(reader, source, ended=True, at_path=False)
            if reader.progress is Progress.WAITING:
                return
        self._open.close(position)
        self.ledger.remove(position)
        copies = self.ledger.with_file_id(position.file_id)
        if (
            source
            and position.expects_more
            and not any(position.is_covered_by(copy, source) for copy in copies)
        ):
            reason = "the file was removed, emptied or rotated away before its end was read"
            log.warning("%s: %s", position.path, reason)
            yield Batch([gap_after(position, reason)])

    def _use(self, source: Source, position: Position) -> None:
        before = position.pattern, position.zone, position.schedd, position.year
        if position.use_site(source.site) and source.pattern not in self._warned:
            self._warned.add(source.pattern)
            log.warning(
                "%s was read with another zone, schedd or year (%s, %s, %s), which its stored"
                " events keep; `poolwatch load --replace` corrects them",
                position.path, before[1], before[2], before[3] or "no year",
            )  # fmt: skip
        if position.pattern != source.pattern:
            position.pattern = source.pattern
            self.ledger.touch(position)
