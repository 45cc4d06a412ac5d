"""How long a written line takes to show in SQL and in /metrics, by each route."""

import random
import statistics
import tempfile
import time
from pathlib import Path

from tests.support import ANY_PORT, Process, append, count, eventually, post_script
from tests.support.kafka_node import KafkaNode

SAMPLES = 30


def measure(title: str, log: Path, db: Path, service: Process) -> None:
    probes = {
        "SQL": lambda: count(db, "job_events"),
        "/metrics": lambda: service.metric("htcondor_dag_script_failures_total"),
    }
    rng, written = random.Random(1), 1
    eventually(probes["SQL"], written)
    for name, probe in probes.items():
        delays = []
        for _ in range(SAMPLES):
            time.sleep(rng.random() / 2)
            written += 1
            started = time.perf_counter()
            append(log, post_script(written, written, "node", 1))
            eventually(probe, written)
            delays.append(time.perf_counter() - started)
        print(
            f"{title}, {name}: median {statistics.median(delays):.2f} s, most {max(delays):.2f} s"
        )


def main(folder: Path) -> None:
    log, db = folder / "flow.dag.nodes.log", folder / "run.duckdb"
    log.write_text(post_script(1, 1, "node", 1))
    run = Process(folder / "run.txt", "run", log, "--db", db, *ANY_PORT)
    try:
        measure("run", log, db, run)
    finally:
        run.kill()

    log.write_text(post_script(1, 1, "node", 1))
    broker, db = KafkaNode(folder).start(), folder / "consume.duckdb"
    kafka = "--kafka", broker.address
    ship = Process(folder / "ship.txt", "ship", log, *kafka, "--state", folder / "state")
    consume = Process(folder / "consume.txt", "consume", *kafka, "--db", db, *ANY_PORT)
    try:
        measure("ship and consume", log, db, consume)
    finally:
        for process in ship, consume, broker:
            process.kill()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
