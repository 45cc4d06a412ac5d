"""Queries and pages on one pool's last week and its last nine: 2 and 18 million events."""

import time

from benchmarks import pages
from benchmarks.measure import POOLWATCH, row, run, scratch
from benchmarks.pool import JOBS_A_DAY, Shape
from benchmarks.stored_pool import WEEK, StoredPool
from benchmarks.synthetic import utc


def main() -> None:
    short, long = StoredPool(WEEK, Shape()), StoredPool(9 * WEEK, Shape())
    row(f"`load`, {long.size}", str(long.loading), "", "", "")
    small, large = ((each.landing_seconds(), each.scrape_seconds()) for each in (short, long))
    musts = {"Landing 1,000 events with their refresh": "0.2 s", "A scrape after a new cycle": ""}
    for (what, must), before, after in zip(musts.items(), small, large, strict=True):
        against = f"{short.size}: {before:.2f} s"
        row(f"{what}, {long.size}", f"{after:.2f} s", against, f"{after / before:.2f} times", must)
    _commands(long, long.size)
    pages.measure(long.db, long.size)

    before = utc(time.time() - 2 * WEEK).date()
    moved = run(POOLWATCH, "archive", *long.flags, "--before", before)
    row("`archive` of the first seven weeks", f"{moved.seconds:.0f} s", "", "", "")
    _commands(long, "with that archive")


def _commands(history: StoredPool, stored: str) -> None:
    job, dag = history.finished_job(), history.last_dag()
    queries = {
        "Starting the program": "select 1",
        "Usage by owner": "select owner, sum(cores * wall_seconds) from runs group by owner",
        "One job's runs": f"from runs where cluster_id = {job} and proc_id = 0",
        "`from starvation`": "from starvation",
    }
    out = "--format", "parquet", "--out", scratch() / "result"
    commands = {what: ("0.3 s more", "sql", query, *out) for what, query in queries.items()}
    commands["One job's waits"] = "0.1 s more", "sql", f"from waits where cluster_id = {job}", *out
    by_cause = "select cause, sum(seconds) from waits group by cause"
    commands["All of `waits`, by cause"] = "2 s", "sql", by_cause, *out
    commands[f"`report` on a week of {7 * JOBS_A_DAY:,} jobs"] = "3 s, 700 MB", "report"
    commands["`doctor`"] = "3 s", "doctor"
    subjects = {"job": f"{job}.0", "user": "user001", "group": "group_bio", "machine": "wn001"}
    for kind, name in (subjects | {"dag": dag}).items():
        commands[f"`explain {kind}`"] = "1.5 s", "explain", kind, name
    commands["`explain pool`"] = "", "explain", "pool"
    history.time_commands(stored, commands)
