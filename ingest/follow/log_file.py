"""One open log, plain or compressed, and the guards on opening it."""

import errno
import os
import pwd
import stat
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

from poolwatch.ingest.follow.unpacking import PIECE_BYTES, Unpacker, is_packed
from poolwatch.parsers.core.daemon_log import wall_clock

LAST_LINES_BYTES = 4096
MAX_WRITTEN_HOLE_BYTES = 16 * 1024 * 1024


class Guard(NamedTuple):
    """What a file must satisfy when a user chose its path."""

    owner: str
    uid: int | None
    # The folders that it may be in, with their links resolved.
    roots: tuple[Path, ...]


class LogFile:
    """Raises OSError for whatever cannot, or must not, be read."""

    def __init__(self, path: str, guard: Guard | None = None) -> None:
        self.path, self.guard = path, guard
        # An offset and the bytes there, if another process has read them for this one.
        self.excerpt = 0, b""
        self._fd = _open_guarded(path, guard) if guard else _open_regular(path)
        try:
            self.opened = self.stat()
            self.is_archive = is_packed(self._fd)
        except OSError:
            self.close()
            raise
        if self.is_archive:
            # Looking ahead has a stream of its own, because going back in one means starting again.
            self._stream, self._lookahead = Unpacker(self._fd), Unpacker(self._fd)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._fd >= 0:
            os.close(self._fd)
        self._fd = -1

    def stat(self) -> os.stat_result:
        return os.fstat(self._fd)

    def read(self, offset: int, size: int) -> bytes:
        start, known = self.excerpt
        if start <= offset <= start + len(known) - size:
            return known[offset - start : offset - start + size]
        return (
            self._stream.read(offset, size) if self.is_archive else os.pread(self._fd, size, offset)
        )

    @property
    def damage(self) -> str | None:
        """Why an archive's last read ended early."""
        return self._stream.damage if self.is_archive else None

    def head(self, size: int) -> bytes:
        """The first bytes after any hole, which a writer leaves if the file is emptied under it."""
        head = self.read(0, size)
        if not head.startswith(b"\0"):
            return head
        start = self.next_data(0)
        for offset in range(start, start + MAX_WRITTEN_HOLE_BYTES, size):
            chunk = self.read(offset, size)
            if len(chunk) < size or chunk.strip(b"\0"):
                return self.read(offset + len(chunk) - len(chunk.lstrip(b"\0")), size)
        return b""

    def next_data(self, offset: int) -> int:
        """The end of the hole at this offset. Without a hole there, the offset itself."""
        try:
            return offset if self.is_archive else os.lseek(self._fd, offset, os.SEEK_DATA)
        except OSError as error:
            if error.errno != errno.ENXIO:
                raise
            return max(offset, self.stat().st_size)

    def tail(self) -> bytes:
        """The last few lines. An archive's would take too long to reach."""
        return (
            b""
            if self.is_archive
            else self.read(max(0, self.opened.st_size - LAST_LINES_BYTES), LAST_LINES_BYTES)
        )

    def last_wall_clock(self, time_format: str | None) -> int | None:
        """A daemon log's last stamp, on the scale of `Identity.age`."""
        return wall_clock(self.tail().decode(errors="replace"), time_format, last=True)

    def chunks_from(self, offset: int) -> Iterator[bytes]:
        peek = self._lookahead.read if self.is_archive else self.read
        while chunk := peek(offset, PIECE_BYTES):
            yield chunk
            offset += len(chunk)


def check_link(path: str, target: os.stat_result) -> None:
    """Refuse a user's link to another's file, which we may be able to read and they may not."""
    maker = os.lstat(path).st_uid
    if maker not in (0, os.geteuid(), target.st_uid):
        raise OSError(f"a link by {user_name(maker)} to something of someone else's")


def _open_regular(path: str) -> int:
    target = os.stat(path)
    if not stat.S_ISREG(target.st_mode):
        raise OSError("not a regular file")
    check_link(path, target)
    # Should a FIFO have taken its place by now, opening must not wait for a writer.
    fd = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
    if not os.path.samestat(os.fstat(fd), target):
        os.close(fd)
        raise FileNotFoundError("replaced while it was being opened")
    return fd


def _open_guarded(path: str, guard: Guard) -> int:
    # O_PATH pins the file without opening it, so no check below can be raced.
    pinned = os.open(path, os.O_PATH)
    try:
        alias, found = f"/proc/self/fd/{pinned}", os.fstat(pinned)
        if not any(Path(os.readlink(alias)).is_relative_to(root) for root in guard.roots):
            raise OSError("outside dag_roots")
        if not stat.S_ISREG(found.st_mode):
            raise OSError("not a regular file")
        if found.st_uid != guard.uid:
            raise OSError(f"belongs to {user_name(found.st_uid)}, not to {guard.owner}")
        return os.open(alias, os.O_RDONLY | os.O_NONBLOCK)
    finally:
        os.close(pinned)


@lru_cache(maxsize=4096)
def user_name(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return str(uid)


def user_id(name: str) -> int | None:
    try:
        return pwd.getpwnam(name).pw_uid
    except (KeyError, ValueError):
        return None


def printable(path: str) -> str:
    """A path as text, even if its bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="replace")


def describe(error: OSError) -> str:
    return error.strerror or str(error)
