"""What moves from a source to a sink in one step."""

from dataclasses import dataclass, field
from typing import Protocol

from poolwatch.parsers.events import Event


@dataclass
class Batch:
    events: list[Event] = field(default_factory=list)
    # What to remember once the events are safe, by key. None forgets the key.
    checkpoints: dict[str, str | None] = field(default_factory=dict)


class Sink(Protocol):
    def write(self, batch: Batch) -> None:
        """Make the events safe, and only then (or in the same transaction) the checkpoints."""
