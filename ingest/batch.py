"""What moves from a source to a sink in one step."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from poolwatch.parsers.events import Event, Family

if TYPE_CHECKING:
    import pyarrow as pa

FULL_EVENTS = 20_000
# Nearly one of DuckDB's row groups of 122,880. It would write again one that is half empty, or the
# start of a second, and leave the first copy's blocks unused in the file.
FULL_ROWS = 100_000
FULL_BYTES = 64 * 1024 * 1024


@dataclass
class Batch:
    events: list[Event] = field(default_factory=list)
    # What to remember once the events are safe, by key. None forgets the key.
    checkpoints: dict[str, str | None] = field(default_factory=dict)
    # More events, which the workers of `load` have already made into Arrow tables.
    tables: list[tuple[Family, "pa.Table"]] = field(default_factory=list)
    # How much log they came from.
    log_bytes: int = field(default=0, compare=False)

    def extend(self, other: "Batch") -> None:
        self.log_bytes += other.log_bytes
        self.checkpoints |= other.checkpoints
        self.events += other.events
        self.tables += other.tables

    def distinct(self, first: str, *others: str) -> set[tuple[Any, ...]]:
        """The values that these fields have together, in the events that have the first."""
        rows = [event.__dict__ for event in self.events]
        for _, table in self.tables:
            if first in table.column_names and table[first].null_count < len(table):
                names = [name for name in (first, *others) if name in table.column_names]
                rows += table.group_by(names).aggregate([]).to_pylist()
        return {tuple(map(row.get, (first, *others))) for row in rows if row.get(first)}

    @property
    def is_full(self) -> bool:
        rows = sum(table.num_rows for _, table in self.tables)
        return len(self.events) >= FULL_EVENTS or rows >= FULL_ROWS or self.log_bytes >= FULL_BYTES


class Sink(Protocol):
    def write(self, batch: Batch) -> None:
        """Make the events safe, and only then (or in the same transaction) the checkpoints."""
