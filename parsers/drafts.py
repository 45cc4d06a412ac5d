"""Events that are not yet objects. `load` validates them a column at a time, which is quicker."""

from array import array
from typing import Any, NamedTuple

# What a row has to itself besides its id. `content` is an index, `time` is Unix time, and
# `position` means something only in the negotiator's events.
NUMBERS = ("content", "time", "source_offset", "position")


class Block(NamedTuple):
    """Events of one kind, by column. Their ids are 16 bytes, and their times Unix times."""

    constants: dict[str, Any]
    columns: dict[str, list[Any]]


class Drafts:
    """Blocks, and rows. A row is an id, NUMBERS, and a content that repeated lines can share."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.ids = bytearray()
        self.numbers = array("q")
        self.contents: list[dict[str, Any]] = []
        self._news: set[str] = set()

    def add(self, fields: dict[str, Any], digest: bytes, instant: int, offset: int) -> bool:
        """Declines what ingestion acts on: the first to have a guessed time or name a nodes log."""
        if fields.get("guessed") or "nodes_log" in fields:
            news = repr([fields.get(name) for name in ("guessed", "nodes_log", "owner")])
            if news not in self._news:
                self._news.add(news)
                return False
        self.ids += digest
        self.numbers.fromlist([len(self.contents), instant, offset, fields.get("position", 0)])
        self.contents.append(fields)
        return True

    def take_over(self, other: "Drafts") -> None:
        start, known = len(self.numbers), len(self.contents)
        self.blocks += other.blocks
        self.ids += other.ids
        self.numbers += other.numbers
        self.contents += other.contents
        for place in range(start, len(self.numbers), len(NUMBERS)):
            self.numbers[place] += known
