"""One thing's story across all the logs, from the worded queries in stories/."""

import re
import time
from datetime import UTC, datetime
from typing import Literal, NamedTuple

import duckdb

from poolwatch.answers import doctor, timeline
from poolwatch.answers.dags import with_innermost
from poolwatch.answers.names import known_name
from poolwatch.answers.period import Period
from poolwatch.answers.waiting import main_wait
from poolwatch.answers.worded_query import WordedQuery, evidence_of
from poolwatch.answers.wording import ADMIN, Reader
from poolwatch.parsers.errors import QueryError
from poolwatch.queries.statements import Row, prepare, rows

Kind = Literal["job", "user", "group", "machine", "dag"]
_ALL_TIME = datetime(1, 1, 2, tzinfo=UTC), datetime(9999, 1, 1, tzinfo=UTC)
_WITH_WAITS = "job", "user", "group"
JOB_ID = re.compile(r"(\d{1,18})(?:\.(\d{1,18}))?", re.ASCII)


class Story(NamedTuple):
    # The row of the story's query, and what is said of it.
    facts: Row
    told: Row


class NoStory(QueryError):
    """The logs have nothing on the subject in that place and period."""


def explain(
    session: duckdb.DuckDBPyConnection,
    kind: Kind,
    given: str,
    *,
    pool: str | None = None,
    schedd: str | None = None,
    period: Period | None = None,
    reader: Reader = ADMIN,
) -> list[Row]:
    """Usually one story, but a name can be in several pools and a job id can be used again."""
    name = _name(session, kind, given, pool=pool, schedd=schedd)
    return [story.told for story in stories(session, kind, name, pool, schedd, period, reader)]


def stories(
    session: duckdb.DuckDBPyConnection,
    kind: Kind,
    name: str,
    pool: str | None,
    schedd: str | None,
    period: Period | None,
    reader: Reader,
    run: str | None = None,
) -> list[Story]:
    """`name` is as the logs have it. The jobs' waits stay in the temporary table `story_waits`.

    A DAG's story is of its `run`, or else of its latest.
    """
    subject = _subject(kind, name)
    parameters = subject | {
        "pool": pool,
        "schedd": schedd,
        "most": timeline.MOST_TO_FOLD,
        "run": run,
    }
    parameters |= _times(session, kind, parameters, period)
    is_cluster = kind == "job" and subject["proc"] is None
    story = WordedQuery(f"stories/{'cluster' if is_cluster else kind}")
    waits: list[Row] = []
    logs: list[Row] = []
    if kind == "group":
        doctor.prepare_starvation(session, parameters)
    if kind in _WITH_WAITS:
        prepare(session, ["stories/waits"], parameters)
        waits = rows(session, "stories/time_by_cause", **parameters)
        logs = rows(session, "stories/loaded_logs")
    chosen = _choose(story.rows(session, parameters), kind, name, pool, schedd)
    if kind == "dag":
        chosen = [_with_open_nodes(session, with_innermost(session, row), reader) for row in chosen]
    elif kind in ("job", "machine"):
        chosen = [
            row | {"fault": _fault(session, row.get("suspect"), row["pool"])} for row in chosen
        ]
    return [Story(row, _told(story, row, waits, logs, period, reader)) for row in chosen]


def _fault(session: duckdb.DuckDBPyConnection, suspect: Row | None, pool: str) -> Row | None:
    """What `doctor` says of a machine at that time. Few machines fail enough to be worth asking."""
    if not suspect:
        return None
    parameters = suspect | {"before": suspect["since"], "pool": pool}
    if not rows(session, "stories/machine_failures", **parameters):
        return None
    facts = doctor.prepare_period(session, parameters)
    found = doctor.cases(session, WordedQuery("rules/failing_machine"), parameters, facts)
    return next((case.row for case in found if case.row["machine"] == suspect["machine"]), None)


def _with_open_nodes(session: duckdb.DuckDBPyConnection, run: Row, reader: Reader) -> Row:
    """Adds to each open node what its job is waiting for."""
    for node in (run["open_nodes"] or ()) if run["status"] == "running" else ():
        node["wait"] = None
        if node["cluster_id"] and node["status"] == "queued":
            parameters = _subject("job", str(node["cluster_id"]))
            parameters |= {"pool": run["pool"], "schedd": run["schedd"]}
            parameters |= _times(session, "job", parameters, None)
            prepare(session, ["stories/waits"], parameters)
            found = rows(session, "stories/time_by_cause", **parameters)
            own = (w for w in found if (w["pool"], w["schedd"]) == (run["pool"], run["schedd"]))
            current = next((wait for wait in own if wait["is_current"]), None)
            node["wait"] = current and current | {"logs": [], "reader": reader}
    return run


def _name(session: duckdb.DuckDBPyConnection, kind: Kind, given: str, **place: str | None) -> str:
    """A cluster of one job stands for that job."""
    if kind == "job" and (number := JOB_ID.fullmatch(given)):
        cluster = int(number[1])
        [procs] = rows(session, "stories/cluster_procs", cluster=cluster, **place)
        if number[2] is None and procs["count"] > 1:
            return str(cluster)
        given = f"{cluster}.{int(number[2] or procs['first'] or 0)}"
    return known_name(session, kind, given)


def _subject(kind: Kind, name: str) -> Row:
    """Its name, and the columns that pick its jobs."""
    subject: Row = dict.fromkeys(("cluster", "proc", "owner", "group")) | {"name": name}
    if kind == "job":
        return subject | dict(zip(("cluster", "proc"), map(int, name.split(".")), strict=False))
    return subject | {"owner" if kind == "user" else kind: name}


def _times(
    session: duckdb.DuckDBPyConnection, kind: Kind, parameters: Row, period: Period | None
) -> Row:
    """The timeline is from `first` to `last`. What is slow to read is from `since` to `until`."""
    first, last = _ALL_TIME
    if period:
        first, last = period.edges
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
        raise NoStory(f"the logs say nothing of {kind} {name}")
    places = "; ".join(sorted({_flags(row) for row in chosen or found}))
    if chosen:
        raise QueryError(f"which {kind} {name}? Give one of: {places}")
    given = _flags({"pool": pool, "schedd": schedd})
    raise NoStory(f"there is no {kind} {name} with {given}; there is one with {places}")


def _flags(place: Row) -> str:
    return " ".join(f"--{flag} {place[flag]}" for flag in ("pool", "schedd") if place.get(flag))


def _told(
    story: WordedQuery,
    row: Row,
    all_waits: list[Row],
    all_logs: list[Row],
    period: Period | None,
    reader: Reader,
) -> Row:
    logs = [log for log in all_logs if log["pool"] == row["pool"]] if reader.is_admin else None
    waits = [
        wait | {"logs": logs, "reader": reader}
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
        "verdict": story.say("verdict", row, reader),
        "time_by_cause": sorted(times, key=lambda each: -each["seconds"]),
        "timeline": timeline.folded(evidence_of({"evidence": lines})),
        "conclusion": story.say("summary", row, reader),
    }
