"""One thing's story across all the logs, from the worded queries in stories/."""

import re
import time
from datetime import UTC, datetime
from typing import Literal

import duckdb

from poolwatch.parsers.errors import QueryError
from poolwatch.queries import timeline
from poolwatch.queries.names import known_name
from poolwatch.queries.period import Period
from poolwatch.queries.statements import Row, prepare, rows
from poolwatch.queries.waiting import main_wait
from poolwatch.queries.worded_query import WordedQuery, evidence_of

Kind = Literal["job", "user", "group", "machine", "dag"]
_ALL_TIME = datetime(1, 1, 2, tzinfo=UTC), datetime(9999, 1, 1, tzinfo=UTC)
_WITH_WAITS = "job", "user", "group"


def explain(
    session: duckdb.DuckDBPyConnection,
    kind: Kind,
    given: str,
    *,
    pool: str | None = None,
    schedd: str | None = None,
    period: Period | None = None,
) -> list[Row]:
    """Usually one story, but a name can be in several pools and a job id can be used again."""
    subject = _subject(session, kind, given, pool=pool, schedd=schedd)
    parameters = subject | {"pool": pool, "schedd": schedd, "most": timeline.MOST_TO_FOLD}
    parameters |= _times(session, kind, parameters, period)
    is_cluster = kind == "job" and subject["proc"] is None
    story = WordedQuery(f"stories/{'cluster' if is_cluster else kind}")
    chosen = _choose(story.rows(session, parameters), kind, subject["name"], pool, schedd)
    waits: list[Row] = []
    logs: list[Row] = []
    if kind in _WITH_WAITS:
        prepare(session, ["stories/waits"], parameters)
        waits = rows(session, "stories/time_by_cause", **parameters)
        logs = rows(session, "stories/loaded_logs")
    return [_told(story, row, waits, logs, period) for row in chosen]


def _subject(
    session: duckdb.DuckDBPyConnection, kind: Kind, given: str, **place: str | None
) -> Row:
    """Its name, and the columns that pick its jobs."""
    subject: Row = dict.fromkeys(("cluster", "proc", "owner", "group"))
    if kind != "job":
        name = known_name(session, kind, given)
        return subject | {"name": name, "owner" if kind == "user" else kind: name}
    if number := re.fullmatch(r"(\d{1,18})(?:\.(\d{1,18}))?", given, re.ASCII):
        cluster = int(number[1])
        [procs] = rows(session, "stories/cluster_procs", cluster=cluster, **place)
        if number[2] is None and procs["count"] > 1:
            return subject | {"name": str(cluster), "cluster": cluster}
        given = f"{cluster}.{int(number[2] or procs['first'] or 0)}"
    name = known_name(session, kind, given)
    cluster, proc = map(int, name.split("."))
    return subject | {"name": name, "cluster": cluster, "proc": proc}


def _times(
    session: duckdb.DuckDBPyConnection, kind: Kind, parameters: Row, period: Period | None
) -> Row:
    """The timeline is from `first` to `last`. What is slow to read is from `since` to `until`."""
    first, last = _ALL_TIME
    if period:
        first, last = (datetime.fromtimestamp(edge, UTC) for edge in (period.since, period.until))
    span = {"since": first, "until": last}
    if kind == "dag" or (kind != "machine" and not period):
        if kind == "group":
            parameters = parameters | rows(session, "lookups/latest_time", now=time.time())[0]
        [span] = rows(session, f"stories/{kind}_span", **parameters)
    return {"first": first, "last": last} | span


def _choose(
    found: list[Row], kind: Kind, name: str, pool: str | None, schedd: str | None
) -> list[Row]:
    chosen = [
        row
        for row in found
        if pool in (None, row["pool"]) and schedd in (None, row.get("schedd", schedd))
    ]
    if len({(row["pool"], row["schedd"]) for row in chosen} if kind == "job" else chosen[:1]) == 1:
        return chosen
    if not found:
        raise QueryError(f"the logs say nothing of {kind} {name}")
    places = "; ".join(sorted({_flags(row) for row in chosen or found}))
    if chosen:
        raise QueryError(f"which {kind} {name}? Give one of: {places}")
    given = _flags({"pool": pool, "schedd": schedd})
    raise QueryError(f"there is no {kind} {name} with {given}; there is one with {places}")


def _flags(place: Row) -> str:
    return " ".join(f"--{flag} {place[flag]}" for flag in ("pool", "schedd") if place.get(flag))


def _told(
    story: WordedQuery, row: Row, all_waits: list[Row], all_logs: list[Row], period: Period | None
) -> Row:
    logs = [log for log in all_logs if log["pool"] == row["pool"]]
    waits = [
        wait | {"logs": logs}
        for wait in all_waits
        if all(wait[key] in (None, row.get(key)) for key in ("pool", "schedd", "job_id"))
    ]
    row = row | {
        "wait": main_wait(waits, has_run=bool(row.get("running_seconds"))),
        "logs": logs,
        "in_period": " in this period" if period else "",
    }
    times = [{"cause": wait["cause"], "seconds": wait["seconds"]} for wait in waits]
    if row.get("running_seconds"):
        times.append({"cause": "running", "seconds": row["running_seconds"]})
    lines = [
        line
        for line in row["evidence"] or ()
        if not period or period.since <= line["time"].timestamp() < period.until
    ]
    return {
        "pool": row["pool"],
        "subject": row["subject"],
        "verdict": story.say("verdict", row),
        "time_by_cause": sorted(times, key=lambda each: -each["seconds"]),
        "timeline": timeline.folded(evidence_of({"evidence": lines})),
        "conclusion": story.say("summary", row),
    }
