"""Why each kind of job waited at one census, and why each machine stood idle."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from poolwatch.model import mismatch
from poolwatch.model.census import Listing, Pool, Row
from poolwatch.model.matching import Definition, Matcher, Shape, ad_of, shape_of
from poolwatch.model.resources import Resources
from poolwatch.model.shares import Shares
from poolwatch.model.slots import Room, Shortage, SlotSet, numbers_in, sets_by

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


class Fit(NamedTuple):
    """The slots that would take a shape if empty, those that may, and those that refuse it."""

    suitable: SlotSet
    undecided: SlotSet
    refusing: SlotSet
    # What would hold such jobs back in an empty pool.
    cause: Cause | None


@dataclass
class Demand:
    """The idle jobs that one submitter has of one shape at one schedd."""

    shape: Shape
    submitter: str
    schedd: str
    fit: Fit
    cause: Cause | None
    # Whether more room is all that they need.
    could_run: bool
    records: list[Row] = field(default_factory=list)

    @property
    def jobs(self) -> int:
        return sum(each["last_proc_id"] - each["proc_id"] + 1 for each in self.records)


class Diagnosis:
    def __init__(self, pool: Pool, machines: Listing) -> None:
        self._pool, self._machines = pool, machines
        slots = self._slots = sorted(machines.records.values(), key=lambda slot: slot["machine"])
        self._size = Room([Resources(s["cores"], s["memory_mb"], s["gpus"]) for s in slots])
        self._free = Room(
            [Resources(s["free_cores"], s["free_memory_mb"], s["free_gpus"]) for s in slots]
        )
        states = sets_by(slot["state"] for slot in slots)
        self._draining, self._offline = states["draining"] | states["drained"], states["offline"]
        self._with_cores = self._free.cores.at_least(1) & ~self._offline
        self._matcher = Matcher(slots, machines.definitions)
        self._fit, self._holder = cache(self._find_fit), cache(self._find_holder)
        self._holdings = cache(lambda column: sets_by(slot[column] for slot in slots))
        priorities = pool.fresh("priorities")
        self.shares = Shares(priorities.records.values() if priorities else ())
        self.demands = self._demands()
        self._wanted_by: dict[str, SlotSet] = defaultdict(int)
        rivals = [demand for demand in self.demands if demand.could_run]
        for demand in rivals:
            self._wanted_by[demand.submitter] |= demand.fit.suitable
        self.shares.divide(self._wanted_by)
        for demand in rivals:
            demand.cause = self._lack_of_room(demand)

    def idle_because(self) -> dict[str, str]:
        """For each slot with free cores while jobs wait, why it takes none of them."""
        # Each reason outranks those before it.
        reasons = dict.fromkeys(("unwanted", "refuses", "stranded", "had_room", "draining"), 0)
        unsure = 0
        for demand in self.demands:
            fit, request = demand.fit, demand.shape.request
            if not (fit.cause and fit.cause.cause == "deferred"):
                reasons["unwanted"], reasons["draining"] = self._with_cores, self._draining
                reasons["refuses"] |= fit.refusing
                reasons["stranded"] |= fit.suitable
                reasons["had_room"] |= fit.suitable & self._free.holding(request or Resources())
                unsure |= fit.undecided
        return {
            self._slots[number]["name"]: reason
            for reason, slots in reasons.items()
            for number in numbers_in(slots & self._with_cores & ~unsure)
        }

    def _demands(self) -> list[Demand]:
        demands: dict[tuple[str, str, str], Demand] = {}
        for queue in self._pool.queues():
            for jobs in queue.records.values():
                shape = shape_of(Definition.of(queue.definitions[jobs["digest"]]))
                if jobs["state"] != "idle" or shape.universe in _SLOTLESS:
                    continue
                if (key := (jobs["digest"], jobs["submitter"], jobs["schedd"])) not in demands:
                    fit = self._fit(shape)
                    cause = fit.cause or self._limit(*key[1:])
                    could_run = bool(fit.suitable and not cause)
                    demands[key] = Demand(shape, *key[1:], fit, cause, could_run)
                demands[key].records.append(jobs)
        return list(demands.values())

    def _find_fit(self, shape: Shape) -> Fit:
        time, request, cause = self._pool.time, shape.request or Resources(), None
        outcomes, large = self._matcher.outcomes(shape, time), self._size.holding(request)
        suitable, undecided, refusing = (
            large & sum(each.slots for each in outcomes.get(outcome, ()))
            for outcome in ("suits", "undecided", "machine_refuses")
        )
        if shape.starts_at and shape.starts_at > time:
            cause = Cause("deferred", "Its deferral_time has not come.", lapses_at=shape.starts_at)
        elif shape.starts_at is None and "DeferralTime" in shape.ad:
            suitable, undecided = 0, large
        elif self._slots and not suitable and not undecided:
            size = mismatch.too_large(request, self._size)
            why = (size, None) if size else mismatch.refusal(shape, outcomes, self._slots, time)
            cause = Cause("no_match", *why, proven=self._machines.is_whole)
        return Fit(suitable, undecided, refusing, cause)

    def _limit(self, submitter: str, schedd: str) -> Cause | None:
        if (ceiling := self.shares.ceiling_reached(submitter)) is not None:
            return Cause("user_limit", f"{submitter} is at a ceiling of {ceiling:,g}.")
        schedds = self._pool.fresh("schedds")
        own = schedds and schedds.records.get(schedd)
        if own and own["running_jobs"] >= (most := own["max_running_jobs"]):
            return Cause("schedd_limit", f"MAX_JOBS_RUNNING is {most:,}.", schedd)
        return None

    def _lack_of_room(self, demand: Demand) -> Cause | None:
        request, awake = demand.shape.request, demand.fit.suitable & ~self._offline
        if not request or not awake or demand.fit.undecided & self._with_cores:
            return None
        usable, is_whole = awake & ~self._draining, self._machines.is_whole
        lacked = self._free.shortage(request, usable)
        fits = f"It fits {awake.bit_count():,} slot" + "s" * (awake.bit_count() != 1)
        if lacked == "had_room":
            may_be_limited = self._may_be_limited(demand)
            room = Cause("next_cycle", f"{fits}, and one had room.", proven=False)
            return None if may_be_limited else room
        if held_back := awake & self._free.holding(request):
            slot = self._slots[held_back.bit_length() - 1]
            # A slot that drains may hide its START.
            shows_start = "Start" in ad_of(self._machines.definitions[slot["digest"]]["ad"])
            detail = f"{slot['machine']} has room for it, but is draining."
            return Cause("draining", detail, slot["machine"], shows_start)
        if not usable:
            return Cause("draining", "All the machines that suit it are draining.")
        for better in self.shares.ahead_of(demand.submitter, request.cores):
            if self._wanted_by[better] & awake:
                detail = self.shares.compared(demand.submitter, better)
                return Cause("fair_share", detail, better, is_whole)
        detail = self._in_words(lacked, request, usable) or f"{fits}, with too few cores free."
        holder = self._holder(_HOLDERS.get(lacked, "core_holder"), usable)
        return Cause(lacked, detail, holder, is_whole)

    def _may_be_limited(self, demand: Demand) -> bool:
        """By what the census does not show: concurrency, surplus, or the weight of the slot."""
        return (
            self.shares.has_groups
            or self.shares.has_ceiling(demand.submitter)
            or "." in demand.submitter
            or bool(demand.shape.ad.value("ConcurrencyLimits"))
            or demand.shape.universe == _PARALLEL
        )

    def _find_holder(self, column: str, among: SlotSet) -> str | None:
        held = {name: (own & among).bit_count() for name, own in self._holdings(column).items()}
        holders = (name for name in held if name and held[name])
        return min(holders, key=lambda name: (-held[name], name), default=None)

    def _in_words(self, lacked: Shortage, request: Resources, among: SlotSet) -> str | None:
        free, elsewhere = self._free, "and the most that is free beside enough cores is"
        match lacked:
            case "gpus_full":
                asked = f"It asks for {request.gpus:g} GPU" + "s" * (request.gpus != 1)
                if most := free.gpus.most(among & free.cores.at_least(request.cores)):
                    return f"{asked}, {elsewhere} {most:g}."
                return f"{asked}, and no machine with enough free cores has one free."
            case "memory_full":
                most = free.memory_mb.most(among & free.holding(request._replace(memory_mb=0)))
                return f"It asks for {request.memory_mb:,.0f} MB, {elsewhere} {most:,.0f} MB."
            case "fragmented":
                return (
                    f"It asks for {request.cores:g} cores, and no machine has more than"
                    f" {free.cores.most(among):g} of the {free.cores.total(among):,g} free."
                )
        return None
