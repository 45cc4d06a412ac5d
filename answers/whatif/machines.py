"""The pool's slots: as the census or the logs show them, and with the changes asked for."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from poolwatch.answers.names import unknown_name
from poolwatch.answers.whatif.inputs import Inputs
from poolwatch.model.matching import Definition, ad_of
from poolwatch.model.replay.work import Slot
from poolwatch.model.resources import Resources
from poolwatch.parsers.census.ad import Ad
from poolwatch.parsers.errors import ExplainedError

MOST_SLOTS = 200_000
# Stands for a machine's memory where no log tells of any.
AMPLE_MB = 2**30
_ATTRIBUTES = {"cores": "Cpus", "memory_mb": "Memory", "gpus": "GPUs"}
_MB_IN = {"": 1, "M": 1, "G": 1024, "T": 1024 * 1024}


class KnownSlot(NamedTuple):
    name: str
    slot: Slot
    # Its ad, if a census saw it.
    definition: Definition | None = None
    # If not, it has at least this size.
    is_measured: bool = True


def slots_of(inputs: Inputs, pool_size: float | None) -> list[KnownSlot]:
    """`pool_size` is the negotiator's count, which includes machines that ran nothing."""
    definitions = {row["digest"]: Definition.of(row) for row in inputs["definitions"].to_pylist()}
    known = []
    for row in inputs["census_slots"].to_pylist():
        definition = definitions[row["digest"]]
        is_partitionable = ad_of(definition.text).value("PartitionableSlot") is True
        slot = Slot(row["machine"], _size(row), is_partitionable, row["switches"])
        known.append(KnownSlot(row["name"], slot, definition))
    logged = inputs["logged_slots"].to_pylist()
    missing = (pool_size or 0) - sum(row["cores"] for row in logged)
    # More machines than the pool ever had at once must have come and gone, as pilots do.
    are_passing = bool(known) or (pool_size and missing < -0.05 * pool_size)
    for row in logged:
        switches = (row["first_at"] - 60, row["last_at"]) if are_passing else (0,)
        slot = Slot(row["machine"], _size(row), row["is_partitionable"], switches)
        known.append(KnownSlot(row["name"], slot, None, row["is_measured"]))
    if logged and missing >= 1 and not are_passing:
        known += _unseen([each.slot for each in known], missing)
    return known


def _size(row: dict[str, float]) -> Resources:
    return Resources(row["cores"], row["memory_mb"] or AMPLE_MB, row["gpus"] or 0)


def _unseen(seen: Sequence[Slot], cores: float) -> Iterator[KnownSlot]:
    [((size, is_partitionable), _)] = Counter(slot[1:3] for slot in seen).most_common(1)
    for number in range(math.ceil(cores / size.cores)):
        own = size._replace(cores=min(size.cores, cores - number * size.cores))
        name = f"(unseen {number + 1})"
        yield KnownSlot(name, Slot(name, own, is_partitionable), None, False)


def changed(
    slots: list[KnownSlot], resize: Iterable[str], add: Iterable[str], remove: Iterable[str]
) -> list[KnownSlot]:
    by_machine: dict[str, list[KnownSlot]] = defaultdict(list)
    for each in slots:
        by_machine[each.slot.machine].append(each)
    for text in resize:
        pattern, _, sizes = text.rpartition(":")
        wanted = _sizes("--resize", sizes if pattern else text)
        for machine in _matching(pattern, by_machine):
            by_machine[machine] = _resized(by_machine[machine], wanted)
    for machine in {machine for pattern in remove for machine in _matching(pattern, by_machine)}:
        del by_machine[machine]
    for text in add:
        count, _, sizes = text.partition(":")
        wanted = _sizes("--add", sizes or text)
        if not count.strip().isdecimal() or int(count) > MOST_SLOTS or "cores" not in wanted:
            raise ExplainedError(f"--add takes a form like 4:cores=64,memory=256G, not {text!r}")
        new = _new_slot(slots, wanted)
        for _ in range(int(count)):
            name = f"(new {len(by_machine)})"
            by_machine[name] = [new._replace(name=name, slot=new.slot._replace(machine=name))]
    return [each for own in by_machine.values() for each in own]


def _matching(pattern: str, machines: Iterable[str]) -> list[str]:
    forms = {machine: (machine.lower(), machine.lower().partition(".")[0]) for machine in machines}
    wanted = pattern.strip().lower()
    if found := [m for m, own in forms.items() if any(fnmatchcase(f, wanted) for f in own)]:
        return found
    raise unknown_name("machine", pattern, forms)


def _sizes(flag: str, text: str) -> dict[str, float]:
    sizes = {}
    for part in text.split(","):
        found = re.fullmatch(
            r"(?i)(?:(cores|cpus|gpus)=(\d{1,5})|memory=(\d{1,9}(?:\.\d+)?)([MGT]?)i?B?)",
            "".join(part.split()),
        )
        if not found:
            raise ExplainedError(f"{flag} takes cores=64, memory=256G and gpus=2, not {part!r}")
        if found[1]:
            sizes["gpus" if found[1].lower() == "gpus" else "cores"] = float(found[2])
        else:
            sizes["memory_mb"] = float(round(float(found[3]) * _MB_IN[found[4].upper()]))
    if sizes.get("cores") == 0:
        raise ExplainedError(f"{flag} needs at least one core; --remove takes a machine away")
    return sizes


def _resized(slots: list[KnownSlot], wanted: dict[str, float]) -> list[KnownSlot]:
    """Static slots keep their cores, so their number changes."""
    model = max(slots, key=lambda each: (each.slot.is_partitionable, each.slot.size))
    size = Resources(*map(sum, zip(*(each.slot.size for each in slots), strict=True)))
    cores = wanted.get("cores", size.cores)
    if not (model.is_measured and model.slot.is_partitionable):
        size = size._replace(memory_mb=size.memory_mb * cores / size.cores)
    size = size._replace(**wanted)
    if model.slot.is_partitionable:
        return [_with_size(model, size)]
    count = max(1, int(cores // model.slot.size.cores))
    part = Resources(cores // count, size.memory_mb / count)
    return [
        _with_size(model, part._replace(gpus=size.gpus // count + (n < size.gpus % count)))
        for n in range(count)
    ]


def _new_slot(slots: list[KnownSlot], wanted: dict[str, float]) -> KnownSlot:
    """Like the pool's commonest kind of machine with or without GPUs, but open to every job."""
    alike = [s for s in slots if bool(s.slot.size.gpus) == bool(wanted.get("gpus"))] or slots
    usual = Counter((each.definition, each.slot.size) for each in alike).most_common(1)
    definition, size = usual[0][0] if usual else (None, Resources(1, AMPLE_MB))
    size = Resources(wanted["cores"], size.memory_mb * wanted["cores"] / size.cores)
    if definition:
        definition = _assigned(definition, {"Start": "true", "Requirements": "true"})
    return _with_size(KnownSlot("", Slot("", size, True), definition), size._replace(**wanted))


def _with_size(known: KnownSlot, size: Resources) -> KnownSlot:
    attributes = {
        prefix + _ATTRIBUTES[resource]: round(amount)
        for resource, amount in size._asdict().items()
        for prefix in ("", "TotalSlot")
    }
    definition = known.definition and _assigned(known.definition, attributes)
    return known._replace(slot=known.slot._replace(size=size), definition=definition)


def _assigned(definition: Definition, attributes: Mapping[str, object]) -> Definition:
    ad = Ad.from_long(definition.text)
    for name, expression in attributes.items():
        ad.assign(name, expression)
    return definition._replace(text=ad.lines(ad.names))
