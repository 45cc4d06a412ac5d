"""Finds the job, user, group, machine or DAG that a name means."""

from difflib import get_close_matches

import duckdb

from poolwatch.parsers.core.context import dag_of
from poolwatch.parsers.errors import QueryError
from poolwatch.queries.statements import rows


def known_name(session: duckdb.DuckDBPyConnection, kind: str, given: str) -> str:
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
