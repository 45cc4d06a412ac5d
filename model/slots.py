"""A pool's slots, and what a request lacks on some of them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import accumulate
from operator import or_
from typing import Literal, TypeVar

from poolwatch.model.resources import Resources

# A set of slots is a number, with a bit for each. Thousands of kinds of job are compared with
# thousands of slots, and one `&` then takes the place of a loop.
SlotSet = int
# A cause of waiting, or `had_room` if the request lacked nothing.
Shortage = Literal["pool_full", "memory_full", "gpus_full", "fragmented", "had_room"]
Key = TypeVar("Key", bound=Hashable)


def sets_by(keys: Iterable[Key]) -> dict[Key, SlotSet]:
    """`keys` has one for each slot, in order."""
    sets: dict[Key, SlotSet] = defaultdict(int)
    for number, key in enumerate(keys):
        sets[key] |= 1 << number
    return sets


def numbers_in(slots: SlotSet) -> Iterator[int]:
    return (number for number, bit in enumerate(reversed(f"{slots:b}")) if bit == "1")


class Amounts:
    """How much of one resource each slot has."""

    def __init__(self, amounts: Iterable[float]) -> None:
        self._sets = dict(sorted(sets_by(amounts).items()))
        self._steps = list(self._sets)
        self._at_least = [*reversed(list(accumulate(reversed(self._sets.values()), or_))), 0]

    def at_least(self, amount: float) -> SlotSet:
        return self._at_least[bisect_left(self._steps, amount)]

    def most(self, among: SlotSet) -> float:
        too_much = bisect_left(self._at_least, True, key=lambda slots: not slots & among)
        return self._steps[too_much - 1] if too_much else 0

    def total(self, among: SlotSet) -> float:
        return sum(amount * (slots & among).bit_count() for amount, slots in self._sets.items())


class Room:
    """What each slot has of all resources."""

    def __init__(self, each: Sequence[Resources]) -> None:
        self.cores = Amounts(slot.cores for slot in each)
        self.memory_mb = Amounts(slot.memory_mb for slot in each)
        self.gpus = Amounts(slot.gpus for slot in each)

    def holding(self, request: Resources) -> SlotSet:
        return (
            self.cores.at_least(request.cores)
            & self.memory_mb.at_least(request.memory_mb)
            & self.gpus.at_least(request.gpus)
        )

    def shortage(self, request: Resources, among: SlotSet) -> Shortage:
        if among & self.holding(request):
            return "had_room"
        if among & self.holding(request._replace(memory_mb=0)):
            return "memory_full"
        if among & self.cores.at_least(request.cores):
            return "gpus_full"
        is_scattered = request.cores > 1 and self.cores.total(among) >= request.cores
        return "fragmented" if is_scattered else "pool_full"
