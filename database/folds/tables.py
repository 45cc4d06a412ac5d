"""Rows out of DuckDB, and back in."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Columns = dict[str, "pa.Array[Any]"]
_MILLION = pa.scalar(1e6, pa.float64())


def fill(session: "DuckDBPyConnection", table: str, rows: Sequence[Sequence[object]]) -> None:
    """Add rows that have the table's columns in its order."""
    if rows:
        columns = {str(n): pa.array(column) for n, column in enumerate(zip(*rows, strict=True))}
        session.from_arrow(pa.table(columns)).insert_into(table)


def objects_of(table: pa.Table, kind: Any) -> Iterator[Any]:
    """One instance of the dataclass for each row, which has a column for each field."""
    for batch in table.select([field.name for field in fields(kind)]).to_batches(512):
        yield from map(kind, *(column.to_pylist() for column in batch.columns))


def columns_of(objects: Sequence[Any], kind: type, wanted: Iterable["pa.Field[Any]"]) -> Columns:
    """Those of the wanted columns for which that class has an attribute."""
    own = (each for each in wanted if hasattr(kind, each.name))
    return {each.name: _array(list(map(attrgetter(each.name), objects)), each.type) for each in own}


def _array(values: list[Any], kind: pa.DataType) -> "pa.Array[Any]":
    if isinstance(kind, pa.TimestampType):
        microseconds: pa.Array[Any] = pc.round(
            pc.multiply(pa.array(values, pa.float64()), _MILLION)
        )
        return microseconds.cast(pa.int64()).cast(kind)
    if isinstance(kind, pa.StructType):
        parts = [_array([v and getattr(v, f.name) for v in values], f.type) for f in kind.fields]
        is_null = pa.array([value is None for value in values], pa.bool_())
        return pa.StructArray.from_arrays(parts, fields=kind.fields, mask=is_null)
    return pa.array(values, kind)
