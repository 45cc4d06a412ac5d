"""Decides which file carries on which position, and what is lost if none does."""

import logging
import os
from collections.abc import Generator
from contextlib import ExitStack
from typing import NamedTuple

from poolwatch.ingest.batch import Batch
from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.log_file import LogFile
from poolwatch.ingest.follow.log_set import open_set, state_after
from poolwatch.ingest.follow.open_files import OpenFiles, Steps
from poolwatch.ingest.follow.positions import Position, Positions, restored, signature
from poolwatch.ingest.follow.reader import Progress, Reader, gap_after
from poolwatch.ingest.follow.rotation import Member, live_name
from poolwatch.ingest.follow.scanner import Change, Scanner

log = logging.getLogger(__name__)


class SmallLogs(NamedTuple):
    """Job logs, each read from its start to its end, and the files among them that are no logs."""

    # Its checkpoints are the logs' positions.
    batch: Batch
    other_files: dict[str, os.stat_result]


class Tracker:
    def __init__(
        self, positions: Positions, scanner: Scanner, open_files: OpenFiles, *, with_rotated: bool
    ) -> None:
        self._positions, self._scanner, self._open = positions, scanner, open_files
        self._with_rotated = with_rotated
        # The sources by pattern. A position of any other is left alone while its file exists.
        self.in_scope: dict[str, Source] = {}
        self.rewrites = 0
        self._warned: set[str] = set()

    def source_of(self, position: Position) -> Source | None:
        source = self.in_scope.get(position.pattern)
        return source if source and source.site.pool == position.pool else None

    def read_in_place(self, position: Position, change: Change) -> Generator[Batch, None, bool]:
        """Read on, through the open handle even if the file has left its path.

        Returns whether the path is thereby dealt with. If not, the position counts as lost.
        """
        path, source, found = change
        self._use(source, position)
        if found and position.caught_up_at == signature(found):
            self._scanner.done(path, signature(found))
            return True
        is_there = found is not None and found.st_ino == position.inode
        try:
            reader = self._open.get(position) or (
                self._reopen(position, source) if is_there else None
            )
        except OSError as error:
            self._scanner.fail(path, error)
            return True
        if reader:
            yield from self._open.read(reader, source, ended=position.sealed, at_path=is_there)
            if is_there and reader.progress is not Progress.REWRITTEN:
                return True
        self.rewrites += is_there
        self._positions.lose(position)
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

    def adopt(self, path: str, source: Source, adopted: set[str]) -> Steps:
        """Read a file and, if it rotates, the rest of its set, oldest first."""
        with ExitStack() as stack:
            members = open_set(path, source, self._scanner)
            for file, _ in members:
                stack.callback(self._open.release, file)
                adopted.add(file.path)
            # If the live file was being followed, so is whatever it has been rotated to since.
            rotates = any(member.kind.pool_wide for member in members)
            gone = (
                self._positions.last_lost_at(live_name(path), source.site.pool) if rotates else None
            )
            try:
                claims = [self._positions.claim(*member, source.site) for member in members]
            except OSError as error:
                self._scanner.fail(path, error)
                return
            yield from self._read_set(
                members, claims, source, rotates and (gone is not None or self._with_rotated)
            )

    def adopt_read(self, read: SmallLogs, adopted: set[str]) -> Steps:
        """Accept the files that a worker read as new, unless one may be a known file renamed."""
        positions = [restored(saved) for saved in read.batch.checkpoints.values() if saved]
        if any(map(self._positions.could_claim, positions)):
            return
        for position in positions:
            assert position.caught_up_at
            self._positions.add(position)
            self._scanner.done(position.path, position.caught_up_at)
            adopted.add(position.path)
        for path, found in read.other_files.items():
            self._scanner.ignore(path, found)
            adopted.add(path)
        yield read.batch

    def _read_set(
        self,
        members: list[Member],
        claims: list[Position | None],
        source: Source,
        with_rotated: bool,
    ) -> Steps:
        for index, (member, position) in enumerate(zip(members, claims, strict=True)):
            file, identity = member
            if not (position or with_rotated or file.path in self._scanner.sources):
                continue
            if position is None:
                live = live_name(file.path), source.site.pool
                gone = self._positions.last_lost_at(*live) if member.kind.pool_wide else None
                earlier = list(zip(members[:index], claims, strict=False))
                state = state_after(earlier, source, gone)
                position = claims[index] = self._positions.create(file, identity, source, state)
            own_source = self._scanner.sources.get(file.path) or self.source_of(position) or source
            self._use(own_source, position)
            ended = index < len(members) - 1
            if position.caught_up_at == signature(file.opened) and position.sealed >= ended:
                self._open.close(position)
                self._scanner.done(file.path, signature(file.opened))
                continue
            reader = self._open.add(file, position, own_source.site)
            yield from self._open.read(reader, own_source, ended=ended)
            if reader.progress in (Progress.MORE, Progress.WAITING):
                for later, _ in members[index + 1 :]:
                    self._scanner.revisit(later.path, source)
                return

    def retire(self, position: Position) -> Steps:
        """Give up a position that no file has claimed, with a gap if more was to come."""
        source, reader = self.source_of(position), self._open.get(position)
        if source and reader:
            yield from self._open.read(reader, source, ended=True, at_path=False)
            if reader.progress in (Progress.MORE, Progress.WAITING):
                return
        self._open.close(position)
        self._positions.remove(position)
        copies = self._positions.with_file_id(position.file_id)
        if (
            source
            and position.expects_more
            and not any(position.is_covered_by(copy, source) for copy in copies)
        ):
            reason = "the file was removed, emptied or rotated away before its end was read"
            yield Batch([gap_after(position, reason)])

    def _use(self, source: Source, position: Position) -> None:
        before = position.pattern, position.zone, position.schedd, position.year
        if position.use_site(source.site) and source.pattern not in self._warned:
            self._warned.add(source.pattern)
            log.warning(
                "%s was read with another zone, schedd or year (%s, %s, %s), which its stored"
                " events keep; other logs' copies of them will count twice until"
                " `poolwatch load --replace` corrects that",
                position.path, before[1], before[2], before[3] or "no year",
            )  # fmt: skip
        if position.pattern != source.pattern:
            position.pattern = source.pattern
            self._positions.touch(position)
