"""Puts the views into the database, so that any DuckDB client finds them in a backup."""

import re
from hashlib import blake2b

import duckdb

from poolwatch.queries.statements import statement

# Each may use those before it.
VIEW_FILES = (
    "_macros",
    "_lines",
    "retracted",
    "misdated",
    "job_events",
    "negotiator_events",
    "dagman_events",
    "events",
    "rotations",
    "cycle_spans",
    "cycle_lines",
    "cycles",
    "group_configurations",
    "request_outcomes",
    "matches",
    "rejections",
    "group_evidence",
    "group_cycles",
    "starvation",
    "gaps",
    "job_scope",
    "job_log_spans",
    "job_steps",
    "job_history",
    "job_facts",
    "job_attributions",
    "jobs",
    "logged_runs",
    "runs",
    "script_runs",
    "failed_nodes",
    "post_attempts",
    "group_mentions",
    "misfiled",
    "reservations",
    "unparsed",
    "unreadable_dags",
    "files",
)
# Binding each view as it is made would add half a second to a first load.
_VIEW, _UNBOUND = re.compile(r"create or replace view \w+"), r"\g<0> with (defer_binding)"


def is_current(connection: duckdb.DuckDBPyConnection) -> bool:
    found = connection.execute(statement("views_are_current"), {"fingerprint": _fingerprint()})
    return found.fetchall() == [(1,)]


def install(connection: duckdb.DuckDBPyConnection) -> None:
    for name in VIEW_FILES:
        connection.execute(_VIEW.sub(_UNBOUND, statement(name, "views")))
    connection.execute(statement("stamp_views").format(fingerprint=_fingerprint()))


def _fingerprint() -> str:
    definitions = "".join(statement(name, "views") for name in VIEW_FILES)
    return blake2b(definitions.encode(), digest_size=8).hexdigest()
