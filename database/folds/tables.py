"""Rows out of DuckDB, and back in."""

from collections.abc import Iterator, Sequence
from typing import Any

import duckdb
import pyarrow as pa


def fill(session: duckdb.DuckDBPyConnection, table: str, rows: Sequence[Sequence[object]]) -> None:
    """Add rows that have the table's columns in its order."""
    if rows:
        session.from_arrow(as_arrow(rows)).insert_into(table)


def as_arrow(rows: Sequence[Sequence[object]]) -> pa.Table:
    return pa.table({str(n): pa.array(column) for n, column in enumerate(zip(*rows, strict=True))})


def tuples_of(table: pa.Table) -> Iterator[tuple[Any, ...]]:
    for batch in table.to_batches(4096):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
