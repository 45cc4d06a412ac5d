"""What a replay is given. Times are Unix times."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from poolwatch.model.resources import Resources
from poolwatch.model.slots import SlotSet


class Slot(NamedTuple):
    machine: str
    size: Resources
    is_partitionable: bool
    # It takes jobs from the first of these times to the second, from the third on, and so on.
    switches: Sequence[float] = (0,)


class Kind(NamedTuple):
    """What alike jobs ask for."""

    request: Resources
    suits: SlotSet
    # Its concurrency limits, with how much it takes of each.
    limits: tuple[tuple[str, float], ...] = ()


class Job(NamedTuple):
    """A job that ran several times is several of these, which are linked."""

    submitter: str
    kind: int
    came_at: float
    # How long it holds its slot.
    seconds: float
    # What really happened. A replay's jobs that are running at its start go on from there.
    started_at: float | None = None
    machine: str | None = None
    # When it was removed or held, if it was still waiting then.
    leaves_at: float | None = None


class Link(NamedTuple):
    """The children come as long after the last parent's end as they really did."""

    parents: Sequence[int]
    children: Sequence[int]


class Work(NamedTuple):
    since: float
    # A schedd starts the jobs of one submitter in this order.
    jobs: Sequence[Job]
    kinds: Sequence[Kind]
    links: Sequence[Link]
    # Each submitter's real priority at the start: its recent use, in slot weights.
    recent_use: Mapping[str, float]
