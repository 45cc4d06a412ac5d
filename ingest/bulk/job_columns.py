"""A job log by columns. Python's own patterns find groups several times as fast as Arrow's here."""

from collections.abc import Iterator
from itertools import compress, repeat

import pyarrow as pa
import pyarrow.compute as pc

from poolwatch.ingest.bulk.columns import RECORDS, ColumnParser, Usual
from poolwatch.ingest.bulk.tables import Column, checked, rules, with_constants
from poolwatch.ingest.store.arrow import to_array
from poolwatch.parsers.events import MODELS
from poolwatch.parsers.jobs.parser import OPEN_WORK, JobLogParser
from poolwatch.parsers.jobs.wordings import WORDINGS, Wording


class JobLogColumns(ColumnParser, JobLogParser):
    SEPARATOR = "\n...\n"

    def _usual(self, records: Column) -> Iterator[Usual]:
        records = pc.binary_join_element_wise(records, self.SEPARATOR, "")
        for code, wording in WORDINGS.items():
            numbers = pc.indices_nonzero(pc.starts_with(records, code.decode()))
            yield from self._worded(wording, numbers, records.take(numbers).to_pylist())

    def _worded(self, wording: Wording, numbers: Column, texts: list[str]) -> Iterator[Usual]:
        pattern, names, constants, derive = wording
        matches = list(map(pattern.fullmatch, texts))
        tried = [found and derive(found) for found in matches]
        if not any(is_usual := [each is not None for each in tried]):
            return
        model, code = MODELS[constants["kind"]], constants["code"]
        derived = [each for each in tried if each is not None]
        groups = zip(
            *(found.groups() for found in compress(matches, is_usual) if found), strict=True
        )
        texts_of = dict(zip(names, groups, strict=True))
        wanted = (name for name in texts_of if name in model.model_fields and name != "time")
        fields = checked(model, {name: pa.array(texts_of[name], pa.string()) for name in wanted})
        for name in set[str]().union(*derived):
            values = map(dict.get, derived, repeat(name), texts_of.get(name, repeat(None)))
            column = to_array(model, name, rules(model, name).validate_python(list(values)))
            fields = fields.drop_columns([name] * (name in texts_of)).append_column(name, column)
        constants = constants | {"dag": self._dag if self._is_nodes_log else None}
        job_ids = (texts_of[f"{part}_id"] for part in ("cluster", "proc", "subproc"))
        keys = list(map(self._key, repeat(code), *job_ids, derived))
        own = numbers.filter(is_usual), texts_of["time"], keys
        records = pa.table([*own, pa.repeat(OPEN_WORK.get(code, 0), len(fields))], schema=RECORDS)
        yield Usual(records, model, with_constants(fields, model, constants))
