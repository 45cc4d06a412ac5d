"""Processes that share the work of `load` and `consume`."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from poolwatch.ingest.bulk.pickling import compress_tables

# Enough for the workers to fill a batch while the one before is being written.
TASKS_AHEAD = 8
# More workers would gain nothing, as the one writer could not keep up with them.
MAX_WORKERS = 4

Task = TypeVar("Task")
Result = TypeVar("Result")


class WorkerPool:
    """Start it before the database is opened: forking a process with threads is not safe."""

    def __init__(self) -> None:
        count = min(len(os.sched_getaffinity(0)), MAX_WORKERS)
        context = multiprocessing.get_context("fork")
        self._pool = ProcessPoolExecutor(count, context, _start_worker)
        self._pool.submit(int)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def in_order(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Keeps a few tasks ahead. Once a worker has died, there are no more results."""
        pending = deque[Future[Result]]()
        try:
            for task in tasks:
                pending.append(self._pool.submit(work, task))
                if len(pending) > TASKS_AHEAD:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenProcessPool:
            return
        finally:
            for unwanted in pending:
                unwanted.cancel()


def _start_worker() -> None:
    def die_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    gc.freeze()
    compress_tables()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=die_with_parent, daemon=True).start()
