"""One thing's story across all the logs, from the units in stories/."""

import re
import time
from datetime import UTC, datetime
from difflib import get_close_matches
from typing import Literal

import duckdb

from poolwatch.parsers.core.context import dag_of
from poolwatch.parsers.errors import QueryError
from poolwatch.queries.doctor import PERIOD_TABLES
from poolwatch.queries.statements import Row, prepare, rows, select, statement
from poolwatch.queries.worded_query import Unit, evidence_of

Kind = Literal["job", "user", "group", "machine", "dag"]
MAX_LINES = 200


def explain(
    session: duckdb.DuckDBPyConnection, kind: Kind, given: str, pool: str | None, schedd: str | None
) -> list[Row]:
    """Usually one story, but a name can be in several pools and a job id can be used again."""
    name = _job_name(session, given) if kind == "job" else known_name(session, kind, given)
    parameters: Row = {"name": name, "most": MAX_LINES}
    if kind in ("user", "machine"):
        _narrow(session, kind, name)
    elif kind == "group":
        parameters |= _last_week(session, name, pool)
        prepare(session, PERIOD_TABLES, parameters)
    unit = Unit("stories", kind)
    found = unit.rows(session, parameters)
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
            "conclusion": unit.say("summary", row),
        }
        for row in chosen
    ]


def _job_name(session: duckdb.DuckDBPyConnection, given: str) -> str:
    """Only a job that is unknown takes a search of all the others."""
    if number := re.fullmatch(r"(\d{1,18})(?:\.(\d{1,18}))?", given, re.ASCII):
        cluster, proc = map(int, number.groups("0"))
        if _narrow(session, "job", given := f"{cluster}.{proc}", proc):
            return given
    return known_name(session, "job", given)


def _last_week(session: duckdb.DuckDBPyConnection, group: str, pool: str | None) -> Row:
    """A group is in every cycle, so all of its past would take as long as all the pool's."""
    latest = rows(session, "latest_time", now=time.time())[0]["latest"] or 0
    known = {"name": group, "pool": pool, "latest": latest}
    since = select(session, statement("group_week", "stories"), known)[0]["since"]
    until = datetime.fromtimestamp(latest + 1, UTC)
    return {"before": since, "since": since, "until": until, "pool": None}


def _narrow(
    session: duckdb.DuckDBPyConnection, kind: Kind, name: str, proc: int | None = None
) -> bool:
    """Narrow the job views to the jobs that may be in the story, and say if there are any."""
    session.execute(statement(f"{kind}_clusters", "stories"), {"name": name})
    prepare(session, ["scope_to_story"], {"proc": proc})
    [span] = rows(session, "scope_span")
    # One job's few events are found quicker by its id than by time.
    until = span["first_at" if kind == "job" else "last_at"]
    prepare(session, ["narrow_jobs"], {"before": span["first_at"], "until": until})
    return bool(span["ids"])


def known_name(session: duckdb.DuckDBPyConnection, kind: Kind, given: str) -> str:
    """The name as the logs have it. The end of a DAG's path will do, or a short host name."""
    if kind == "dag":
        given = dag_of(given).removeprefix("./")
    names = [
        row["name"]
        for row in select(session, statement(f"{kind}_names", "stories"), {"name": given})
    ]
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
