"""Rates in the form that the macro `charges` takes."""

import json
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from poolwatch.answers.bills.terms import MEASURE_PER_UNIT, REQUIRED, Rate, Terms
from poolwatch.answers.period import Period
from poolwatch.queries.statements import Row


class Priced(NamedTuple):
    """A period, and what to price it by."""

    period: Period
    terms: Terms
    # They count only for usage that must have a price, and has none in the terms.
    spare_rates: Sequence[Rate] = ()


def tariff(periods: Sequence[Priced]) -> str:
    return json.dumps([stretch for priced in periods for stretch in _stretches(priced)])


def _stretches(priced: Priced) -> Iterator[Row]:
    """The period, cut wherever a rate begins or ends."""
    period = priced.period
    offers = [
        (rate, *rate.span(period.zone), resource, price)
        for rates, resources in (
            (priced.terms.rates, MEASURE_PER_UNIT),
            (priced.spare_rates, REQUIRED),
        )
        for rate in rates
        for resource, price in rate.prices.items()
        if resource in resources
    ]
    edges = {edge for _, since, until, *_ in offers for edge in (since, until)}
    cuts = sorted(edge for edge in edges if period.since < edge < period.until)
    for start, end in pairwise([period.since, *cuts, period.until]):
        yield {
            "period": period.since,
            "since": start,
            "until": end,
            "charge_lost_work": priced.terms.charge_lost_work,
            "charge_flocked_work": priced.terms.charge_flocked_work,
            "prices": [
                {"resource": resource, "for_group": rate.group, "machines": rate.machines}
                | {"price": f"{price:f}"}
                for rate, since, until, resource, price in offers
                if since <= start < until
            ],
        }
