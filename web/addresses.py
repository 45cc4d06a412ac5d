"""Reads a question from a page's address, and writes the addresses that a page links to."""

import re
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlencode
from zoneinfo import ZoneInfo

from flask import request, url_for
from werkzeug.exceptions import BadRequest

from poolwatch.answers.pages.question import Question, Topic, Viewer
from poolwatch.answers.period import Period
from poolwatch.parsers.errors import ExplainedError

PERIOD_ARGUMENTS = "last", "week", "month", "from", "to"
# Those that choose a part of a page. A link that changes what the page is about drops them.
_LIST_ARGUMENTS = "list", "page"
_UNITS = {"m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}
MAX_NAME_LENGTH = 1000


class BadPeriod(BadRequest):
    """Its page has the form to correct it in."""


def question(topic: Topic, name: str, viewer: Viewer, zone: ZoneInfo) -> Question:
    given = arguments()
    if len(name) > MAX_NAME_LENGTH:
        raise BadRequest("That name is too long.")
    if not re.fullmatch(r"[1-9][0-9]{0,8}", page := given.get("page", "1")):
        raise BadRequest("A page's number is 1 or more.")
    return Question(
        topic=topic,
        viewer=viewer,
        zone=zone.key,
        name=name.strip(),
        user=given.get("user"),
        pool=given.get("pool"),
        schedd=given.get("schedd"),
        period=_period(given, zone),
        seconds=_seconds(given["last"]) if "last" in given else None,
        only=given.get("only"),
        pages={given.get("list", ""): int(page)},
    )


def arguments() -> dict[str, str]:
    """A form sends its empty fields too."""
    return {name: value.strip() for name, value in request.args.items() if value.strip()}


def here(**changes: Any) -> str:
    """This page with other arguments. None takes one out."""
    kept = {name: value for name, value in arguments().items() if name not in _LIST_ARGUMENTS}
    return _address(request.script_root + request.path, kept | changes)


def period() -> dict[str, str]:
    """The arguments of this address that a link to another page keeps."""
    return {name: value for name, value in arguments().items() if name in PERIOD_ARGUMENTS}


def in_period(**edges: str) -> str:
    return here(**dict.fromkeys(PERIOD_ARGUMENTS) | edges)


def period_of(report: Mapping[str, Any]) -> dict[str, str]:
    """The arguments that name a report's period, which this address may have left open."""
    own = report["period"]
    if re.fullmatch(r"\d{4}-W\d\d", own["label"]):
        return {"week": own["label"]}
    return {"from": own["start"], "to": own["end"]}


def of(kind: str, name: str, **more: Any) -> str:
    """The page of a job, user, group, machine, DAG or pool. The period goes on to further links."""
    more = more if more.keys() & set(PERIOD_ARGUMENTS) else more | period()
    if kind == "dag":
        # Proxies tidy the slashes of a path.
        return _address(url_for("dags"), {"dag": name} | more)
    if kind == "pool":
        return _address(url_for("overview"), more | {"pool": name})
    return url_for(kind, name=name) + _address("", more)


def _address(path: str, given: Mapping[str, Any]) -> str:
    query = urlencode({name: value for name, value in given.items() if value}, safe="/:")
    return quote(path) + (query and f"?{query}")


def _period(given: Mapping[str, str], zone: ZoneInfo) -> Period | None:
    if sum(name in given for name in ("last", "week", "month", "from")) > 1:
        raise BadPeriod("Give only one of last, week, month and from.")
    if "to" in given and "from" not in given:
        raise BadPeriod("A period with an end needs a start too.")
    try:
        if "week" in given:
            return Period.week(given["week"], zone)
        if "month" in given:
            return Period.month(given["month"], zone)
        if "from" in given:
            return Period.between(given["from"], given.get("to"), time.time(), zone)
    except ExplainedError as error:
        # The message names the command's flags, which are arguments here.
        reason = re.sub(r"--(from|to)\b", r"'\1'", str(error))
        raise BadPeriod(f"That is no period: {reason}.") from None
    return None


def _seconds(text: str) -> int:
    if not (found := re.fullmatch(r"([1-9][0-9]{0,2})([mhdw])", text)):
        raise BadPeriod(f"That is no period: {text!r} is not a length like 30m, 6h, 7d or 4w.")
    return int(found[1]) * _UNITS[found[2]]
