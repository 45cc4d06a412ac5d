"""Kills everything at random, and fills the disk. `make soak` runs the long form."""

import itertools
import os
import random
import shutil
import subprocess
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress

import pytest

from benchmarks.synthetic import daemon_line, job_records, negotiator_messages, utc
from tests.support import (
    ANY_PORT,
    append,
    as_root,
    contents,
    count,
    eventually,
    load,
    poolwatch,
    rows,
)

SOAK = bool(os.environ.get("SOAK"))
SEED = int(os.environ.get("SEED", "1"))
KILLS, ROTATIONS = (220, 1100) if SOAK else (12, 40)
ROTATED_FILES_KEPT = 150
TABLES = "raw_jobs", "raw_negotiator"


class RotatingLog:
    """`archive` gets a link to each file, so a clean load can read those that rotation drops."""

    def __init__(self, live, archive, limit):
        self.live, self._archive, self._limit = live, archive, limit
        self.rotations = self.records = 0

    def is_full(self):
        return self.live.stat().st_size >= self._limit

    def begin(self, text):
        self.live.write_text(text)
        os.link(self.live, self._archive / f"{self.live.name}.{99_999 - self.rotations}")


class EventLog(RotatingLog):
    def header(self, size=0):
        number = self.rotations + 1
        info = f"Global JobLog: ctime={1_772_409_600 + number} id=x.{number} sequence={number} size={size}"
        return f"008 (-01.-01.-01) 2026-03-02 00:00:{'59' if size else '00'} {info:256}\n...\n"

    def write(self, record):
        if not self.live.exists():
            self.begin(self.header())
        elif self.is_full():
            with self.live.open("r+") as file:
                file.write(self.header(self.live.stat().st_size))
            for number in range(min(self.rotations, ROTATED_FILES_KEPT - 1), 0, -1):
                os.rename(f"{self.live}.{number}", f"{self.live}.{number + 1}")
            os.rename(self.live, f"{self.live}.1")
            self.rotations += 1
            self.begin(self.header())
        append(self.live, record)
        self.records += 1


class DaemonLog(RotatingLog):
    def write(self, instant, message):
        line = daemon_line(instant, message)
        # The size is checked before each write, and a rejection takes two.
        cut = line.find(">: ") + 3 if "Rejected" in line else len(line)
        for piece in filter(None, (line[:cut], line[cut:])):
            if not self.live.exists():
                self.begin("")
            elif self.is_full():
                self._rotate(instant)
            append(self.live, piece)
        self.records += "Matched" in line or "Rejected" in line

    def _rotate(self, instant):
        saved = f"{self.live}.{utc(instant):%Y%m%dT%H%M%S}"
        append(self.live, daemon_line(instant, "MaxLog = 1 bytes, length = 2"))
        append(self.live, daemon_line(instant, f'Saving log file to "{saved}"'))
        os.rename(self.live, saved)
        self.rotations += 1
        self.begin(daemon_line(instant, f"Now in new log file {self.live}"))
        for surplus in sorted(self.live.parent.glob(f"{self.live.name}.2*"))[:-ROTATED_FILES_KEPT]:
            surplus.rename(f"{self.live}.old")


def keep_writing(event_log, negotiator_log, match_log, is_enough):
    for record, line in zip(
        job_records(SEED, with_ads=True), negotiator_messages(SEED), strict=True
    ):
        event_log.write(record)
        negotiator_log.write(*line)
        if "Matched" in line[1] or "Rejected" in line[1]:
            match_log.write(*line)
        if is_enough():
            return
        time.sleep(0.008)


def test_the_database_equals_a_clean_load(logs, tmp_path, own_kafka, start):
    (archive := tmp_path / "archive").mkdir()
    writers = event_log, negotiator_log, _ = (
        EventLog(logs / "EventLog", archive, 25_000),
        DaemonLog(logs / "NegotiatorLog", archive, 20_000),
        DaemonLog(logs / "MatchLog", archive, 15_000),
    )
    broker, rng, kills = own_kafka(), random.Random(SEED), Counter()
    direct, through_kafka = tmp_path / "run.duckdb", tmp_path / "consume.duckdb"
    reading, kafka = (logs, "--timezone", "UTC", "--schedd", "ap1"), ("--kafka", broker.address)
    victims = {
        "run": start("run", *reading, "--db", direct, *ANY_PORT),
        "ship": start("ship", *reading, *kafka, "--state", tmp_path / "state", *ANY_PORT),
        "consume": start("consume", *kafka, "--db", through_kafka, *ANY_PORT),
    }

    def rotations():
        return sum(writer.rotations for writer in writers)

    def is_enough():
        return kills.total() >= KILLS and rotations() >= ROTATIONS

    writing = threading.Thread(target=keep_writing, args=(*writers, is_enough), daemon=True)
    writing.start()
    eventually(lambda: count(through_kafka, "events") > 0)
    for number in itertools.takewhile(lambda _: not is_enough(), itertools.count()):
        time.sleep(rng.uniform(0, 3))
        # The broker takes seconds to start, so killing it as often would leave it never up.
        name = "broker" if number % 15 == 5 else rng.choice(list(victims))
        if name == "broker":
            broker.kill()
            broker.start(wait=False)
        else:
            assert victims[name].popen.poll() is None, victims[name].output
            victims[name].kill()
            victims[name].start()
        kills[name] += 1
    writing.join()

    clean = load(tmp_path / "clean.duckdb", archive)
    assert count(clean, "job_events where code != 8") == event_log.records
    assert count(clean, "matches") + count(clean, "rejections") == negotiator_log.records
    sizes = "select " + ", ".join(f"(select count(*) from {table})" for table in TABLES)
    for db in direct, through_kafka:
        eventually(lambda db=db: rows(db, sizes), rows(clean, sizes), seconds=180)
        assert contents(db) == contents(clean)
        assert count(db, "gaps") == count(db, "unparsed") == 0
    print(f"\nSeed {SEED}: {dict(kills)} kills, {rotations()} rotations, rows {rows(clean, sizes)}")


@contextmanager
def small_disk(folder, megabytes):
    folder.mkdir()
    subprocess.run(
        ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder], check=True
    )
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def full(disk, but_for):
    free = shutil.disk_usage(disk).free
    (filler := disk / "filler").write_bytes(bytes(max(0, free - but_for)))
    yield
    filler.unlink()


@as_root
@pytest.mark.skipif(not SOAK, reason="`make soak` runs it")
def test_no_command_destroys_anything_when_it_is_killed_or_the_disk_fills(logs, tmp_path, start):
    (logs / "jobs.log").write_text("".join(itertools.islice(job_records(SEED), 20_000)))
    rng, outcomes = random.Random(SEED), Counter()
    site = "--timezone", "UTC", "--schedd", "ap1"

    def figures(db):
        return [rows(db, f"from {view} order by all") for view in ("job_events", "runs", "gaps")]

    def disturb(*arguments):
        """Kill the command at some point, or let it run with little room."""
        if rng.random() < 0.5:
            process = start(*arguments)
            with suppress(subprocess.TimeoutExpired):
                process.popen.wait(rng.uniform(0.3, 3))
            process.kill()
            status = process.popen.returncode
        else:
            with full(disk, but_for=int(2 ** rng.uniform(8, 23))):
                status = poolwatch(*arguments, check=False).returncode
        outcomes[arguments[0], {0: "finished", 1: "no room", -9: "killed"}[status]] += 1

    expected = figures(load(tmp_path / "clean.duckdb", logs))
    with small_disk(tmp_path / "disk", 200) as disk:
        for _ in range(12):
            (folder := disk / "round").mkdir()
            db, copy = folder / "pool.duckdb", folder / "copy"
            disturb("load", logs, *site, "--db", db)
            poolwatch("load", logs, *site, "--db", db)
            poolwatch("backup", copy, "--db", db)
            for command in (
                ("load", logs, *site, "--replace"),
                ("backup", copy),
                ("archive", "--before", "2100-01-01"),
            ):
                for _ in range(2):
                    disturb(*command, "--db", db)
                    assert figures(db) == figures(copy) == expected
            poolwatch("archive", "--before", "2100-01-01", "--db", db)
            poolwatch("backup", copy, "--db", db)
            assert figures(db) == figures(copy) == expected
            assert {path.name for path in folder.iterdir()} == {
                "copy",
                db.name,
                f"{db.name}.archive",
            }
            shutil.rmtree(folder)
    print(f"\nSeed {SEED}: {sorted(outcomes.items())}")
