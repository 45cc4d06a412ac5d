"""A NegotiatorLog by columns. Most lines repeat but for their stamps, and each is read once."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from poolwatch.ingest.bulk.columns import MAX_USUAL_BYTES, RECORDS, ColumnParser, Usual
from poolwatch.ingest.bulk.tables import Column, checked, with_constants
from poolwatch.parsers.core.daemon_log import RUN_ON, TAGS
from poolwatch.parsers.events import MODELS
from poolwatch.parsers.negotiator.lines import LINES, MAY_MATTER, ROOT_GROUP, Line, is_amount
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
        stamps, rests = _split(records.view(pa.binary()), sample)
        texts = rests.dictionary.cast(pa.string())
        for line, chosen, messages, groups in _matches(texts):
            places = pc.index_in(rests.indices, chosen.cast(pa.int32()))
            numbers, places = pc.indices_nonzero(places.is_valid()), places.drop_null()
            model, fields, keys = None, None, pa.nulls(len(chosen), pa.string())
            if line:
                is_expected = self._own.saw_negotiation or line.kind in IN_MATCH_LOG
                if line.adjust or line.kind in CLOSING or not is_expected:
                    continue
                model, keys = MODELS[line.kind], messages
                found = {name: _tidy(name, groups.field(name)) for name in line.pattern.groupindex}
                fields = checked(model, found | {"kind": pa.repeat(line.kind, len(keys))})
                fields = with_constants(fields, model, line.constants).take(places)
            own = numbers, stamps.take(numbers), keys.take(places)
            yield Usual(pa.table([*own, pa.nulls(len(numbers))], schema=RECORDS), model, fields)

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


def _split(lines: Column, sample: str) -> tuple[Column, Column]:
    """The stamps, to the second, and what follows each that has the form of `sample`."""
    is_stamped = pc.match_substring_regex(pc.binary_slice(lines, 0, len(sample) + 1), _STAMP)
    rests = pc.if_else(is_stamped, pc.binary_slice(lines, len(sample) + 1, MAX_USUAL_BYTES), None)
    return pc.binary_slice(lines, 0, len(sample.partition(".")[0])), rests.dictionary_encode()


def _matches(texts: Column) -> Iterator[tuple[Line | None, Column, Column, Column]]:
    """For each line of the table, and then for chatter: which texts, their messages and groups."""
    texts = pc.replace_substring_regex(texts, f"^ *{TAGS}", "", max_replacements=1)
    words = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(texts))
    messages, first_words = pc.binary_join(words, " "), pc.list_element(words, 0)
    present = {"", *pc.unique(first_words).to_pylist()}
    left = pc.indices_nonzero(pc.invert(pc.match_substring_regex(texts, _UNUSUAL)))
    for line in (line for line in LINES if line.word in present):
        alike = left.filter(pc.equal(first_words.take(left), line.word)) if line.word else left
        groups = pc.extract_regex(messages.take(alike), f"^{line.pattern.pattern}$")
        if chosen := alike.filter(groups.is_valid()):
            left = left.filter(pc.invert(pc.is_in(left, chosen)))
            yield line, chosen, messages.take(chosen), groups.drop_null()
    is_chatter = pc.invert(pc.match_substring_regex(messages.take(left), MAY_MATTER))
    yield None, left.filter(is_chatter), None, None


def _tidy(name: str, texts: Column) -> Column:
    texts = pc.if_else(pc.equal(texts, ""), None, texts)
    if is_amount(name):
        numbers = texts.cast(pa.float64())
        return pc.if_else(pc.is_finite(numbers), numbers, None)
    if name == "acct_group":
        return pc.if_else(pc.is_in(texts, pa.array(ROOT_GROUP)), ROOT_GROUP[0], texts)
    return texts
