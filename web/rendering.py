"""Fills the pages' templates."""

import time
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from flask import request, url_for

from poolwatch.answers import timeline, waiting, wording
from poolwatch.answers.pages.question import Viewer
from poolwatch.reports import advice, words
from poolwatch.reports.templating import html_templates
from poolwatch.web import addresses, charts
from poolwatch.web.links import Links

Row = dict[str, Any]

_TEMPLATES = html_templates(Path(__file__).with_name("templates"))
_TEMPLATES.filters |= {
    "amount": wording.amount,
    "cores": lambda value: wording.NOTHING if value is None else f"{round(value, 1):,.10g}",
    "counted": wording.counted,
    "duration": wording.duration,
    "number": lambda value: wording.NOTHING if value is None else f"{value:,}",
    "starved_because": wording.starved_because,
    "stopped": waiting.stopped,
    "group_name": words.group_name,
    "change": words.change,
    "percent": wording.percent,
    "file_name": lambda path: path.rpartition("/")[2],
    "cores_in_use": charts.cores_in_use,
    "unix": charts.unix,
    "size": wording.size,
    "suggestion": advice.suggestion,
}
_TEMPLATES.globals |= {
    "addresses": addresses,
    "request": request,
    "url_for": url_for,
    "now": time.time,
    "WAITS": waiting.WAITS,
    "ROUTINE": waiting.ROUTINE,
    "MAX_LINES": timeline.MAX_LINES,
    "NOTHING": wording.NOTHING,
}


def render(answer: Row, viewer: Viewer | None, zone: ZoneInfo) -> str:
    return _TEMPLATES.get_template(f"{answer['view']}.html").render(
        page=answer,
        viewer=viewer,
        zone=zone.key,
        link=Links(answer),
        local=partial(_local, zone=zone),
        time_axis=partial(charts.TimeAxis, zone=zone),
        levels=partial(charts.Levels, zone=zone),
    )


def _local(at: charts.Time | None, form: str = "%-d %b %H:%M:%S", *, zone: ZoneInfo) -> str:
    return (
        wording.NOTHING if at is None else f"{datetime.fromtimestamp(charts.unix(at), zone):{form}}"
    )
