"""A bill as the plain data that each of its formats shows. Money and quantities are decimals."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction

from poolwatch.answers.bills import money
from poolwatch.answers.bills.bill import Bill, Doubt, Line, Unpriced
from poolwatch.answers.bills.terms import MEASURE_PER_UNIT, Rate
from poolwatch.answers.doctor import is_within
from poolwatch.answers.period import Period
from poolwatch.queries.statements import Row
from poolwatch.reports.bills import notes

QUANTITY_DECIMALS = 6


def document(bill: Bill, pool: str | None, group: str | None) -> Row:
    lines: dict[str | None, list[Line]] = defaultdict(list)
    for line in sorted(bill.lines, key=_order):
        lines[line.acct_group].append(line)
    bases: dict[str | None, Counter[str]] = defaultdict(Counter)
    for basis in bill.bases:
        bases[basis.acct_group].update(basis.model_dump(exclude={"pool", "acct_group"}))
    named = {*lines, *(each.acct_group for each in bill.set_apart)}
    named |= {name for name, basis in bases.items() if basis["used"] or basis["flocked"]}
    names = sorted(named, key=lambda name: (name is None, (name or "").split(".")))
    return {
        "period": _period(bill.period) | {"is_over": bill.is_over},
        "pool": pool,
        "group": group,
        "currency": bill.terms.currency,
        "issuer": bill.terms.issuer,
        "number": bill.number,
        "closed": bill.closed_at is not None and not bill.voided_at,
        "voided_at": bill.voided_at and _iso(bill.period, bill.voided_at.timestamp()),
        "closed_at": bill.closed_at and _iso(bill.period, bill.closed_at.timestamp()),
        "overlaps": [period.label for period in bill.overlaps],
        "charge_lost_work": bill.terms.charge_lost_work,
        "admin_logs_only": bill.terms.admin_logs_only,
        **_sums(bill, bill.lines),
        "groups": [_statement(bill, name, lines[name], bases[name]) for name in names],
        "parents": [
            {"acct_group": name} | family
            for name in _parents(names)
            if is_within(name, group) and (family := _with_subgroups(bill, name))
        ],
        "doubts": [_doubt(doubt, is_for_group=bool(group)) for doubt in bill.doubts],
        "warnings": list(notes.warnings(bill)),
        "caveats": notes.caveats(bill),
    }


def _parents(groups: Iterable[str | None]) -> list[str]:
    """A parent that has no usage of its own has no statement, but it does have a total."""
    paths = [group.split(".") for group in groups if group]
    return sorted({".".join(path[:depth]) for path in paths for depth in range(1, len(path))})


def _statement(bill: Bill, group: str | None, lines: list[Line], basis: Counter[str]) -> Row:
    return {
        "acct_group": group,
        **_sums(bill, lines),
        "number": bill.number and f"{bill.number}/{group or 'unknown'}",
        "lines": [_line(bill, line) for line in lines],
        "subtotals": _subtotals(bill, lines),
        "with_subgroups": _with_subgroups(bill, group),
        "set_apart": [_usage(each) for each in bill.set_apart if each.acct_group == group],
        "rates": [rate.model_dump(mode="json") for rate in _rates_open_to(bill, group)],
        "core_hours": dict(basis),
        "notes": list(notes.on_basis(basis)),
    }


def _subtotals(bill: Bill, lines: list[Line]) -> list[Row]:
    """Of the period's own usage, for each resource and rate."""
    by_rate = defaultdict(list)
    for line in lines:
        if line.period == bill.period:
            by_rate[line.resource, line.rate].append(line)
    return [
        {
            "resource": resource,
            "rate": rate,
            "quantity": money.rounded(
                sum((Fraction(line.measure) for line in own), Fraction())
                / MEASURE_PER_UNIT[resource],
                QUANTITY_DECIMALS,
            ),
            "amount": _sums(bill, own)["amount"],
        }
        for (resource, rate), own in sorted(by_rate.items())
    ]


def _with_subgroups(bill: Bill, group: str | None) -> Row | None:
    """A subgroup has a statement of its own. Its parent's only mentions the sum."""
    within = [line for line in bill.lines if group and is_within(line.acct_group, group)]
    below = [line for line in within if line.acct_group != group]
    return (
        {
            "subgroups": sorted({str(line.acct_group) for line in below}),
            "subgroups_total": _sums(bill, below)["total"],
            "total": _sums(bill, within)["total"],
        }
        if below
        else None
    )


def _sums(bill: Bill, lines: list[Line]) -> Row:
    """Sums in different currencies are never added up."""
    by_currency = defaultdict(list)
    for line in lines:
        by_currency[line.currency].append(line)
    own = by_currency.pop(bill.terms.currency, [])

    def total(some: Iterable[Line]) -> Decimal:
        return money.total((line.amount for line in some), bill.terms.currency_decimals)

    return {
        "amount": total(line for line in own if line.period == bill.period),
        "adjustment": total(line for line in own if line.period != bill.period),
        "total": total(own),
        "other_currencies": [
            {"currency": currency, "adjustment": total(some)}
            for currency, some in by_currency.items()
        ],
    }


def _line(bill: Bill, line: Line) -> Row:
    return {
        "kind": "usage" if line.period == bill.period else "adjustment",
        **_usage(line),
        "rate": line.rate,
        "amount": line.amount,
        "currency": line.currency,
    }


def _usage(used: Line | Unpriced) -> Row:
    quantity = Fraction(used.measure) / MEASURE_PER_UNIT[used.resource]
    return {
        "period": _period(used.period),
        "pool": used.pool,
        "owner": used.owner,
        "resource": used.resource,
        "quantity": money.rounded(quantity, QUANTITY_DECIMALS),
    }


def _doubt(doubt: Doubt, *, is_for_group: bool) -> Row:
    """A doubt can name files and other groups, so one group's bill has only its kind."""
    if is_for_group:
        return {"name": doubt.name.partition(":")[0], "text": "", "remedy": ""}
    return doubt.model_dump()


def _order(line: Line) -> tuple[object, ...]:
    return line.period.since, line.pool, line.owner is None, line.owner, line.resource, -line.rate


def _rates_open_to(bill: Bill, group: str | None) -> list[Rate]:
    """One group's statement does not show what another pays."""
    return [r for r in bill.terms.rates if is_within(group, r.group) and r.holds_in(bill.period)]


def _period(period: Period) -> Row:
    return {
        "label": period.label,
        "timezone": period.zone,
        "start": _iso(period, period.since),
        "end": _iso(period, period.until),
    }


def _iso(period: Period, at: float) -> str:
    return period.local(at).isoformat()
