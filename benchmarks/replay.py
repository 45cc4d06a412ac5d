"""`whatif`: how near it comes to real reruns, and its speed on a week."""

from functools import partial
from statistics import fmean

from benchmarks.measure import POOLWATCH, by_turns, row, run, scratch
from benchmarks.pool import JOBS_A_DAY, Shape
from benchmarks.stored_pool import WEEK, StoredPool
from tests.support.reruns import POOLS, errors, load_reruns


def accuracy() -> None:
    db = load_reruns(scratch() / "reruns.duckdb")
    for pool in POOLS:
        by_policy = errors(db, pool)
        ours, unchanged = map(fmean, zip(*by_policy.values(), strict=True))
        twice = f"two real runs: {by_policy['base'][1]:.0%}" if "base" in by_policy else ""
        what = f"Error in the groups' mean waits, {pool}, {len(by_policy)} reruns"
        row(what, f"{ours:.0%}", f"no change: {unchanged:.0%}", twice, "15% or less")


def speed() -> None:
    usages = []
    for times in 1, 10:
        stored = StoredPool(WEEK, Shape(times * JOBS_A_DAY, machines=times * 250))
        one_run = partial(run, POOLWATCH, "whatif", *stored.flags, "--runs", 1)
        usages += by_turns(one_run, runs=1)
        what = f"One replay of a week of {7 * times * JOBS_A_DAY:,} jobs"
        slower = f"{usages[-1].seconds / usages[0].seconds:.1f} times" if times > 1 else ""
        row(what, str(usages[-1]), "", slower, "12 times" if slower else "30 s, 1 GB")
