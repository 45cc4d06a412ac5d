"""Events as Arrow tables, a narrow one for each model."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any, get_args, get_origin

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import AwareDatetime, BaseModel, TypeAdapter
from pydantic_core import to_json

from poolwatch.parsers.base import Fields
from poolwatch.parsers.drafts import NUMBERS, Block, Drafts
from poolwatch.parsers.events import MODELS, Event, Family, family_of

Tables = list[tuple[Family, pa.Table]]

# DuckDB makes a UUID of bytes far quicker than of text.
_ID = pa.binary(16)
_TIME = pa.timestamp("us", "UTC")
# The columns of drafts that need no validation, because the parsers make them themselves.
_OWN: dict[str, pa.DataType] = dict.fromkeys(NUMBERS, pa.int64())
_OWN |= {"id": _ID, "time": pa.timestamp("s", "UTC")}
_TYPES: dict[Any, pa.DataType] = {
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    str: pa.string(),
    AwareDatetime: _TIME,
}


def to_tables(events: Iterable[Event]) -> Tables:
    by_model: dict[type[Event], list[Fields]] = defaultdict(list)
    for event in events:
        by_model[type(event)].append(event.__dict__)
    return [(family_of(model), _table(model, rows)) for model, rows in by_model.items()]


def fields_to_tables(rows: Iterable[Fields]) -> Tables:
    """Raises ValidationError if any breaks the rules of its model."""
    by_model: dict[type[BaseModel], list[Fields]] = defaultdict(list)
    for fields in rows:
        by_model[MODELS[fields["kind"]]].append(fields)
    return [(family_of(m), _validated(m, alike, _stored(m))) for m, alike in by_model.items()]


def drafts_to_tables(drafts: Drafts) -> Tables:
    """Raises ValidationError if any draft breaks the rules of its model."""
    return [
        *map(_block_table, drafts.blocks.values()),
        *(_row_tables(drafts) if drafts.ids else ()),
    ]


def _block_table(block: Block) -> tuple[Family, pa.Table]:
    model, count, arrays = MODELS[block.constants["kind"]], len(block.files), {}
    columns, constants = block.columns(), block.constants | block.shared()
    for name in _stored(model):
        if name in _OWN:
            arrays[name] = _stored_form(pa.array(columns[name], _OWN[name]))
        elif name in columns:
            arrays[name] = _checked(model, name, columns[name])
        else:
            arrays[name] = pa.repeat(_checked(model, name, [constants.get(name)])[0], count)
    return family_of(model), pa.table(arrays)


def _row_tables(drafts: Drafts) -> Tables:
    """Validates each content once, and then copies it to the rows that share it."""
    own = {"id": _from_bytes(drafts.ids, _ID)}
    for place, name in enumerate(NUMBERS):
        own[name] = _from_bytes(drafts.numbers[place :: len(NUMBERS)].tobytes(), _OWN[name])
    by_model: dict[type[BaseModel], list[int]] = defaultdict(list)
    for index, fields in enumerate(drafts.contents):
        by_model[MODELS[fields["kind"]]].append(index)
    tables, content_of_row = [], own.pop("content")
    for model, indices in by_model.items():
        places = pc.index_in(content_of_row, pa.array(indices, pa.int64()))
        rows = pc.indices_nonzero(places.is_valid())
        names = [name for name in _stored(model) if name not in _OWN]
        alike = _validated(model, [drafts.contents[index] for index in indices], names)
        table = alike.take(places.drop_null())
        for name in filter(model.model_fields.__contains__, own):
            table = table.append_column(name, _stored_form(own[name].take(rows)))
        tables.append((family_of(model), table))
    return tables


def _table(model: type[BaseModel], rows: Sequence[Fields]) -> pa.Table:
    columns = _columns(rows, _stored(model))
    return pa.table({name: _array(model, name, values) for name, values in columns})


def _validated(model: type[BaseModel], rows: Sequence[Fields], names: list[str]) -> pa.Table:
    """A field that is left out counts as None, and so fails if its default is anything else."""
    return pa.table({name: _checked(model, name, values) for name, values in _columns(rows, names)})


def _checked(model: type[BaseModel], name: str, values: list[Any]) -> "pa.Array[Any]":
    return _array(model, name, _rules(model, name).validate_python(values))


def _stored_form(values: "pa.Array[Any]") -> "pa.Array[Any]":
    return values.cast(_TIME) if values.type == _OWN["time"] else values


def _from_bytes(values: bytes | bytearray, kind: pa.DataType) -> "pa.Array[Any]":
    return pa.Array.from_buffers(kind, len(values) // kind.byte_width, [None, pa.py_buffer(values)])


def _columns(rows: Sequence[Fields], names: list[str]) -> Iterator[tuple[str, list[Any]]]:
    # Visiting each row once keeps it in the processor's cache.
    cells = list(chain.from_iterable(map(row.get, names) for row in rows))
    return ((name, cells[place :: len(names)]) for place, name in enumerate(names))


def _array(model: type[BaseModel], name: str, values: list[Any]) -> "pa.Array[Any]":
    if name == "id":
        return pa.array([bytes.fromhex(text.replace("-", "")) for text in values], _ID)
    if name == "attributes":
        texts = [to_json(each, inf_nan_mode="strings") if each else None for each in values]
        return pa.array(texts, pa.string())
    return pa.array(values, _type(model, name))


@cache
def _stored(model: type[BaseModel]) -> list[str]:
    return [name for name in model.model_fields if name != "schema_version"]


@cache
def _rules(model: type[BaseModel], name: str) -> TypeAdapter[list[Any]]:
    annotation = model.model_fields[name].rebuild_annotation()
    return TypeAdapter(list[annotation])  # type: ignore[valid-type]


@cache
def _type(model: type[BaseModel], name: str) -> pa.DataType:
    """Unwrap `X | None`, `Annotated[X, ...]` and `Literal[x, ...]`."""
    annotation: Any = model.model_fields[name].annotation
    while get_origin(annotation):
        annotation = get_args(annotation)[0]
    return _TYPES[annotation if isinstance(annotation, type) else type(annotation)]
