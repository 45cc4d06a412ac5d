"""Events as Arrow tables, a narrow one for each model."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any, get_args, get_origin

import pyarrow as pa
from pydantic import AwareDatetime, BaseModel
from pydantic_core import to_json

from poolwatch.parsers.core.base import Fields
from poolwatch.parsers.events import Event, Family, family_of

Tables = list[tuple[Family, pa.Table]]

# DuckDB makes a UUID of bytes far quicker than of text.
ID_TYPE = pa.binary(16)
TIME_TYPE = pa.timestamp("us", "UTC")
_TYPES: dict[Any, pa.DataType] = {
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    str: pa.string(),
    AwareDatetime: TIME_TYPE,
}


def to_tables(events: Iterable[Event]) -> Tables:
    by_model: dict[type[Event], list[Fields]] = defaultdict(list)
    for event in events:
        by_model[type(event)].append(event.__dict__)
    return [(family_of(model), _table(model, rows)) for model, rows in by_model.items()]


def _table(model: type[BaseModel], rows: Sequence[Fields]) -> pa.Table:
    columns = _columns_of(rows, _stored_fields(model))
    return pa.table({name: to_array(model, name, values) for name, values in columns})


def _columns_of(rows: Sequence[Fields], names: list[str]) -> Iterator[tuple[str, list[Any]]]:
    # Visiting each row once keeps it in the processor's cache.
    cells = list(chain.from_iterable(map(row.get, names) for row in rows))
    return ((name, cells[place :: len(names)]) for place, name in enumerate(names))


def to_array(model: type[BaseModel], name: str, values: list[Any]) -> "pa.Array[Any]":
    if name == "id":
        return pa.array([bytes.fromhex(text.replace("-", "")) for text in values], ID_TYPE)
    if name == "attributes":
        texts = [to_json(each, inf_nan_mode="strings") if each else None for each in values]
        return pa.array(texts, pa.string())
    return pa.array(values, type_of(model, name))


@cache
def _stored_fields(model: type[BaseModel]) -> list[str]:
    return [name for name in model.model_fields if name != "schema_version"]


@cache
def type_of(model: type[BaseModel], name: str) -> pa.DataType:
    """Unwrap `X | None`, `Annotated[X, ...]` and `Literal[x, ...]`."""
    annotation: Any = model.model_fields[name].annotation
    while get_origin(annotation):
        annotation = get_args(annotation)[0]
    return _TYPES[annotation if isinstance(annotation, type) else type(annotation)]
