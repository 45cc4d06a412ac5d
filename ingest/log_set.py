"""Opens a log together with its rotated files, as they stand at one moment."""

import os
from contextlib import suppress

from poolwatch.ingest.finder import Source
from poolwatch.ingest.log_file import LogFile
from poolwatch.ingest.positions import new_position
from poolwatch.ingest.reader import CHUNK_BYTES, Progress, Reader
from poolwatch.ingest.rotation import Member, Neighbours, oldest_first
from poolwatch.ingest.scanner import Scanner
from poolwatch.parsers.state import ParserState

ATTEMPTS = 20


def open_set(path: str, source: Source, scanner: Scanner) -> list[Member]:
    """The logs, oldest first, for the caller to close. The scanner learns of the other files."""
    first = _open(path, source, scanner)
    if first is None or not first.identity.rotates:
        return [first] if first else []
    first.file.close()
    is_event_log = first.identity.origin == "event_log"
    for _ in range(ATTEMPTS):
        before = _inodes(path)
        members = []
        for member in filter(None, (_open(neighbour, source, scanner) for neighbour in before)):
            if member.identity.rotates and (member.identity.origin == "event_log") == is_event_log:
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


def state_at_end(member: Member, source: Source) -> ParserState:
    """What a parser knows after a file whose events are not wanted."""
    position = new_position(*member, source)
    if not member.file.is_archive:
        position = position.afresh_at(
            max(0, member.file.opened.st_size - CHUNK_BYTES), position.state
        )
    reader = Reader(member.file, position, source.site, live=False)
    with suppress(OSError):
        while reader.progress is Progress.MORE:
            reader.next_batch(ended=True)
    return position.state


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
