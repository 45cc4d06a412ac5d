"""A NegotiatorLog by columns. Most lines repeat but for their stamps, and each is read once."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from poolwatch.ingest.bulk.columns import MAX_USUAL_BYTES, ColumnParser, Usual
from poolwatch.ingest.bulk.tables import Column, checked, with_constants
from poolwatch.parsers.core.base import abridged
from poolwatch.parsers.core.daemon_log import RUN_ON, TAGS
from poolwatch.parsers.events import MODELS
from poolwatch.parsers.negotiator.lines import LINES, MAY_MATTER, ROOT_GROUP, is_amount
from poolwatch.parsers.negotiator.parser import CLOSING, IN_MATCH_LOG, NegotiatorParser

_STAMP = r"^(\d\d/\d\d/\d\d|\d{4}-\d\d-\d\d) \d\d:\d\d:\d\d(\.\d+)? $"
# Only the plain parser knows all kinds of white space.
_UNUSUAL = rf"[^ -~\r]|{RUN_ON}"


class NegotiatorColumns(ColumnParser, NegotiatorParser):
    SEPARATOR = "\n"

    def _usual(self, records: Column) -> Iterator[Usual]:
        self._origin = self._common["origin"], self._own.saw_negotiation
        prefixes = (self._prefix.match(line or "") for line in records[:100].to_pylist())
        sample = next((prefix[1] for prefix in prefixes if prefix), None)
        if self.context.site.time_format or not sample:
            return
        lines, width = records.view(pa.binary()), len(sample) + 1
        is_stamped = pc.match_substring_regex(pc.binary_slice(lines, 0, width), _STAMP)
        stamps = pc.binary_slice(lines, 0, len(sample.partition(".")[0]))
        rests = pc.if_else(is_stamped, pc.binary_slice(lines, width, MAX_USUAL_BYTES), None)
        rests = rests.dictionary_encode()
        texts = pc.replace_substring_regex(
            rests.dictionary.cast(pa.string()), f"^ *{TAGS}", "", max_replacements=1
        )
        words = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(texts))
        messages, first_words = pc.binary_join(words, " "), pc.list_element(words, 0)
        present = set(pc.unique(first_words).to_pylist())

        def lines_with(chosen: Column, **columns: Column) -> tuple[pa.Table, Column]:
            places = pc.index_in(rests.indices, chosen.cast(pa.int32()))
            numbers, places = pc.indices_nonzero(places.is_valid()), places.drop_null()
            own = {name: values.take(places) for name, values in columns.items()}
            own |= {"number": numbers, "stamp": stamps.take(numbers).cast(pa.string())}
            return pa.table(own | {"work": pa.nulls(len(numbers))}), places

        is_left = pc.invert(pc.match_substring_regex(texts, _UNUSUAL))
        for line in (line for line in LINES if line.word in present or not line.word):
            is_alike = pc.equal(first_words, line.word) if line.word else True
            chosen = pc.indices_nonzero(pc.and_(is_left, is_alike))
            groups = pc.extract_regex(messages.take(chosen), f"^{line.pattern.pattern}$")
            chosen, groups = chosen.filter(groups.is_valid()), groups.drop_null()
            is_left = pc.and_not(is_left, pc.is_in(pa.arange(0, len(texts)), chosen))
            is_expected = self._own.saw_negotiation or line.kind in IN_MATCH_LOG
            if len(chosen) and is_expected and not line.adjust and line.kind not in CLOSING:
                model, keys = MODELS[line.kind], messages.take(chosen)
                short = pa.array(map(abridged, keys.to_pylist()), pa.string())
                own, places = lines_with(chosen, key=keys, abridged=short)
                fields = {name: _tidy(name, groups.field(name)) for name in line.pattern.groupindex}
                fields["kind"] = pa.repeat(line.kind, len(keys))
                table = with_constants(checked(model, fields), model, line.constants)
                yield Usual(own, model, table.take(places))
        chatter = pc.indices_nonzero(
            pc.and_not(is_left, pc.match_substring_regex(messages, MAY_MATTER))
        )
        none = pa.nulls(len(chatter), pa.string())
        yield Usual(lines_with(chatter, key=none, abridged=none)[0])

    def _is_steady(self) -> bool:
        own = self._own
        is_same_log = self._origin == (self._common["origin"], own.saw_negotiation)
        is_within = self.state.open_work == 1 and own.fragment is None and not own.new_file
        return is_same_log and is_within and super()._is_steady()

    def _placed(self, table: pa.Table) -> pa.Table:
        own = self._own
        positions = pc.add(table["source_offset"], own.position_base)
        own.last_position = max(own.last_position, positions[-1].as_py())
        table = table.append_column("log_started", pa.repeat(own.log_started, len(table)))
        return table.append_column("position", positions)


def _tidy(name: str, texts: Column) -> Column:
    texts = pc.if_else(pc.equal(texts, ""), None, texts)
    if is_amount(name):
        numbers = texts.cast(pa.float64())
        return pc.if_else(pc.is_finite(numbers), numbers, None)
    if name == "acct_group":
        return pc.if_else(pc.is_in(texts, pa.array(ROOT_GROUP)), ROOT_GROUP[0], texts)
    return texts
