"""Finds the job, user, group, machine or DAG that a name means."""

from collections.abc import Collection
from difflib import get_close_matches

import duckdb

from poolwatch.parsers.core.context import dag_of
from poolwatch.parsers.errors import QueryError
from poolwatch.queries.statements import rows


def known_name(session: duckdb.DuckDBPyConnection, kind: str, given: str) -> str:
    """The name as the logs have it."""
    names = [row["name"] for row in rows(session, f"stories/{kind}_names", name=given)]
    found = fitting(kind, given, names)
    if len(found) == 1:
        return found[0]
    given = _plain(kind, given)
    if found:
        raise QueryError(f"which {kind} {given}? There are: {', '.join(sorted(found)[:10])}")
    raise unknown_name(kind, given, names)


def unknown_name(kind: str, given: str, names: Collection[str]) -> QueryError:
    # Job ids come nearest first, by number.
    near = list(names)[:5] if kind == "job" else nearest(kind, given, names)
    return QueryError(f"no {kind} is named {given}; the nearest are: {', '.join(near) or 'none'}")


def fitting(kind: str, given: str, names: Collection[str]) -> list[str]:
    """The names that it may mean. The end of a DAG's path will do, or a short host name."""
    given = _plain(kind, given)
    if given in names:
        return [given]
    alike = [name for name in names if given.lower() in (name.lower(), _short(kind, name).lower())]
    return alike or [name for name in names if kind == "dag" and name.endswith(f"/{given}")]


def nearest(kind: str, given: str, names: Collection[str], likeness: float = 0) -> list[str]:
    """In their short forms."""
    return get_close_matches(given, {_short(kind, name) for name in names}, n=5, cutoff=likeness)


def _plain(kind: str, given: str) -> str:
    return dag_of(given).removeprefix("./") if kind == "dag" else given


def _short(kind: str, name: str) -> str:
    return {"dag": name.rpartition("/")[2], "machine": name.partition(".")[0]}.get(kind, name)
