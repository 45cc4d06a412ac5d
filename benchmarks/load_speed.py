"""`poolwatch load` against HTCondor's own reader merely iterating, as whole commands."""

import statistics
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from benchmarks.synthetic import job_records

EVENTS = 400_000
RUNS = 3
ITERATE = """
import sys, htcondor2
assert sum(1 for _ in htcondor2.JobEventLog(sys.argv[1]).events(0)) == int(sys.argv[2])
"""


def seconds(*arguments: object) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - started


def compare(title: str, folder: Path, *, with_ads: bool) -> None:
    log, db = folder / "jobs.log", folder / "bench.duckdb"
    with log.open("w") as file:
        file.writelines(islice(job_records(seed=1, with_ads=with_ads), EVENTS))
    theirs, ours = [], []
    for _ in range(RUNS):
        db.unlink(missing_ok=True)
        theirs.append(seconds("-c", ITERATE, log, EVENTS))
        ours.append(seconds("-m", "poolwatch.cli", "load", log, "--db", db, "--timezone", "UTC"))
    reader, load = EVENTS / statistics.median(theirs), EVENTS / statistics.median(ours)
    size = log.stat().st_size
    print(
        f"{title} ({size / 1e6:.0f} MB): JobEventLog {reader:,.0f} events/s, load {load:,.0f}"
        f" events/s, ratio {load / reader:.2f}; database {db.stat().st_size / size:.0%} of the log"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        compare("User log", Path(scratch), with_ads=False)
        compare("EventLog with 028", Path(scratch), with_ads=True)
