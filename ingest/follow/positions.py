"""How far each file has been read, and which file on disk a saved position belongs to."""

import os
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from typing import Annotated
from urllib.parse import quote, unquote

from pydantic import AfterValidator, PlainSerializer, TypeAdapter

from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.log_file import LogFile
from poolwatch.parsers.core.context import Site
from poolwatch.parsers.core.signs import HEAD_BYTES, Identity
from poolwatch.parsers.core.state import ParserState
from poolwatch.parsers.events.base import LogKind
from poolwatch.parsers.kinds import KINDS, Kind

PREFIX = "file:"
TAIL_BYTES = 1024

# File names are bytes, and JSON holds only text.
SavedPath = Annotated[
    str,
    PlainSerializer(lambda path: quote(path, errors="surrogateescape")),
    AfterValidator(lambda saved: unquote(saved, errors="surrogateescape")),
]
# A file's inode, size and time. The device number is left out, as a remount changes it.
Signature = tuple[int, int, int]


def signature(found: os.stat_result) -> Signature:
    return found.st_ino, found.st_size, found.st_mtime_ns


def tail_hash(tail: bytes) -> str:
    return blake2b(tail, digest_size=10).hexdigest()


@dataclass(slots=True)
class Position:
    key: str
    pattern: SavedPath
    path: SavedPath
    inode: int
    file_id: str
    origin: LogKind
    pool: str
    schedd: str
    zone: str
    year: int | None = None
    stable_from: int = 0
    offset: int = 0
    tail_hash: str = tail_hash(b"")
    # The file's signature when it was last read to its end.
    caught_up_at: Signature | None = None
    behind: bool = False
    # Rotation has ended the file, and it was read to that end.
    sealed: bool = False
    # Events taken from a last line that has no newline yet: their offsets by id.
    tentative: dict[str, int] = field(default_factory=dict)
    state: ParserState = field(default_factory=ParserState)

    @property
    def kind(self) -> Kind:
        return KINDS[self.origin]

    @property
    def names(self) -> tuple[str, str, str]:
        return self.pool, self.schedd, self.zone

    @property
    def tail_start(self) -> int:
        return min(self.offset, max(self.stable_from, self.offset - TAIL_BYTES))

    @property
    def expects_more(self) -> bool:
        """Whether records are lost if the file goes away now."""
        if self.sealed:
            return False
        return self.behind or self.kind.endless or self.state.open_work > 0

    def has_read(self, record_start: int) -> bool:
        return self.offset > record_start or record_start in self.tentative.values()

    def afresh_at(self, offset: int, state: ParserState) -> "Position":
        """A position further on, with nothing known of the bytes before it."""
        return replace(
            self,
            offset=offset,
            stable_from=offset,
            tail_hash=tail_hash(b""),
            tentative={},
            state=state,
        )

    def is_covered_by(self, copy: "Position", source: Source) -> bool:
        """Whether all that was read here lives on in another file."""
        try:
            with LogFile(copy.path, source.guard) as file:
                return self.continues_in(file)
        except OSError:
            return copy.offset >= self.offset

    def continues_in(self, file: LogFile) -> bool:
        tail = file.read(self.tail_start, self.offset - self.tail_start)
        return tail_hash(tail) == self.tail_hash

    def is_copied_in(self, file: LogFile) -> bool:
        """Whether a file that begins alike is the same log, be it further on or not so far."""
        if self.offset > self.stable_from and self.continues_in(file):
            return True
        with suppress(OSError), LogFile(self.path) as original:
            if original.opened.st_ino == self.inode:
                shorter, longer = sorted(map(self._beginning, (file, original)), key=len)
                return bool(shorter) and longer.startswith(shorter)
        # Its original has gone. An EventLog is still known by the id in its header.
        return self.stable_from > 0

    def _beginning(self, file: LogFile) -> bytes:
        head = file.head(HEAD_BYTES).replace(b"\r", b"")
        return head.partition(b"\n...")[2] if self.stable_from else head

    def site(self, other: Site) -> Site:
        """The site that the file is read under. The rest of it is as in `other`."""
        return replace(other.under(*self.names), year=self.year)


_POSITION = TypeAdapter(Position)


def as_saved(position: Position) -> str:
    return _POSITION.dump_json(position, exclude_defaults=True).decode()


def restored(saved: str) -> Position:
    return _POSITION.validate_json(saved)


class Positions:
    """The positions, and which of them have changed since they were last saved."""

    def __init__(self, checkpoints: Mapping[str, str]) -> None:
        self.by_key: dict[str, Position] = {}
        # Positions whose file is no longer at their path, and when that was noticed.
        self.lost: dict[str, float] = {}
        self._at: dict[str, Position] = {}
        self._by_file_id: dict[str, list[Position]] = defaultdict(list)
        self._changed: set[str] = set()
        for key, saved in checkpoints.items():
            if key.startswith(PREFIX):
                self.add(restored(saved))

    def at(self, path: str) -> Position | None:
        return self._at.get(path)

    def with_file_id(self, file_id: str) -> list[Position]:
        return self._by_file_id.get(file_id, [])

    def last_lost_at(self, path: str) -> Position | None:
        lost = (self.by_key[key] for key in reversed(self.lost))
        return next((gone for gone in lost if gone.path == path), None)

    def claim(self, file: LogFile, identity: Identity) -> Position | None:
        """Find the position that this file continues, even if it was read under another name."""
        own = self.at(file.path)
        candidates = sorted(
            self.with_file_id(identity.file_id),
            key=lambda position: (position.inode != file.opened.st_ino, position is not own),
        )
        for position in candidates:
            is_free = position is own or self._has_left_its_path(position)
            if is_free and position.continues_in(file):
                self._move_to(position, file)
                return position
        return None

    def may_know(self, new: Position) -> bool:
        """Whether a file that a worker read as new may continue a known one, or be a copy."""
        return self.at(new.path) is not None or any(
            self._has_left_its_path(known) or known.names != new.names
            for known in self.with_file_id(new.file_id)
        )

    def _has_left_its_path(self, position: Position) -> bool:
        """Only then may another file claim it: two files that exist at once are two logs."""
        if position.key in self.lost:
            return True
        with suppress(OSError):
            return os.stat(position.path).st_ino != position.inode
        return True

    def create(self, position: Position, file: LogFile) -> None:
        self.add(position)
        self._move_to(position, file)

    def _move_to(self, position: Position, file: LogFile) -> None:
        self._leave_path(position)
        self.lost.pop(position.key, None)
        if displaced := self.at(file.path):
            self.lose(displaced)
        if (position.path, position.inode) != (file.path, file.opened.st_ino):
            position.path, position.inode = file.path, file.opened.st_ino
            self.touch(position)
        self._at[position.path] = position

    def lose(self, position: Position) -> None:
        self._leave_path(position)
        self.lost.setdefault(position.key, time.monotonic())

    def remove(self, position: Position) -> None:
        self._leave_path(position)
        self.lost.pop(position.key, None)
        del self.by_key[position.key]
        self._by_file_id[position.file_id].remove(position)
        if not self._by_file_id[position.file_id]:
            del self._by_file_id[position.file_id]
        self.touch(position)

    def touch(self, position: Position) -> None:
        self._changed.add(position.key)

    def take_changes(self) -> dict[str, str | None]:
        changed, self._changed = self._changed, set()
        return {key: self._saved(key) for key in changed}

    def _saved(self, key: str) -> str | None:
        position = self.by_key.get(key)
        return as_saved(position) if position else None

    def add(self, position: Position) -> None:
        self.by_key[position.key] = position
        self._by_file_id[position.file_id].append(position)
        # If two positions name one path, one counts as lost until a file claims it.
        if self._at.setdefault(position.path, position) is not position:
            self.lose(position)

    def _leave_path(self, position: Position) -> None:
        if self.at(position.path) is position:
            del self._at[position.path]


def new_position(file: LogFile, identity: Identity, source: Source, site: Site) -> Position:
    return Position(
        key=PREFIX + os.urandom(16).hex(),
        pattern=source.pattern,
        path=file.path,
        inode=file.opened.st_ino,
        file_id=identity.file_id,
        origin=identity.origin,
        pool=site.pool,
        schedd=site.schedd,
        zone=site.zone.key,
        year=site.year,
        stable_from=identity.stable_from,
    )
