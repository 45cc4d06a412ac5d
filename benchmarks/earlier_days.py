"""Gives a database of one day the days before it, as copies of its first half.

Nearly all the jobs of that half have ended by the end of the whole. Events and derived rows are
both copied, which spares hours of writing, parsing and deriving.
"""

from pathlib import Path

import duckdb

from poolwatch.database.opening import open_for_writing
from poolwatch.queries.statements import run

HALF_DAY = 43_200
_OF_JOBS = "job_spans", "jobs", "job_steps", "runs", "waits"
# The other tables, each with the time that says which half a row is of.
_TIMES = {
    "log_spans": "first_at", "landmarks": "time", "cycles": "started_at",
    "group_cycles": "started_at", "submitter_limits": "cycle_at", "verdicts": "first_cycle_at",
    "requests": "time", "dag_runs": "started_at", "submitters": "first_at", "script_runs": "time",
    "blockers": "since", "waiting": "hour_start(hour)",
}  # fmt: skip
_BY_TYPE = {
    "TIMESTAMP WITH TIME ZONE": "to_timestamp(earlier(epoch({})))",
    "UUID": "md5(renamed({}))::uuid",
    "HUGEINT": "{} + place_of(to_timestamp(earlier(0)))",
}
_BY_NAME = {
    "hour": "earlier(3600 * hour) // 3600",
    **dict.fromkeys(("cluster_id", "dagman_id"), "lower_id({})"),
    **dict.fromkeys(("source", "file_id", "dag"), "renamed({})"),
}


def add(db: Path, days: int, start: int, first_cluster: int) -> None:
    choose, copy_events = (
        Path(__file__).with_name(f"{name}.sql").read_text()
        for name in ("first_stretch", "earlier_copy")
    )
    stretch = {"start": start, "seconds": HALF_DAY, "first_cluster": first_cluster}
    with open_for_writing(db) as connection:
        for number in range(2 * days, 0, -1):
            connection.execute(choose, stretch | {"copy": number})
            connection.execute(copy_events)
            for name in _OF_JOBS:
                own = "cluster_id between stretch().first_cluster and stretch().last_cluster"
                _copy(connection, f"derived_{name}", own)
            for name, time in _TIMES.items():
                own = f"{time} >= stretch().since and {time} < stretch().until"
                _copy(connection, f"derived_{name}", own)
        connection.execute("update derived_totalled set first_hour = first_hour - ?", [24 * days])
        for step in "4_current_gaps", "5_reaches":
            run(connection, f"derived/hours/{step}")
        connection.execute("delete from derived_coverage")
        connection.execute("insert into derived_coverage from current_coverage")


def _copy(connection: duckdb.DuckDBPyConnection, table: str, condition: str) -> None:
    changes = [
        f"{change.format(name)} as {name}"
        for name, kind, *_ in connection.execute(f"describe {table}").fetchall()
        if (change := _BY_NAME.get(name) or _BY_TYPE.get(kind))
    ]
    rows = f"select * replace ({', '.join(changes)}) from (from {table} where {condition})"
    if table == "derived_blockers":
        rows = f"select * replace (subjects_of(e)[width_of(about)] as subject) from ({rows}) as e"
    connection.execute(f"insert into {table} {rows}")
