"""What a request lacked in a pool that is known only by its runs."""

from typing import NamedTuple

from poolwatch.model.resources import Resources
from poolwatch.model.slots import Shortage


class Load(NamedTuple):
    """What a pool's runs held. No log gives its memory or GPUs, but it has at least the `peak`."""

    held: Resources
    peak: Resources
    is_on_static_slots: bool
    # By the quota table; None if the pool has none.
    is_full: bool | None
    is_unclaimed: bool | None


def shortage(request: Resources, load: Load, *, fits: bool, full_share: float) -> Shortage | None:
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
