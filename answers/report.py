"""Gathers a period's figures, as the plain data that the JSON report holds."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cached_property

import duckdb

from poolwatch.answers import doctor, limits
from poolwatch.answers.findings import Case
from poolwatch.answers.names import known_name
from poolwatch.answers.period import Period
from poolwatch.answers.wording import Reader
from poolwatch.parsers.errors import QueryError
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


class Reports:
    """The reports on one period for several groups. None stands for the whole pool.

    Each query runs once for them all. With `user`, they hold only what is that user's own.
    """

    def __init__(
        self,
        session: duckdb.DuckDBPyConnection,
        period: Period,
        pool: str | None,
        groups: list[str | None],
        user: str | None = None,
    ) -> None:
        self._session, self._period, self._pool, self._groups = session, period, pool, groups
        self._user = user and known_name(session, "user", user)
        self._step = next(s for s in _STEPS if (period.until - period.since) / s <= MAX_STEPS)
        self._parameters: Row = {
            name: datetime.fromtimestamp(getattr(period, name), UTC)
            for name in ("before", "since", "until")
        } | {"pool": pool, "groups": groups, "step": self._step, "zone": period.zone}
        self._parameters["user"] = self._user
        self._parameters["only_group"] = groups[0] if len(groups) == 1 else None
        self._answers: dict[str, dict[int | None, list[Row]]] = {}

    def figures(self, now: float) -> list[Row]:
        """A group that the logs do not know has only an `error`."""
        self._prepare(now)
        reports = []
        for number, group in enumerate(self._groups):
            try:
                report = self._report(number, group, now)
                reports.append(self._of_user(report) if self._user else report)
            except QueryError as error:
                reports.append({"error": str(error)})
        return reports

    def completeness(self, now: float) -> Row:
        """That part alone of the first report, fit for any group to see."""
        self._prepare(now)
        return self._rows("doubts", 0)[0] | self._coverage(now, shows_paths=False)

    def _prepare(self, now: float) -> None:
        self._parameters["now"] = now
        self._facts = doctor.prepare_period(self._session, self._parameters)
        doctor.prepare_starvation(self._session, self._parameters)
        steps = "period_usage", "period_shares", "period_schedds", "members"
        prepare(self._session, [f"report/{step}" for step in steps], self._parameters)

    def _report(self, number: int, group: str | None, now: float) -> Row:
        usage = [row for row in self._rows("usage") if doctor.is_within(row["acct_group"], group)]
        groups = _with_shares(_of_level("group", usage), self._rows("shares"))
        [doubts], period = self._rows("doubts", number), self._period
        is_empty = not (doubts["runs"] or doubts["flocked_core_hours"]) and not any(
            g["negotiated_hours"] or _jobs(g) for g in groups
        )
        waiting = [
            row for row in self._rows("waiting") if doctor.is_within(row["acct_group"], group)
        ]
        if self._user and waiting:
            # Someone whose jobs only waited has the most need of a report.
            is_empty = False
        if is_empty and group:
            known_name(self._session, "group", group)
        # Findings, hold reasons and paths are free text, which can name any user.
        cases = [] if is_empty or self._user else self._cases
        totals = _of_level("total", self._rows("usage", number))
        return {
            "period": {
                "label": period.label,
                "timezone": period.zone,
                "is_over": period.until <= now,
                "start": self._iso(period.since),
                "end": self._iso(period.until),
                "previous_start": self._iso(period.before),
            },
            "pool": self._pool,
            "group": group,
            "user": self._user,
            "is_empty": is_empty,
            "weeks_with_data": [row["week"] for row in self._rows("weeks")] if is_empty else None,
            "totals": [] if is_empty else [_without(row, "acct_group", "owner") for row in totals],
            "groups": [] if is_empty else groups,
            "users": [] if is_empty else _of_level("user", usage),
            "findings": list(_worst_of_each_rule(cases, group)),
            "waiting": waiting,
            "fullness": self._rows("fullness"),
            "limits": [] if is_empty else self._limits(waiting, of_group=bool(group or self._user)),
            "requests": self._rows("requests", number),
            "holds": [] if self._user else self._rows("holds", number),
            "failed_scripts": [] if self._user else self._rows("scripts", number),
            "timeline": {"step_seconds": self._step, "points": self._rows("timeline", number)},
            "completeness": doubts | self._coverage(now, shows_paths=not (group or self._user)),
        }

    def _of_user(self, report: Row) -> Row:
        """Only the user's runs were counted, so figures of groups and of the pool would mislead."""
        own = {
            level: [row | {"usage_share": None} for row in report[level]]
            for level in ("totals", "users")
        }
        return report | own | {"groups": []}

    def _coverage(self, now: float, *, shows_paths: bool) -> Row:
        gaps, period = self._rows("gaps"), self._period
        return {
            "gap_count": len(gaps),
            "gaps": [
                gap
                | {edge: self._iso(gap[edge]) for edge in ("started", "ended")}
                # A path can name another group's user.
                | {"source": gap["source"] if shows_paths else None}
                for gap in gaps[:MAX_GAPS]
            ],
            "schedds": [
                schedd
                | {"first": self._iso(schedd["first"]), "last": self._iso(schedd["last"])}
                | {"starts_late": schedd["first"] > period.since + QUIET_SECONDS}
                | {"stops_early": schedd["last"] < min(period.until, now) - QUIET_SECONDS}
                for schedd in self._rows("schedds")
            ],
        }

    def _limits(self, waiting: list[Row], *, of_group: bool) -> list[Row]:
        reader = Reader(is_admin=not of_group, is_on_page=True)
        found = limits.limits(
            self._pools, self._rows("fullness"), waiting, reader, of_group=of_group
        )
        return [_without(row, "command", "timeline", "time_by_cause", "subject") for row in found]

    @cached_property
    def _pools(self) -> list[Row]:
        return limits.pool_rows(self._session, self._parameters)

    @cached_property
    def _cases(self) -> list[list[Case]]:
        session, facts = self._session, self._facts
        return [doctor.cases(session, r, self._parameters, facts) for r in doctor.rules(session)]

    def _rows(self, query: str, report: int | None = None) -> list[Row]:
        """The query's rows for the report of that number, or else those that all reports share."""
        if query not in self._answers:
            self._answers[query] = defaultdict(list)
            for row in rows(self._session, f"report/{query}", **self._parameters):
                self._answers[query][row.pop("report", None)].append(row)
        return self._answers[query][report]

    def _iso(self, at: float | None) -> str | None:
        return None if at is None else self._period.local(at).isoformat()


def _of_level(level: str, usage: list[Row]) -> list[Row]:
    return [
        _without(row, "level")
        | {"wasted_on": {what: hours or 0.0 for what, hours in row["wasted_on"].items()}}
        for row in usage
        if row["level"] == level
    ]


def _worst_of_each_rule(cases: list[list[Case]], group: str | None) -> Iterator[Row]:
    for found in cases:
        if own := [case for case in found if not group or _is_about(case, group)]:
            yield _without(own[0].worded(), "evidence") | {"others": len(own) - 1}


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


def _is_about(case: Case, group: str) -> bool:
    # Which group a misfiled submitter meant is a guess, so its user may be another's.
    is_misfiled = case.rule.name == "misfiled_submitter"
    return not is_misfiled and doctor.is_within(case.row.get("acct_group"), group)


def _jobs(row: Row) -> int:
    return sum(count for name, count in row.items() if name.startswith("jobs_"))


def _without(row: Row, *names: str) -> Row:
    return {name: value for name, value in row.items() if name not in names}
