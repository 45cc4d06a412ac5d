"""Rows out of DuckDB, and back in."""

from collections.abc import Sequence

import duckdb
import pyarrow as pa


def fill(session: duckdb.DuckDBPyConnection, table: str, rows: Sequence[Sequence[object]]) -> None:
    """Add rows that have the table's columns in its order."""
    if rows:
        columns = {str(n): pa.array(column) for n, column in enumerate(zip(*rows, strict=True))}
        session.from_arrow(pa.table(columns)).insert_into(table)
