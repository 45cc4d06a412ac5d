"""What a request lacked: on slots of known size, or else in a pool known only by its runs."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from poolwatch.model.resources import Resources

# A cause of waiting, or `had_room` if the request lacked nothing.
Shortage = Literal["pool_full", "memory_full", "gpus_full", "fragmented", "had_room"]


class Load(NamedTuple):
    """What a pool's runs held. No log gives its memory or GPUs, but it has at least the `peak`."""

    held: Resources
    peak: Resources
    is_on_static_slots: bool
    # By the quota table; None if the pool has none.
    is_full: bool | None
    is_unclaimed: bool | None


def on_slots(request: Resources, free: Sequence[Resources]) -> Shortage:
    """`free` is what is left on each slot that would take the request if it were empty."""
    with_cores = [slot for slot in free if slot.cores >= request.cores]
    with_gpus = [slot for slot in with_cores if slot.gpus >= request.gpus]
    if any(slot.memory_mb >= request.memory_mb for slot in with_gpus):
        return "had_room"
    if with_gpus:
        return "memory_full"
    if with_cores:
        return "gpus_full"
    is_scattered = request.cores > 1 and sum(slot.cores for slot in free) >= request.cores
    return "fragmented" if is_scattered else "pool_full"


def in_pool(request: Resources, load: Load, *, fits: bool, full_share: float) -> Shortage | None:
    """None if the load cannot tell. `fits` says that some machine is known to take the request."""
    held, peak = load.held, load.peak
    if load.is_unclaimed:
        return "had_room"
    if not peak.cores:
        return "had_room" if load.is_full is False and request.cores <= 1 else None
    if request.gpus and held.gpus and held.gpus + request.gpus > peak.gpus:
        return "gpus_full"
    memory_is_short = not load.is_on_static_slots and (
        held.memory_mb + fits * request.memory_mb >= (1 - full_share) * peak.memory_mb
    )
    if peak.cores - held.cores < max(1, full_share * peak.cores):
        return "pool_full" if fits and load.is_full is None and not memory_is_short else None
    if memory_is_short and held.memory_mb:
        return "memory_full" if fits and held.cores + request.cores <= peak.cores else None
    # Free cores may lie on many machines, and be of no use to a job that needs several.
    return "had_room" if request.cores <= 1 or not held.cores else None
