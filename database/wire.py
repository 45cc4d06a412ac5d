"""The socket beside the database: a release and a line of JSON in, then frames out."""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import blake2b
from io import BufferedIOBase
from pathlib import Path

from pydantic import BaseModel

from poolwatch.database.opening import beside
from poolwatch.parsers.errors import QueryError

DATA, ERROR, END = b"D", b"E", b"."
MAX_REQUEST_BYTES = 1024 * 1024
MAX_ADDRESS_BYTES = 100

_HEADER = struct.Struct("!cQ")
# How the service of any release begins its answer to a command of another.
NOT_KNOWN = "the service does not know this request"
OTHER_RELEASE = (
    "the service that holds the database runs another release of poolwatch than this command;"
    " restart the service"
)


@cache
def release() -> str:
    """Tells releases apart by their files' names and sizes, whatever their version's number."""
    top = Path(__file__).parents[1]
    sizes = (
        (path.relative_to(top), path.stat().st_size)
        for package in ("answers", "database", "ingest", "parsers", "queries")
        for path in (top / package).rglob("*")
        if path.suffix in (".py", ".sql", ".toml")
    )
    return blake2b(repr(sorted(sizes)).encode(), digest_size=8).hexdigest()


def request_line(request: BaseModel) -> bytes:
    return f"{release()} {request.model_dump_json()}\n".encode()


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
            message = stream.read(size).decode()
            raise QueryError(OTHER_RELEASE if message.startswith(NOT_KNOWN) else message)
        if len(payload := stream.read(size)) < size:
            break
        yield payload
    raise QueryError("the service stopped before it had answered")
