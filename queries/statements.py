"""Runs this package's SQL files. Each is named by its path, such as `report/usage`."""

import re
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
    result = _execute(session, statement(name), parameters)
    columns = [column[0] for column in result.description]
    while some := result.fetchmany(2048):
        yield from (dict(zip(columns, row, strict=True)) for row in some)


def table(session: duckdb.DuckDBPyConnection, name: str, /, **parameters: Any) -> "pa.Table":
    query = statement(name)
    found: pa.Table = session.sql(query, params=_used(query, parameters)).to_arrow_table()
    return found


def prepare(
    session: duckdb.DuckDBPyConnection, names: Iterable[str], parameters: Mapping[str, Any]
) -> None:
    """Run statements that make temporary tables."""
    for name in names:
        _execute(session, statement(name), parameters)


def set_variables(session: duckdb.DuckDBPyConnection, variables: Mapping[str, str]) -> None:
    """In this session, they take the place of the settings that a writer saved."""
    for name, value in variables.items():
        if not name.isidentifier():
            raise QueryError(f"{name!r} is no setting")
        session.execute(statement("set_variable").format(name=name), {"value": value})


def _execute(
    session: duckdb.DuckDBPyConnection, query: str, parameters: Mapping[str, Any]
) -> duckdb.DuckDBPyConnection:
    return session.execute(query, _used(query, parameters))


def _used(query: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """DuckDB refuses a parameter that the query does not use."""
    return {name: parameters[name] for name in re.findall(r"\$([a-z_]+)", query)}
