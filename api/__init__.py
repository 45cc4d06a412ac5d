"""poolwatch's public Python interface: `sql` and `QueryError`. All else may change."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import pyarrow as pa

from poolwatch.answers.requests import Parameter, SqlRequest
from poolwatch.database.client import ask_for_table
from poolwatch.parsers.errors import QueryError

__all__ = ["QueryError", "sql"]


def sql(
    query: str,
    parameters: Mapping[str, Parameter] | None = None,
    *,
    db: str | PathLike[str] = "poolwatch.duckdb",
) -> pa.Table:
    """Run one SELECT, whether or not a service holds the database.

    `parameters` fill in `$name` placeholders. Raises QueryError if that cannot be done.
    """
    return ask_for_table(Path(db), SqlRequest(query=query, parameters=dict(parameters or {})))
