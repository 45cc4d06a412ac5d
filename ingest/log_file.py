"""One open log, plain or gzipped, and the guards on opening it."""

import gzip
import os
import pwd
import stat
import zlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

LOOKAHEAD_BYTES = 64 * 1024
TAIL_BYTES = 4096


class Guard(NamedTuple):
    """What a file must satisfy when a user chose its path."""

    owner: str
    # Free of links.
    roots: tuple[Path, ...]


class LogFile:
    """Raises OSError for whatever cannot, or must not, be read."""

    def __init__(self, path: str, guard: Guard | None = None) -> None:
        self.path, self.guard = path, guard
        self._fd = _open_guarded(path, guard) if guard else _open_regular(path)
        try:
            self.opened = self.stat()
            self.is_archive = os.pread(self._fd, 2, 0) == b"\x1f\x8b"
        except OSError:
            self.close()
            raise
        # Looking ahead has a stream of its own, because going back in one means starting again.
        self._read, self._peek = (
            _Gzip(self._fd).read if self.is_archive else self._read_plain for _ in range(2)
        )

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
        return self._read(offset, size)

    def tail(self) -> bytes:
        """The last few lines. An archive's would take too long to reach."""
        return (
            b""
            if self.is_archive
            else self.read(max(0, self.opened.st_size - TAIL_BYTES), TAIL_BYTES)
        )

    def chunks_from(self, offset: int) -> Iterator[bytes]:
        while chunk := self._peek(offset, LOOKAHEAD_BYTES):
            yield chunk
            offset += len(chunk)

    def _read_plain(self, offset: int, size: int) -> bytes:
        return os.pread(self._fd, size, offset)


class _Gzip:
    """Random access that stays cheap while each read starts within the one before."""

    def __init__(self, fd: int) -> None:
        self._stream = gzip.GzipFile(fileobj=_Cursor(fd), mode="rb")
        self._start, self._window = 0, b""

    def read(self, offset: int, size: int) -> bytes:
        try:
            if not self._start <= offset <= self._start + len(self._window):
                self._start, self._window = self._stream.seek(offset), b""
            self._window, self._start = (
                self._window[offset - self._start :],
                min(offset, self._stream.tell()),
            )
            self._window += self._stream.read(max(0, size - len(self._window)))
        except (EOFError, zlib.error) as error:
            raise OSError(f"damaged gzip file: {error}") from None
        return self._window[:size]


class _Cursor:
    """A place of its own in a shared descriptor."""

    def __init__(self, fd: int) -> None:
        self._fd, self._offset = fd, 0

    def read(self, size: int, /) -> bytes:
        data = os.pread(self._fd, size, self._offset)
        self._offset += len(data)
        return data

    def seek(self, offset: int, /) -> None:
        self._offset = offset


def _open_regular(path: str) -> int:
    link, target = os.lstat(path), os.stat(path)
    if not stat.S_ISREG(target.st_mode):
        raise OSError("not a regular file")
    if link.st_uid not in (0, os.geteuid(), target.st_uid):
        raise OSError(f"a link by {user_name(link.st_uid)} to a file of someone else's")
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
        if found.st_uid != user_id(guard.owner):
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
