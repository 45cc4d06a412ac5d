"""Runs every rule in rules/. Each may read the period's runs and jobs from temporary views."""

from datetime import UTC, datetime
from typing import Any

import duckdb

from poolwatch.answers.names import known_name
from poolwatch.answers.period import Period
from poolwatch.answers.worded_query import WordedQuery, evidence_of, worded_queries
from poolwatch.queries.statements import Row, prepare, rows

WEEK_SECONDS = 7 * 86_400


def examine(
    session: duckdb.DuckDBPyConnection,
    period: Period | None,
    now: float,
    *,
    pool: str | None = None,
    group: str | None = None,
    user: str | None = None,
) -> Row:
    """Without a period, examine the last seven days that have data."""
    latest = rows(session, "lookups/latest_time", now=now)[0]["latest"] or now
    edges = (period.since, period.until) if period else (latest + 1 - WEEK_SECONDS, latest + 1)
    since, until = (datetime.fromtimestamp(edge, UTC) for edge in edges)
    parameters = {"before": since, "since": since, "until": until, "pool": pool, "now": now}
    prepare_period(session, parameters)
    group = group and known_name(session, "group", group)
    user = user and known_name(session, "user", user)
    found = [
        worded(rule, case)
        for rule in rules(session)
        for case in cases(session, rule, parameters)
        if is_within(case.get("acct_group"), group) and (not user or user in owners_of(case))
    ]
    return {"since": since, "until": until, "findings": found}


def prepare_period(session: duckdb.DuckDBPyConnection, parameters: dict[str, Any]) -> None:
    """With a `user` among the parameters, the views hold only that user's runs and jobs."""
    prepare(session, ["report/period", "report/period_views"], {"user": None} | parameters)
    prepare_starvation(session, parameters)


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
    session: duckdb.DuckDBPyConnection, rule: WordedQuery, parameters: dict[str, Any]
) -> list[Row]:
    """The worst first."""
    pool = parameters["pool"]
    return [
        row for row in rule.rows(session, parameters) if not pool or row["pool"] in (None, pool)
    ]


def worded(rule: WordedQuery, row: Row) -> Row:
    return {
        "rule": rule.name,
        "title": rule.words["title"],
        "pool": row["pool"],
        "subject": row["subject"],
        "acct_group": row.get("acct_group"),
        "owners": owners_of(row),
        "summary": rule.say("summary", row),
        "evidence": evidence_of(row),
        "fix": rule.say("fix", row),
        "example": rule.show("example", row),
    }


def owners_of(row: Row) -> list[str]:
    """The users that a finding is about, as far as its rule names them."""
    offenders = (each["owner"] for each in row.get("offenders") or ())
    named = row.get("owner"), row.get("file_owner"), *(row.get("owners") or ()), *offenders
    return sorted({owner for owner in named if owner})


def is_within(acct_group: str | None, ancestor: str | None) -> bool:
    """HTCondor ignores the case of group names."""
    return not ancestor or f"{acct_group or ''}.".lower().startswith(f"{ancestor}.".lower())
