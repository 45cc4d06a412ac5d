"""Turns the paths that a user gives into files, and says which of them are logs."""

import os
import re
import stat
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from poolwatch.ingest.follow.log_file import Guard, LogFile, describe, user_id, user_name
from poolwatch.ingest.follow.rotation import Neighbours
from poolwatch.ingest.follow.walk import OnError, fixed_part, has_wildcard, walk
from poolwatch.parsers.core.context import Site
from poolwatch.parsers.core.signs import HEAD_BYTES, Identity
from poolwatch.parsers.errors import ExplainedError
from poolwatch.parsers.kinds import KINDS, NO_KNOWN_KIND
from poolwatch.parsers.recognise import (
    has_unknown_stamps,
    is_log_with_unknown_stamps,
    may_be_unfinished,
    recognise,
)

UNKNOWN_STAMPS = "its time stamps are in an unknown form; give DEBUG_TIME_FORMAT as --time-format"
# `init` names these, though some appear only once a job has run.
_OPTIONAL_LOG = re.compile(r"/(?:Master|Sched|Shadow|Start|Starter)Log\*$|/epoch_history\*$")


@dataclass(frozen=True)
class Source:
    """A file, folder or glob, and the site that wrote it."""

    pattern: str
    site: Site
    guard: Guard | None = None
    # The fields of `site` that are only defaults. What is known of a file comes before them.
    defaults: frozenset[str] = frozenset()

    @cached_property
    def is_glob(self) -> bool:
        return has_wildcard(self.pattern) and not os.path.lexists(self.pattern)

    @property
    def folder(self) -> Path:
        """The folder that all its files are under."""
        fixed = Path(fixed_part(self.pattern) if self.is_glob else self.pattern)
        return fixed if fixed.is_dir() else fixed.parent

    def files(self, on_error: OnError) -> Iterable[str]:
        if self.is_glob:
            top = fixed_part(self.pattern)
            return walk(top, on_error, self.pattern.removeprefix(top))
        return walk(self.pattern, on_error) if os.path.isdir(self.pattern) else [self.pattern]

    def trusts(self, uid: int) -> bool:
        """Whether a file of this owner may speak for the whole pool or schedd."""
        if self.guard:
            return False
        if uid in _administrators():
            return True
        fixed = fixed_part(self.pattern) if self.is_glob else self.pattern
        return uid == os.stat(fixed if os.path.exists(fixed) else os.path.dirname(fixed)).st_uid

    def identify(self, file: LogFile) -> Identity | None:
        """Raises OSError for a log that cannot be used."""
        head, name = file.head(HEAD_BYTES), os.path.basename(file.path)
        identity = recognise(head, file.path, self.site.time_format)
        if identity is None and is_log_with_unknown_stamps(head, name):
            raise OSError(UNKNOWN_STAMPS)
        if identity and KINDS[identity.origin].is_export and not self.trusts(file.opened.st_uid):
            return None
        if not identity or not KINDS[identity.origin].pool_wide or self.trusts(file.opened.st_uid):
            return identity
        if origin := KINDS[identity.origin].untrusted_as:
            # The copy gets its own id, so that it can never take over the real log's position.
            return identity._replace(origin=origin, file_id=f"{identity.file_id}-user")
        owner = user_name(file.opened.st_uid)
        raise OSError(
            f"a log of the whole pool that belongs to {owner}; name it outright to trust it"
        )

    def check(self, *, may_be_empty: bool) -> None:
        """Refuse a path that does not exist, and a file of another kind that is named outright."""
        if self.is_glob:
            may_be_empty |= bool(_OPTIONAL_LOG.search(self.pattern)) and self._has_folder()
            if not may_be_empty and not any(self.files(lambda *_: None)):
                raise ExplainedError(
                    f"{self.pattern}: no file matches, as far as it can be searched"
                )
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

    def _has_folder(self) -> bool:
        return os.path.isdir(fixed_part(self.pattern))

    def _check_file(self) -> None:
        with LogFile(self.pattern) as file:
            head = file.head(HEAD_BYTES)
            if not self.identify(file) and not may_be_unfinished(head):
                raise OSError(UNKNOWN_STAMPS if has_unknown_stamps(head) else NO_KNOWN_KIND)


@cache
def _administrators() -> set[int | None]:
    return {0, os.geteuid(), user_id("condor")}


def regular_file_stat(path: str) -> os.stat_result | None:
    """None if no regular file is there. Other failures raise, as they are no proof of that."""
    try:
        found = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return found if stat.S_ISREG(found.st_mode) else None
