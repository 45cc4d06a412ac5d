"""Runs every rule in rules/. Each may read the period's runs and jobs from temporary views."""

from collections import Counter
from typing import Any

import duckdb

from poolwatch.answers import findings
from poolwatch.answers.dags import with_innermost
from poolwatch.answers.findings import Case
from poolwatch.answers.names import known_name
from poolwatch.answers.period import Period
from poolwatch.answers.worded_query import WordedQuery, worded_queries
from poolwatch.answers.wording import ADMIN
from poolwatch.queries.statements import Row, prepare, rows


def examine(
    session: duckdb.DuckDBPyConnection,
    period: Period | None,
    now: float,
    *,
    pool: str | None = None,
    group: str | None = None,
    user: str | None = None,
    list_only: bool = False,
) -> Row:
    parameters = parameters_of(session, period, pool, now)
    facts = prepare_period(session, parameters)
    prepare_starvation(session, parameters)
    group = group and known_name(session, "group", group)
    user = user and known_name(session, "user", user)
    found = [
        case
        for rule in rules(session)
        for case in cases(session, rule, parameters, facts)
        if is_within(case.row.get("acct_group"), group) and (not user or user in case.owners)
    ]
    states = acknowledged(session)
    morning = findings.morning_list(found, states)
    listed = facts | {
        "since": parameters["since"],
        "until": parameters["until"],
        "count": len(found),
        "pools": len({case.row["pool"] for case in found} - {None}),
        "ongoing": _section(morning.ongoing),
        "new": _section(morning.new),
        "over": morning.over,
        "acknowledged": morning.acknowledged,
    }
    if list_only:
        return listed
    return listed | {
        "findings": [c.worded() | {"acknowledged": c.is_acknowledged(states)} for c in found],
        # What to store in order to acknowledge a finding or an item, by its id.
        "states": {case.id: {case.id: case.state} for case in found}
        | {item.id: {c.id: c.state for c in item.cases} for item in findings.merged(found)},
    }


def parameters_of(
    session: duckdb.DuckDBPyConnection, period: Period | None, pool: str | None, now: float
) -> Row:
    """Without a period, they are of the last seven days that have data."""
    latest = rows(session, "lookups/latest_time", now=now)[0]["latest"] or now
    since, until = (period or Period.ending(latest, "UTC")).edges
    return {"before": since, "since": since, "until": until, "pool": pool, "now": now}


def _section(items: list[findings.Item]) -> Row:
    shown, rest = findings.foremost(items)
    more = Counter(item.cases[0].rule.name for item in rest)
    return {"items": [item.worded(ADMIN) for item in shown], "more": more}


def acknowledged(session: duckdb.DuckDBPyConnection) -> dict[str, str]:
    found = rows(session, "lookups/acknowledged", prefix=findings.ACKNOWLEDGED)
    return {row["id"]: row["state"] for row in found}


def prepare_period(session: duckdb.DuckDBPyConnection, parameters: dict[str, Any]) -> Row:
    """With a `user` among the parameters, the views hold only that user's runs and jobs.

    Gives the row of report/period_facts.sql.
    """
    prepare(session, ["report/period", "report/period_views"], {"user": None} | parameters)
    return rows(session, "report/period_facts")[0]


def prepare_starvation(session: duckdb.DuckDBPyConnection, parameters: dict[str, Any]) -> None:
    prepare(session, ["report/episodes_began", "report/period_starvation"], parameters)


def rules(session: duckdb.DuckDBPyConnection) -> list[WordedQuery]:
    """Those that apply at this site, the gravest first."""
    reservations = rows(session, "lookups/reservation_count")[0]["count"]
    return [
        rule
        for rule in sorted(worded_queries("rules"), key=lambda rule: rule.words["rank"])
        if reservations or not rule.words.get("needs_reservations")
    ]


def cases(
    session: duckdb.DuckDBPyConnection, rule: WordedQuery, parameters: dict[str, Any], facts: Row
) -> list[Case]:
    """The worst first. `facts` are those that `prepare_period` gave."""
    pool, found, ids = parameters["pool"], [], Counter[str]()
    for row in rule.rows(session, parameters):
        if not pool or row["pool"] in (None, pool):
            case = Case(rule, facts | (with_innermost(session, row) if "culprits" in row else row))
            # Several findings on one subject need an id each.
            ids[shared := case.id] += 1
            found.append(Case(rule, case.row | {"namesakes": ids[shared] - 1}))
    return found


def is_within(acct_group: str | None, ancestor: str | None) -> bool:
    """HTCondor ignores the case of group names."""
    return not ancestor or f"{acct_group or ''}.".lower().startswith(f"{ancestor}.".lower())
