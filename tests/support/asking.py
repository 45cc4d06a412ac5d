"""Asks a database many things for the cost of opening it once, which exceeds that of a query."""

import fcntl
import shutil
import struct
import tempfile
import threading
from contextlib import ExitStack
from pathlib import Path

from poolwatch.database import client, wire
from poolwatch.database.answerer import Answerer
from poolwatch.database.opening import beside, open_for_reading
from poolwatch.ingest.store.archive import archive_folder


class _OpenCopy:
    """It is a copy that stays open, so that the test may write to the database itself."""

    def __init__(self):
        self._stack, self._state, self._answerer = ExitStack(), None, None

    def answerer_for(self, db):
        if (state := _state(db)) != self._state:
            self._stack.close()
            self._state, self._answerer = state, None
            copy = Path(self._stack.enter_context(tempfile.TemporaryDirectory()), db.name)
            copied = _state(shutil.copy(db, copy))
            connection = self._stack.enter_context(open_for_reading(copy, copy.parent))
            # If reading has brought the copy up to date, the test expects that of the database.
            if _state(copy) == copied:
                self._answerer = Answerer(connection, copy.parent)
        return self._answerer


def _state(db):
    found = Path(db).stat()
    return db, found.st_ino, found.st_size, found.st_mtime_ns


def _has_writer(db):
    """A lock of this kind meets those of the test's own process too."""
    flock = struct.Struct("hhqqi0q")
    with db.open("rb") as file:
        held = fcntl.fcntl(file, fcntl.F_OFD_GETLK, flock.pack(fcntl.F_RDLCK, 0, 0, 0, 0))
    return flock.unpack(held)[0] != fcntl.F_UNLCK


_LATEST, _LOCK = _OpenCopy(), threading.Lock()


def ask(db, request):
    """Gives what `client.ask` does."""
    companions = wire.socket_path(db), beside(db, ".wal"), archive_folder(db)
    if db.exists() and not any(path.exists() for path in companions) and not _has_writer(db):
        with _LOCK:
            if answerer := _LATEST.answerer_for(db):
                return list(answerer.answer(request))
    return list(client.ask(db, request))
