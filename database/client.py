"""Gets a request answered: by the service if one holds the database, else from the file."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pyarrow as pa
from pydantic import BaseModel

from poolwatch.answers.requests import Request, SqlRequest
from poolwatch.database import opening, wire
from poolwatch.database.answerer import Answerer
from poolwatch.database.opening import LOCK_WAIT_SECONDS, Locked, beside, open_for_reading
from poolwatch.parsers.errors import QueryError
from poolwatch.queries.statements import Row, statement

# A service that starts afresh leaves its socket in place, and answers again within this time.
RESTART_SECONDS = 20.0
# DuckDB shares one instance of a file within a process, and it can be locked down only once.
_ONE_AT_A_TIME = threading.Lock()


def ask(db: Path, request: Request, scratch: Path | None = None) -> Iterator[bytes]:
    """Without a service, a backup is made in the folder `scratch`."""
    # A service that is starting or stopping holds the file for a moment without answering.
    is_restarting = wire.socket_path(db).is_socket()
    deadline = time.monotonic() + (RESTART_SECONDS if is_restarting else LOCK_WAIT_SECONDS)
    while True:
        if service := connect_to_service(db):
            yield from ask_service(service, request)
            return
        try:
            scratch = scratch or beside(db, ".backup")
            with _ONE_AT_A_TIME, open_for_reading(db, scratch) as connection:
                yield from Answerer(connection, scratch).answer(request)
            return
        except Locked as error:
            if time.monotonic() > deadline:
                raise Locked(f"{error}, which serves no queries; try again when it ends") from None
            time.sleep(0.1)


def ask_for_table(db: Path, request: SqlRequest) -> pa.Table:
    return pa.ipc.open_stream(b"".join(ask(db, request))).read_all()


def ask_for_rows(db: Path, name: str, variables: dict[str, str] | None = None) -> list[Row]:
    """Runs a statement of `queries`, by its name."""
    request = SqlRequest(query=statement(name), variables=variables or {})
    return ask_for_table(db, request).to_pylist()


def checkpoint(db: Path, key: str) -> str | None:
    request = SqlRequest(query=opening.statement("checkpoint"), parameters={"key": key})
    return next((row["value"] for row in ask_for_table(db, request).to_pylist()), None)


def is_served(db: Path) -> bool:
    if service := connect_to_service(db):
        service.close()
    return service is not None


def connect_to_service(db: Path) -> socket.socket | None:
    if not wire.socket_path(db).is_socket():
        return None
    service = socket.socket(socket.AF_UNIX)
    try:
        with wire.address(db) as address:
            service.connect(address)
    except OSError as error:
        service.close()
        if isinstance(error, ConnectionError | FileNotFoundError):
            return None
        raise QueryError(
            f"cannot reach the service at {wire.socket_path(db)}: {error.strerror}"
        ) from None
    return service


def ask_service(service: socket.socket, request: BaseModel) -> Iterator[bytes]:
    with closing(service), service.makefile("rb") as stream:
        line = wire.request_line(request)
        if len(line) > wire.MAX_REQUEST_BYTES:
            raise QueryError(f"the query is longer than {wire.MAX_REQUEST_BYTES >> 20} MiB")
        try:
            service.sendall(line)
            yield from wire.read_frames(stream)
        except ConnectionError:
            raise QueryError("the service stopped before it had answered") from None
