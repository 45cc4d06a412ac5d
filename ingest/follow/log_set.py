"""Opens a log together with its rotated files, as they stand at one moment."""

import os
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from itertools import takewhile

from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.log_file import LogFile
from poolwatch.ingest.follow.positions import Position, new_position
from poolwatch.ingest.follow.reader import CHUNK_BYTES, Progress, Reader
from poolwatch.ingest.follow.rotation import Member, Neighbours, oldest_first
from poolwatch.ingest.follow.scanner import Scanner
from poolwatch.parsers.core.signs import HEAD_BYTES
from poolwatch.parsers.core.state import ParserState

ATTEMPTS = 20


def open_set(path: str, source: Source, scanner: Scanner) -> list[Member]:
    """The logs, oldest first, for the caller to close. The scanner learns of the other files."""
    first = _open(path, source, scanner)
    if first is None or not first.kind.pool_wide:
        return [first] if first else []
    first.file.close()
    for _ in range(ATTEMPTS):
        before = _inodes(path)
        members = []
        for member in filter(None, (_open(neighbour, source, scanner) for neighbour in before)):
            if member.kind.pool_wide and member.kind.numbered == first.kind.numbered:
                members.append(member)
            else:
                member.file.close()
        # Rotation renames one file after another, and could have hidden one from the listing.
        with suppress(OSError):
            if _inodes(path) == before:
                return oldest_first(members, source.site.time_format)
        for member in members:
            member.file.close()
    scanner.revisit(path, source)
    return []


def state_after(
    earlier: Sequence[tuple[Member, Position | None]], source: Source, fallback: Position | None
) -> ParserState:
    """The parser's state at the start of a file, which runs on from the set's earlier files.

    Of those that were never read, only the end is parsed. `fallback` is the position of an
    earlier file that no longer exists.
    """
    unread = list(takewhile(lambda pair: pair[1] is None, reversed(earlier)))[::-1]
    last_read = earlier[-len(unread) - 1][1] if len(unread) < len(earlier) else fallback
    state = deepcopy(last_read.state) if last_read else ParserState()
    for member, _ in unread:
        state.enter_next_file()
        _skim(member, source, state, CHUNK_BYTES if member is unread[-1][0] else HEAD_BYTES)
    state.enter_next_file()
    return state


def _skim(member: Member, source: Source, state: ParserState, tail_bytes: int) -> None:
    file = member.file
    start = 0 if file.is_archive else max(0, file.opened.st_size - tail_bytes)
    position = new_position(*member, source, source.site).afresh_at(start, state)
    reader = Reader(file, position, source.site, live=False)
    with suppress(OSError):
        while reader.progress is Progress.MORE:
            reader.next_batch(ended=True)


def _inodes(path: str) -> dict[str, int]:
    inodes = {}
    for neighbour in Neighbours().of(path):
        with suppress(OSError):
            inodes[neighbour] = os.stat(neighbour).st_ino
    return inodes


def _open(path: str, source: Source, scanner: Scanner) -> Member | None:
    file = None
    try:
        file = LogFile(path, source.guard)
        if identity := source.identify(file):
            return Member(file, identity)
        scanner.ignore(path, file.opened)
    except OSError as error:
        scanner.fail(path, error)
    if file:
        file.close()
    return None
