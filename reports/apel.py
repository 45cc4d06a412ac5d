"""A month's usage as a summary message for APEL, the grid's accounting."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from poolwatch.queries.doctor import is_within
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


def message(site: Site, month: date, usage: list[Row]) -> str:
    """`usage` are rows of exports/apel.sql."""
    # In APEL a record replaces one with the same names and sizes, in whatever case. So they merge.
    alike = defaultdict(list)
    for row in usage:
        names = (
            _text(name or "").lower() for name in (site.vo_of(row["acct_group"]), row["schedd"])
        )
        alike[*names, row["nodes"], row["processors"]].append(row)
    records = (_record(site, month, alike[key]) for key in sorted(alike))
    return f"{HEADER}\n{''.join(records)}"


def _record(site: Site, month: date, usage: list[Row]) -> str:
    first = usage[0]
    fields = {
        "Site": site.name,
        "Month": month.month,
        "Year": month.year,
        "VO": site.vo_of(first["acct_group"]),
        "SubmitHost": first["schedd"],
        "InfrastructureType": "grid",
        "ServiceLevelType": site.score and site.benchmark,
        "ServiceLevel": site.score,
        "NodeCount": first["nodes"],
        "Processors": first["processors"],
        "EarliestEndTime": min(row["first_end"] for row in usage),
        "LatestEndTime": max(row["last_end"] for row in usage),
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
