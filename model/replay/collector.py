"""What is free of each slot."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from poolwatch.model.replay.work import Slot
from poolwatch.model.resources import Resources
from poolwatch.model.slots import SlotSet

# A startd rounds a request for memory up to this.
MEMORY_STEP_MB = 128


class Collector:
    def __init__(self, slots: Sequence[Slot], weigh: Callable[[Resources], float]) -> None:
        self.slots, self.weigh = slots, weigh
        self.free = [slot.size for slot in slots]
        self.present: SlotSet = 0
        self.pool_size = 0.0
        self._by_free_cores: dict[float, SlotSet] = defaultdict(int)
        for number, slot in enumerate(slots):
            self._by_free_cores[slot.size.cores] |= 1 << number
        # A partitionable slot has an ad for each claim, and one for what is left.
        self._ad_weights = Counter(weigh(slot.size) for slot in slots)

    def switch(self, number: int) -> None:
        """A slot comes or goes. Its jobs run on."""
        self.present ^= 1 << number
        weight = self.weigh(self.slots[number].size)
        self.pool_size += weight if self.present >> number & 1 else -weight

    def offers(self) -> SlotSet:
        return self.present & ~self._by_free_cores[0]

    def least_weight(self) -> float:
        return min((weight for weight, ads in self._ad_weights.items() if ads), default=0)

    def best(self, request: Resources, among: SlotSet) -> int | None:
        """By default the negotiator prefers the slot that has the fewest cores."""
        for cores in sorted(self._by_free_cores):
            candidates = self._by_free_cores[cores] & among if cores >= request.cores else 0
            while candidates:
                number = candidates.bit_length() - 1
                if self.has_room(number, request):
                    return number
                candidates ^= 1 << number
        return None

    def has_room(self, number: int, request: Resources) -> bool:
        return self.free[number].holds(request)

    def carve(self, number: int, request: Resources) -> Resources:
        """Gives the size of the claim."""
        size = free = self.free[number]
        if self.slots[number].is_partitionable:
            memory_mb = min(request.memory_mb + -request.memory_mb % MEMORY_STEP_MB, free.memory_mb)
            size = Resources(request.cores, memory_mb, request.gpus)
        self._change(number, free.less(size), size, 1)
        return size

    def give_back(self, number: int, size: Resources) -> None:
        self._change(number, self.free[number].plus(size), size, -1)

    def _change(self, number: int, free: Resources, claim: Resources, more_claims: int) -> None:
        before, self.free[number] = self.free[number], free
        self._by_free_cores[before.cores] ^= 1 << number
        self._by_free_cores[free.cores] ^= 1 << number
        if self.slots[number].is_partitionable:
            self._ad_weights[self.weigh(before)] -= 1
            self._ad_weights[self.weigh(free)] += 1
            self._ad_weights[self.weigh(claim)] += more_claims
