"""Gathers a period's figures, as the plain data that the JSON report holds."""

from datetime import UTC, datetime
from itertools import groupby

import duckdb

from poolwatch.queries import doctor
from poolwatch.queries.explain import known_name
from poolwatch.queries.period import Period
from poolwatch.queries.statements import Row, prepare, rows

# An access point may be quiet this long without its data counting as cut short.
QUIET_SECONDS = 86_400
MAX_STEPS = 200
MAX_GAPS = 20
_STEPS = (1, 10, 60, 600, 3600, 6 * 3600, 86_400, 7 * 86_400, 364 * 86_400)
_SHARES = (
    "negotiated_hours", "quota_cores", "used_cores", "quota_share", "pool_share",
    "core_hours_below_entitlement", "starved_hours", "starvation_cause", "starved_hours_by_cause",
)  # fmt: skip


class Report:
    def __init__(
        self,
        session: duckdb.DuckDBPyConnection,
        period: Period,
        pool: str | None,
        group: str | None,
    ) -> None:
        self._session, self._period = session, period
        self._step = next(s for s in _STEPS if (period.until - period.since) / s <= MAX_STEPS)
        edges = {
            name: datetime.fromtimestamp(getattr(period, name), UTC)
            for name in ("before", "since", "until")
        }
        self._parameters = edges | {
            "pool": pool,
            "group": group,
            "step": self._step,
            "zone": period.zone,
        }

    def figures(self, now: float) -> Row:
        prepare(self._session, (*doctor.PERIOD_TABLES, "report_shares"), self._parameters)
        usage = {"total": list[Row](), "group": list[Row](), "user": list[Row]()}
        for row in self._rows("report_usage"):
            row["wasted_on"] = {what: hours or 0.0 for what, hours in row["wasted_on"].items()}
            usage[row.pop("level")].append(row)
        groups = _with_shares(usage["group"], self._rows("report_group_shares"))
        doubts, period = self._rows("report_doubts")[0], self._period
        is_empty = not doubts["runs"] and not any(g["negotiated_hours"] or _jobs(g) for g in groups)
        if is_empty and (group := self._parameters["group"]):
            known_name(self._session, "group", str(group))
        return {
            "period": {
                "label": period.label,
                "timezone": period.zone,
                "is_over": period.until <= now,
            }
            | {
                "start": self._iso(period.since),
                "end": self._iso(period.until),
                "previous_start": self._iso(period.before),
            },
            "pool": self._parameters["pool"],
            "group": self._parameters["group"],
            "is_empty": is_empty,
            "weeks_with_data": [row["week"] for row in self._rows("report_weeks")]
            if is_empty
            else None,
            "totals": []
            if is_empty
            else [_without(row, "acct_group", "owner") for row in usage["total"]],
            "groups": [] if is_empty else groups,
            "users": [] if is_empty else usage["user"],
            "findings": [] if is_empty else self._findings(),
            "holds": self._rows("report_holds"),
            "failed_scripts": self._rows("report_scripts"),
            "timeline": {"step_seconds": self._step, "points": self._rows("report_timeline")},
            "completeness": doubts | self._coverage(now),
        }

    def _coverage(self, now: float) -> Row:
        gaps, period = self._rows("report_gaps"), self._period
        return {
            "gap_count": len(gaps),
            "gaps": [
                gap | {edge: self._iso(gap[edge]) for edge in ("started", "ended")}
                for gap in gaps[:MAX_GAPS]
            ],
            "schedds": [
                schedd
                | {"first": self._iso(schedd["first"]), "last": self._iso(schedd["last"])}
                | {"starts_late": schedd["first"] > period.since + QUIET_SECONDS}
                | {"stops_early": schedd["last"] < min(period.until, now) - QUIET_SECONDS}
                for schedd in self._rows("report_schedds")
            ],
        }

    def _findings(self) -> list[Row]:
        """Each rule's worst. A group's report has only those that are about that group."""
        group = self._parameters["group"]
        found = doctor.findings(self._session, self._parameters)
        own = (each for each in found if not group or _is_about(each, str(group)))
        main = []
        for _, of_rule in groupby(own, lambda finding: finding["rule"]):
            alike = list(of_rule)
            main.append(_without(alike[0], "evidence") | {"others": len(alike) - 1})
        return main

    def _rows(self, name: str) -> list[Row]:
        return rows(self._session, name, **self._parameters)

    def _iso(self, at: float | None) -> str | None:
        return None if at is None else self._period.local(at).isoformat()


def _with_shares(groups: list[Row], shares: list[Row]) -> list[Row]:
    """Add the negotiator's figures, and put each subgroup after its parent."""
    by_group = {(share["pool"], share["acct_group"]): share for share in shares}
    merged = [
        _without(group, "owner")
        | dict.fromkeys(_SHARES)
        | by_group.get((group["pool"], group["acct_group"]), {})
        for group in groups
    ]
    return sorted(
        merged,
        key=lambda g: (g["pool"], g["acct_group"] is None, (g["acct_group"] or "").split(".")),
    )


def _is_about(finding: Row, group: str) -> bool:
    # Which group a misfiled submitter meant is a guess, so its user may be another's.
    about = None if finding["rule"] == "misfiled_submitter" else finding["acct_group"]
    return bool(about) and f"{about}.".lower().startswith(f"{group}.".lower())


def _jobs(row: Row) -> int:
    return sum(count for name, count in row.items() if name.startswith("jobs_"))


def _without(row: Row, *names: str) -> Row:
    return {name: value for name, value in row.items() if name not in names}
