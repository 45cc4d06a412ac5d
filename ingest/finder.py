"""Turns the paths that a user gives into files, and says which of them are logs."""

import glob
import os
import re
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from poolwatch.ingest.log_file import Guard, LogFile, describe, user_id, user_name
from poolwatch.ingest.rotation import Neighbours
from poolwatch.parsers.context import Site
from poolwatch.parsers.errors import ExplainedError
from poolwatch.parsers.recognise import (
    HEAD_BYTES,
    Identity,
    has_unknown_stamps,
    may_be_unfinished,
    recognise,
)

UNKNOWN_STAMPS = "its time stamps are in an unknown form; give DEBUG_TIME_FORMAT as --time-format"


@dataclass(frozen=True)
class Source:
    """A file, folder or glob, and the site that wrote it."""

    pattern: str
    site: Site
    guard: Guard | None = None

    @cached_property
    def is_glob(self) -> bool:
        return bool(re.search(r"[*?[]", self.pattern)) and not os.path.lexists(self.pattern)

    def files(self, on_error: Callable[[str, OSError], None]) -> Iterator[str]:
        if not self.is_glob and not os.path.isdir(self.pattern):
            yield self.pattern
            return
        for path in glob.iglob(self.pattern, recursive=True) if self.is_glob else [self.pattern]:
            # Users could point a link that matches a glob at any folder.
            if os.path.isdir(path) and not (self.is_glob and os.path.islink(path)):
                yield from _walk(path, on_error)
            else:
                yield path

    def trusts(self, uid: int) -> bool:
        """Whether a file of this owner may speak for the whole pool or schedd."""
        if self.guard:
            return False
        if uid in _administrators():
            return True
        fixed = (
            os.path.dirname(re.split(r"[*?[]", self.pattern)[0]) if self.is_glob else self.pattern
        )
        return uid == os.stat(fixed if os.path.exists(fixed) else os.path.dirname(fixed)).st_uid

    def identify(self, file: LogFile) -> Identity | None:
        """Raises OSError for a log that cannot be used."""
        head = file.read(0, HEAD_BYTES)
        identity = recognise(head, file.path, self.site.time_format)
        if (
            identity is None
            and re.search("Log|dagman", os.path.basename(file.path))
            and has_unknown_stamps(head)
        ):
            raise OSError(UNKNOWN_STAMPS)
        if identity is None or not identity.rotates or self.trusts(file.opened.st_uid):
            return identity
        if identity.origin == "event_log":
            return identity._replace(origin="user_log")
        owner = user_name(file.opened.st_uid)
        raise OSError(f"a negotiator log that belongs to {owner}; name it outright to trust it")

    def check(self, *, may_be_empty: bool) -> None:
        """Refuse a path that does not exist, and a file of another kind that is named outright."""
        if self.is_glob:
            if not may_be_empty and not any(glob.iglob(self.pattern, recursive=True)):
                raise ExplainedError(f"{self.pattern}: no file matches")
            return
        try:
            if os.path.isdir(self.pattern):
                os.scandir(self.pattern).close()
            else:
                self._check_file()
        except OSError as error:
            is_rotating = isinstance(error, FileNotFoundError) and Neighbours().of(self.pattern)
            if not (may_be_empty and is_rotating):
                raise ExplainedError(f"{self.pattern}: {describe(error)}") from None

    def _check_file(self) -> None:
        with LogFile(self.pattern) as file:
            head = file.read(0, HEAD_BYTES)
            if not self.identify(file) and not may_be_unfinished(head):
                other_kind = "not a NegotiatorLog, MatchLog, job event log or dagman.out"
                raise OSError(UNKNOWN_STAMPS if has_unknown_stamps(head) else other_kind)


@cache
def _administrators() -> set[int | None]:
    return {0, os.geteuid(), user_id("condor")}


def _walk(top: str, on_error: Callable[[str, OSError], None]) -> Iterator[str]:
    # Not os.walk, which recurses, and so fails on a deep enough tree.
    folders = [top]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
                    else:
                        yield entry.path
        except FileNotFoundError:
            continue
        except OSError as error:
            on_error(folder, error)


def regular_file_stat(path: str) -> os.stat_result | None:
    """None if no regular file is there. Other failures raise, as they are no proof of that."""
    try:
        found = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return found if stat.S_ISREG(found.st_mode) else None
