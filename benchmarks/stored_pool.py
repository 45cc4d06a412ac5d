"""A generated pool in a database, which can be made to go on."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from urllib.request import ProxyHandler, build_opener
from zoneinfo import ZoneInfo

from benchmarks.measure import POOLWATCH, RUNS, by_turns, row, run, scratch
from benchmarks.pool import Pool, Shape
from poolwatch.api import sql
from poolwatch.database.opening import open_for_writing
from poolwatch.database.refresher import Refresher
from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.follower import Follower, Options
from poolwatch.ingest.store.writer import Store
from poolwatch.parsers.core.context import Site

DAY = 86_400
WEEK = 7 * DAY
SAMPLES = 5
SITE = Site("default", "ap1.example.org", ZoneInfo("UTC"))


class StoredPool:
    def __init__(self, seconds: int, shape: Shape) -> None:
        folder = Path(tempfile.mkdtemp(dir=scratch()))
        self.logs, self.db = folder / "logs", folder / "pool.duckdb"
        self.flags = "--db", self.db, "--timezone", "UTC"
        # It ends about now, since part of a scrape is about the last day.
        end = int(time.time()) - 1800
        logs = "EventLog", "NegotiatorLog", "dags"
        self.start = end - seconds
        self.pool = Pool(self.logs, logs, shape, start=self.start)
        self.pool.run_until(lambda: self.pool.now >= end)
        self.loading = run(POOLWATCH, "load", self.logs, *self.flags, "--schedd", SITE.schedd)
        self.size = self.count_events()

    def count_events(self) -> str:
        tables = "raw_jobs", "raw_negotiator", "raw_dagman"
        events = sum(self._value(f"select count(*) from {table}") for table in tables)
        return f"{events / 1e6:.1f} million events"

    def pass_minutes(self, minutes: float) -> None:
        end = self.pool.now + 60 * minutes
        self.pool.run_until(lambda: self.pool.now >= end)

    def landing_seconds(self) -> float:
        """For five minutes of the pool, about 1,000 events."""
        samples = []
        with open_for_writing(self.db) as connection:
            store = Store(connection, Refresher(connection))
            sources = [Source(str(self.logs / "*Log"), SITE)]
            for _ in range(SAMPLES):
                self.pass_minutes(5)
                with closing(Follower(sources, store.checkpoints(), Options())) as follower:
                    batches = list(follower.to_end())
                samples.append(sum(_timed(partial(store.write, batch)) for batch in batches))
        return statistics.median(samples)

    @contextmanager
    def followed(self) -> Iterator[tuple[int, Callable[[], float]]]:
        """Gives the pid of a `poolwatch run`, and a function that times a scrape of it."""
        command = POOLWATCH, "run", self.logs / "*Log", *self.flags, "--schedd", SITE.schedd
        with subprocess.Popen(
            [*map(str, command), "--listen", "127.0.0.1:0"], stderr=subprocess.PIPE, text=True
        ) as service:
            try:
                url = next(line for line in service.stderr or () if "serving" in line).split()[-1]
                opener = build_opener(ProxyHandler({}))
                yield service.pid, partial(_timed, lambda: opener.open(url).read())
            finally:
                service.terminate()

    def scrape_seconds(self) -> float:
        samples = []
        with self.followed() as (_, scrape):
            for _ in range(SAMPLES):
                self.pass_minutes(1)
                self.wait_until_landed()
                samples.append(scrape())
        return statistics.median(samples)

    def time_commands(
        self, stored: str, commands: dict[str, tuple[object, ...]], runs: int = RUNS
    ) -> None:
        """Each of `commands` is a target, and then its words."""
        each = [partial(run, POOLWATCH, *words, *self.flags) for _, *words in commands.values()]
        for (what, (must, *_)), usage in zip(
            commands.items(), by_turns(*each, runs=runs), strict=True
        ):
            row(f"{what}, {stored}", str(usage), "", "", str(must))

    def finished_job(self) -> int:
        return self._value("select max(cluster_id) from jobs where status = 'completed'")

    def last_dag(self) -> str:
        return str(sql("select arg_max(dag, time) from script_runs", db=self.db)[0][0].as_py())

    def wait_until_landed(self) -> None:
        """A small pool can go some minutes without a job's event."""
        for table, quiet_seconds in ("raw_negotiator", 61), ("raw_jobs", 300):
            latest = f"select epoch(max(time))::bigint from {table}"
            while self._value(latest) < self.pool.now - quiet_seconds:
                time.sleep(0.1)

    def _value(self, query: str) -> int:
        return int(sql(query, db=self.db)[0][0].as_py())


def _timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
