"""Decides which file carries on which position, and what is lost if none does."""

import os
from collections.abc import Generator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from poolwatch.ingest.batch import Batch
from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.log_file import LogFile
from poolwatch.ingest.follow.log_set import open_set, state_after
from poolwatch.ingest.follow.open_files import OpenFiles, Steps
from poolwatch.ingest.follow.positions import Position, Positions, new_position, restored, signature
from poolwatch.ingest.follow.reader import Progress, Reader, gap_after
from poolwatch.ingest.follow.rotation import Member, live_name
from poolwatch.ingest.follow.scanner import Change, Scanner
from poolwatch.ingest.follow.sites import Sites, differences, inherited, refusal


class SmallLogs(NamedTuple):
    """Job logs, each read from its start to its end, and the files among them that are no logs."""

    # Its checkpoints are the logs' positions.
    batch: Batch
    other_files: dict[str, os.stat_result]


class Tracker:
    def __init__(
        self,
        positions: Positions,
        scanner: Scanner,
        open_files: OpenFiles,
        sites: Sites,
        *,
        live: bool,
        with_rotated: bool,
    ) -> None:
        self._positions, self._scanner, self._open = positions, scanner, open_files
        self._sites, self._live, self._with_rotated = sites, live, with_rotated
        # The sources by pattern. A position of any other is left alone while its file exists.
        self.in_scope: dict[str, Source] = {}
        self.rewrites = 0

    def source_of(self, position: Position) -> Source | None:
        source = self.in_scope.get(position.pattern)
        return source if source and "pool" not in differences(source, position) else None

    def read_in_place(self, position: Position, change: Change) -> Generator[Batch, None, bool]:
        """Read on, through the open handle even if the file has left its path.

        Returns whether the path is thereby dealt with. If not, the position counts as lost.
        """
        path, source, found = change
        if self._must_refuse(source, position):
            # Another log may have taken the path. Adopting the file will tell.
            self._positions.lose(position)
            return False
        self._follow_as(source, position)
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
            gone = self._positions.last_lost_at(live_name(path)) if rotates else None
            try:
                claims = [self._positions.claim(*member) for member in members]
            except OSError as error:
                self._scanner.fail(path, error)
                return
            yield from self._read_set(
                members, claims, source, rotates and (gone is not None or self._with_rotated)
            )

    def adopt_read(self, read: SmallLogs, adopted: set[str]) -> Steps:
        """Accept the files that a worker read as new, unless one may be known already."""
        positions = [restored(saved) for saved in read.batch.checkpoints.values() if saved]
        readings = {(position.file_id, position.names) for position in positions}
        if len(readings) > len(dict(readings)) or any(map(self._positions.may_know, positions)):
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
            file = member.file
            if not (position or with_rotated or file.path in self._scanner.sources):
                continue
            known_source = position and self.source_of(position)
            own_source = self._scanner.sources.get(file.path) or known_source or source
            if position is None:
                position = claims[index] = self._begin(members, claims, index, own_source)
            elif self._must_refuse(own_source, position):
                raise refusal(file.path, own_source, position)
            self._follow_as(own_source, position)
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

    def _begin(
        self, members: list[Member], claims: list[Position | None], index: int, source: Source
    ) -> Position:
        """The position of a file that is new, or a copy of a known one."""
        file, identity = member = members[index]
        is_in_set = member.kind.pool_wide
        gone = self._positions.last_lost_at(live_name(file.path)) if is_in_set else None
        if original := self._original_of(member):
            if self._must_refuse(source, original):
                raise refusal(file.path, source, original)
            site = original.site(source.site)
        else:
            # Between two loads, the path may have been given to another schedd's log.
            known = chain(claims, [gone] * self._live, map(self._original_of, members))
            earlier = next(filter(None, known), None)
            site = self._sites.site_for(member, source, earlier)
        position = new_position(file, identity, source, site)
        before = list(zip(members[:index], claims, strict=False))
        position.state = state_after(before, replace(source, site=site), gone)
        self._positions.create(position, file)
        return position

    def _original_of(self, member: Member) -> Position | None:
        alike = self._positions.with_file_id(member.identity.file_id)
        return next((each for each in alike if each.is_copied_in(member.file)), None)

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

    def _follow_as(self, source: Source, position: Position) -> None:
        """Take the source's pattern and zone. Reading on in another zone repeats no record."""
        zone = inherited(source, position).zone.key if position.offset else position.zone
        if (position.pattern, position.zone) != (source.pattern, zone):
            position.pattern, position.zone = source.pattern, zone
            self._positions.touch(position)

    def _must_refuse(self, source: Source, position: Position) -> bool:
        """Whether the source contradicts the stored reading. No user's file stops a service."""
        differing = differences(source, position)
        if source.guard or (self._live and position.kind.is_users):
            return False
        return bool(differing & {"pool", "schedd"} if self._live else differing)
