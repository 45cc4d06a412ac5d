"""Polls the file system for changes. Notifications would miss what other NFS clients write."""

import logging
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from poolwatch.ingest.follow.finder import Source, regular_file_stat
from poolwatch.ingest.follow.log_file import describe
from poolwatch.ingest.follow.positions import Signature, signature
from poolwatch.parsers.core.signs import HEAD_BYTES

# Files written this recently are looked at in every poll, the others only in a full scan.
BUSY_SECONDS = 600
MIN_SCAN_SECONDS = 0.5
# The pause after a full scan is this many times as long as the scan, which so takes 2% of the time.
SCAN_PAUSE = 50
# In place of a file's time, this says that only a new inode or a smaller size counts as a change.
_ANY_TIME = -1

log = logging.getLogger(__name__)


class Change(NamedTuple):
    path: str
    source: Source
    # None if the file is gone.
    found: os.stat_result | None


class Scanner:
    def __init__(
        self, is_ours: Callable[[os.stat_result], bool], on_guard_failure: Callable[[str], None]
    ) -> None:
        self._is_ours, self._on_guard_failure = is_ours, on_guard_failure
        self.sources: dict[str, Source] = {}
        self.unreadable: dict[str, str] = {}
        self.last_full_scan = 0.0
        self._dealt_with: dict[str, Signature] = {}
        self._busy: set[str] = set()
        self._next_full_scan = 0.0

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._next_full_scan

    def scan(self, sources: Iterable[Source], known: dict[str, Source]) -> list[Change]:
        """Look at every file of the sources, and at the `known` ones that they do not cover."""
        self.last_full_scan = started = time.monotonic()
        failed_before, self.unreadable = self.unreadable, {}

        def failed(path: str, error: OSError) -> None:
            if path in failed_before:
                self.unreadable[path] = failed_before[path]
            self.fail(path, error)

        listed: dict[str, Source] = {}
        for source in sources:
            for path in [source.pattern] if source.guard else source.files(failed):
                listed.setdefault(path, source)
        self.sources = known | listed
        self.unreadable |= {p: why for p, why in failed_before.items() if p in self.sources}
        self._dealt_with = {p: seen for p, seen in self._dealt_with.items() if p in self.sources}
        self._busy.clear()
        changes = list(self._changes(self.sources))
        pause = (time.monotonic() - started) * SCAN_PAUSE
        self._next_full_scan = time.monotonic() + max(MIN_SCAN_SECONDS, pause)
        return changes

    def scan_busy(self) -> list[Change]:
        """Look only at the files that were written lately."""
        return list(self._changes(list(self._busy)))

    def _changes(self, paths: Iterable[str]) -> Iterator[Change]:
        busy_since = time.time() - BUSY_SECONDS
        for path in paths:
            source = self.sources[path]
            try:
                found = regular_file_stat(path)
            except OSError as error:
                self.fail(path, error)
                continue
            # Pool-wide logs are few, and so are worth a look however quiet they have been.
            if found and (found.st_mtime > busy_since or path.endswith("Log")):
                self._busy.add(path)
            if found is None:
                self._dealt_with.pop(path, None)
                self.unreadable.pop(path, None)
            elif self._is_ours(found):
                self.done(path, (found.st_ino, 0, _ANY_TIME))
            if found is None or self._is_news(path, found):
                yield Change(path, source, found)

    def _is_news(self, path: str, found: os.stat_result) -> bool:
        seen = self._dealt_with.get(path)
        if seen and seen[2] == _ANY_TIME:
            return found.st_ino != seen[0] or found.st_size < seen[1]
        return signature(found) != seen

    def outstanding(self) -> Iterator[tuple[str, Source, os.stat_result]]:
        """The files with unread changes. This alters no state, so any thread may call it."""
        for path, source in list(self.sources.items()):
            if path in self._busy or path not in self._dealt_with:
                with suppress(OSError):
                    if (found := regular_file_stat(path)) and self._is_news(path, found):
                        yield path, source, found

    def ignore(self, path: str, found: os.stat_result) -> None:
        """Pass over a file that is no log, unless it is so short that it may yet become one."""
        is_settled = found.st_size >= HEAD_BYTES
        self.done(
            path, (found.st_ino, found.st_size, _ANY_TIME) if is_settled else signature(found)
        )

    def done(self, path: str, seen: Signature) -> None:
        """Pass over the path until it changes."""
        self._dealt_with[path] = seen
        self.unreadable.pop(path, None)

    def revisit(self, path: str, source: Source) -> None:
        self.sources.setdefault(path, source)
        self._dealt_with.pop(path, None)
        self._busy.add(path)

    def fail(self, path: str, error: OSError) -> None:
        """Count the path as unreadable, and try it again in the next full scan."""
        self._dealt_with.pop(path, None)
        self._busy.discard(path)
        source = self.sources.get(path)
        if isinstance(error, FileNotFoundError):
            return
        if source and source.guard:
            self._on_guard_failure(path)
            return
        if self.unreadable.get(path) != describe(error):
            log.warning("cannot read %s: %s", path, describe(error))
        self.unreadable[path] = describe(error)
