"""A service's HTTP routes, and the server that they run in."""

import logging
import socket
import threading
from collections.abc import Callable
from http import HTTPStatus
from typing import Any
from wsgiref.types import WSGIApplication

from flask import Flask, Response, request
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.registry import Collector
from waitress import wasyncore
from waitress.server import create_server

from poolwatch.parsers.errors import ExplainedError
from poolwatch.settings.service import Address

THREADS = 8
# Scrapes take turns, and each that waits holds a thread. This leaves one for /health.
MAX_SCRAPES = THREADS - 1
# How long a scrape under way may delay the service's end.
CLOSING_SECONDS = 10

log = logging.getLogger(__name__)


def routes(collector: Collector, trouble: Callable[[], str | None]) -> Flask:
    app = Flask(__name__, static_folder=None)
    admitted, scraping = threading.Semaphore(MAX_SCRAPES), threading.Lock()

    @app.get("/metrics")
    def metrics() -> Response:
        if not admitted.acquire(blocking=False):
            return _text(HTTPStatus.SERVICE_UNAVAILABLE, "too many scrapes are waiting")
        try:
            with scraping:
                return Response(generate_latest(collector), content_type=CONTENT_TYPE_PLAIN_0_0_4)
        except Exception as error:
            # Prometheus then marks the target as down, which is better than part of the figures.
            log.error("a scrape failed: %s", error)
            return _text(HTTPStatus.INTERNAL_SERVER_ERROR, "the scrape failed; see poolwatch's log")
        finally:
            admitted.release()

    @app.get("/health")
    def health() -> Response:
        reason = trouble()
        return _text(HTTPStatus.SERVICE_UNAVAILABLE if reason else HTTPStatus.OK, reason or "ok")

    @app.errorhandler(HTTPStatus.NOT_FOUND)
    def not_found(_: Exception) -> Response:
        return _text(HTTPStatus.NOT_FOUND, "poolwatch serves /metrics and /health")

    @app.before_request
    def only_get() -> Response | None:
        if request.method != "GET":
            return _text(HTTPStatus.NOT_IMPLEMENTED, "poolwatch answers only GET")
        return None

    return app


def _text(status: HTTPStatus, line: str) -> Response:
    return Response(f"{line}\n", status, mimetype="text/plain")


class HttpServer:
    """Waitress, in a form that another thread can stop."""

    def __init__(self, app: WSGIApplication, address: Address) -> None:
        listener = _bound(address)
        host = f"[{address.host}]" if ":" in address.host else address.host
        self.url = f"http://{host}:{listener.getsockname()[1]}"
        self._channels: dict[int, Any] = {}
        self._is_closed = False
        # It warns of every request that has to wait for a thread.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._server = create_server(
            app,
            map=self._channels,
            sockets=[listener],
            threads=THREADS,
            channel_timeout=30,
            cleanup_interval=5,
            # No route takes a body, and waitress would spool a large one to disk.
            max_request_body_size=64 * 1024,
            log_socket_errors=False,
        )

    def serve(self) -> None:
        while not self._is_closed:
            # `select` fails on descriptors above 1023, which a follower of many logs reaches.
            wasyncore.loop(timeout=0.2, use_poll=True, map=self._channels, count=1)
        wasyncore.close_all(self._channels)

    def close(self) -> None:
        """Waits for the requests under way, which must end before the database is closed."""
        self._server.task_dispatcher.shutdown(timeout=CLOSING_SECONDS)
        self._is_closed = True


def _bound(address: Address) -> socket.socket:
    """Waitress's own socket for `[::]` would refuse IPv4."""
    try:
        listener = socket.socket(socket.AF_INET6 if ":" in address.host else socket.AF_INET)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen()
    except OSError as error:
        raise ExplainedError(
            f"cannot listen on {address.host}:{address.port}: {error.strerror}"
        ) from None
    return listener
