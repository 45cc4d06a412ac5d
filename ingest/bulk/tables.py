"""Drafts and Kafka messages as Arrow tables, validated a column at a time."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, TypeAdapter

from poolwatch.ingest.bulk.drafts import NUMBERS, Block, Drafts
from poolwatch.ingest.store.arrow import (
    ID_TYPE,
    TIME_TYPE,
    Tables,
    columns_of,
    stored_fields,
    to_array,
)
from poolwatch.parsers.core.base import Fields
from poolwatch.parsers.events import MODELS, Family, family_of

# The columns of drafts that need no validation, because the parsers make them themselves.
_OWN: dict[str, pa.DataType] = dict.fromkeys(NUMBERS, pa.int64())
_OWN |= {"id": ID_TYPE, "time": pa.timestamp("s", "UTC")}


def fields_to_tables(rows: Iterable[Fields]) -> Tables:
    """Raises ValidationError if any breaks the rules of its model."""
    by_model: dict[type[BaseModel], list[Fields]] = defaultdict(list)
    for fields in rows:
        by_model[MODELS[fields["kind"]]].append(fields)
    return [(family_of(m), _validated(m, alike, stored_fields(m))) for m, alike in by_model.items()]


def drafts_to_tables(drafts: Drafts) -> Tables:
    """Raises ValidationError if any draft breaks the rules of its model."""
    return [
        *map(_block_table, drafts.blocks.values()),
        *(_row_tables(drafts) if drafts.ids else ()),
    ]


def _block_table(block: Block) -> tuple[Family, pa.Table]:
    model, count, arrays = MODELS[block.constants["kind"]], len(block.files), {}
    columns, constants = block.columns(), block.constants | block.shared()
    for name in stored_fields(model):
        if name in _OWN:
            arrays[name] = _stored_form(pa.array(columns[name], _OWN[name]))
        elif name in columns:
            arrays[name] = _checked(model, name, columns[name])
        else:
            arrays[name] = pa.repeat(_checked(model, name, [constants.get(name)])[0], count)
    return family_of(model), pa.table(arrays)


def _row_tables(drafts: Drafts) -> Tables:
    """Validates each content once, and then copies it to the rows that share it."""
    own = {"id": _from_bytes(drafts.ids, ID_TYPE)}
    for place, name in enumerate(NUMBERS):
        own[name] = _from_bytes(drafts.numbers[place :: len(NUMBERS)].tobytes(), _OWN[name])
    by_model: dict[type[BaseModel], list[int]] = defaultdict(list)
    for index, fields in enumerate(drafts.contents):
        by_model[MODELS[fields["kind"]]].append(index)
    tables, content_of_row = [], own.pop("content")
    for model, indices in by_model.items():
        places = pc.index_in(content_of_row, pa.array(indices, pa.int64()))
        rows = pc.indices_nonzero(places.is_valid())
        names = [name for name in stored_fields(model) if name not in _OWN]
        alike = _validated(model, [drafts.contents[index] for index in indices], names)
        table = alike.take(places.drop_null())
        for name in filter(model.model_fields.__contains__, own):
            table = table.append_column(name, _stored_form(own[name].take(rows)))
        tables.append((family_of(model), table))
    return tables


def _validated(model: type[BaseModel], rows: Sequence[Fields], names: list[str]) -> pa.Table:
    """A field that is left out counts as None, and so fails if its default is anything else."""
    return pa.table(
        {name: _checked(model, name, values) for name, values in columns_of(rows, names)}
    )


def _checked(model: type[BaseModel], name: str, values: list[Any]) -> "pa.Array[Any]":
    return to_array(model, name, _rules(model, name).validate_python(values))


def _stored_form(values: "pa.Array[Any]") -> "pa.Array[Any]":
    return values.cast(TIME_TYPE) if values.type == _OWN["time"] else values


def _from_bytes(values: bytes | bytearray, kind: pa.DataType) -> "pa.Array[Any]":
    return pa.Array.from_buffers(kind, len(values) // kind.byte_width, [None, pa.py_buffer(values)])


@cache
def _rules(model: type[BaseModel], name: str) -> TypeAdapter[list[Any]]:
    annotation = model.model_fields[name].rebuild_annotation()
    return TypeAdapter(list[annotation])  # type: ignore[valid-type]
