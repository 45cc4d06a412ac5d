"""Drafts: the fields of events, kept as columns. These validate quicker than an object each."""

from array import array
from typing import Any

from poolwatch.parsers.core.base import Fields, Parser

# The numbers that are kept for each row. `content` is an index into `Drafts.contents`, `time` is
# Unix time, and `position` is used only by the negotiator's events.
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
        """The values that differ from event to event, by field."""
        width, count = len(self._names), len(self.files)
        columns = {name: self.cells[place::width] for place, name in enumerate(self._names)}
        for rows in (self.others,) if self.shared() else (self.files, self.others):
            for name in set[str]().union(*rows):
                otherwise = columns.get(name) or [None] * count
                columns[name] = list(map(dict.get, rows, [name] * count, otherwise))
        return columns

    def shared(self) -> dict[str, Any]:
        """The fields that come from the file, if all the events are from the same file."""
        return self.files[0] if self.files[0] is self.files[-1] else {}


class Drafts:
    """The commonest job events are in `blocks`, by code. Each other event is a row.

    A row has an id and NUMBERS. Its other fields are in `contents`, which rows can share.
    """

    def __init__(self) -> None:
        self.blocks: dict[int, Block] = {}
        self.ids = bytearray()
        self.numbers = array("q")
        self.contents: list[dict[str, Any]] = []
        # The guessed times and nodes logs for which one real event has been made already.
        self.reported: set[str] = set()


class DraftingParser(Parser):
    """Puts most events into `drafts`, unvalidated. If one proves invalid, parse again without."""

    drafts: Drafts

    def _add_event(self, fields: Fields, digest: bytes, instant: int, offset: int) -> None:
        drafts = self.drafts
        # The warning about guessed times and the DAG watch look only at real events.
        if fields.get("guessed") or "nodes_log" in fields:
            news = repr([fields.get(name) for name in ("source", "guessed", "nodes_log", "owner")])
            if news not in drafts.reported:
                drafts.reported.add(news)
                return super()._add_event(fields, digest, instant, offset)
        drafts.ids += digest
        drafts.numbers.fromlist([len(drafts.contents), instant, offset, fields.get("position", 0)])
        drafts.contents.append(fields)
        return None
