"""What the long-running commands share: signals, threads, health and listening."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from prometheus_client.core import GaugeMetricFamily, Metric

from poolwatch.ingest.batch import Batch, Sink
from poolwatch.parsers.errors import ExplainedError
from poolwatch.service.pace import Pace
from poolwatch.settings.service import Address

# The service counts as stuck when its loop has not come round for this long.
STUCK_SECONDS = 120

log = logging.getLogger(__name__)


class Service:
    def __init__(self) -> None:
        self.stop = threading.Event()
        self.metrics: list[Callable[[], Iterable[Metric]]] = []
        # Each says what is wrong, if anything is.
        self.checks: list[Callable[[], str | None]] = [self._stuck]
        # Each is done after every poll.
        self.chores: list[Callable[[], None]] = []
        self._failure: str | None = None
        self._alive_at = time.monotonic()
        for stop_signal in (signal.SIGTERM, signal.SIGINT):
            # From a thread: the handler may run while this one holds the event's own lock.
            signal.signal(stop_signal, lambda *_: threading.Thread(target=self.stop.set).start())

    def pump(
        self, poll: Callable[[], Iterable[Batch]], sink: Sink, pause: Callable[[], float] | None
    ) -> None:
        """Move batches until told to stop. Without `pause`, poll only once."""
        pace = Pace()
        while not self.stop.is_set():
            for batch in poll():
                began = time.monotonic()
                sink.write(batch)
                self._alive_at = time.monotonic()
                pace.note(batch, began, self._alive_at)
                if self.stop.is_set():
                    break
            for chore in self.chores:
                chore()
            self._alive_at = time.monotonic()
            if pause is None:
                break
            self.stop.wait(max(pause(), pace.rest(self._alive_at)))
        if self._failure:
            raise ExplainedError(self._failure)

    def wait(self) -> None:
        """For a service that moves no batches: until it is told to stop, or its work fails."""
        self.stop.wait()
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

    def watch(self, path: Path, advice: str) -> None:
        """A file that is open stays usable when it is deleted, so nothing else would notice."""
        opened, has_warned = path.stat(), False

        def check() -> str | None:
            nonlocal has_warned
            with suppress(OSError):
                if os.path.samestat(opened, path.stat()):
                    return None
            trouble = f"{path} has been deleted or replaced; {advice}"
            if not has_warned:
                log.error("%s", trouble)
            has_warned = True
            return trouble

        self.checks.append(check)

    def fail(self, reason: str) -> None:
        self._failure = self._failure or reason
        self.stop.set()

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("poolwatch_healthy", "0 while /health is 503.", not self.trouble())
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
        # Imported here, so that a shipper without a listener does not carry Flask and waitress.
        from poolwatch.service.routes import HttpServer, routes

        with closing(HttpServer(routes(self, self.trouble), address)) as server:
            self.in_background("HTTP server", server.serve)
            log.info("serving %s/metrics", server.url)
            yield
