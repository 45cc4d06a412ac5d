"""The report as one HTML file, with its charts drawn in SVG and CSS."""

import math
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from jinja2 import Template

from poolwatch.answers.waiting import WAITS
from poolwatch.answers.wording import CAUSES, some
from poolwatch.reports import words
from poolwatch.reports.templating import html_templates

Row = dict[str, Any]

# Okabe and Ito's colours, which the colour-blind can tell apart, and grey for the rest.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#b0b7bf")
LARGEST_USERS = 25
MAX_TICKS = 8


class Timeline(NamedTuple):
    """Every coordinate is a share of the plot's width or height."""

    legend: list[tuple[str, str]]
    bars: list[tuple[str, float, float, float, float]]
    levels: list[tuple[float, str]]
    ticks: list[tuple[float, str]]


@cache
def template(name: str) -> Template:
    pages = html_templates(Path(__file__).with_name("templates"))
    for way in "amount", "percent", "change", "duration", "moment", "group_name", "main_waste":
        pages.filters[way] = getattr(words, way)
    pages.filters["some"] = some
    return pages.get_template(name)


def render(report: Row) -> str:
    with_quota = [group for group in report["groups"] if group["quota_cores"] is not None]
    return template("report.html").render(
        report,
        chart=_timeline(report),
        waits=_waits(report),
        with_quota=with_quota,
        widest_share=max(
            (max(g["quota_share"] or 0, g["pool_share"] or 0) for g in with_quota), default=0
        )
        or 1,
        several_pools=len({row["pool"] for row in (*report["groups"], *report["users"])}) > 1,
        largest_users=LARGEST_USERS,
        causes=CAUSES | {"unknown": "the log does not show it"},
        waste=words.WASTE,
    )


def _waits(report: Row) -> list[Row]:
    """For each group, the causes that have a twentieth or more of its waiting."""
    waits = []
    for (pool, group), own in groupby(
        report["waiting"], lambda row: (row["pool"], row["acct_group"])
    ):
        hours = {WAITS[row["cause"]].label: row["job_hours"] for row in own}
        total = sum(hours.values())
        causes = [(label, part / total) for label, part in hours.items() if part >= total / 20]
        waits.append({"pool": pool, "acct_group": group, "job_hours": total, "causes": causes})
    return waits


def _timeline(report: Row) -> Timeline | None:
    points = report["timeline"]["points"]
    totals: dict[str | None, float] = defaultdict(float)
    for point in points:
        totals[point["acct_group"]] += point["cores"]
    if not any(totals.values()):
        return None
    ranked = sorted(totals, key=lambda name: -totals[name])
    named = ranked if len(ranked) <= len(COLOURS) else ranked[: len(COLOURS) - 1]
    legend = [
        *map(words.group_name, named),
        *[f"{len(ranked) - len(named)} others"] * (named != ranked),
    ]
    stacks: dict[int, Counter[int]] = defaultdict(Counter)
    for point in points:
        series = named.index(point["acct_group"]) if point["acct_group"] in named else len(named)
        stacks[point["step"]][series] += point["cores"]

    start, end = (datetime.fromisoformat(report["period"][edge]) for edge in ("start", "end"))
    width = report["timeline"]["step_seconds"] / (end - start).total_seconds()
    interval = _round_up(max(stack.total() for stack in stacks.values()) / 5)
    count = math.ceil(max(stack.total() for stack in stacks.values()) / interval)
    bars = []
    for step, stack in stacks.items():
        top = 1.0
        for series, cores in sorted(stack.items()):
            top -= (height := cores / (interval * count))
            bars.append((COLOURS[series], step * width, top, min(width, 1 - step * width), height))
    levels = [(1 - n / count, f"{n * interval:,.10g}") for n in range(count + 1)]
    ticks = _ticks(start, end, ZoneInfo(report["period"]["timezone"]))
    return Timeline(list(zip(COLOURS, legend, strict=False)), bars, levels, ticks)


def _round_up(value: float) -> float:
    magnitude = 10.0 ** math.floor(math.log10(value))
    return next(step * magnitude for step in (1, 2, 5, 10) if step * magnitude >= value)


def _ticks(start: datetime, end: datetime, zone: ZoneInfo) -> list[tuple[float, str]]:
    length = end - start
    if length < timedelta(days=2):
        form = "%H:%M" if length >= timedelta(minutes=30) else "%H:%M:%S"
        return [(n / 6, f"{(start + length * n / 6).astimezone(zone):{form}}") for n in range(6)]
    midnight = start.astimezone(zone).replace(hour=0, minute=0, second=0)
    days = (
        midnight + timedelta(days=n)
        for n in range(0, length.days + 2, math.ceil(length.days / MAX_TICKS))
    )
    return [((day - start) / length, f"{day:%a %-d %b}") for day in days if start <= day < end]
