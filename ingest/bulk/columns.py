"""Parses a block of log by columns, and leaves its unusual records to the plain parser."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from poolwatch.ingest.bulk.tables import Column, with_constants
from poolwatch.ingest.store.arrow import ID_TYPE, TIME_TYPE, Tables
from poolwatch.parsers.core.base import DAMAGE, MAX_KEYS_PER_SECOND, Parsed, Parser, abridged
from poolwatch.parsers.events import family_of
from poolwatch.parsers.ids import record_id

# In a smaller block, the fixed cost of Arrow's kernels outweighs what they save.
MIN_BLOCK_BYTES = 32 * 1024
MAX_USUAL_BYTES = 16 * 1024
# A record's number in its block, and its change to the open work. One without a key is chatter.
_TYPES: list[pa.DataType] = [pa.uint64(), pa.string(), pa.string(), pa.int8()]
RECORDS = pa.schema(zip(("number", "stamp", "key", "work"), _TYPES, strict=True))


class Usual(NamedTuple):
    """The records that one pattern matched."""

    records: pa.Table
    model: type[BaseModel] | None = None
    fields: pa.Table | None = None


class ColumnParser(Parser):
    """Most of its events go to `tables`, and not into what `feed` returns."""

    SEPARATOR: ClassVar[str]
    tables: Tables

    @abstractmethod
    def _usual(self, records: Column) -> Iterator[Usual]:
        """Raises ValueError if any breaks the rules of its model."""

    def _is_steady(self) -> bool:
        """Whether a usual record would change only the clock, the ordinals and the open work."""
        return not (self.state.skipping or self.state.damaged_in_a_row)

    def _placed(self, table: pa.Table) -> pa.Table:
        return table

    def feed(self, data: bytes, offset: int, *, final: bool = False) -> Parsed:
        if len(data) < MIN_BLOCK_BYTES:
            return super().feed(data, offset, final=final)
        pieces: Column = pc.split_pattern(pa.array([data]), self.SEPARATOR).flatten()[:-1]
        sizes = pc.add(pc.binary_length(pieces), len(self.SEPARATOR))
        if b"\0" in data or (pc.max(sizes).as_py() or 0) > MAX_USUAL_BYTES:
            is_odd = pc.or_(pc.greater(sizes, MAX_USUAL_BYTES), pc.match_substring(pieces, "\0"))
            pieces = pc.if_else(is_odd, None, pieces)
        try:
            groups = list(self._usual(pieces.cast(pa.string())))
            records = pa.concat_tables(each.records for each in groups)
        except ValueError:
            return super().feed(data, offset, final=final)
        order, common = pc.sort_indices(records["number"]), dict(self._common)
        records = records.take(order)
        ends = pc.cumulative_sum(sizes).take(records["number"])
        starts = pc.subtract(ends, sizes.take(records["number"]))
        parsed, own = self._in_order(data, offset, final, records, starts, ends)
        own = own.take(pc.sort_indices(order))
        for its_records, model, fields in groups:
            table, own = own[: len(its_records)], own[len(its_records) :]
            if model and fields:
                table = pa.table(
                    table.columns + fields.columns, table.schema.names + fields.schema.names
                )
                table = with_constants(table.filter(table["id"].is_valid()), model, common)
                self.tables += [(family_of(model), self._placed(table))] if table else []
        return parsed

    def _in_order(
        self, data: bytes, offset: int, final: bool, records: pa.Table, starts: Column, ends: Column
    ) -> tuple[Parsed, pa.Table]:
        """The part that depends on earlier records. One that is parsed plainly gets no id here."""
        state, clock, scope = self.state, self.clock, self._scope
        ids: list[bytes | None] = [None] * len(records)
        times, guesses = list[int | None]([None] * len(ids)), list[str | None]([None] * len(ids))
        events, done, chatter, is_steady, known_stamp = [], 0, 0, False, None
        counts: dict[str, int] = {}
        columns = starts, ends, *records.columns[1:]
        rows = zip(range(len(ids)), *(column.to_pylist() for column in columns), strict=True)
        for row, start, end, stamp, key, work in rows:
            if start != done:
                plain = super().feed(data[done:start], offset + done)
                events += plain.events
                done, chatter, known_stamp = done + plain.consumed, chatter + plain.chatter, None
                is_steady = done == start and bool(events) and self._is_steady()
                self._data, self._offset = data, offset
            if not is_steady:
                continue
            if key is None:
                done, chatter = end, chatter + 1
                continue
            if stamp != known_stamp or len(counts) >= MAX_KEYS_PER_SECOND:
                try:
                    instant, guess = clock.resolve_text(stamp, offset + start)
                except DAMAGE:
                    continue
                counts, known_stamp = self._counts_at(instant), stamp if clock.minute else None
                time = instant + clock.correction if guess == "hour" else instant
            ordinal = counts.get(short := abridged(key), 0)
            counts[short], done = ordinal + 1, end
            ids[row] = record_id(scope, key, instant, ordinal)
            times[row], guesses[row] = time, guess
            if work:
                state.open_work = max(0, state.open_work + work)
        rest = super().feed(data[done:], offset + done, final=final)
        own = {
            "id": pa.array(ids, ID_TYPE),
            "time": pa.array(times, pa.timestamp("s", "UTC")).cast(TIME_TYPE),
            "guessed": pa.array(guesses, pa.string()),
            "source_offset": pc.add(starts.cast(pa.int64()), offset),
        }
        parsed = Parsed(events + rest.events, done + rest.consumed, chatter + rest.chatter)
        return parsed, pa.table(own)
