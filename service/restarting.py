"""Starts the service afresh within its own process. To the database that is the same as a kill."""

import logging
import multiprocessing
import os
import sys
from contextlib import suppress
from pathlib import Path
from threading import Event as Flag

log = logging.getLogger(__name__)


def restart(db: Path, stop: Flag, reason: str) -> None:
    for worker in multiprocessing.active_children():
        worker.kill()
        worker.join()
    if stop.is_set():
        log.warning("%s; leaving without it", reason)
        os._exit(0)
    log.warning("%s; starting afresh", reason)
    # The database stays open and so locked. Otherwise a reader could take it and keep us out.
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        with suppress(OSError):
            if os.path.samestat(os.fstat(descriptor), db.stat()):
                os.set_inheritable(descriptor, True)
    os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
