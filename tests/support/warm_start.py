"""Runs a command in a fresh process that has its imports behind it.

The tests run about a thousand commands, and importing is a third to nine tenths of each.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from poolwatch.cli.main import main

# Python's own options keep the source folders, named `cli` and so on, off the path.
COMMAND = [sys.executable, "-P", "-m", "poolwatch.cli"]
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload([__name__, "tests.support.warming"])
OPTIONS = {"cwd", "env"}


class Popen:
    """As much of `subprocess.Popen` as the tests use. The output is added to the two files."""

    def __init__(self, arguments, stdout, stderr, cwd=None, env=None):
        os.umask(umask := os.umask(0o077))
        self.args, streams = arguments, {1: stdout, 2: stderr}
        given = arguments, cwd or os.getcwd(), dict(env or os.environ), umask, streams
        self._process = _FORKS.Process(target=_become, args=given)
        self._process.start()
        self.pid, self.terminate, self.kill = (
            self._process.pid,
            self._process.terminate,
            self._process.kill,
        )

    def poll(self):
        return self._process.exitcode

    returncode = property(poll)

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def send_signal(self, number):
        os.kill(self.pid, number)


def run(arguments, timeout, **options):
    with tempfile.TemporaryDirectory() as folder:
        streams = Path(folder, "out"), Path(folder, "err")
        process = Popen(arguments, *streams, **options)
        try:
            status = process.wait(timeout)
        finally:
            process.kill()
        return subprocess.CompletedProcess(arguments, status, *map(Path.read_text, streams))


def _become(arguments, folder, environment, umask, streams):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    os.umask(umask)
    for number, path in streams.items():
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), number)
    # A service that starts afresh runs its first command line again.
    sys.argv[1:], sys.orig_argv = arguments, [*COMMAND, *arguments]
    main()
