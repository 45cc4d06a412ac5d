"""Works out a period's bill: its own usage, and what has changed in the closed periods before."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from decimal import Decimal
from fractions import Fraction

import duckdb

from poolwatch.answers.bills import doubts, money
from poolwatch.answers.bills.bill import Basis, Bill, Item, Line, Part, Unpriced
from poolwatch.answers.bills.ledger import Ledger
from poolwatch.answers.bills.tariff import Priced, tariff
from poolwatch.answers.bills.terms import MEASURE_PER_UNIT, Terms
from poolwatch.answers.names import known_name
from poolwatch.answers.period import Period
from poolwatch.answers.report import Reports
from poolwatch.answers.wording import amount, listed
from poolwatch.parsers.errors import QueryError
from poolwatch.queries.statements import Row, rows, set_variables

Session = duckdb.DuckDBPyConnection
MAX_NAMED = 3


def bill_of(session: Session, period: Period, terms: Terms, part: Part, now: float) -> Bill:
    """The stored bill if the period is closed, or else the bill as it stands now."""
    ledger = Ledger(rows(session, "bills/closed"))
    whole = ledger.bill_for(period) or _draw_up(session, ledger, period, terms, part, now)
    bill = whole.only(part)
    if part.group and not (bill.lines or bill.bases):
        known_name(session, "group", part.group)
    return bill


def stored_bill(session: Session, number: int, part: Part) -> Bill:
    for bill in Ledger(rows(session, "bills/closed")).on_record:
        if bill.number == number:
            return bill.only(part)
    raise QueryError(f"no bill has the number {number}; the view `bills` lists them")


def _draw_up(
    session: Session, ledger: Ledger, period: Period, terms: Terms, part: Part, now: float
) -> Bill:
    """Only the usage in `part` must have a price."""
    terms = terms.model_copy(update={"grouping": rows(session, "bills/grouping")[0]})
    own, closed = Priced(period, terms), ledger.adjusted_on(period, terms)
    usage = _usage(session, [own, *closed])
    shown = [row for row in usage[period.since] if part.has(row["pool"], row["acct_group"])]
    _require_prices(shown, period)
    lines, set_apart = _lines(own, usage[period.since], {}), []
    for priced in closed:
        used = usage[priced.period.since]
        lines += _lines(priced, used, ledger.billed_for(priced.period))
        set_apart += _unpriced(priced.period, used)
    bases = _bases([*usage[period.since], *_not_billed(session, own)])
    set_variables(session, terms.variables)
    bill = Bill(
        period=period,
        terms=terms,
        lines=lines,
        bases=bases,
        completeness=Reports(session, period, None, [None]).completeness(now),
        is_over=period.until <= now,
        overlaps=[bill.period for bill in ledger.overlapping(period)],
        left_open=ledger.left_open_before(period),
        set_apart=set_apart,
    )
    bill.doubts = list(doubts.of_bill(session, bill, ledger))
    return bill


def _usage(session: Session, periods: list[Priced]) -> dict[float, list[Row]]:
    """By the start of each period. Periods that see runs alike share one pass over them."""
    passes = defaultdict(list)
    for priced in periods:
        passes[frozenset(priced.terms.variables.items())].append(priced)
    usage = defaultdict(list)
    for variables, alike in passes.items():
        set_variables(session, dict(variables))
        for row in rows(session, "bills/usage", tariff=tariff(alike)):
            usage[row["period"]].append(row)
    return usage


def _lines(priced: Priced, usage: list[Row], billed: Mapping[Item, Decimal]) -> list[Line]:
    """A line for each item whose usage differs from what has been billed."""
    used: dict[Item, Decimal] = defaultdict(Decimal)
    for row in usage:
        if row["price"] is not None:
            names = row["pool"], row["acct_group"], row["owner"], row["resource"]
            used[Item(*names, Decimal(row["price"]))] += row["measure"]
    by_group = defaultdict(list)
    for item in {**used, **billed}:
        by_group[item.pool, item.acct_group].append(item)
    return [line for own in by_group.values() for line in _of_group(priced, own, used, billed)]


def _of_group(
    priced: Priced, items: list[Item], used: Mapping[Item, Decimal], billed: Mapping[Item, Decimal]
) -> Iterator[Line]:
    """A group's amount for a period is rounded once. Adjustments keep it so."""
    decimals, nothing = priced.terms.currency_decimals, Decimal()
    due, paid = (
        money.rounded(sum((i.cost(measures.get(i, nothing)) for i in items), Fraction()), decimals)
        for measures in (used, billed)
    )
    differences = {item: used.get(item, nothing) - billed.get(item, nothing) for item in items}
    changed = {item: measure for item, measure in differences.items() if measure}
    costs = [item.cost(measure) for item, measure in changed.items()]
    for item, share in zip(changed, money.shared_out(due - paid, costs, decimals), strict=True):
        yield Line(
            period=priced.period,
            currency=priced.terms.currency,
            measure=changed[item],
            amount=share,
            **item._asdict(),
        )


def _unpriced(period: Period, usage: list[Row]) -> list[Unpriced]:
    return [
        Unpriced.model_validate(row | {"period": period})
        for row in usage
        if row["measure"] and row["price"] is None
    ]


def _require_prices(usage: list[Row], period: Period) -> None:
    alike = defaultdict(list)
    for row in usage:
        if row["measure"] and row["price"] is None:
            alike[row["resource"], row["acct_group"]].append(row)
    named = []
    for (resource, group), own in list(alike.items())[:MAX_NAMED]:
        hours = float(sum(row["measure"] for row in own)) / MEASURE_PER_UNIT[resource]
        at, machine = min((row["first_use"] for row in own), key=lambda use: use[0])
        named.append(
            f"{resource} for {group or 'an unknown group'} ({amount(hours)} hours, first on"
            f" {period.local(at):%Y-%m-%d} on {machine or 'an unknown machine'})"
        )
    if named:
        raise QueryError(
            f"no rate covers this usage in {period.label}: {listed(named, len(alike))};"
            ' add [[rates]] for it to the settings, with "0" if it is free'
        )


def _not_billed(session: Session, priced: Priced) -> Iterator[Row]:
    """What a statement gives apart: work in other pools, and what only users' logs show."""
    period, terms = priced.period, priced.terms
    since, until = period.edges
    if not terms.charge_flocked_work:
        set_variables(session, terms.variables)
        yield from rows(session, "bills/flocked", since=since, until=until)
    if terms.admin_logs_only:
        set_variables(session, terms.variables | {"admin_logs_only": "false"})
        yield from rows(session, "bills/left_out", since=since, until=until)


def _bases(usage: list[Row]) -> list[Basis]:
    sums: dict[tuple[str, str | None], Counter[str]] = defaultdict(Counter)
    for row in usage:
        known = {name: hours for name, hours in row["basis"].items() if hours}
        sums[row["pool"], row["acct_group"]].update(known)
    return [Basis(pool=pool, acct_group=group, **hours) for (pool, group), hours in sums.items()]
