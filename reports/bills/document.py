"""A bill as the plain data that each of its formats shows. Money and quantities are decimals."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction

from poolwatch.queries.bills import money
from poolwatch.queries.bills.bill import Bill, Line
from poolwatch.queries.bills.terms import MEASURE_PER_UNIT, Rate
from poolwatch.queries.doctor import is_within
from poolwatch.queries.period import Period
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
    named = {*lines, *(name for name, basis in bases.items() if basis["used"])}
    names = sorted(named, key=lambda name: (name is None, (name or "").split(".")))
    return {
        "period": _period(bill.period) | {"is_over": bill.is_over},
        "pool": pool,
        "group": group,
        "currency": bill.terms.currency,
        "closed": bill.closed_at is not None,
        "closed_at": bill.closed_at and _iso(bill.period, bill.closed_at.timestamp()),
        "overlaps": [period.label for period in bill.overlaps],
        "charge_lost_work": bill.terms.charge_lost_work,
        "admin_logs_only": bill.terms.admin_logs_only,
        **_sums(bill, bill.lines),
        "groups": [_statement(bill, name, lines[name], bases[name]) for name in names],
        "warnings": list(notes.warnings(bill)),
        "caveats": notes.caveats(bill),
    }


def _statement(bill: Bill, group: str | None, lines: list[Line], basis: Counter[str]) -> Row:
    return {
        "acct_group": group,
        **_sums(bill, lines),
        "lines": [_line(bill, line) for line in lines],
        "rates": [rate.model_dump(mode="json") for rate in _rates_open_to(bill, group)],
        "core_hours": dict(basis),
        "notes": list(notes.on_basis(basis)),
    }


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
    quantity = Fraction(line.measure) / MEASURE_PER_UNIT[line.resource]
    return {
        "kind": "usage" if line.period == bill.period else "adjustment",
        "period": _period(line.period),
        "pool": line.pool,
        "owner": line.owner,
        "resource": line.resource,
        "quantity": money.rounded(quantity, QUANTITY_DECIMALS),
        "rate": line.rate,
        "amount": line.amount,
        "currency": line.currency,
    }


def _order(line: Line) -> tuple[object, ...]:
    return line.period.since, line.pool, line.owner is None, line.owner, line.resource, -line.rate


def _rates_open_to(bill: Bill, group: str | None) -> list[Rate]:
    """One group's statement does not show what another pays."""
    period = bill.period
    return [
        rate
        for rate in bill.terms.rates
        for since, until in [rate.span(period.zone)]
        if is_within(group, rate.group) and since < period.until and period.since < until
    ]


def _period(period: Period) -> Row:
    return {
        "label": period.label,
        "timezone": period.zone,
        "start": _iso(period, period.since),
        "end": _iso(period, period.until),
    }


def _iso(period: Period, at: float) -> str:
    return period.local(at).isoformat()
