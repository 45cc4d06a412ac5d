"""A quicker way through job logs: the shortcuts' matches go straight into columns."""

from poolwatch.ingest.bulk.drafts import Block, DraftingParser
from poolwatch.parsers.core.base import Fields, abridged
from poolwatch.parsers.core.context import Context
from poolwatch.parsers.core.state import ParserState
from poolwatch.parsers.ids import record_id
from poolwatch.parsers.jobs.parser import OPEN_WORK, JobLogParser
from poolwatch.parsers.jobs.shortcuts import SHORTCUTS, Unusual


class DraftingJobLogParser(DraftingParser, JobLogParser):
    def __init__(self, context: Context, state: ParserState) -> None:
        super().__init__(context, state)
        self._file = {**self._common, "dag": self._dag if self._is_nodes_log else None}
        self._named: set[tuple[object, object]] = set()

    def _parse(self, record: bytes, offset: int) -> None:
        state, shortcut = self.state, SHORTCUTS.get(record[:3])
        if not shortcut or 0 in record:
            return super()._parse(record, offset)
        pattern, names, constants, derive = shortcut
        if not (found := pattern.fullmatch(record.decode(errors="replace"))):
            return super()._parse(record, offset)
        try:
            derived = derive(found) if derive else {}
        except Unusual:
            return super()._parse(record, offset)
        if "nodes_log" in derived and self._is_news(derived):
            return super()._parse(record, offset)

        groups, code = found.groups(), constants["code"]
        instant, guess = self.clock.resolve_text(groups[3], offset)
        if guess:
            fields = {**dict(zip(names, groups, strict=True)), **constants, **derived}
            return self._emit_job(fields, (instant, guess), offset)
        key = self._key(code, groups[0], groups[1], groups[2], derived)
        counts, short = self._counts_at(instant), abridged(key)
        ordinal = counts.get(short, 0)
        counts[short], state.damaged_in_a_row = ordinal + 1, 0
        digest = record_id(self._scope, key, instant, ordinal)
        blocks = self.drafts.blocks
        block = blocks.get(code) or blocks.setdefault(code, Block(names, constants))
        block.cells += groups
        block.cells += digest, instant, offset
        block.files.append(self._file)
        block.others.append(derived)
        if code in OPEN_WORK:
            state.open_work = max(0, state.open_work + OPEN_WORK[code])
        return None

    def _is_news(self, ad: Fields) -> bool:
        """The first to name a nodes log must become an event, for its DAG to be followed."""
        before = len(self._named)
        self._named.add((ad["nodes_log"], ad.get("owner")))
        return len(self._named) > before
