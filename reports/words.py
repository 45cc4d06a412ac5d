"""The report's sentences, and the way that it writes numbers."""

import math
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from poolwatch.answers.wording import (
    NOTHING,
    amount,
    counted,
    duration,
    group_in_words,
    percent,
    starved_because,
)

Row = dict[str, Any]

NOT_OVER = "The period is not over yet."
WASTE = {
    "failed": "failed jobs",
    "retried": "retried runs",
    "evicted": "evictions",
    "held": "holds",
    "removed": "removed jobs",
    "removed_by_policy": "removal by policy",
    "lost": "lost machines",
    "shadow_exception": "shadow errors",
    "unknown": "interruptions of unknown cause",
}


def change(share: float | None) -> str:
    return NOTHING if share is None else f"{share:+,.0%}".replace("-", "\N{MINUS SIGN}")


def moment(iso: str | None) -> str:
    return f"{datetime.fromisoformat(iso):%a %-d %b %Y %H:%M}" if iso else "an unknown time"


def group_name(name: str | None) -> str:
    return {None: "(group unknown)", "<none>": "(no group)"}.get(name, name) or ""


def main_waste(row: Row) -> str:
    return (
        WASTE[max(row["wasted_on"], key=row["wasted_on"].get)] if row["wasted_core_hours"] else ""
    )


def summary(report: Row) -> list[str]:
    if not report["is_empty"]:
        usage = [sentence for total in report["totals"] for sentence in _usage(report, total)]
        if report["user"] and not usage:
            usage = [f"The jobs of {report['user']} only waited."]
        limits = [pool["verdict"] for pool in report["limits"] if pool["verdict"]]
        # A group or a user first wants to know what they used.
        opening = [*usage, *limits] if report["user"] or report["group"] else [*limits, *usage]
        return [*opening, *_trouble(report)]
    weeks = report["weeks_with_data"]
    whose = f" for {name}" if (name := report["user"] or report["group"]) else ""
    pool = f" for the pool {report['pool']}" if report["pool"] else ""
    others = f"{len(weeks) - 12} earlier ones, " if len(weeks) > 12 else ""
    return [
        f"There is no data{whose} in {report['period']['label']}.",
        f"Weeks with data: {others}{', '.join(weeks[-12:])}."
        if weeks
        else f"Nothing has been loaded{pool}.",
    ]


def _usage(report: Row, total: Row) -> Iterator[str]:
    users = [
        user for user in report["users"] if user["pool"] == total["pool"] and user["core_hours"]
    ]
    who = report["user"] or report["group"] or "Jobs"
    where = f" in {total['pool']}" if len(report["totals"]) > 1 else ""
    trend = ""
    if total["change"] is not None:
        way = "more" if total["change"] > 0 else "less"
        trend = f", {percent(abs(total['change']))} {way} than in the period before"
    yield f"{who}{where} used {amount(total['core_hours'])} core-hours{trend}."
    if len(users) > 1 and users[0]["owner"] and not report["user"]:
        top = users[0]
        part = percent(top["core_hours"] / total["core_hours"])
        yield f"The largest user was {top['owner']}, with {part} of that."
    if total["core_hours"] and (share := total["wasted_core_hours"] / total["core_hours"]) >= 0.05:
        yield f"{percent(share)} went to runs with no result, above all to {main_waste(total)}."
    if (efficiency := total["cpu_efficiency"]) is not None and efficiency < 0.5:
        yield f"Jobs kept only {percent(efficiency)} of their cores busy."


def _trouble(report: Row) -> Iterator[str]:
    starved = [group for group in report["groups"] if (group["starved_hours"] or 0) >= 1 / 60]
    starved.sort(key=lambda group: -group["starved_hours"])
    for group in starved[:3]:
        name = group["acct_group"]
        yield (
            f"{group_in_words(name)} starved for"
            f" {duration(group['starved_hours'] * 3600)},"
            f" mainly because {starved_because(group['starvation_cause'], name)}."
        )
    if len(starved) > 3:
        yield f"{counted(len(starved) - 3, 'other group')} starved for less time."
    completeness = report["completeness"]
    if completeness["gap_count"] or any(
        s["stops_early"] or s["starts_late"] for s in completeness["schedds"]
    ):
        yield "The logs do not cover the whole period, so the true figures may be higher."


def caveats(report: Row) -> list[str]:
    return list(_caveats(report, report["completeness"]))


def _caveats(report: Row, known: Row) -> Iterator[str]:
    if not report["period"]["is_over"]:
        yield NOT_OVER
    yield from on_coverage(known)
    yield from _on_usage(known)
    yield from on_omissions(known)


def on_coverage(known: Row) -> Iterator[str]:
    for schedd in known["schedds"]:
        if schedd["starts_late"]:
            yield f"Data from {schedd['schedd']} begins only on {moment(schedd['first'])}."
        if schedd["stops_early"]:
            yield f"Data from {schedd['schedd']} stops on {moment(schedd['last'])}."
    for gap in known["gaps"]:
        where = gap["source"] or gap["schedd"] or "the logs"
        span = f"from {moment(gap['started'])} to {moment(gap['ended'])}"
        yield f"Gap in {where} {span}: {gap['reason']}."
    if more := known["gap_count"] - len(known["gaps"]):
        yield f"{counted(more, 'more gap')} can be found in the view gaps."


def _on_usage(known: Row) -> Iterator[str]:
    for what in "owner", "group":
        if hours := known[f"unknown_{what}_core_hours"]:
            yield f"{amount(hours)} core-hours have no known {what}."
    if hours := known["flocked_core_hours"]:
        yield f"Apart from these figures, jobs used {amount(hours)} core-hours in other pools."
    if runs := known["estimated_runs"]:
        hours = amount(known["estimated_core_hours"])
        yield f"Estimated: {runs:,} of {counted(known['runs'], 'run')}, with {hours} core-hours."
    if (share := known["confirmed_share"]) is not None:
        yield confirmation(share)
    if hours := known["users_logs_core_hours"]:
        yield f"{amount(hours)} core-hours rest on users' own logs alone."
    if runs := known["runs_still_going"]:
        yield f"Still going, and counted as far as the logs reach: {counted(runs, 'run')}."


def confirmation(share: float) -> str:
    if not share:
        return "None of the usage is confirmed by HTCondor's own records (history)."
    # Rounding must not make nearly all read as all.
    most = percent(math.floor(round(share * 100, 6)) / 100)
    return f"HTCondor's own records (history) confirm {most} of the usage."


def on_omissions(known: Row) -> Iterator[str]:
    if events := known["disbelieved_events"]:
        yield f"Not counted, since only users' logs have them: {counted(events, 'event')}."
    if runs := known["runs_of_unknown_length"]:
        yield f"Not counted, since the logs lack the start: {counted(runs, 'run')}."
    if records := known["unparsed_records"]:
        yield f"{counted(records, 'damaged record')} could not be read."
