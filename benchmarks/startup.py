"""How long the command takes to start."""

import sys
from functools import partial

from benchmarks.measure import POOLWATCH, by_turns, row, run


def main() -> None:
    python, ours = by_turns(
        partial(run, sys.executable, "-c", "pass"), partial(run, POOLWATCH, "--help"), runs=11
    )
    bare = f"Python alone: {python.seconds:.2f} s"
    row("`poolwatch --help`", f"{ours.seconds:.2f} s", bare, "", "0.3 s or less")
