"""`poolwatch load`: against HTCondor's reader and mtail, and against itself on other inputs."""

import gzip
import re
import shutil
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path

from benchmarks.measure import POOLWATCH, Usage, by_turns, logs, rates, row, run, scratch

ITERATE = """
import sys, htcondor2
assert sum(1 for _ in htcondor2.JobEventLog(sys.argv[1]).events(0)) == int(sys.argv[2])
"""
MTAIL_PROGRAMS = Path(__file__).parent / "mtail"


def main() -> None:
    folder, counts = logs()
    user_log, events = folder / "user.log", counts["user.log"]
    one_file = against_reader("a user log", user_log, events)
    against_reader("an EventLog with 028", folder / "EventLog", counts["EventLog"])
    against_mtail(folder / "NegotiatorLog", counts["NegotiatorLog"])
    compressed(user_log, events, one_file)
    size_of_database([folder / "EventLog", folder / "NegotiatorLog", folder / "dags"])
    at_ten_times(user_log, events, one_file)
    in_per_job_logs(user_log, events, one_file)


def load(*paths: Path, events: int | None = None) -> Usage:
    _database().unlink(missing_ok=True)
    usage = run(POOLWATCH, "load", *paths, "--db", _database(), "--timezone", "UTC")
    assert (f" {events:,}" if events else "") + " events, 0 unparsed" in usage.output, usage.output
    return usage


def against_reader(name: str, log: Path, events: int) -> Usage:
    theirs, ours = by_turns(
        partial(run, sys.executable, "-c", ITERATE, log, events), partial(load, log, events=events)
    )
    what = f"`load` of {name}, {_size(log)}, events/s"
    rates(what, events, ours, "`JobEventLog`", theirs, 1.2)
    _size_row(f"Database of {name}", log)
    return ours


def against_mtail(log: Path, lines: int) -> None:
    if not shutil.which("mtail"):
        sys.exit("Install mtail first.")
    options = "-one_shot", "-one_shot_format=prometheus", "-address=127.0.0.1", "-port=0"
    mtail = partial(run, "mtail", *options, "-logtostderr", "-logs", log, "-progs")
    programs = sorted(MTAIL_PROGRAMS.glob("*.mtail"))
    ours, *peers = by_turns(partial(load, log), *(partial(mtail, each) for each in programs))
    for program, theirs in zip(programs, peers, strict=True):
        matches = re.findall(r"^matches\{.*\} (\d+)$", theirs.output, re.MULTILINE)
        assert sum(map(int, matches)) == log.read_bytes().count(b" Matched "), theirs.output
        what = f"`load` of a NegotiatorLog, {_size(log)}, lines/s"
        rates(what, lines, ours, f"mtail, {program.stem}", theirs, 1)
    _size_row("Database of a NegotiatorLog", log)


def compressed(log: Path, events: int, plain: Usage) -> None:
    (packed := scratch() / "user.log.gz").write_bytes(gzip.compress(log.read_bytes(), 1))
    usage = load(packed, events=events)
    slower = f"{usage.seconds / plain.seconds:.2f} times"
    row("`load` of that user log, gzipped", str(usage), f"plain: {plain}", slower, "")


def size_of_database(paths: list[Path]) -> None:
    load(*paths)
    _size_row("Database of a pool's EventLog, NegotiatorLog and DAG logs", *paths)


def at_ten_times(log: Path, events: int, once: Usage) -> None:
    """The same jobs in ten years are ten times as many events."""
    text, large = log.read_bytes(), scratch() / "ten-years.log"
    with large.open("wb") as file:
        file.writelines(text.replace(b" 2026-", b" %d-" % year) for year in range(2016, 2026))
    tenfold = load(large, events=10 * events)
    large.unlink()
    short, long = once.seconds / events * 1e6, tenfold.seconds / events / 10 * 1e6
    what, before = f"`load` of {10 * events:,} events", f"at {events:,}:"
    times = f"{long:.1f} µs", f"{before} {short:.1f} µs", f"{long / short:.2f} times"
    row(f"{what}, time an event", *times, "1.3 or less")
    peaks = f"{tenfold.peak_mb:.0f} MB", f"{before} {once.peak_mb:.0f} MB"
    result = f"{tenfold.peak_mb / once.peak_mb:.2f} times"
    row(f"{what}, peak memory", *peaks, result, "1.3 or less; under 1.2 GB")


def in_per_job_logs(log: Path, events: int, one_file: Usage) -> None:
    by_job: dict[str, list[str]] = defaultdict(list)
    for record in log.read_text().split("\n...\n")[:-1]:
        by_job[record[5 : record.index(")")]].append(f"{record}\n...\n")
    home = scratch() / "home"
    for number, (job, records) in enumerate(by_job.items()):
        (folder := home / f"user{number // 1000:03}").mkdir(parents=True, exist_ok=True)
        (folder / f"{job}.log").write_text("".join(records))
    many = load(home, events=events)
    shutil.rmtree(home)
    row(
        f"`load` of {len(by_job):,} per-job logs",
        f"{many.seconds:.1f} s ({many.cpu_seconds:.1f} s of CPU, {many.peak_mb:.0f} MB)",
        f"in one file: {one_file.seconds:.1f} s ({one_file.cpu_seconds:.1f} s of CPU)",
        f"{many.seconds / one_file.seconds:.2f} times",
        "3 or less",
    )


def _database() -> Path:
    return scratch() / "load.duckdb"


def _size_row(what: str, *paths: Path) -> None:
    share = _bytes(_database()) / _bytes(*paths)
    row(what, _size(_database()), f"the text: {_size(*paths)}", f"{share:.1%}", "25% or less")


def _size(*paths: Path) -> str:
    return f"{_bytes(*paths) / 1e6:.0f} MB"


def _bytes(*paths: Path) -> int:
    files = (file for path in paths for file in (path, *path.rglob("*")) if file.is_file())
    return sum(file.stat().st_size for file in files)
