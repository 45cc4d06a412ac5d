"""Events as Arrow tables, a narrow one for each model."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, get_args, get_origin

import pyarrow as pa
from pydantic import AwareDatetime, BaseModel
from pydantic_core import to_json

from poolwatch.parsers.events import Event, Family, family_of

_TYPES: dict[Any, pa.DataType] = {
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    str: pa.string(),
    AwareDatetime: pa.timestamp("us", "UTC"),
}
_NOT_PLAIN = ("schema_version", "attributes")


def to_tables(events: Iterable[Event]) -> list[tuple[Family, pa.Table]]:
    by_model: dict[type[Event], list[Event]] = defaultdict(list)
    for event in events:
        by_model[type(event)].append(event)
    return [(family_of(model), _table(model, alike)) for model, alike in by_model.items()]


def _table(model: type[BaseModel], events: Sequence[BaseModel]) -> pa.Table:
    rows = [event.__dict__ for event in events]
    table = pa.Table.from_struct_array(pa.array(rows, _row_type(model)))  # type: ignore[arg-type]
    if "attributes" not in model.model_fields:
        return table
    attributes = [
        to_json(row["attributes"], inf_nan_mode="strings") if row["attributes"] else None
        for row in rows
    ]
    return table.append_column("attributes", pa.array(attributes, pa.string()))


@cache
def _row_type(model: type[BaseModel]) -> pa.StructType:
    fields = model.model_fields.items()
    return pa.struct([(name, _type(f.annotation)) for name, f in fields if name not in _NOT_PLAIN])


def _type(annotation: Any) -> pa.DataType:
    """Unwrap `X | None`, `Annotated[X, ...]` and `Literal[x, ...]`."""
    while get_origin(annotation):
        annotation = get_args(annotation)[0]
    return _TYPES[annotation if isinstance(annotation, type) else type(annotation)]
