"""Processes that share a large fold. loky starts them without forking our threads."""

import gc
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Executor
from functools import cache
from typing import Any, TypeVar

from poolwatch.database.folds import environment
from poolwatch.ingest.bulk.pickling import compress_tables

MAX_WORKERS = 4
# They leave after this time without work.
IDLE_SECONDS = 20

Result = TypeVar("Result")


def in_workers(work: Callable[..., Result], arguments: Sequence[tuple[Any, ...]]) -> list[Result]:
    try:
        # loky starts Python in our folder, which may be a user's and must not be on its path.
        with environment("PYTHONSAFEPATH", "1"):
            results = _workers().map(work, *zip(*arguments, strict=True))
        return list(results)
    except BrokenExecutor:
        # A worker was killed. The next call starts others.
        _workers.cache_clear()
        return [work(*each) for each in arguments]


@cache
def _workers() -> Executor:
    from loky import ProcessPoolExecutor, cpu_count

    compress_tables()
    count = min(cpu_count(), MAX_WORKERS)
    workers: Executor = ProcessPoolExecutor(
        count, timeout=IDLE_SECONDS, initializer=_start_worker, env={"PYTHONSAFEPATH": "1"}
    )
    return workers


def _start_worker() -> None:
    compress_tables()
    # A fold makes no cycles of references, so no time need go on looking for them.
    gc.disable()
