"""What a parser must be told about a log, because the log does not say."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

from poolwatch.parsers.events.base import LogKind

_DAG_SUFFIX = re.compile(r"\.(nodes\.log|dagman\.out)([.-][^/]*)?$", re.IGNORECASE)


@dataclass(frozen=True)
class Site:
    """Where and how a set of logs was written."""

    pool: str
    schedd: str
    zone: ZoneInfo
    year: int | None = None
    time_format: str | None = None

    def under(self, pool: str, schedd: str, zone: str) -> "Site":
        # A copied /etc/localtime has a key by which it cannot be found again.
        its_zone = self.zone if zone == self.zone.key else ZoneInfo(zone)
        return replace(self, pool=pool, schedd=schedd, zone=its_zone)


@dataclass(frozen=True)
class Context:
    """One file of a site."""

    site: Site
    origin: LogKind
    source: str
    file_id: str
    file_owner: str | None
    # The file's time and its later bytes date stamps that lack a year, or fall in a repeated hour.
    written_at: Callable[[], float]
    read_from: Callable[[int], Iterable[bytes]]


def dag_of(log_path: str) -> str:
    """The DAG file that a nodes log or dagman.out is named after."""
    return _DAG_SUFFIX.sub("", log_path)
