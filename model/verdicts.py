"""The cause behind what the negotiator said of a request, a submitter or a group.

A limit is proven. A rejection does not say whether no machine suits the job or those that do are
busy, so that is inferred from the pool's load.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from poolwatch.model.load import Load, shortage
from poolwatch.model.resources import Resources
from poolwatch.model.slots import Shortage
from poolwatch.model.start_logs import KnownSlots

_LIMITS = {
    "concurrency_limit": "concurrency_limit",
    "user_limit": "user_limit",
    "fair_share": "fair_share",
    "no_quota": "group_limit",
    "capped": "group_limit",
}


class Cycle(NamedTuple):
    started_at: float
    holds_until: float
    load: Load
    slots: KnownSlots | None


class Verdict(NamedTuple):
    """A row of derived_verdicts, with what is known of its job from any time."""

    witness: str
    held_by: str | None
    request: Resources
    fits: bool
    was_refused_with_room: bool


class Finding(NamedTuple):
    cause: str
    proven: bool = False
    was_refused_with_room: bool = False


def causes(
    verdict: Verdict, cycles: Sequence[Cycle], full_share: float
) -> list[tuple[float, float, Finding]]:
    """From when to when each finding held, in the consecutive cycles that gave the verdict."""
    spans: list[tuple[float, float, Finding]] = []
    for cycle in cycles:
        if finding := _weigh(verdict, cycle, full_share):
            goes_on = spans and spans[-1][1:] == (cycle.started_at, finding)
            spans.append(
                (spans.pop()[0] if goes_on else cycle.started_at, cycle.holds_until, finding)
            )
    return spans


def _weigh(verdict: Verdict, cycle: Cycle, full_share: float) -> Finding | None:
    witness, held_by = verdict.witness, verdict.held_by
    may_fit_nothing = witness == "no_free_slot" and not verdict.fits
    lacked = None if witness == "quota_table" else _lacked(verdict, cycle, full_share)
    if may_fit_nothing and not held_by and lacked in ("had_room", "too_large"):
        return Finding("no_match", was_refused_with_room=True)
    # A busy pool hides that a job fits nothing, until it is turned away with room to spare.
    if may_fit_nothing and verdict.was_refused_with_room:
        return Finding("no_match")
    if held_by in _LIMITS:
        return Finding(_LIMITS[held_by], proven=True)
    if cycle.load.is_full:
        return Finding("pool_full", proven=True)
    if held_by == "at_quota":
        return Finding("group_limit", proven=True)
    if witness == "quota_table":
        return None
    if witness == "slot_claimed" and cycle.load.is_on_static_slots:
        return Finding("pool_full")
    if witness == "matched" and lacked == "had_room":
        return Finding("next_cycle")
    # The matches themselves raise the memory in use, so its peak says nothing after them.
    if witness == "matched" and lacked == "memory_full" and not cycle.slots:
        return Finding("unknown")
    return Finding("unknown" if lacked in (None, "had_room", "too_large") else lacked)


def _lacked(
    verdict: Verdict, cycle: Cycle, full_share: float
) -> Shortage | Literal["too_large"] | None:
    request = verdict.request
    if cycle.load.is_full:
        return "pool_full"
    if not cycle.slots:
        return shortage(request, cycle.load, fits=verdict.fits, full_share=full_share)
    suitable = cycle.slots.size.holding(request)
    busy = suitable & ~cycle.slots.free.holding(request)
    # If the negotiator found only claimed slots to suit the job, those with room do not.
    if verdict.witness == "slot_claimed":
        suitable = busy
    # The slots with room may be reserved, and those that would take the job full.
    if busy and busy != suitable:
        return None
    return cycle.slots.free.shortage(request, suitable) if suitable else "too_large"
