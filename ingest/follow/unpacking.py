"""Reads a log that rotation has compressed."""

import io
import os
from typing import TYPE_CHECKING, cast

from xopen import xopen

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

PIECE_BYTES = 64 * 1024


def is_packed(fd: int) -> bool:
    cursor = _Cursor(fd)
    return _unpacked(cursor) is not cursor  # type: ignore[comparison-overlap]


class Unpacker:
    """Random access that stays cheap while each read starts within the one before."""

    def __init__(self, fd: int) -> None:
        self._fd = fd
        self._rewind()

    def _rewind(self) -> None:
        self._stream = _unpacked(_Cursor(self._fd))
        self._start, self._window = 0, b""
        self.damage: str | None = None

    def read(self, offset: int, size: int) -> bytes:
        """A damaged archive ends where the damage is."""
        if offset < self._start or (self.damage and offset > self._start + len(self._window)):
            self._rewind()
        start, window = self._start, bytearray(self._window)
        while True:
            unwanted = min(offset - start, len(window))
            del window[:unwanted]
            start += unwanted
            if len(window) >= size or not (piece := self._next_piece()):
                break
            window += piece
        self._start, self._window = start, bytes(window)
        return self._window[:size]

    def _next_piece(self) -> bytes:
        try:
            return b"" if self.damage else self._stream.read1(PIECE_BYTES)
        except Exception as error:
            # Each codec has errors of its own. One with a number is the disk's, and may pass.
            if isinstance(error, OSError) and error.errno:
                raise
            self.damage = f"damaged compressed file: {error}"
            return b""


def _unpacked(cursor: "_Cursor") -> io.BufferedIOBase:
    """With no threads, xopen starts no other program."""
    return cast(io.BufferedIOBase, xopen(cursor, "rb", threads=0))  # type: ignore[call-overload]


class _Cursor(io.RawIOBase):
    """Reads a shared descriptor at an offset of its own."""

    def __init__(self, fd: int) -> None:
        self._fd, self._offset = fd, 0

    def readable(self) -> bool:
        return True

    def peek(self, size: int) -> bytes:
        return os.pread(self._fd, size, self._offset)

    def readinto(self, buffer: "WriteableBuffer", /) -> int:
        count = os.preadv(self._fd, [buffer], self._offset)
        self._offset += count
        return count
