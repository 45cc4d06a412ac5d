"""`ship` and `consume` against bare kafka-python loops, and `ship` with nothing to do."""

import os
import sys
import time
from contextlib import closing
from functools import partial
from itertools import count, islice
from pathlib import Path

from kafka import KafkaAdminClient, KafkaConsumer

from benchmarks import bare_kafka
from benchmarks.measure import (
    POOLWATCH,
    Usage,
    by_turns,
    cpu_seconds_of,
    logs,
    peak_mb_of,
    rates,
    row,
    run,
    scratch,
)
from tests.support import ANY_PORT, Process, eventually, submitted
from tests.support.kafka_node import KafkaNode

QUIET_FILES = 10_000
QUIET_SECONDS = 20

_numbers = count()


def main() -> None:
    broker = KafkaNode(scratch()).start()
    try:
        folder, counts = logs()
        against_bare_loops(broker.address, folder / "user.log", counts["user.log"])
        with_quiet_files(broker.address)
    finally:
        broker.kill()


def against_bare_loops(address: str, log: Path, events: int) -> None:
    bare = partial(run, sys.executable, bare_kafka.__file__)
    db, messages = scratch() / "consume.duckdb", scratch() / "messages"

    def ship(prefix: str | None = None) -> Usage:
        prefix = prefix or f"ship{next(_numbers)}"
        options = "--kafka", address, "--topic-prefix", prefix, "--state", scratch() / prefix
        return _of_all(events, run(POOLWATCH, "ship", log, *options, "--timezone", "UTC", "--once"))

    def produce() -> Usage:
        topic = f"bare{next(_numbers)}"
        with closing(KafkaAdminClient(bootstrap_servers=address)) as admin:
            admin.create_topics({topic: {"num_partitions": 4}}, wait_for_metadata=True)
        return bare("produce", address, topic, messages)

    def consume() -> Usage:
        db.unlink(missing_ok=True)
        return _of_all(events, run(POOLWATCH, "consume", "--kafka", address, "--db", db, "--once"))

    # This also warms the broker up.
    ship("poolwatch")
    _save_messages(address, events, messages)
    theirs, ours = by_turns(produce, ship, runs=1)
    rates(f"`ship` of {events:,} events, events/s", events, ours, "bare loop", theirs, 0.6)
    theirs, ours = by_turns(partial(bare, "consume", address, "poolwatch.jobs", events), consume)
    rates(f"`consume` of {events:,} events, events/s", events, ours, "bare loop", theirs, 0.5)


def _of_all(events: int, usage: Usage) -> Usage:
    assert f" {events:,} events, 0 unparsed" in usage.output, usage.output
    return usage


def _save_messages(address: str, events: int, path: Path) -> None:
    consumer = KafkaConsumer(
        "poolwatch.jobs", bootstrap_servers=address, auto_offset_reset="earliest"
    )
    with closing(consumer), path.open("wb") as file:
        file.writelines(b"%b\t%b\n" % (m.key, m.value) for m in islice(consumer, events))


def with_quiet_files(address: str) -> None:
    """Each holds a job that is still queued, and was last written an hour ago."""
    home, an_hour_ago = scratch() / "quiet", time.time() - 3600
    for number in range(QUIET_FILES):
        (folder := home / f"user{number // 100:03}").mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.log").write_text(submitted(number + 1))
        os.utime(folder / f"{number}.log", (an_hour_ago, an_hour_ago))
    options = "--kafka", address, "--topic-prefix", "quiet", "--state", scratch() / "quiet-state"
    ship = Process(scratch() / "quiet.txt", "ship", home, *options, *ANY_PORT)
    try:
        eventually(lambda: ship.metric("poolwatch_events_total"), QUIET_FILES)
        before = cpu_seconds_of(ship.popen.pid)
        time.sleep(QUIET_SECONDS)
        share = (cpu_seconds_of(ship.popen.pid) - before) / QUIET_SECONDS
        peak = peak_mb_of(ship.popen.pid)
    finally:
        ship.kill()
    what = f"`ship` with {QUIET_FILES:,} quiet files"
    row(f"{what}, peak memory", f"{peak:.0f} MB", "", "", "150 MB or less")
    row(f"{what}, share of a core", f"{share:.1%}", "", "", "3% or less")
