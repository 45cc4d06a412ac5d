"""Says why no machine would take a job, even if it were empty."""

import re
from collections.abc import Mapping, Sequence

from poolwatch.model.census import Row
from poolwatch.model.matching import Outcome, Shape, SlotClass, at_time, failing_clause
from poolwatch.model.resources import Resources
from poolwatch.model.slots import Room

_UNITS = {"cores": "cores", "memory_mb": "MB of memory", "gpus": "GPUs"}
_OWNER_IS = re.compile(r'(?i)(?:TARGET\.)?Owner (?:==|=\?=|is) "([^"]+)"')


def too_large(request: Resources, sizes: Room) -> str | None:
    for resource, unit in _UNITS.items():
        asked, largest = getattr(request, resource), getattr(sizes, resource).most(~0)
        if asked > largest:
            words = "a GPU" if (asked, resource) == (1, "gpus") else f"{asked:,.0f} {unit}"
            there = f"the largest machine has {largest:,.0f}" if largest else "no machine has any"
            return f"It asks for {words}, and {there}."
    return None


def refusal(
    shape: Shape, outcomes: Mapping[Outcome, list[SlotClass]], slots: Sequence[Row], time: int
) -> tuple[str, str | None]:
    """A sentence, and the machine if the clause that fails is in its START."""
    job, together = at_time(shape.text, time), "No one machine has all that it asks for."
    if refusing := outcomes.get("machine_refuses"):
        last = max(refusing, key=lambda each: each.slots)
        machine = slots[last.slots.bit_length() - 1]["machine"]
        if not (clause := failing_clause(at_time(last.text, time), "Start", [job])):
            return together, None
        owner = _OWNER_IS.fullmatch(clause)
        start = f"takes only {owner[1]}'s jobs" if owner else f"requires {clause}"
        first = min(each.slots & -each.slots for each in refusing).bit_length() - 1
        is_only = slots[first]["machine"] == machine
        others = "" if is_only else " The other machines that it accepts refuse it too."
        return f"{machine}'s START {start}.{others}", machine
    texts = [at_time(each.text, time) for each in outcomes.get("job_refuses", ())]
    if "suits" in outcomes or not (clause := failing_clause(job, "Requirements", texts)):
        return together, None
    is_alone = failing_clause(f"{job}\nAlone = {clause}", "Alone", texts)
    along = "" if is_alone else " along with the clauses before it"
    return f"The job requires {clause}, which no machine meets{along}.", None
