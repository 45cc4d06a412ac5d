"""The closed bills, and what they mean for another period."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from itertools import pairwise

from poolwatch.answers.bills.bill import Bill, Item
from poolwatch.answers.bills.tariff import Priced
from poolwatch.answers.bills.terms import Rate, Terms, midnight
from poolwatch.answers.period import Period
from poolwatch.queries.statements import Row


class Ledger:
    def __init__(self, stored: Iterable[Row]) -> None:
        """`stored` are the rows of bills/closed.sql, in the order of closing."""
        self.on_record = [
            Bill.model_validate_json(row["bill"]).model_copy(
                update={"number": row["number"], "voided_at": row["voided_at"]}
            )
            for row in stored
        ]
        self._bills = [bill for bill in self.on_record if not bill.voided_at]

    @property
    def latest(self) -> Bill:
        """The last to be closed. Any other may have had adjustments on a later bill."""
        return self._bills[-1]

    def overlapping(self, period: Period) -> list[Bill]:
        return [
            bill
            for bill in self._by_time()
            if bill.period.since < period.until and period.since < bill.period.until
        ]

    def bill_for(self, period: Period) -> Bill | None:
        """A month that was closed in one zone is closed in any."""
        for bill in self.overlapping(period):
            own = bill.period
            if own.label == period.label or (own.since, own.until) == (period.since, period.until):
                return bill
        return None

    def adjusted_on(self, period: Period, today: Terms) -> list[Priced]:
        """The closed periods whose next open one this is: they lead up to it without a break."""
        if self.overlapping(period):
            return []
        final = midnight(today.adjust_since or date(1970, 1, 1), period.zone)
        by_end = {bill.period.until: bill.period for bill in self._bills}
        leading, edge = [], period.since
        while edge in by_end and edge > final:
            leading.append(self.priced(by_end[edge], today))
            edge = by_end[edge].since
        return leading[::-1]

    def left_open_before(self, period: Period) -> list[tuple[float, float]]:
        if self.overlapping(period):
            return []
        earlier = [bill.period for bill in self._by_time() if bill.period.until <= period.since]
        pairs = pairwise([*earlier, period])
        return [(one.until, next_.since) for one, next_ in pairs if one.until < next_.since]

    def between_zones(self, period: Period) -> list[tuple[float, float]]:
        """The open stretches between the period and closed neighbours of another zone."""
        if self.overlapping(period):
            return []
        pairs = pairwise(sorted([period, *(b.period for b in self._bills)], key=lambda p: p.since))
        return [
            (one.until, next_.since)
            for one, next_ in pairs
            if period in (one, next_) and one.until < next_.since and one.zone != next_.zone
        ]

    def billed_for(self, period: Period) -> dict[Item, Decimal]:
        """How much of each item has been billed: on the period's own bill, and in adjustments."""
        billed: dict[Item, Decimal] = defaultdict(Decimal)
        for bill in self._bills:
            for line in bill.lines:
                if line.period.since == period.since:
                    billed[line.item] += line.measure
        return billed

    def priced(self, period: Period, today: Terms) -> Priced:
        """A closed bill's terms hold for any part of its period."""
        for bill in self._bills:
            if bill.period.since <= period.since and period.until <= bill.period.until:
                part = period.model_copy(update={"zone": bill.period.zone})
                # To name the currency for the first time is not to change it.
                currency = bill.terms.currency or today.currency
                terms = bill.terms.model_copy(update={"currency": currency})
                return Priced(part, terms, self._spare_rates(bill, today))
        return Priced(period, today)

    def _spare_rates(self, bill: Bill, today: Terms) -> list[Rate]:
        """For late usage that a closed bill has no price for, such as the first job on a GPU.

        They come in the order of closing, so that a price which has been billed stays.
        """
        later = [each.terms for each in self._bills[self._bills.index(bill) + 1 :]]
        alike = [
            terms for terms in (*later, today) if bill.terms.currency in (None, terms.currency)
        ]
        return list(dict.fromkeys(rate for terms in alike for rate in terms.rates))

    def _by_time(self) -> list[Bill]:
        return sorted(self._bills, key=lambda bill: bill.period.since)
