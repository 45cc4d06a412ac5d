"""This package's SQL files."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import duckdb

Row = dict[str, Any]


@cache
def statement(name: str, folder: str = "sql") -> str:
    return (Path(__file__).parent / folder / f"{name}.sql").read_text(encoding="utf-8")


def rows(session: duckdb.DuckDBPyConnection, name: str, /, **parameters: Any) -> list[Row]:
    return select(session, statement(name), parameters)


def select(
    session: duckdb.DuckDBPyConnection, query: str, parameters: Mapping[str, Any]
) -> list[Row]:
    result = _execute(session, query, parameters)
    columns = [column[0] for column in result.description]
    return [dict(zip(columns, row, strict=True)) for row in result.fetchall()]


def prepare(
    session: duckdb.DuckDBPyConnection, names: Iterable[str], parameters: Mapping[str, Any]
) -> None:
    """Run statements that make temporary tables."""
    for name in names:
        for each in session.extract_statements(statement(name)):
            _execute(session, each.query, parameters)


def _execute(
    session: duckdb.DuckDBPyConnection, query: str, parameters: Mapping[str, Any]
) -> duckdb.DuckDBPyConnection:
    # DuckDB refuses a parameter that the query does not use.
    used = {name: parameters[name] for name in re.findall(r"\$([a-z_]+)", query)}
    return session.execute(query, used)
