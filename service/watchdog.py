"""Stops the queries that break a limit, and those that nobody waits for any more.

DuckDB looks for an interrupt only between vectors, and counts only some of its memory. So one call
such as `range(1000000000)` escapes both of its limits, and only the end of the process stops it.
"""

import mmap
import select
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from math import inf
from pathlib import Path

import duckdb

from poolwatch.database import wire
from poolwatch.parsers.errors import QueryError

# A query that is told to stop has this long to do so, or much less if it is filling the memory.
GRACE_SECONDS, GRACE_SECONDS_FOR_MEMORY = 5.0, 0.5
# While a query runs, the process may grow this far beyond memory_limit.
SPARE_BYTES = 10**9


@dataclass
class Client:
    connection: socket.socket
    sending: threading.Lock = field(default_factory=threading.Lock)

    def send(self, kind: bytes, payload: bytes = b"") -> None:
        with self.sending:
            self.connection.sendall(wire.frame(kind, payload))

    @property
    def has_left(self) -> bool:
        poll = select.poll()
        poll.register(self.connection, select.POLLHUP)
        return bool(poll.poll(0))


@dataclass(eq=False)
class _Query:
    session: duckdb.DuckDBPyConnection
    client: Client
    deadline: float
    max_bytes: int
    failure: str | None = None
    stop_by: float = inf

    def stop(self, reason: str, grace: float = GRACE_SECONDS) -> None:
        self.failure = self.failure or f"the query was stopped: {reason}"
        self.stop_by = min(self.stop_by, time.monotonic() + grace)


class Watchdog:
    def __init__(self, max_seconds: float, max_bytes: int, restart: Callable[[str], None]) -> None:
        self.max_seconds, self._max_bytes, self._restart = max_seconds, max_bytes, restart
        self._running: set[_Query] = set()
        # A query leaves the set before its session and its socket are closed.
        self._lock = threading.Lock()

    @contextmanager
    def watching(self, client: Client, session: duckdb.DuckDBPyConnection) -> Iterator[None]:
        max_bytes = max(self._max_bytes, _resident_bytes()) + SPARE_BYTES
        query = _Query(session, client, time.monotonic() + self.max_seconds, max_bytes)
        with self._lock:
            self._running.add(query)
        try:
            yield
        except Exception:
            if query.failure:
                raise QueryError(query.failure) from None
            raise
        finally:
            with self._lock:
                self._running.remove(query)

    def stop_all(self, reason: str) -> None:
        with self._lock:
            for query in self._running:
                query.stop(reason)

    def look(self) -> None:
        """Call this many times a second."""
        with self._lock:
            for query in self._running:
                if _resident_bytes() > query.max_bytes:
                    query.stop("it took too much memory (memory_limit)", GRACE_SECONDS_FOR_MEMORY)
                elif time.monotonic() > query.deadline:
                    query.stop(f"it ran for over {self.max_seconds:g} s (query_seconds)")
                elif query.client.has_left:
                    query.stop("its client has left")
                if query.failure:
                    # Repeated, because an interrupt between two statements is lost.
                    with suppress(duckdb.Error):
                        query.session.interrupt()
                    if time.monotonic() > query.stop_by:
                        self._force(query, query.failure)

    def _force(self, query: _Query, failure: str) -> None:
        connection = query.client.connection
        if query.client.sending.locked():
            # The query only waits for its client to read.
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
            query.stop_by = inf
            return
        with suppress(OSError):
            connection.setblocking(False)
            connection.send(wire.frame(wire.ERROR, f"{failure}; that took a restart".encode()))
        self._restart(f"{failure}, but it would not end")


def _resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE
