"""Runs this package's SQL files. Each is named by its path, such as `report/usage`.

A SELECT that other statements follow is a condition: if it gives no row, they are skipped.
DuckDB takes far longer to plan a large query than to find that it has nothing to do.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from poolwatch.parsers.errors import QueryError

if TYPE_CHECKING:
    import pyarrow as pa

Row = dict[str, Any]
ROOT = Path(__file__).parent
# Parsing a file again each time would be a sixth of what a small query costs.
_PARSED: dict[str, list[duckdb.Statement]] = {}


@cache
def statement(name: str) -> str:
    return (ROOT / f"{name}.sql").read_text(encoding="utf-8")


@cache
def names_in(folder: str) -> list[str]:
    """In the order in which they run."""
    return [f"{folder}/{path.stem}" for path in sorted((ROOT / folder).glob("*.sql"))]


def rows(session: duckdb.DuckDBPyConnection, name: str, /, **parameters: Any) -> list[Row]:
    return list(each_row(session, name, **parameters))


def each_row(session: duckdb.DuckDBPyConnection, name: str, /, **parameters: Any) -> Iterator[Row]:
    """The session must run nothing else until the last."""
    *conditions, query = _parsed(session, name)
    if not _run(session, conditions, parameters):
        return
    result = session.execute(query, _used(query, parameters))
    columns = [column[0] for column in result.description]
    while some := result.fetchmany(2048):
        yield from (dict(zip(columns, row, strict=True)) for row in some)


def table(session: duckdb.DuckDBPyConnection, name: str, /, **parameters: Any) -> "pa.Table":
    [query] = _parsed(session, name)
    found: pa.Table = session.sql(query, params=_used(query, parameters)).to_arrow_table()
    return found


def run(session: duckdb.DuckDBPyConnection, name: str, /, **parameters: Any) -> bool:
    """Run a file for its effects, and say whether that went to its end."""
    return _run(session, _parsed(session, name), parameters)


def prepare(
    session: duckdb.DuckDBPyConnection, names: Iterable[str], parameters: Mapping[str, Any]
) -> None:
    """Run files that make temporary tables."""
    for name in names:
        run(session, name, **parameters)


def set_variables(session: duckdb.DuckDBPyConnection, variables: Mapping[str, str]) -> None:
    """In this session, they take the place of the settings that a writer saved."""
    for name, value in variables.items():
        if not name.isidentifier():
            raise QueryError(f"{name!r} is no setting")
        session.execute(statement("set_variable").format(name=name), {"value": value})


def _run(
    session: duckdb.DuckDBPyConnection, queries: list[duckdb.Statement], given: Mapping[str, Any]
) -> bool:
    for query in queries:
        result = session.execute(query, _used(query, given))
        if query.type == duckdb.StatementType.SELECT and not result.fetchall():
            return False
    return True


def _parsed(session: duckdb.DuckDBPyConnection, name: str) -> list[duckdb.Statement]:
    if name not in _PARSED:
        _PARSED[name] = session.extract_statements(statement(name))
    return _PARSED[name]


def _used(query: duckdb.Statement, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """DuckDB refuses a parameter that the query does not use."""
    return {name: parameters[name] for name in query.named_parameters}
