"""100,000 jobs that stay idle through a day of one-minute cycles, in 100 clusters."""

import statistics
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial

from benchmarks.measure import POOLWATCH, by_turns, row, run, scratch
from benchmarks.stored_pool import SITE
from benchmarks.synthetic import SCHEDD, utc
from poolwatch.database.opening import open_for_writing
from poolwatch.database.refresher import Refresher
from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.follower import Follower, Options
from poolwatch.ingest.store.writer import Store

CLUSTERS, PROCS, CYCLES, SAMPLES = 100, 1000, 1440, 5


def main() -> None:
    (logs := scratch() / "idle").mkdir()
    db, start = scratch() / "idle.duckdb", int(time.time()) - 60 * (CYCLES + SAMPLES)
    (logs / "EventLog").write_text("".join(_submissions(start)))
    (logs / "NegotiatorLog").write_text("".join(_cycle(start, n) for n in range(1, CYCLES)))
    run(POOLWATCH, "load", logs, "--db", db, "--timezone", "UTC", "--schedd", SITE.schedd)

    samples = []
    with open_for_writing(db) as connection:
        store = Store(connection, Refresher(connection))
        for number in range(CYCLES, CYCLES + SAMPLES):
            with (logs / "NegotiatorLog").open("a") as log:
                log.write(_cycle(start, number))
            with closing(
                Follower([Source(str(logs), SITE)], store.checkpoints(), Options())
            ) as new:
                began = time.perf_counter()
                for batch in new.to_end():
                    store.write(batch)
                samples.append(time.perf_counter() - began)
    idle = f"{CLUSTERS * PROCS:,} idle jobs"
    row(f"Landing a cycle, {idle}", f"{statistics.median(samples):.2f} s", "", "", "2 s")
    for command, must in (("explain", "job", "50.500"), "1.5 s"), (("metrics",), ""):
        [usage] = by_turns(partial(run, POOLWATCH, *command, "--db", db))
        row(f"`{' '.join(command[:2])}`, {idle}", f"{usage.seconds:.2f} s", "", "", must)


def _submissions(start: int) -> Iterator[str]:
    """They have no ads, so their owners must come from the negotiator's lines."""
    stamp = f"{utc(start):%Y-%m-%d %H:%M:%S}"
    for cluster in range(1, CLUSTERS + 1):
        for proc in range(PROCS):
            job = f"{cluster:03}.{proc:03}.000"
            yield f"000 ({job}) {stamp} Job submitted from host: {SCHEDD}\n...\n"


def _cycle(start: int, number: int) -> str:
    """The pool is full in every other hour."""
    used = 1000 if number // 60 % 2 else 500
    lines = [
        "---------- Started Negotiation Cycle ----------",
        "group quotas: assigning group quotas from 1000 available weighted slots",
        f"idle 500 500 Y N N 0 {CLUSTERS * PROCS} {CLUSTERS} 0",
        f"busy 500 500 Y Y N {used} {used} 1 0",
        "group quotas: allocation round 1",
        "Group idle - BEGIN NEGOTIATION with a quota limit of 500",
    ]
    for cluster in range(1, CLUSTERS + 1):
        who = f"idle.user{cluster:03}@example.org"
        lines.append(f"Negotiating with {who} at {SCHEDD}")
        lines.append(f"Rejected {cluster}.0 {who} {SCHEDD}: no match found")
    lines.append("---------- Finished Negotiation Cycle ----------")
    return "".join(f"{utc(start + 60 * number):%m/%d/%y %H:%M:%S} {line}\n" for line in lines)
