"""What a census shows of each resource, machine and submitter as a whole."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from poolwatch.model.census import Listing, Row
from poolwatch.model.diagnosis import DRAINING, Diagnosis
from poolwatch.model.matching import ad_of
from poolwatch.model.resources import Resources


class Capacity(NamedTuple):
    resource: str
    installed: float
    claimed: float
    stranded: float
    drained: float
    wanted: float


class Machine(NamedTuple):
    cores: float
    memory_mb: float
    gpus: float
    state: str
    start: str | None
    idle_because: str | None


class Standing(NamedTuple):
    acct_group: str = "<none>"
    priority: float | None = None
    factor: float | None = None
    ceiling: float | None = None
    share: float | None = None
    entitled: float | None = None
    used: float = 0
    wanted: float = 0
    cause: str | None = None


def capacity(
    machines: Listing, diagnosis: Diagnosis, idle_because: Mapping[str, str]
) -> Iterator[Capacity]:
    slots = [slot for slot in machines.records.values() if slot["state"] != "offline"]
    waiting = [(each.jobs, each.shape.request) for each in diagnosis.demands if each.could_run]
    stranded = [
        slot
        for slot in slots
        if slot["state"] not in DRAINING
        and (idle_because.get(slot["name"]) == "stranded" or not slot["free_cores"])
    ]
    for resource in Resources._fields:
        installed, free = sum(slot[resource] for slot in slots), f"free_{resource}"
        yield Capacity(
            resource,
            installed,
            claimed=installed - sum(slot[free] for slot in slots),
            stranded=sum(slot[free] for slot in stranded),
            drained=sum(slot[free] for slot in slots if slot["state"] in DRAINING),
            wanted=sum(jobs * getattr(request, resource) for jobs, request in waiting if request),
        )


def by_machine(machines: Listing, idle_because: Mapping[str, str]) -> dict[str, Machine]:
    slots_of = defaultdict(list)
    for name, slot in sorted(machines.records.items()):
        slots_of[slot["machine"]].append((name, slot))
    return {
        machine: Machine(
            cores=sum(slot["cores"] for _, slot in slots),
            memory_mb=sum(slot["memory_mb"] for _, slot in slots),
            gpus=sum(slot["gpus"] for _, slot in slots),
            state=_state([slot for _, slot in slots]),
            start=_start({machines.definitions[slot["digest"]]["ad"] for _, slot in slots}),
            idle_because=min(filter(None, (idle_because.get(n) for n, _ in slots)), default=None),
        )
        for machine, slots in slots_of.items()
    }


def _state(slots: list[Row]) -> str:
    states = {slot["state"] for slot in slots}
    is_claimed = any(slot["free_cores"] < slot["cores"] for slot in slots)
    if not states.isdisjoint(DRAINING):
        return "draining" if is_claimed else "drained"
    if states in ({"offline"}, {"owner"}):
        return str(states.pop())
    return "claimed" if is_claimed else "unclaimed"


def _start(definitions: set[str]) -> str | None:
    """Slots of one machine may each have their own."""
    starts = sorted(set(filter(None, (ad_of(each).expression("Start") for each in definitions))))
    return " || ".join(f"({each})" for each in starts) if starts[1:] else next(iter(starts), None)


def standings(diagnosis: Diagnosis) -> dict[str, Standing]:
    """A submitter that has never run has no priority yet."""
    shares, waiting = diagnosis.shares, defaultdict[str, Counter[str]](Counter)
    for demand in diagnosis.demands:
        if demand.could_run and demand.shape.request:
            cause = demand.cause.cause if demand.cause else "unknown"
            waiting[demand.submitter][cause] += round(demand.jobs * demand.shape.request.cores)
    found = {name: Standing() for name in waiting} | {
        name: Standing(
            **{field: own[field] for field in ("acct_group", "priority", "factor", "ceiling")},
            share=round(shares.fractions.get(name, 0), 4),
            entitled=round(shares.entitled.get(name, 0), 1),
            used=own["used"],
        )
        for name, own in shares.standings.items()
    }
    for name, cores in waiting.items():
        cause = max(sorted(cores), key=cores.__getitem__)
        found[name] = found[name]._replace(wanted=cores.total(), cause=cause)
    return found
