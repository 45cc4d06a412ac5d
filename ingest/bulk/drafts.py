"""Events that are not yet objects. `load` validates them a column at a time, which is quicker."""

from array import array
from typing import Any

from poolwatch.parsers.core.base import Fields, Parser

# What a row has to itself besides its id. `content` is an index, `time` is Unix time, and
# `position` means something only in the negotiator's events.
NUMBERS = ("content", "time", "source_offset", "position")


class Block:
    """Events that one pattern matched. Their ids are 16 bytes, and their times Unix times."""

    def __init__(self, groups: list[str], constants: dict[str, Any]) -> None:
        self.constants = constants
        self._names = [*groups, "id", "time", "source_offset"]
        # For each event in turn: the values of those names, its file's fields, and any others.
        self.cells: list[Any] = []
        self.files: list[dict[str, Any]] = []
        self.others: list[dict[str, Any]] = []

    def columns(self) -> dict[str, list[Any]]:
        """Leaves out the constants, and what `shared` gives."""
        width, count = len(self._names), len(self.files)
        columns = {name: self.cells[place::width] for place, name in enumerate(self._names)}
        for rows in (self.others,) if self.shared() else (self.files, self.others):
            for name in set[str]().union(*rows):
                otherwise = columns.get(name) or [None] * count
                columns[name] = list(map(dict.get, rows, [name] * count, otherwise))
        return columns

    def shared(self) -> dict[str, Any]:
        """The file's fields, if all the events are of one."""
        return self.files[0] if self.files[0] is self.files[-1] else {}


class Drafts:
    """Blocks by job event code, and rows: an id, NUMBERS, and a content that rows can share."""

    def __init__(self) -> None:
        self.blocks: dict[int, Block] = {}
        self.ids = bytearray()
        self.numbers = array("q")
        self.contents: list[dict[str, Any]] = []
        # What an event that was kept as an object has already told the follower or the sink.
        self.reported: set[str] = set()


class DraftingParser(Parser):
    """Puts most events into `drafts`, unvalidated. If one proves invalid, parse again without."""

    drafts: Drafts

    def _add_event(self, fields: Fields, digest: bytes, instant: int, offset: int) -> None:
        drafts = self.drafts
        # Guessed times are warned of and nodes logs are followed, which takes one object of each.
        if fields.get("guessed") or "nodes_log" in fields:
            news = repr([fields.get(name) for name in ("source", "guessed", "nodes_log", "owner")])
            if news not in drafts.reported:
                drafts.reported.add(news)
                return super()._add_event(fields, digest, instant, offset)
        drafts.ids += digest
        drafts.numbers.fromlist([len(drafts.contents), instant, offset, fields.get("position", 0)])
        drafts.contents.append(fields)
        return None
