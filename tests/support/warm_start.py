"""Runs a command in a fresh process that has its imports behind it.

The tests run over a thousand commands, and importing is a third to nine tenths of each.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from poolwatch.cli.main import main

_FORKS = multiprocessing.get_context("forkserver")
_COMMANDS = "loading", "reading", "diagnosing", "reporting", "pricing", "dictionary"
_FORKS.set_forkserver_preload(
    [__name__, "typer._adapters", "poolwatch.database.answerer"]
    + [f"poolwatch.cli.{name}" for name in _COMMANDS]
)


def run(arguments, timeout):
    os.umask(umask := os.umask(0o077))
    with tempfile.TemporaryDirectory() as folder:
        streams = {1: Path(folder, "out"), 2: Path(folder, "err")}
        child = _FORKS.Process(target=_become, args=(arguments, dict(os.environ), umask, streams))
        child.start()
        child.join(timeout)
        if child.exitcode is None:
            child.kill()
            raise subprocess.TimeoutExpired(arguments, timeout)
        texts = (path.read_text() for path in streams.values())
        return subprocess.CompletedProcess(arguments, child.exitcode, *texts)


def _become(arguments, environment, umask, streams):
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    os.umask(umask)
    for number, path in streams.items():
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    sys.argv[1:] = arguments
    main()
