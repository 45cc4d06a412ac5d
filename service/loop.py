"""What the long-running commands share: signals, threads, health and the HTTP routes."""

import logging
import signal
import socket
import socketserver
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import Metric

from poolwatch.ingest.batch import Batch, Sink
from poolwatch.parsers.errors import ExplainedError
from poolwatch.service.settings import Address

# The service counts as stuck when its loop has not come round for this long.
STUCK_SECONDS = 120

log = logging.getLogger(__name__)


class Service:
    def __init__(self) -> None:
        self.stop = threading.Event()
        self.metrics: list[Callable[[], Iterable[Metric]]] = []
        # Each says what is wrong, if anything is.
        self.checks: list[Callable[[], str | None]] = [self._stuck]
        self._failure: str | None = None
        self._alive_at = time.monotonic()
        for stop_signal in (signal.SIGTERM, signal.SIGINT):
            # From a thread: the handler may run while this one holds the event's own lock.
            signal.signal(stop_signal, lambda *_: threading.Thread(target=self.stop.set).start())

    def pump(
        self, poll: Callable[[], Iterable[Batch]], sink: Sink, pause: Callable[[], float] | None
    ) -> None:
        """Move batches until told to stop. Without `pause`, poll only once."""
        while not self.stop.is_set():
            for batch in poll():
                sink.write(batch)
                self._alive_at = time.monotonic()
                if self.stop.is_set():
                    break
            self._alive_at = time.monotonic()
            if pause is None:
                break
            self.stop.wait(pause())
        if self._failure:
            raise ExplainedError(self._failure)

    def in_background(self, name: str, work: Callable[[], None]) -> None:
        """If the work ends before the service does, so does the service."""

        def watched() -> None:
            try:
                work()
            except Exception as error:
                self.fail(f"the {name} died: {error!r}")

        threading.Thread(target=watched, name=name, daemon=True).start()

    def fail(self, reason: str) -> None:
        self._failure = self._failure or reason
        self.stop.set()

    def collect(self) -> Iterator[Metric]:
        for source in list(self.metrics):
            yield from source()

    def trouble(self) -> str | None:
        return self._failure or next(filter(None, (check() for check in self.checks)), None)

    def _stuck(self) -> str | None:
        idle = time.monotonic() - self._alive_at
        return f"no progress for {idle:.0f} s" if idle > STUCK_SECONDS else None

    @contextmanager
    def listening(self, address: Address | None) -> Iterator[None]:
        if address is None:
            yield
            return
        try:
            server = _Server(address, self)
        except OSError as error:
            raise ExplainedError(
                f"cannot listen on {address.host}:{address.port}: {error.strerror}"
            ) from None
        with server:
            self.in_background("HTTP server", lambda: server.serve_forever(0.2))
            host = f"[{address.host}]" if ":" in address.host else address.host
            log.info("serving http://%s:%d/metrics", host, server.server_address[1])
            try:
                yield
            finally:
                server.shutdown()
                # A scrape under way must end before the database is closed.
                server.scraping.acquire(timeout=10)


class _Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True

    def __init__(self, address: Address, service: Service) -> None:
        self.address_family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
        self.service, self.scraping = service, threading.Lock()
        super().__init__(address, _Routes)


class _Routes(BaseHTTPRequestHandler):
    server: _Server
    timeout = 30

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        match self.path.partition("?")[0]:
            case "/metrics":
                self._metrics()
            case "/health":
                trouble = self.server.service.trouble()
                self._reply(
                    HTTPStatus.SERVICE_UNAVAILABLE if trouble else HTTPStatus.OK, trouble or "ok"
                )
            case _:
                self._reply(HTTPStatus.NOT_FOUND, "poolwatch serves /metrics and /health")

    def _metrics(self) -> None:
        try:
            with self.server.scraping:
                page = generate_latest(self.server.service)
        except Exception as error:
            # Prometheus then marks the target as down, which is better than part of the figures.
            log.error("a scrape failed: %s", error)
            self._reply(HTTPStatus.INTERNAL_SERVER_ERROR, "the scrape failed; see poolwatch's log")
        else:
            self._send(HTTPStatus.OK, page, CONTENT_TYPE_PLAIN_0_0_4)

    def _reply(self, status: HTTPStatus, text: str) -> None:
        self._send(status, f"{text}\n".encode(), "text/plain; charset=utf-8")

    def _send(self, status: HTTPStatus, body: bytes, content_type: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        """A line for every scrape would drown the log."""
