"""Queries on 2 and on 20 million stored events: one pool's last week, and its last ten."""

import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from urllib.request import ProxyHandler, build_opener
from zoneinfo import ZoneInfo

from benchmarks.measure import POOLWATCH, Usage, by_turns, row, run, scratch
from benchmarks.pool import GROUPS, JOBS_A_DAY, Pool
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
    def __init__(self, weeks: int, groups: Sequence[str] = GROUPS) -> None:
        folder = scratch() / f"{weeks}-weeks"
        self.logs, self.db = folder / "logs", folder / "pool.duckdb"
        self.flags = "--db", self.db, "--timezone", "UTC"
        # It ends about now, since part of a scrape is about the last day.
        end = int(time.time()) - 2 * 3600
        self.pool = Pool(
            self.logs,
            ("EventLog", "NegotiatorLog", "dags"),
            start=end - weeks * WEEK,
            groups=groups,
        )
        self.pool.run_until(lambda: self.pool.now >= end)
        self.loading = run(POOLWATCH, "load", self.logs, *self.flags, "--schedd", SITE.schedd)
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

    def scrape_seconds(self) -> float:
        command = POOLWATCH, "run", self.logs / "*Log", *self.flags, "--schedd", SITE.schedd
        with subprocess.Popen(
            [*map(str, command), "--listen", "127.0.0.1:0"], stderr=subprocess.PIPE, text=True
        ) as service:
            try:
                url = next(line for line in service.stderr or () if "serving" in line).split()[-1]

                def scrape() -> float:
                    return _timed(lambda: build_opener(ProxyHandler({})).open(url).read())

                samples = []
                for _ in range(SAMPLES):
                    self._land_a_cycle()
                    samples.append(scrape())
            finally:
                service.terminate()
        return statistics.median(samples)

    def finished_job(self) -> int:
        return self._value("select max(cluster_id) from jobs where status = 'completed'")

    def last_dag(self) -> str:
        return str(sql("select arg_max(dag, time) from script_runs", db=self.db)[0][0].as_py())

    def _land_a_cycle(self) -> None:
        self.pass_minutes(1)
        latest = "select epoch(max(time))::bigint from raw_negotiator"
        while self._value(latest) < self.pool.now - 61:
            time.sleep(0.1)

    def _value(self, query: str) -> int:
        return int(sql(query, db=self.db)[0][0].as_py())


def main() -> None:
    short, long = History(1), History(10)
    row(f"`load`, {long.size}", _figures(long.loading), "", "", "")
    small, large = ((each.landing_seconds(), each.scrape_seconds()) for each in (short, long))
    musts = {"Landing 1,000 events with their refresh": "0.5 s", "A scrape after a new cycle": ""}
    for (what, must), before, after in zip(musts.items(), small, large, strict=True):
        against = f"{short.size}: {before:.2f} s"
        row(f"{what}, {long.size}", f"{after:.2f} s", against, f"{after / before:.2f} times", must)
    _commands(long, long.size)

    before = utc(time.time() - 2 * WEEK).date()
    moved = run(POOLWATCH, "archive", *long.flags, "--before", before)
    row("`archive` of the first eight weeks", f"{moved.seconds:.0f} s", "", "", "")
    _commands(long, "with that archive")


def many_groups() -> None:
    """Most of its events are the negotiator's, so it takes fewer weeks to have as many."""
    groups = [f"group_{number:03}{part}" for number in range(100) for part in ("", ".prod")]
    history = History(4, groups)
    (settings := scratch() / "weekly.toml").write_text(f'report_folder = "{scratch()}/reports"')
    usage = run(POOLWATCH, "weekly", "--config", settings, *history.flags)
    reports = usage.output.count("Wrote")
    row(f"`weekly`, {reports} reports, {history.size}", _figures(usage), "", "", "30 s")


def _commands(history: History, stored: str) -> None:
    job, dag = history.finished_job(), history.last_dag()
    queries = {
        "Starting the program": "select 1",
        "Usage by owner": "select owner, sum(cores * wall_seconds) from runs group by owner",
        "One job's runs": f"from runs where cluster_id = {job} and proc_id = 0",
        "`from starvation`": "from starvation",
    }
    out = "--format", "parquet", "--out", scratch() / "result"
    commands = {what: ("0.3 s more", "sql", query, *out) for what, query in queries.items()}
    commands[f"`report` on a week of {7 * JOBS_A_DAY:,} jobs"] = "4 s", "report"
    commands["`doctor`"] = "3 s", "doctor"
    subjects = {"job": f"{job}.0", "user": "user001", "group": "group_bio", "machine": "wn001"}
    for kind, name in (subjects | {"dag": dag}).items():
        commands[f"`explain {kind}`"] = "1.5 s", "explain", kind, name
    runs = [partial(run, POOLWATCH, *words, *history.flags) for _, *words in commands.values()]
    for (what, (must, *_)), usage in zip(commands.items(), by_turns(*runs), strict=True):
        row(f"{what}, {stored}", _figures(usage), "", "", must)


def _figures(usage: Usage) -> str:
    return f"{usage.seconds:.2f} s ({usage.cpu_seconds:.1f} s of CPU, {usage.peak_mb:.0f} MB)"


def _timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
