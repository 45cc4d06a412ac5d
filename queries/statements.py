"""This package's SQL files."""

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
