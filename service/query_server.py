"""Answers requests on the socket, and gives way to ingestion and scrapes."""

import os
import re
import socket
import socketserver
import stat
import struct
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, TypeVar

import duckdb
from pydantic import Field, TypeAdapter, ValidationError

from poolwatch.answers.requests import Request
from poolwatch.database import wire
from poolwatch.database.answerer import Answerer
from poolwatch.database.closing import CloseRequest, ReopenRequest, change_ledger
from poolwatch.database.hand_over import ArchiveRequest, ReplaceRequest, WriteRequest, changes_in
from poolwatch.database.opening import one_line
from poolwatch.ingest.batch import Batch
from poolwatch.parsers.core.base import explain
from poolwatch.parsers.errors import ExplainedError, QueryError
from poolwatch.service.landing import Landing
from poolwatch.service.retention import Retention
from poolwatch.service.watchdog import Client, Watchdog

MAX_QUERIES_AT_ONCE = 4
WATCH_SECONDS = 0.05
# Under memory pressure DuckDB may report only that the transaction is aborted, not why.
_SHORT_OF_MEMORY = re.compile(
    "(?i)out of memory|to allocate|not allocate|failed to pin|transaction is aborted"
)
_AnyRequest = (
    Request | WriteRequest | ReplaceRequest | ArchiveRequest | CloseRequest | ReopenRequest
)
_REQUEST: TypeAdapter[_AnyRequest] = TypeAdapter(
    Annotated[_AnyRequest, Field(discriminator="kind")]
)
_CREDENTIALS = struct.Struct("iII")

T = TypeVar("T")


@contextmanager
def _unless_short_of_memory() -> Iterator[None]:
    try:
        yield
    except (duckdb.Error, QueryError) as error:
        if not _SHORT_OF_MEMORY.search(str(error)):
            raise


class QueryServer(socketserver.ThreadingUnixStreamServer):
    request_queue_size = 64
    daemon_threads = True

    def __init__(
        self,
        db: Path,
        answerer: Answerer,
        landing: Landing,
        retention: Retention,
        watchdog: Watchdog,
        reread: Callable[[], None] | None,
    ) -> None:
        """`reread` makes a service that follows logs take up their stored positions again."""
        self.answerer, self.landing, self.retention = answerer, landing, retention
        self.watchdog, self.reread = watchdog, reread
        # Taken now, as an upgrade replaces the files under a running service.
        self.release = wire.release()
        self.writers = {0, os.geteuid(), db.stat().st_uid}
        self.turns = threading.Semaphore(MAX_QUERIES_AT_ONCE)
        # A scrape and a write that each took some of the turns would wait for each other.
        self._alone = threading.Lock()
        self.handing_over = threading.Lock()
        # Each closing must see the one before, or both would take the same adjustments.
        self.closing_a_period = threading.Lock()
        self.is_closing = False
        # Holding the database proves that a socket found here is a dead service's.
        self._path = wire.socket_path(db)
        self._path.unlink(missing_ok=True)
        with wire.address(db) as address:
            super().__init__(address, _Handler, bind_and_activate=False)
            self.server_bind()
        # Connecting takes write permission. It goes to those who may read the database.
        readers = stat.S_IMODE(db.stat().st_mode) & 0o444
        self._path.chmod(readers | readers >> 1)
        self.server_activate()

    def serve(self) -> None:
        self.serve_forever(WATCH_SECONDS)

    def service_actions(self) -> None:
        self.watchdog.look()

    def with_priority(self, work: Callable[[], T]) -> T:
        """Do the service's own work, at the cost of users' queries if memory is short."""
        with _unless_short_of_memory():
            return work()
        with self._alone, self._without_queries("the service needed the memory (memory_limit)"):
            # Twice, as the first attempt may only clear a transaction that was left aborted.
            with _unless_short_of_memory():
                return work()
            return work()

    def write(self, batch: Batch) -> None:
        self.with_priority(partial(self.landing.write, batch))

    def close(self) -> None:
        self._path.unlink(missing_ok=True)
        self.is_closing = True
        with self._without_queries("the service is stopping"):
            self.shutdown()
        self.socket.close()
        # A batch that `load` is handing over must land before the database is closed.
        with self.handing_over:
            pass

    @contextmanager
    def _without_queries(self, reason: str) -> Iterator[None]:
        taken, deadline = 0, time.monotonic() + 30
        while taken < MAX_QUERIES_AT_ONCE and time.monotonic() < deadline:
            self.watchdog.stop_all(reason)
            taken += self.turns.acquire(timeout=WATCH_SECONDS)
        try:
            yield
        finally:
            for _ in range(taken):
                self.turns.release()


class _Handler(socketserver.StreamRequestHandler):
    server: QueryServer

    def setup(self) -> None:
        super().setup()
        self._client = Client(self.connection)
        # A client that stops reading must not keep its turn.
        self.connection.settimeout(self.server.watchdog.max_seconds)

    def handle(self) -> None:
        with suppress(OSError):
            try:
                request = self._request()
                if isinstance(request, WriteRequest):
                    self._take_batch()
                elif isinstance(request, ReplaceRequest):
                    self._replace(request)
                    return
                elif isinstance(request, ArchiveRequest):
                    self._archive(request)
                elif isinstance(request, CloseRequest | ReopenRequest):
                    self._close_period(request)
                else:
                    self._answer(request)
                self._client.send(wire.END)
            except QueryError as error:
                self._client.send(wire.ERROR, str(error).encode(errors="replace"))

    def _request(self) -> _AnyRequest:
        release, _, request = self.rfile.readline(wire.MAX_REQUEST_BYTES).partition(b" ")
        if release != self.server.release.encode():
            raise QueryError(wire.OTHER_RELEASE)
        try:
            return _REQUEST.validate_json(request)
        except ValidationError as error:
            raise QueryError(f"the request is not valid: {explain(error)}") from None

    def _answer(self, request: Request) -> None:
        with self._turn() as answerer, closing(answerer.answer(request)) as chunks:
            for chunk in chunks:
                self._client.send(wire.DATA, chunk)

    def _close_period(self, request: CloseRequest | ReopenRequest) -> None:
        self._require_writer(f"{request.kind} a period")
        with self.server.closing_a_period, self._turn() as answerer:
            bill = change_ledger(answerer, request)
        self._client.send(wire.DATA, bill)

    @contextmanager
    def _turn(self) -> Iterator[Answerer]:
        server = self.server
        if not server.turns.acquire(timeout=server.watchdog.max_seconds):
            raise QueryError(f"the service is busy with {MAX_QUERIES_AT_ONCE} other queries")
        try:
            self._refuse_if_closing()
            watching = partial(server.watchdog.watching, self._client)
            yield replace(server.answerer, supervise=watching)
        finally:
            server.turns.release()

    def _require_writer(self, doing: str) -> None:
        peer = self.connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
        _, uid, _ = _CREDENTIALS.unpack(peer)
        if uid not in self.server.writers:
            raise QueryError(f"only root and the database's owner may {doing} while a service runs")

    def _take_batch(self) -> None:
        with self._changing("load or export to APEL"):
            self._client.send(wire.DATA)
            [change] = changes_in(wire.read_frames(self.rfile))
            with self.server.handing_over:
                self._refuse_if_closing()
                self.server.write(change.batch)

    def _replace(self, request: ReplaceRequest) -> None:
        frames = wire.read_frames(self.rfile)
        with self._changing("replace or forget logs"), self.server.handing_over:
            self._refuse_if_closing()
            self._client.send(wire.DATA)
            try:
                expected = {} if self.server.reread else request.events_by_file
                with self.server.landing.replacing(changes_in(frames), expected):
                    with suppress(OSError):
                        self._client.send(wire.END)
                    if self.server.reread:
                        self.server.reread()
            finally:
                # The client reads the reason for a refusal only once it has sent everything.
                deque(frames, maxlen=0)

    def _archive(self, request: ArchiveRequest) -> None:
        with (
            self._changing("archive"),
            closing(self.server.retention.move(request.before)) as files,
        ):
            for events in files:
                self._client.send(wire.DATA, b"%d" % events)

    @contextmanager
    def _changing(self, doing: str) -> Iterator[None]:
        self._require_writer(doing)
        try:
            yield
        except ExplainedError as error:
            raise QueryError(str(error)) from None
        except (duckdb.Error, OSError, ValueError) as error:
            raise QueryError(f"the service could not store this: {one_line(error)}") from None

    def _refuse_if_closing(self) -> None:
        if self.server.is_closing:
            raise QueryError("the service is stopping")
