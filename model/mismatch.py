"""Says why no machine would take a job, even if it were empty."""

import re
from collections.abc import Mapping, Sequence

from poolwatch.model.census import Row
from poolwatch.model.matching import Outcome, Shape, SlotClass, at_time, failing_clause
from poolwatch.model.resources import Resources

_UNITS = {"cores": "cores", "memory_mb": "MB of memory", "gpus": "GPUs"}
_OWNER_IS = re.compile(r'(?i)(?:TARGET\.)?Owner (?:==|=\?=|is) "([^"]+)"')


def why_no_match(
    shape: Shape, outcomes: Mapping[Outcome, list[SlotClass]], slots: Mapping[str, Row], time: int
) -> tuple[str, str]:
    """A sentence, and whose the failing clause is: `job`, or a machine's name."""
    if shape.request and (size := _too_large(shape.request, list(slots.values()))):
        return size, "job"
    job = at_time(shape.text, time)
    if refusing := outcomes.get("machine_refuses"):
        machines = sorted({slots[name]["machine"] for each in refusing for name in each.slots})
        first = next(
            each for each in refusing if any(slots[n]["machine"] == machines[0] for n in each.slots)
        )
        slot = at_time(first.text, time)
        clause = failing_clause(slot, "Start", [job])
        if not clause:
            return (
                f"No machine that it accepts, such as {machines[0]}, has all that it asks for.",
                "job",
            )
        owner = _OWNER_IS.fullmatch(clause)
        start = f"takes only {owner[1]}'s jobs" if owner else f"requires {clause}"
        others = " The other machines that it accepts refuse it too." * (len(machines) > 1)
        return f"{machines[0]}'s START {start}.{others}", machines[0]
    texts = [at_time(each.text, time) for each in outcomes.get("job_refuses", ())]
    if not (clause := failing_clause(job, "Requirements", texts)):
        return "No one machine has all that it asks for.", "job"
    is_alone = not any(
        failing_clause(f"{job}\nAlone = {clause}", "Alone", [t]) is None for t in texts
    )
    which = "no machine meets" if is_alone else "no machine meets along with the clauses before it"
    return f"The job requires {clause}, which {which}.", "job"


def _too_large(request: Resources, slots: Sequence[Row]) -> str | None:
    for resource, unit in _UNITS.items():
        asked, largest = getattr(request, resource), max(slot[resource] for slot in slots)
        if asked > largest:
            words = "a GPU" if (asked, resource) == (1, "gpus") else f"{asked:,.0f} {unit}"
            there = f"the largest machine has {largest:,.0f}" if largest else "no machine has any"
            return f"It asks for {words}, and {there}."
    return None
