"""One thing's story across all the logs, from the worded queries in stories/."""

import re
import time
from difflib import get_close_matches
from typing import Literal

import duckdb

from poolwatch.parsers.core.context import dag_of
from poolwatch.parsers.errors import QueryError
from poolwatch.queries.statements import Row, rows
from poolwatch.queries.worded_query import WordedQuery, evidence_of

Kind = Literal["job", "user", "group", "machine", "dag"]
MAX_LINES = 200
# These stories read events as well as derived rows, so they first find the times to read between.
_READ_EVENTS = "user", "group", "dag"


def explain(
    session: duckdb.DuckDBPyConnection, kind: Kind, given: str, pool: str | None, schedd: str | None
) -> list[Row]:
    """Usually one story, but a name can be in several pools and a job id can be used again."""
    name = known_name(session, kind, _full_id(given) if kind == "job" else given)
    parameters: Row = {"name": name, "pool": pool, "most": MAX_LINES}
    if kind in _READ_EVENTS:
        parameters |= rows(session, "lookups/latest_time", now=time.time())[0]
        parameters |= rows(session, f"stories/{kind}_span", **parameters)[0]
    story = WordedQuery(f"stories/{kind}")
    found = story.rows(session, parameters)
    chosen = [
        row
        for row in found
        if pool in (None, row["pool"]) and schedd in (None, row.get("schedd", schedd))
    ]
    if len({(row["pool"], row["schedd"]) for row in chosen} if kind == "job" else chosen[:1]) != 1:
        places = sorted(
            {
                " ".join(f"--{flag} {row[flag]}" for flag in ("pool", "schedd") if row.get(flag))
                for row in found
            }
        )
        raise QueryError(
            f"which {kind} {name}? Give one of: {'; '.join(places)}"
            if places
            else f"the logs say nothing of {kind} {name}"
        )
    return [
        {
            "pool": row["pool"],
            "subject": name,
            "timeline": _in_order(evidence_of(row)),
            "conclusion": story.say("summary", row),
        }
        for row in chosen
    ]


def _full_id(job: str) -> str:
    """A cluster alone stands for its first job."""
    number = re.fullmatch(r"(\d{1,18})(?:\.(\d{1,18}))?", job, re.ASCII)
    return "{}.{}".format(*map(int, number.groups("0"))) if number else job


def known_name(session: duckdb.DuckDBPyConnection, kind: Kind, given: str) -> str:
    """The name as the logs have it. The end of a DAG's path will do, or a short host name."""
    if kind == "dag":
        given = dag_of(given).removeprefix("./")
    names = [row["name"] for row in rows(session, f"stories/{kind}_names", name=given)]
    if given in names:
        return given
    short = {
        name: {"dag": name.rpartition("/")[2], "machine": name.partition(".")[0]}.get(kind, name)
        for name in names
    }
    fitting = [name for name in names if given.lower() in (name.lower(), short[name].lower())]
    fitting = fitting or [name for name in names if kind == "dag" and name.endswith(f"/{given}")]
    if len(fitting) == 1:
        return str(fitting[0])
    if fitting:
        raise QueryError(f"which {kind} {given}? There are: {', '.join(sorted(fitting)[:10])}")
    # Job ids come nearest first, by number.
    nearest = (
        names[:5] if kind == "job" else get_close_matches(given, set(short.values()), n=5, cutoff=0)
    )
    raise QueryError(f"no {kind} is named {given}; the nearest are: {', '.join(nearest) or 'none'}")


def _in_order(lines: list[Row]) -> list[Row]:
    """Within a second a job is submitted, negotiated for, run, and then noticed by DAGMan."""

    def stage(line: Row) -> int:
        is_negotiation = line["text"].startswith(("Matched", "Rejected", "quota"))
        return (
            0
            if line["text"].startswith("000 ")
            else 1
            if is_negotiation
            else 2
            if line["text"][0].isdigit()
            else 3
        )

    return sorted(
        lines, key=lambda line: (line["time"], stage(line), line["source"], line["source_offset"])
    )[-MAX_LINES:]
