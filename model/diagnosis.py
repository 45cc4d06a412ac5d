"""Why each kind of job waited at one census, and why each machine stood idle."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from poolwatch.model import shortage
from poolwatch.model.census import Listing, Pool, Row
from poolwatch.model.matching import Definition, Matcher, Outcome, Shape, SlotClass, ad_of, shape_of
from poolwatch.model.mismatch import why_no_match
from poolwatch.model.resources import Resources
from poolwatch.model.shares import Shares

DRAINING = "draining", "drained"
# Scheduler, grid and local jobs need no slot.
_SLOTLESS = 7, 9, 12
_PARALLEL = 11
_HOLDERS = {"gpus_full": "gpu_holder", "memory_full": "memory_holder"}


class Cause(NamedTuple):
    cause: str
    detail: str
    blocked_by: str | None = None
    proven: bool = True
    lapses_at: float | None = None


@dataclass
class Demand:
    """The idle jobs that one submitter has of one shape at one schedd."""

    shape: Shape
    submitter: str
    schedd: str
    records: list[Row] = field(default_factory=list)
    outcomes: dict[Outcome, list[SlotClass]] = field(default_factory=dict)
    suitable: frozenset[str] = frozenset()
    # The slots that are large enough, and of which it cannot be told whether they suit.
    undecided: frozenset[str] = frozenset()
    cause: Cause | None = None

    @property
    def jobs(self) -> int:
        return sum(each["last_proc_id"] - each["proc_id"] + 1 for each in self.records)

    @property
    def could_run(self) -> bool:
        """Whether more room is all that it needs."""
        return bool(self.suitable) and (not self.cause or self.cause.cause not in _NOT_FOR_ROOM)


_NOT_FOR_ROOM = "deferred", "user_limit", "schedd_limit"


def size_of(slot: Row) -> Resources:
    return Resources(slot["cores"], slot["memory_mb"], slot["gpus"])


def free_on(slot: Row) -> Resources:
    return Resources(slot["free_cores"], slot["free_memory_mb"], slot["free_gpus"])


class Diagnosis:
    def __init__(self, pool: Pool, machines: Listing) -> None:
        self._pool, self._machines, self._slots = pool, machines, machines.records
        self._sizes: dict[Resources, set[str]] = defaultdict(set)
        for name, slot in self._slots.items():
            self._sizes[size_of(slot)].add(name)
        self._free = {
            name: free_on(slot) for name, slot in self._slots.items() if slot["free_cores"]
        }
        self._draining = {n for n, slot in self._slots.items() if slot["state"] in DRAINING}
        self._offline = {n for n, slot in self._slots.items() if slot["state"] == "offline"}
        self.demands = _demands(pool)
        priorities = pool.fresh("priorities")
        self.shares = Shares(priorities.records.values() if priorities else ())
        matcher = Matcher(self._slots, machines.definitions)
        for demand in self.demands:
            demand.outcomes = matcher.outcomes(demand.shape, pool.time)
            demand.suitable = self._large_enough(demand, "suits")
            demand.undecided = self._large_enough(demand, "undecided")
            demand.cause = self._own_limit(demand)
        rivals = [demand for demand in self.demands if demand.could_run]
        self.shares.divide({demand.submitter for demand in rivals})
        for demand in rivals:
            demand.cause = self._lack_of_room(demand, rivals)

    def idle_because(self) -> dict[str, str]:
        """For each slot with free cores while jobs wait, why it takes none of them."""
        waiting = [
            each for each in self.demands if not each.cause or each.cause.cause != "deferred"
        ]
        free = set(self._free) if waiting else set()
        reasons = dict.fromkeys(free, "unwanted")
        # Each reason here replaces those above it.
        for demand in waiting:
            for refusing in demand.outcomes.get("machine_refuses", ()):
                reasons |= dict.fromkeys(free & refusing.slots, "refuses")
        requests: dict[Resources, set[str]] = defaultdict(set)
        for demand in waiting:
            requests[demand.shape.request or Resources()] |= free & demand.suitable
        for names in requests.values():
            reasons |= dict.fromkeys(names, "stranded")
        for request, names in requests.items():
            reasons |= {name: "had_room" for name in names if self._free[name].holds(request)}
        return reasons | dict.fromkeys(free & self._draining, "draining")

    def _large_enough(self, demand: Demand, outcome: Outcome) -> frozenset[str]:
        request = demand.shape.request or Resources()
        too_small = (names for size, names in self._sizes.items() if not size.holds(request))
        slots = (each.slots for each in demand.outcomes.get(outcome, ()))
        return frozenset().union(*slots).difference(*too_small)

    def _own_limit(self, demand: Demand) -> Cause | None:
        """What would hold the jobs back in an empty pool."""
        if (starts_at := demand.shape.number("DeferralTime")) and starts_at > self._pool.time:
            return Cause("deferred", "Its deferral_time has not come.", lapses_at=starts_at)
        if self._slots and not demand.suitable and not demand.undecided:
            detail, whose = why_no_match(
                demand.shape, demand.outcomes, self._slots, self._pool.time
            )
            return Cause(
                "no_match", detail, None if whose == "job" else whose, self._machines.is_whole
            )
        if (ceiling := self.shares.ceiling_reached(demand.submitter)) is not None:
            return Cause("user_limit", f"{demand.submitter} is at a ceiling of {ceiling:,g}.")
        schedds = self._pool.fresh("schedds")
        own = schedds and schedds.records.get(demand.schedd)
        if own and own["running_jobs"] >= (most := own["max_running_jobs"]):
            return Cause("schedd_limit", f"MAX_JOBS_RUNNING is {most:,}.", demand.schedd)
        return None

    def _lack_of_room(self, demand: Demand, rivals: list[Demand]) -> Cause | None:
        request, awake = demand.shape.request, demand.suitable - self._offline
        if not request or not awake or not demand.undecided.isdisjoint(self._free):
            return None
        with_cores = awake & self._free.keys()
        free = [self._free[name] for name in with_cores - self._draining]
        lacked = shortage.on_slots(request, free)
        if lacked == "had_room":
            return self._with_room(demand)
        if held_back := sorted(
            n for n in with_cores & self._draining if self._free[n].holds(request)
        ):
            slot = self._slots[held_back[0]]
            # A slot that drains may hide its START.
            shows_start = "Start" in ad_of(self._machines.definitions[slot["digest"]]["ad"])
            detail = f"{slot['machine']} has room for it, but is draining."
            return Cause("draining", detail, slot["machine"], shows_start)
        if awake <= self._draining:
            return Cause("draining", "All the machines that suit it are draining.")
        is_whole = self._machines.is_whole
        ahead = self.shares.ahead_of(demand.submitter, request.cores)
        for better in ahead:
            if any(r.submitter == better and not r.suitable.isdisjoint(awake) for r in rivals):
                return Cause(
                    "fair_share", self.shares.compared(demand.submitter, better), better, is_whole
                )
        all_busy = f"It fits {self._counted(demand)}, whose cores were claimed."
        column = _HOLDERS.get(lacked, "core_holder")
        holders = Counter(filter(None, (self._slots[name][column] for name in awake)))
        holder = min(holders, key=lambda name: (-holders[name], name), default=None)
        return Cause(
            lacked, _shortage_in_words(lacked, request, free) or all_busy, holder, is_whole
        )

    def _counted(self, demand: Demand) -> str:
        machines = len({self._slots[name]["machine"] for name in demand.suitable})
        return f"{machines:,} machine" + "s" * (machines != 1)

    def _with_room(self, demand: Demand) -> Cause | None:
        """No ad shows the limits of concurrency, nor whether a group may use surplus."""
        is_limited = demand.shape.ad.value("ConcurrencyLimits") or self.shares.has_groups
        if is_limited or "." in demand.submitter or demand.shape.number("JobUniverse") == _PARALLEL:
            return None
        return Cause(
            "next_cycle", f"It fits {self._counted(demand)}, and one had room.", proven=False
        )


def _demands(pool: Pool) -> list[Demand]:
    demands: dict[tuple[str, str, str], Demand] = {}
    for queue in pool.queues():
        for jobs in queue.records.values():
            shape = shape_of(Definition.of(queue.definitions[jobs["digest"]]))
            if jobs["state"] == "idle" and shape.ad.value("JobUniverse") not in _SLOTLESS:
                key = jobs["digest"], jobs["submitter"], jobs["schedd"]
                demands.setdefault(key, Demand(shape, *key[1:])).records.append(jobs)
    return list(demands.values())


def _shortage_in_words(lacked: str, request: Resources, free: list[Resources]) -> str | None:
    with_cores = [slot for slot in free if slot.cores >= request.cores]
    elsewhere = "and the most that is free beside enough cores is"
    match lacked:
        case "gpus_full":
            most = max(slot.gpus for slot in with_cores)
            asked = f"{request.gpus:g} GPU" + "s" * (request.gpus != 1)
            if not most:
                return f"It asks for {asked}, and no machine with enough free cores has one free."
            return f"It asks for {asked}, {elsewhere} {most:g}."
        case "memory_full":
            most = max(slot.memory_mb for slot in with_cores if slot.gpus >= request.gpus)
            return f"It asks for {request.memory_mb:,.0f} MB, {elsewhere} {most:,.0f} MB."
        case "fragmented":
            most, total = max(slot.cores for slot in free), sum(slot.cores for slot in free)
            return (
                f"It asks for {request.cores:g} cores, and no machine has more than {most:g}"
                f" of the {total:,g} that are free."
            )
    return None
