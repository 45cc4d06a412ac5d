"""Queries on 2 and on 20 million stored events: one pool's last week, and its last ten."""

import statistics
import subprocess
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from urllib.request import ProxyHandler, build_opener
from zoneinfo import ZoneInfo

from benchmarks.measure import POOLWATCH, RUNS, by_turns, row, run, scratch
from benchmarks.pool import JOBS_A_DAY, Pool
from benchmarks.synthetic import utc
from poolwatch.api import sql
from poolwatch.database.opening import open_for_writing
from poolwatch.database.refresher import Refresher
from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.follower import Follower, Options
from poolwatch.ingest.store.writer import Store
from poolwatch.parsers.core.context import Site

WEEK = 7 * 86_400
SAMPLES = 11
SITE = Site("default", "ap1.example.org", ZoneInfo("UTC"))


class History:
    def __init__(self, weeks: int) -> None:
        folder = scratch() / f"{weeks}-weeks"
        self.logs, self.db = folder / "logs", folder / "pool.duckdb"
        self.flags = "--db", self.db, "--timezone", "UTC"
        # It ends about now, since part of a scrape is about the last day.
        end = int(time.time()) - 2 * 3600
        self.pool = Pool(self.logs, ("EventLog", "NegotiatorLog", "dags"), start=end - weeks * WEEK)
        self.pool.run_until(lambda: self.pool.now >= end)
        run(POOLWATCH, "load", self.logs, *self.flags, "--schedd", SITE.schedd)
        tables = "raw_jobs", "raw_negotiator", "raw_dagman"
        events = sum(self._value(f"select count(*) from {table}") for table in tables)
        self.size = f"{events / 1e6:.1f} million events"

    def pass_minutes(self, minutes: int) -> None:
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

    def scrape_seconds(self) -> tuple[float, float, float]:
        """The service's first, one just after a new cycle, and one between cycles."""
        command = POOLWATCH, "run", self.logs / "*Log", *self.flags, "--schedd", SITE.schedd
        with subprocess.Popen(
            [*map(str, command), "--listen", "127.0.0.1:0"], stderr=subprocess.PIPE, text=True
        ) as service:
            try:
                url = next(line for line in service.stderr or () if "serving" in line).split()[-1]

                def scrape() -> float:
                    return _timed(lambda: build_opener(ProxyHandler({})).open(url).read())

                first, samples = scrape(), []
                for _ in range(SAMPLES):
                    self._land_a_cycle()
                    samples.append((scrape(), scrape()))
            finally:
                service.terminate()
        after_cycle, between = map(statistics.median, zip(*samples, strict=True))
        return first, after_cycle, between

    def finished_job(self) -> int:
        return self._value("select max(cluster_id) from raw_jobs where code = 5 and proc_id = 0")

    def _land_a_cycle(self) -> None:
        self.pass_minutes(1)
        latest = "select epoch(max(time))::bigint from raw_negotiator"
        while self._value(latest) < self.pool.now - 61:
            time.sleep(0.1)

    def _value(self, query: str) -> int:
        return int(sql(query, db=self.db)[0][0].as_py())


def main() -> None:
    short, long = History(1), History(10)
    small, large = ((each.landing_seconds(), *each.scrape_seconds()) for each in (short, long))
    musts = {
        "Landing one more batch": "2 or less",
        "A service's first scrape": "",
        "A scrape just after a new cycle": "2 or less; under 0.25 s",
        "A scrape between cycles": "2 or less; under 0.25 s",
    }
    for (what, must), before, after in zip(musts.items(), small, large, strict=True):
        against = f"{short.size}: {before:.3f} s"
        ratio = f"{after / before:.2f} times"
        row(f"{what}, {long.size}", f"{after:.3f} s", against, ratio, must)
    _commands(long, long.size)

    before = utc(time.time() - 2 * WEEK).date()
    moved = run(POOLWATCH, "archive", *long.flags, "--before", before)
    row("`archive` of the first eight weeks", f"{moved.seconds:.0f} s", "", "", "")
    scrape = long.scrape_seconds()[1]
    row("A scrape just after a new cycle, with that archive", f"{scrape:.3f} s", "", "", "")
    _commands(long, "with that archive", runs=1)


def _commands(history: History, stored: str, runs: int = RUNS) -> None:
    commands = {
        f"`report` on a week of {7 * JOBS_A_DAY:,} jobs": (10, "report"),
        "`doctor`": (10, "doctor"),
        "`explain job`": (2, "explain", "job", history.finished_job()),
    }
    for what, (must, *command) in commands.items():
        flags = history.flags[:2] if "explain" in command else history.flags
        [usage] = by_turns(partial(run, POOLWATCH, *command, *flags), runs=runs)
        figures = (
            f"{usage.seconds:.1f} s ({usage.cpu_seconds:.1f} s of CPU, {usage.peak_mb:.0f} MB)"
        )
        row(f"{what}, {stored}", figures, "", "", f"{must} s or less")


def _timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
