"""Holds whole columns to the rules of an event's model."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, TypeAdapter

from poolwatch.ingest.store.arrow import to_array, type_of
from poolwatch.parsers.core.base import Fields

Column = Any


def checked(model: type[BaseModel], columns: Mapping[str, Column]) -> pa.Table:
    """Converts them to their stored types. Raises ValueError if any value breaks a rule."""
    return pa.table({name: _checked(model, name, values) for name, values in columns.items()})


def with_constants(table: pa.Table, model: type[BaseModel], constants: Fields) -> pa.Table:
    """Adds the fields that it lacks, from `constants` or else from their defaults."""
    for name, field in model.model_fields.items():
        value = constants.get(name, None if field.is_required() else field.default)
        if value is not None and name not in (*table.column_names, "schema_version"):
            only: Column = pa.scalar(value, type_of(model, name))
            table = table.append_column(name, pa.repeat(only, len(table)))
    return table


@cache
def rules(model: type[BaseModel], name: str) -> TypeAdapter[list[Any]]:
    annotation = model.model_fields[name].rebuild_annotation()
    return TypeAdapter(list[annotation])  # type: ignore[valid-type]


def _checked(model: type[BaseModel], name: str, values: Column) -> Column:
    validate, missing = rules(model, name).validate_python, [None] * bool(values.null_count)
    if model.model_fields[name].rebuild_annotation() in (str, str | None):
        validate(missing)
        return values.cast(pa.string())
    if (kind := type_of(model, name)) in (pa.int64(), pa.float64()):
        values = values.cast(kind)
        # The rules of numbers are bounds. Only a mean shows a NaN, and is within them otherwise.
        mean = [pc.mean(values).as_py()] if kind == pa.float64() else []
        validate([*pc.min_max(values).as_py().values(), *mean, *missing])
        return values
    distinct = pc.unique(values)
    return to_array(model, name, validate(distinct.to_pylist())).take(pc.index_in(values, distinct))
