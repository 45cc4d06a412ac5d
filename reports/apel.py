"""A month's usage as a summary message for APEL, the grid's accounting."""

from calendar import timegm
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from poolwatch.answers.doctor import is_within
from poolwatch.queries.statements import Row
from poolwatch.reports.escaping import escaped

HEADER = "APEL-summary-job-message: v0.2"
# The width of APEL's columns.
MAX_NAME_LENGTH = 255


@dataclass(frozen=True)
class Site:
    name: str
    benchmark: str
    score: float | None
    # By group. If there are none, each group is a VO of its own name.
    vos: Mapping[str, str]

    def reports(self, group: str | None) -> bool:
        return not self.vos or self.vo_of(group) is not None

    def vo_of(self, group: str | None) -> str | None:
        if not self.vos:
            return None if group == "<none>" else group
        ancestors = [name for name in self.vos if is_within(group, name)]
        return self.vos[max(ancestors, key=len)] if ancestors else None


class Key(NamedTuple):
    """What APEL tells a month's records apart by. One replaces another only under the same key."""

    site: str
    vo: str | None
    schedd: str
    benchmark: str | None
    score: float | None
    nodes: int
    processors: int

    @property
    def as_stored(self) -> tuple[object, ...]:
        """APEL ignores the case of names, and keeps three decimals of a score."""
        names = (_text(name or "").lower() for name in self[:4])
        return *names, round(self.score or 0, 3), self.nodes, self.processors


def key_of(site: Site, row: Row) -> Key:
    """`row` is one of exports/apel.sql."""
    vo, benchmark = site.vo_of(row["acct_group"]), site.benchmark if site.score else None
    return Key(site.name, vo, row["schedd"], benchmark, site.score, row["nodes"], row["processors"])


def message(site: Site, month: date, usage: list[Row], cancelled: Iterable[Key]) -> str:
    """A record that was sent before, and no longer holds, is replaced by one of no jobs."""
    keys: dict[tuple[object, ...], Key] = {}
    alike = defaultdict(list)
    for row in usage:
        key = key_of(site, row)
        keys.setdefault(key.as_stored, key)
        alike[key.as_stored].append(row)
    for key in cancelled:
        keys.setdefault(key.as_stored, key)
    records = (_record(keys[stored], month, alike[stored]) for stored in sorted(keys))
    return f"{HEADER}\n{''.join(records)}"


def _record(key: Key, month: date, usage: list[Row]) -> str:
    # APEL wants times within the month, in its own zone, even of a record without jobs.
    mid_month = timegm(month.replace(day=15).timetuple())
    fields = {
        "Site": key.site,
        "Month": month.month,
        "Year": month.year,
        "VO": key.vo,
        "SubmitHost": key.schedd,
        "InfrastructureType": "grid",
        "ServiceLevelType": key.benchmark,
        "ServiceLevel": key.score,
        "NodeCount": key.nodes,
        "Processors": key.processors,
        "EarliestEndTime": min((row["first_end"] for row in usage), default=mid_month),
        "LatestEndTime": max((row["last_end"] for row in usage), default=mid_month),
        "WallDuration": round(sum(row["wall_seconds"] for row in usage)),
        "CpuDuration": round(sum(row["cpu_seconds"] for row in usage)),
        "NumberOfJobs": sum(row["jobs"] for row in usage),
    }
    lines = (
        f"{name}: {_text(str(value))}\n" for name, value in fields.items() if value is not None
    )
    return f"{''.join(lines)}%%\n"


def _text(name: str) -> str:
    """APEL ends a field at any kind of line break, and a record at %% wherever that stands."""
    plain = escaped(name).replace("%", r"\x25").encode("ascii", "backslashreplace").decode()
    return plain[:MAX_NAME_LENGTH].strip()
