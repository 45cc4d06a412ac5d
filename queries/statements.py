"""This package's SQL files."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import duckdb


@cache
def statement(name: str, folder: str = "sql") -> str:
    return (Path(__file__).parent / folder / f"{name}.sql").read_text(encoding="utf-8")


def rows(
    connection: duckdb.DuckDBPyConnection, name: str, **parameters: Any
) -> list[dict[str, Any]]:
    result = connection.execute(statement(name), parameters)
    columns = [column[0] for column in result.description]
    return [dict(zip(columns, row, strict=True)) for row in result.fetchall()]


def named_in(query: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the parameters that the query uses; DuckDB refuses any other."""
    return {name: parameters[name] for name in re.findall(r"\$([a-z_]+)", query)}


def prepare(
    connection: duckdb.DuckDBPyConnection, names: Iterable[str], parameters: Mapping[str, Any]
) -> None:
    """Run statements that make temporary tables."""
    for name in names:
        connection.execute(statement(name), named_in(statement(name), parameters))
