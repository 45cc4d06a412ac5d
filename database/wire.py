"""The socket beside the database: a line of JSON in, then frames out."""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

from poolwatch.database.opening import beside
from poolwatch.parsers.errors import QueryError

DATA, ERROR, END = b"D", b"E", b"."
MAX_REQUEST_BYTES = 1024 * 1024
MAX_ADDRESS_BYTES = 100

_HEADER = struct.Struct("!cQ")


def socket_path(db: Path) -> Path:
    return beside(db, ".sock")


@contextmanager
def address(db: Path) -> Iterator[str]:
    """A socket's address must be short, so a deep folder is reached through a descriptor."""
    path = socket_path(db)
    if len(os.fsencode(path)) <= MAX_ADDRESS_BYTES:
        yield str(path)
        return
    folder = os.open(path.parent, os.O_PATH)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}"
    finally:
        os.close(folder)


def frame(kind: bytes, payload: bytes = b"") -> bytes:
    return _HEADER.pack(kind, len(payload)) + payload


def read_frames(stream: BufferedIOBase) -> Iterator[bytes]:
    while len(header := stream.read(_HEADER.size)) == _HEADER.size:
        kind, size = _HEADER.unpack(header)
        if kind == END:
            return
        if kind == ERROR:
            raise QueryError(stream.read(size).decode())
        if len(payload := stream.read(size)) < size:
            break
        yield payload
    raise QueryError("the service stopped before it had answered")
