"""A job log by columns. Python's own patterns find groups four times as fast as Arrow's here."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import repeat

import pyarrow as pa
import pyarrow.compute as pc

from poolwatch.ingest.bulk.columns import RECORDS, ColumnParser, Usual
from poolwatch.ingest.bulk.tables import Column, checked, rules, with_constants
from poolwatch.ingest.store.arrow import to_array
from poolwatch.parsers.core.base import abridged
from poolwatch.parsers.events import MODELS
from poolwatch.parsers.jobs.parser import OPEN_WORK, JobLogParser
from poolwatch.parsers.jobs.wordings import WORDINGS, Unusual, Wording


class JobLogColumns(ColumnParser, JobLogParser):
    SEPARATOR = "\n...\n"

    def _usual(self, records: Column) -> Iterator[Usual]:
        records = pc.binary_join_element_wise(records, self.SEPARATOR, "")
        for code, wording in WORDINGS.items():
            numbers = pc.indices_nonzero(pc.starts_with(records, code.decode()))
            yield from self._worded(wording, numbers.to_pylist(), records.take(numbers).to_pylist())

    def _worded(self, wording: Wording, numbers: list[int], texts: list[str]) -> Iterator[Usual]:
        pattern, names, constants, derive = wording
        rows = []
        for number, found in zip(numbers, map(pattern.fullmatch, texts), strict=True):
            if found:
                with suppress(Unusual):
                    rows.append((number, derive(found) if derive else {}, *found.groups()))
        if not rows:
            return
        model, code = MODELS[constants["kind"]], constants["code"]
        kept, derived, *groups = zip(*rows, strict=True)
        keys = list(map(self._key, repeat(code), *groups[:3], derived))
        own = kept, groups[3], keys, list(map(abridged, keys)), [OPEN_WORK.get(code)] * len(kept)
        texts_of = dict(zip(names, groups, strict=True))
        wanted = (name for name in texts_of if name in model.model_fields and name != "time")
        fields = checked(model, {name: pa.array(texts_of[name], pa.string()) for name in wanted})
        for name in set[str]().union(*derived):
            values = map(dict.get, derived, repeat(name), texts_of.get(name, repeat(None)))
            column = to_array(model, name, rules(model, name).validate_python(list(values)))
            fields = fields.drop_columns([name] * (name in texts_of)).append_column(name, column)
        constants = constants | {"dag": self._dag if self._is_nodes_log else None}
        yield Usual(
            pa.table(list(own), schema=RECORDS), model, with_constants(fields, model, constants)
        )
