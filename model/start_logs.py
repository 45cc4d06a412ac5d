"""What is free on each slot whose size a StartLog gives, as runs come and go."""

from collections import deque
from collections.abc import Iterable
from math import isclose
from typing import NamedTuple

from poolwatch.model.resources import Resources
from poolwatch.model.slots import Room

# A slot that has run nothing for this long may be drained or reserved.
UNUSED_SECONDS = 86_400


class SlotChange(NamedTuple):
    """A slot was made with a `size`, or its runs came to hold `held`."""

    time: float
    slot: int
    size: Resources | None
    held: Resources | None


class KnownSlots(NamedTuple):
    size: Room
    free: Room


class SlotWatch:
    def __init__(self, changes_in_order: Iterable[SlotChange]) -> None:
        self._coming = deque(changes_in_order)
        self._sizes: dict[int, Resources] = {}
        self._uses: dict[int, tuple[float, Resources]] = {}

    def at(self, time: float, busy_cores: float) -> KnownSlots | None:
        """None unless these slots hold all the pool's `busy_cores`. Times must not go back."""
        while self._coming and self._coming[0].time <= time:
            change = self._coming.popleft()
            if change.size:
                self._sizes[change.slot] = change.size
            if change.held:
                self._uses[change.slot] = change.time, change.held
        used = [
            (size, held)
            for slot, (used_at, held) in self._uses.items()
            if (size := self._sizes.get(slot)) and (held.cores or time - used_at <= UNUSED_SECONDS)
        ]
        if not used or not isclose(sum(held.cores for _, held in used), busy_cores, abs_tol=0.01):
            return None
        return KnownSlots(
            Room([size for size, _ in used]), Room([size.less(held) for size, held in used])
        )
