"""Events that are not yet objects. `load` validates them a column at a time, which is quicker."""

from dataclasses import dataclass, field
from typing import Any

# What each event has to itself, after the index of its content. The id is 16 bytes, the time is
# Unix time, and only the negotiator's events have a position.
ENVELOPE = ("id", "time", "source_offset", "position")
Row = tuple[int, bytes, int, int, int | None]


@dataclass
class Drafts:
    # The other fields. Lines that differ only in their stamps can share them.
    contents: list[dict[str, Any]] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    _news: set[str] = field(default_factory=set)

    def take_over(self, other: "Drafts") -> None:
        known = len(self.contents)
        self.rows += [(row[0] + known, *row[1:]) for row in other.rows]
        self.contents += other.contents

    def add(self, fields: dict[str, Any], digest: bytes, instant: int, offset: int) -> bool:
        """Declines what ingestion acts on: the first to have a guessed time or name a nodes log."""
        if fields.get("guessed") or "nodes_log" in fields:
            news = repr([fields.get(name) for name in ("source", "guessed", "nodes_log", "owner")])
            if news not in self._news:
                self._news.add(news)
                return False
        self.rows.append((len(self.contents), digest, instant, offset, fields.get("position")))
        self.contents.append(fields)
        return True
