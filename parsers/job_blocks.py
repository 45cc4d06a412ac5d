"""A quicker way through much of a job log: the shortcuts' matches go straight into columns."""

from poolwatch.parsers.base import Fields, Parsed, abridged
from poolwatch.parsers.context import Context
from poolwatch.parsers.drafts import Block, Drafts
from poolwatch.parsers.events import id_hash
from poolwatch.parsers.job_log import OPEN_WORK, JobLogParser
from poolwatch.parsers.job_shortcuts import SHORTCUTS, Shortcut, Unusual
from poolwatch.parsers.state import ParserState

# A block costs as much as dozens of events.
MIN_BYTES = 32 * 1024
_OWN = ("id", "time", "source_offset", "guessed")


class _Matches:
    """Those of one shortcut."""

    def __init__(self, shortcut: Shortcut) -> None:
        self.shortcut, self.code = shortcut, shortcut.constants["code"]
        # For each in turn, its groups and then the values of _OWN.
        self.cells: list[object] = []
        self.derived: list[Fields] = []

    def as_block(self, common: Fields) -> Block:
        names = [*self.shortcut.names, *_OWN]
        columns = {name: self.cells[place :: len(names)] for place, name in enumerate(names)}
        for name in set[str]().union(*self.derived):
            others = columns.get(name) or [None] * len(self.derived)
            columns[name] = list(map(dict.get, self.derived, [name] * len(others), others))
        return Block(common | self.shortcut.constants, columns)


class DraftingJobLogParser(JobLogParser):
    def __init__(self, context: Context, state: ParserState, drafts: Drafts) -> None:
        super().__init__(context, state)
        self._drafts = drafts
        self._matches: dict[bytes, _Matches] = {}
        self._named: set[tuple[object, object]] = set()

    def feed(self, data: bytes, offset: int, *, final: bool = False) -> Parsed:
        shortcuts = SHORTCUTS if len(data) >= MIN_BYTES and 0 not in data else {}
        self._matches = {code: _Matches(shortcut) for code, shortcut in shortcuts.items()}
        parsed = super().feed(data, offset, final=final)
        common = self._common | {"dag": self._dag if self._is_nodes_log else None}
        self._drafts.blocks += (m.as_block(common) for m in self._matches.values() if m.cells)
        return parsed

    def _parse(self, record: bytes, offset: int) -> None:
        state, matches = self.state, self._matches.get(record[:3])
        if not matches or state.clock.year_guessed:
            return super()._parse(record, offset)
        pattern, _, _, derive = matches.shortcut
        if not (found := pattern.fullmatch(record.decode(errors="replace"))):
            return super()._parse(record, offset)
        try:
            derived = derive(found) if derive else {}
        except Unusual:
            return super()._parse(record, offset)
        if "nodes_log" in derived and self._is_news(derived):
            return super()._parse(record, offset)

        groups, code = found.groups(), matches.code
        instant, guess = self.clock.resolve_text(groups[3], offset)
        key = self._key(code, groups[0], groups[1], groups[2], derived)
        counts, short = self._counts_at(instant), abridged(key)
        ordinal = counts.get(short, 0)
        counts[short], state.damaged_in_a_row = ordinal + 1, 0
        digest = id_hash(f"{self._scope}\n{key}\n{instant}\n{ordinal}").digest()
        matches.cells += groups
        matches.cells += digest, instant, offset, guess
        matches.derived.append(derived)
        if code in OPEN_WORK:
            state.open_work = max(0, state.open_work + OPEN_WORK[code])
        return None

    def _is_news(self, ad: Fields) -> bool:
        """The first to name a nodes log must become an event, for its DAG to be followed."""
        before = len(self._named)
        self._named.add((ad["nodes_log"], ad.get("owner")))
        return len(self._named) > before
