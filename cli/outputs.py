"""Writes a command's output file. What was there stays until its replacement is whole."""

import errno
import fcntl
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from poolwatch.ingest.permissions import take_over_access
from poolwatch.parsers.errors import ExplainedError

_PREFIX = ".poolwatch-unfinished-"


@contextmanager
def replacing(target: Path) -> Iterator[BinaryIO]:
    """The stream's file lies in a folder of its own, which may take other scratch files too."""
    try:
        if is_device(target):
            # /dev/stdout may be a file that the shell has opened for appending.
            with target.open("ab") as stream:
                yield stream
            return
        final = target.resolve()
        if final.exists() and not os.access(final, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        with _scratch_folder(final.parent) as folder:
            unfinished = folder / "output"
            with unfinished.open("wb") as stream:
                if final.exists():
                    take_over_access(unfinished, final.stat())
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            unfinished.replace(final)
    except OSError as error:
        raise ExplainedError(f"{target}: {error.strerror or error}") from None


def narrow(stream: BinaryIO, db: Path) -> None:
    """A copy of the database's content is no more open than the database."""
    # A service can still answer for a database whose file has been deleted.
    allowed = db.stat().st_mode if db.exists() else 0o600
    os.fchmod(stream.fileno(), os.fstat(stream.fileno()).st_mode & allowed & 0o666)


def write_text(target: Path, text: str) -> None:
    with replacing(target) as stream:
        stream.write(text.encode())


def deliver(text: str, what: str, out: Path | None) -> None:
    """To `out`, or without one to standard output."""
    if out:
        write_text(out, text)
        announce(what, out)
    else:
        sys.stdout.buffer.write(text.encode())


def announce(what: str, target: Path) -> None:
    """A device may be standard output, where the line would become part of the data."""
    if not is_device(target):
        print(f"Wrote {what} to {target}.")


def is_device(target: Path) -> bool:
    """Such as a pipe or /dev/stdout, which must be written to and not replaced."""
    is_descriptor = str(target).startswith(("/dev/std", "/dev/fd/", "/proc/"))
    return is_descriptor or (target.exists() and not target.is_file())


@contextmanager
def _scratch_folder(parent: Path) -> Iterator[Path]:
    """It is locked while in use, so one without a lock is what a killed command left."""
    for other in parent.glob(f"{_PREFIX}*"):
        # An empty one may be about to get its lock.
        with suppress(OSError):
            if other.lstat().st_uid == os.geteuid() and any(other.iterdir()):
                with _locked(other):
                    shutil.rmtree(other)
    with tempfile.TemporaryDirectory(prefix=_PREFIX, dir=parent) as folder, _locked(Path(folder)):
        yield Path(folder)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
