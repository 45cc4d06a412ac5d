"""A bill's sentences."""

from collections.abc import Iterator, Mapping

from poolwatch.answers.bills.bill import Bill
from poolwatch.answers.wording import amount, listed
from poolwatch.reports import words

_ON_CORE_HOURS = {
    "not_charged": "{} core-hours were lost through no fault of the users, and are not charged.",
    "still_running": "{} core-hours are of runs that were still going.",
    "users_word_only": "{} core-hours rest on users' own logs alone.",
    "flocked": "Apart from these, {} core-hours were used in other pools, and are not charged.",
    "memory_unknown": "The memory of {} core-hours is unknown, and is not charged.",
}


def warnings(bill: Bill) -> Iterator[str]:
    """What whoever sends the bill must know first."""
    if bill.voided_at:
        yield "This bill is void: its period was reopened."
    if bill.overlaps:
        closed = [f"{period.label} ({period.zone} time)" for period in bill.overlaps]
        yield (
            f"This is an overview at today's rates, and not to be sent: it overlaps"
            f" {listed(closed[:3], len(closed))}, which had been closed and billed."
        )
    if labels := [period.label for period in bill.emptied]:
        yield f"No usage is left in {listed(labels[:3], len(labels))}, so all of it is credited."
    for edges in bill.left_open:
        since, until = (bill.period.local(edge).isoformat() for edge in edges)
        yield (
            f"The time from {since} to {until} was not closed. Its own bill has its usage, and the"
            " adjustments for the periods before it."
        )
    if any(line.currency != bill.terms.currency for line in bill.lines):
        yield "Adjustments in an earlier currency are given apart, and are not in the totals."
    if labels := list(dict.fromkeys(each.period.label for each in bill.set_apart)):
        yield (
            f"Late usage in {listed(labels[:3], len(labels))} has no rate in that period's"
            " currency. It is set apart, and is in no total."
        )
    if hours := sum(basis.left_out for basis in bill.bases):
        yield (
            f"Only users' own logs show {amount(hours)} core-hours, and the bill does not believe"
            f" those{'' if bill.closed_at else '; with --users-logs it does'}."
        )
    if not (bill.lines or any(basis.used or basis.flocked for basis in bill.bases)):
        yield f"There is no usage to bill in {bill.period.label}."


def on_basis(core_hours: Mapping[str, float]) -> Iterator[str]:
    if used := core_hours.get("used"):
        estimated = amount(core_hours["estimated"]) if core_hours["estimated"] else "none"
        yield f"Of the {amount(used)} core-hours that were used, {estimated} are estimated."
        yield words.confirmation(core_hours["confirmed"] / used)
    for name, sentence in _ON_CORE_HOURS.items():
        if hours := core_hours.get(name):
            yield sentence.format(amount(hours))


def caveats(bill: Bill) -> list[str]:
    """How complete the logs are, for all groups."""
    unfinished = [] if bill.is_over else [words.NOT_OVER]
    return [
        *unfinished,
        *words.on_coverage(bill.completeness),
        *words.on_omissions(bill.completeness),
    ]
