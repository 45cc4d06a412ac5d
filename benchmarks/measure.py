"""Times whole commands, and prints the figures as rows of a Markdown table."""

import atexit
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

from benchmarks import pool

RUNS = 3
JOBS = 100_000
POOLWATCH = Path(sys.prefix, "bin", "poolwatch")
HEADING = "| What | poolwatch | Against | Result | Must |\n|---|---|---|---|---|"


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    # Of the command and the workers that it had at one time.
    peak_mb: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.1f} s of CPU, {self.peak_mb:.0f} MB)"


def row(what: str, ours: str, theirs: str, result: str, must: str) -> None:
    print(f"| {what} | {ours} | {theirs} | {result} | {must} |", flush=True)


def rates(what: str, done: int, ours: Usage, peer: str, theirs: Usage, must: float) -> None:
    """Each has dealt with `done` things."""
    row(
        what,
        f"{done / ours.seconds:,.0f} ({ours.cpu_seconds:.1f} s of CPU)",
        f"{peer}: {done / theirs.seconds:,.0f} ({theirs.cpu_seconds:.1f} s of CPU)",
        f"{theirs.seconds / ours.seconds:.2f} times",
        f"{must:g} or more",
    )


def run(*command: object) -> Usage:
    peak = 0.0
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output)
        for look in count():
            pid, status, used = os.wait4(process.pid, os.WNOHANG)
            if pid:
                break
            if look % 20 == 0:
                peak = max(peak, peak_mb_of(process.pid))
            time.sleep(0.005)
        seconds, process.returncode = time.perf_counter() - started, status
        output.seek(0)
        usage = Usage(seconds, used.ru_utime + used.ru_stime, peak, output.read())
    if status:
        sys.exit(f"{command} failed:\n{usage.output}")
    return usage


def peak_mb_of(pid: int) -> float:
    """The sum of the most that it and each child have had resident. Shared pages count in each."""
    peak = 0.0
    with suppress(OSError, IndexError):
        peak += int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024e-6
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            peak += sum(peak_mb_of(int(child)) for child in children.read_text().split())
    return peak


def cpu_seconds_of(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def by_turns(*contenders: Callable[[], Usage], runs: int = RUNS) -> list[Usage]:
    """The median run of each. Taking turns spreads a slow spell of the machine over all."""
    rounds = [[contender() for contender in contenders] for _ in range(runs)]
    return [statistics.median_low(usages) for usages in zip(*rounds, strict=True)]


@cache
def scratch() -> Path:
    folder = Path(tempfile.mkdtemp(prefix="poolwatch-bench-"))
    atexit.register(shutil.rmtree, folder)
    return folder


@cache
def logs() -> tuple[Path, Counter[str]]:
    """A generated pool's folder, and the records or lines in each of its logs."""
    return scratch() / "pool", pool.write(scratch() / "pool", JOBS)
