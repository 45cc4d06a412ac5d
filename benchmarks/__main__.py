"""`python -m benchmarks [PART...]` runs the named parts, or all but `million`, which is long."""

import sys
from collections.abc import Callable

from benchmarks import (
    census,
    history,
    latency,
    loading,
    million,
    replay,
    shapes,
    shipping,
    startup,
    waiting,
)
from benchmarks.measure import HEADING, scratch


def _latency() -> None:
    print()
    (folder := scratch() / "latency").mkdir()
    latency.main(folder)


PARTS: dict[str, Callable[[], None]] = {
    "startup": startup.main,
    "loading": loading.main,
    "shipping": shipping.main,
    "history": history.main,
    "shapes": shapes.main,
    "waiting": waiting.main,
    "census": census.main,
    "accuracy": replay.accuracy,
    "replay": replay.speed,
    "latency": _latency,
    "million": million.main,
}

if __name__ == "__main__":
    names = sys.argv[1:] or [name for name in PARTS if name != "million"]
    if not PARTS.keys() >= set(names):
        sys.exit(f"The parts are: {', '.join(PARTS)}.")
    print(HEADING, flush=True)
    for name in names:
        PARTS[name]()
