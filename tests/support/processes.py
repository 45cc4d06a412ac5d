"""Running poolwatch as a command or a service."""

import os
import re
import shutil
import signal
import subprocess
import time
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest

from poolwatch.api import QueryError
from tests.support import warm_start
from tests.support.driving import metric
from tests.support.warm_start import COMMAND

ANY_PORT = "--listen", "127.0.0.1:0"


def require(program, package):
    if not shutil.which(program):
        report = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        report(f"{program} is missing: install {package}")


def mostly(values, *everyday):
    """Parameters of which only the everyday ones run outside `make soak`."""
    return [v if v in everyday else pytest.param(v, marks=pytest.mark.exhaustive) for v in values]


def poolwatch(*arguments, check=True, **options):
    """With any of `subprocess`'s options but `cwd` and `env`, it starts as it does for a user."""
    words = list(map(str, arguments))
    if options.keys() - warm_start.OPTIONS:
        done = subprocess.run(
            [*COMMAND, *words], capture_output=True, text=True, timeout=180, **options
        )
    else:
        done = warm_start.run(words, timeout=180, **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done


def failure(*arguments, **options):
    """The one line that a failing command prints."""
    done = poolwatch(*arguments, check=False, **options)
    assert done.returncode != 0
    assert done.stdout == ""
    [line] = done.stderr.splitlines()
    return line


def eventually(probe, expected=True, seconds=60):
    """Wait until the probe gives what is expected. A service may not be answering yet."""
    deadline = time.monotonic() + seconds
    while True:
        began = time.monotonic()
        try:
            found = probe()
        except (QueryError, OSError) as error:
            found = error
        if found == expected or time.monotonic() > deadline:
            break
        # A costly probe must leave the processor to what it waits for.
        time.sleep(min(1, 0.1 + 2 * (time.monotonic() - began)))
    assert found == expected


class Process:
    """A poolwatch command that keeps running. With a wrapper, it starts as for a user."""

    def __init__(self, log, *arguments, wrapper=(), **options):
        self._wrapper, self._arguments = wrapper, list(map(str, arguments))
        self._log, self._options = log, options
        self.start()

    def start(self):
        with self._log.open("ab") as log:
            self._skip = log.tell()
            if self._wrapper or self._options.keys() - warm_start.OPTIONS:
                command = [*self._wrapper, *COMMAND, *self._arguments]
                self.popen = subprocess.Popen(command, stdout=log, stderr=log, **self._options)
            else:
                self.popen = warm_start.Popen(
                    self._arguments, self._log, self._log, **self._options
                )

    @property
    def output(self):
        return self._log.read_text()

    @property
    def url(self):
        def announced():
            assert self.popen.poll() is None, self.output
            return re.findall(
                r"serving (http://[^/\s]+)/", self._log.read_bytes()[self._skip :].decode()
            )

        eventually(lambda: bool(announced()))
        return announced()[-1]

    def get(self, route):
        try:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(self.url + route, timeout=60) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def metric(self, name, **labels):
        status, page = self.get("/metrics")
        assert status == 200, self.output
        return metric(page, name, **labels)

    @contextmanager
    def frozen(self):
        """Whatever happens meanwhile falls between two of its looks at the files."""
        self.popen.send_signal(signal.SIGSTOP)
        threads = Path(f"/proc/{self.popen.pid}/task")
        eventually(lambda: all(") T " in stat.read_text() for stat in threads.glob("*/stat")))
        yield
        self.popen.send_signal(signal.SIGCONT)

    @contextmanager
    def down(self):
        self.stop()
        yield
        self.start()

    def stop(self):
        assert self.url
        self.popen.terminate()
        assert self.popen.wait(60) == 0, self.output
        assert "Traceback" not in self.output, self.output

    def kill(self):
        self.popen.kill()
        self.popen.wait()


def without_privilege():
    """What to put before a command, so that files' modes bind it even under root."""
    if os.geteuid() != 0:
        return ()
    require("setpriv", "util-linux")
    return "setpriv", "--bounding-set", "-dac_override,-dac_read_search"


as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
