"""Decodes a fetch of Kafka's messages as a whole."""

from collections.abc import Sequence
from functools import cache
from io import BytesIO
from json import JSONDecoder

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import json
from pydantic_core import from_json

from poolwatch.ingest.bulk.tables import checked, rules
from poolwatch.ingest.store.arrow import Tables, to_array, type_of
from poolwatch.parsers.events import MODELS, family_of
from poolwatch.parsers.events.job import JobEvent

NOT_ALL_EVENTS = ValueError, LookupError, TypeError, RecursionError
_first_value = JSONDecoder().raw_decode


def tables_in(messages: Sequence[bytes]) -> Tables:
    """Raises one of NOT_ALL_EVENTS, unless all are whole events of one family."""
    family = family_of(MODELS[from_json(messages[0])["kind"]])
    lines, ads = zip(*map(_without_attributes, messages), strict=True)
    options = json.ParseOptions(_schema(family), unexpected_field_behavior="error")
    every = json.read_json(BytesIO(b"\n".join(lines)), json.ReadOptions(False), options)
    every.validate(full=True)
    attributes = to_array(
        JobEvent, "attributes", rules(JobEvent, "attributes").validate_python(ads)
    )
    every = every.append_column("attributes", attributes).combine_chunks()
    tables = []
    for kind in pc.unique(every["kind"]).to_pylist():
        model, own = MODELS[kind], every.filter(pc.equal(every["kind"], kind))
        present = {name for name in own.column_names if own[name].null_count < len(own)}
        if family == "pipeline" or family != family_of(model) or present - set(model.model_fields):
            raise ValueError("not for a table")
        needed = present | {n for n, f in model.model_fields.items() if f.default is not None}
        table = checked(model, {name: own[name].chunk(0) for name in sorted(needed)})
        tables.append((family, table.drop_columns("schema_version")))
    return tables


def _without_attributes(message: bytes) -> tuple[bytes, object]:
    """Arrow cannot read an object whose names are free, so that one is cut out."""
    if not (message.startswith(b"{") and message.endswith(b"}")):
        raise ValueError("not one object")
    before, has_attributes, rest = message.partition(b',"attributes":')
    if not has_attributes:
        return message, None
    _, end = _first_value(rest.decode("latin-1"))
    return before + rest[end:], from_json(rest[:end])


@cache
def _schema(family: str) -> pa.Schema:
    models = (model for model in MODELS.values() if family_of(model) == family)
    types = {n: type_of(m, n) for m in models for n in m.model_fields if n != "attributes"}
    return pa.schema({n: pa.string() if pa.types.is_timestamp(t) else t for n, t in types.items()})
