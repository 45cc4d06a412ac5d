"""The census of a generated pool of 100,000 cores, with 200,000 idle jobs in 1,000 shapes.

Its daemons are stand-ins, whose ads HTCondor's library parses from text in place of the network.
"""

import gzip
import random
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import classad2
import htcondor2

from benchmarks.measure import POOLWATCH, Usage, row, run, scratch
from benchmarks.stored_pool import SITE
from poolwatch.database.opening import open_for_writing
from poolwatch.database.refresher import Refresher
from poolwatch.ingest.census import asking
from poolwatch.ingest.census.taking import Answer, Taker
from poolwatch.ingest.census.writing import CensusFile
from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.follower import Follower, Options
from poolwatch.ingest.store.writer import Store

CAPTURES = Path(__file__).parents[1] / "examples" / "captures"
MACHINES, SHAPES, CLUSTERS_A_SHAPE, PROCS, USERS = 1563, 1000, 4, 50, 300
STEP, A_DAY = 300, 288
MIDNIGHT = int(time.time()) // 86_400 * 86_400 - 2 * 86_400


def main() -> None:
    usual, tenfold = _one(1), _one(10)
    row("A census of 100,000 cores: taken, and landed", _told(usual), "", "", "5 s of CPU, 500 MB")
    ratio = sum(each.cpu_seconds for each in tenfold) / sum(each.cpu_seconds for each in usual)
    row("The same, ten times the pool", _told(tenfold), "", f"{ratio:.1f} times", "10 or less")
    row("Landing a later one, in a service", _landing_in_service(), "", "", "")
    (folder := scratch() / "day").mkdir()
    answers, dice = _taken(1), random.Random(1)
    with closing(CensusFile(folder / "census")) as file:
        for number in range(A_DAY):
            file.write(MIDNIGHT + STEP * number, answers)
            answers = [_minutes_later(answer, dice) for answer in answers]
    db = scratch() / "day.duckdb"
    usage = run(POOLWATCH, "load", folder, "--db", db)
    added = (db.stat().st_size - (scratch() / "census-1.duckdb").stat().st_size) / 1e6
    row(
        "What a day of them adds to the database",
        f"{added:.0f} MB",
        f"`load`: {usage}",
        "",
        "50 MB",
    )


def _landing_in_service() -> str:
    """The mean and the worst of the second hour. The matches of the first are remembered."""
    path, answers, dice, seconds = scratch() / "followed", _taken(1), random.Random(1), []
    with closing(CensusFile(path)) as file, open_for_writing(scratch() / "db") as connection:
        store = Store(connection, Refresher(connection))
        for number in range(24):
            file.write(MIDNIGHT + STEP * number, answers)
            answers = [_minutes_later(answer, dice) for answer in answers]
            began, sources = time.process_time(), [Source(str(path), SITE)]
            with closing(Follower(sources, store.checkpoints(), Options())) as follower:
                for batch in follower.to_end():
                    store.write(batch)
            seconds.append(time.process_time() - began)
    return f"{statistics.mean(seconds[12:]):.1f} s of CPU, at most {max(seconds[12:]):.1f}"


def _one(scale: int) -> tuple[Usage, Usage]:
    """Each as a process of its own, so with its start, and with nothing matched before."""
    path = scratch() / f"census-{scale}"
    taking = run(sys.executable, "-m", "benchmarks.census", scale, path)
    db = scratch() / f"census-{scale}.duckdb"
    (nothing := scratch() / "nothing").touch()
    run(POOLWATCH, "load", nothing, "--db", db)
    return taking, run(POOLWATCH, "load", path, "--db", db)


def _told(usages: tuple[Usage, Usage]) -> str:
    return " + ".join(f"{each.cpu_seconds:.1f} s ({each.peak_mb:.0f} MB)" for each in usages)


def _taken(scale: int) -> list[Answer]:
    class Collector:
        def __init__(self, _: object) -> None: ...

        def query(self, kind: htcondor2.AdType, *_: object, **__: object) -> Iterator[object]:
            return map(_parsed, _of_collector(kind.name, scale))

    class Schedd(Collector):
        def query(self, *_: object, **__: object) -> Iterator[object]:
            return map(_parsed, _groups())

    with patch.multiple(htcondor2, Collector=Collector, Schedd=Schedd):
        return Taker(None, 1).take_by(lambda question, *given: getattr(asking, question)(*given))


def _parsed(text: str) -> object:
    return classad2.parseOne(text, classad2.ParserType.Old)


def _of_collector(kind: str, scale: int) -> Iterator[str]:
    dice = random.Random(0)
    dump = gzip.decompress((CAPTURES / "scarce-kinds/ads/1798701553.status.gz").read_bytes())
    recorded = next(ad for ad in dump.decode().split("\n\n") if "PartitionableSlot = true" in ad)
    for number in range(MACHINES * scale) if kind == "Startd" else ():
        memory, claims = 64_000 * (2 + number % 8), 64 - dice.choice([0, 0, 0, 1, 2, 5])
        users = ",".join(f'"user{dice.randrange(USERS)}@example.org"' for _ in range(claims))
        yield f"""{recorded}
            Name = "slot1@wn{number}"
            Machine = "wn{number}"
            OpSysAndVer = "Linux{number % 5}"
            TotalSlotCpus = 64
            TotalSlotMemory = {memory}
            Cpus = {64 - claims}
            Memory = {dice.randrange(40) * 100}
            ChildCpus = {{ {",".join("1" * claims)} }}
            ChildMemory = {{ {",".join(["2000"] * claims)} }}
            ChildRemoteUser = {{ {users} }}"""
    for number in range(scale) if kind == "Schedd" else ():
        yield f'Name = "ap{number}"\nTotalRunningJobs = 90000\nMaxJobsRunning = 200000'
    for number in range(USERS * scale) if kind == "Accounting" else ():
        yield f"""Name = "user{number}@example.org"
            Priority = {dice.uniform(500, 900_000)}
            PriorityFactor = 1000.0
            WeightedResourcesUsed = {dice.randrange(660)}
            LastHeardFrom = {MIDNIGHT}"""
    if kind == "Collector":
        yield "MonitorSelfTime = 1000000000\nMonitorSelfAge = 1"


def _groups() -> Iterator[str]:
    """One shape in fifty shuns a machine by name, which makes each machine a class of its own."""
    for cluster in range(SHAPES * CLUSTERS_A_SHAPE):
        shape = cluster % SHAPES
        shuns = f' && (Machine != "wn{shape}")' * (shape % 50 == 0)
        yield f"""ClusterId = {cluster + 1}
            JobIds = "{cluster + 1}.0 ... {cluster + 1}.{PROCS - 1}"
            JobCount = {PROCS}
            JobStatus = 1
            QDate = {MIDNIGHT - cluster}
            EnteredCurrentStatus = {MIDNIGHT - cluster}
            Owner = "user{shape % USERS}"
            RequestCpus = {2 ** (shape % 4)}
            RequestMemory = {1000 + 10 * shape}
            RequestDisk = 1024
            Requirements = (TARGET.OpSysAndVer != "Linux{shape % 7}") && (TARGET.Disk >= RequestDisk) && (TARGET.Memory >= RequestMemory){shuns}"""  # noqa: E501


def _minutes_later(answer: Answer, dice: random.Random) -> Answer:
    """Half the machines and all priorities have changed, and one cluster in twenty."""
    records = [dict(record) for record in answer.records]
    for record in records:
        if answer.part == "machines" and dice.random() < 0.5:
            record["free_cores"] = dice.choice([0, 0, 0, 1, 2, 5])
            record["free_memory_mb"] = dice.randrange(40) * 100
            record["core_holder"] = record["memory_holder"] = f"user{dice.randrange(USERS)}"
        elif answer.part == "priorities":
            record["priority"] = round(record["priority"] * dice.uniform(0.99, 1.01), 1)
            record["used"], record["updated"] = dice.randrange(660), record["updated"] + STEP
        elif answer.part == "queue" and dice.random() < 0.05:
            record["proc_id"] = (record["proc_id"] + 1) % PROCS
            record["name"] = f"{record['cluster_id']}.{record['proc_id']}"
    return replace(answer, records=records)


if __name__ == "__main__":
    with closing(CensusFile(Path(sys.argv[2]))) as census_file:
        census_file.write(MIDNIGHT, _taken(int(sys.argv[1])))
