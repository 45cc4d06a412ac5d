"""The report command."""

import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from poolwatch.answers.period import Period
from poolwatch.answers.requests import ReportRequest
from poolwatch.cli.outputs import deliver
from poolwatch.cli.targets import check_for_result
from poolwatch.cli.wiring import zone_of
from poolwatch.database.client import ask
from poolwatch.parsers.errors import ExplainedError
from poolwatch.reports import page as report_page
from poolwatch.reports import words as report_words
from poolwatch.reports.advice import advice
from poolwatch.reports.escaping import escaped
from poolwatch.reports.tables import csv_line
from poolwatch.settings.site import Settings

Figures = dict[str, Any]


def period_of(
    settings: Settings, week: str | None, month: str | None, start: str | None, end: str | None
) -> Period:
    if sum(map(bool, (week, month, start or end))) > 1:
        raise ExplainedError("give only one of --week, --month and --from")
    if end and not start:
        raise ExplainedError("--to needs --from")
    zone = zone_of(settings)
    if week:
        return Period.week(week, zone)
    if month:
        return Period.month(month, zone)
    return (
        Period.between(start, end, time.time(), zone)
        if start
        else Period.last_week(time.time(), zone)
    )


def figures(
    settings: Settings,
    period: Period,
    pool: str | None,
    group: str | None,
    admin_logs_only: bool,
    user: str | None = None,
) -> Figures:
    [answer] = answers(settings, period, pool, [group], admin_logs_only, user)
    return worded(answer)


def answers(
    settings: Settings,
    period: Period,
    pool: str | None,
    groups: list[str | None],
    admin_logs_only: bool,
    user: str | None = None,
) -> list[Figures]:
    """The database's figures for each group, or its reason for having none."""
    own = {"admin_logs_only": json.dumps(admin_logs_only), "zone": period.zone}
    variables = settings.for_views | own
    request = ReportRequest(period=period, pool=pool, groups=groups, user=user, variables=variables)
    found = json.loads(b"".join(ask(settings.db, request)))
    return [answer | {"admin_logs_only": admin_logs_only} for answer in found]


def worded(report: Figures) -> Figures:
    if "error" in report:
        raise ExplainedError(report["error"])
    return report | {
        "summary": report_words.summary(report),
        "caveats": report_words.caveats(report),
        "advice": advice(report),
    }


def render(report: Figures, form: str) -> str:
    match form:
        case "json":
            return json.dumps(report, indent=1) + "\n"
        case "csv":
            return "".join(_csv(report))
        case "html" | "htm" | "":
            return report_page.render(report)
    raise ExplainedError(f"a report is html, csv or json, not {form}; give --format")


def write(settings: Settings, report: Figures, form: str | None, out: Path | None) -> None:
    check_for_result(settings, out)
    text = render(report, form or (out.suffix.lower()[1:] if out else "html"))
    if report["is_empty"]:
        print(f"poolwatch: {escaped(' '.join(report['summary']))}", file=sys.stderr)
    deliver(text, f"the report for {report['period']['label']}", out)


def _csv(report: Figures) -> Iterator[str]:
    """Groups and users in one table, with a column for each kind of waste."""
    rows = [
        {
            "level": level,
            "period_start": report["period"]["start"],
            "period_end": report["period"]["end"],
        }
        | row
        | {f"wasted_{what}_core_hours": hours for what, hours in row["wasted_on"].items()}
        for level in ("group", "user")
        for row in report[f"{level}s"]
    ]
    leading = ["level", "period_start", "period_end", "pool", "acct_group", "owner", "core_hours"]
    names = dict.fromkeys([*leading, *(name for row in rows[:1] for name in row)])
    columns = [name for name in names if name not in ("wasted_on", "starved_hours_by_cause")]
    yield csv_line(columns)
    for row in rows:
        yield csv_line([row.get(column) for column in columns])
