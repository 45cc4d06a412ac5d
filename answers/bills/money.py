"""Exact sums of money, and their one rounding."""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction


def rounded(exact: Fraction, decimals: int) -> Decimal:
    """Halves go up."""
    return _decimal(math.floor(exact * 10**decimals + Fraction(1, 2)), decimals)


def total(amounts: Iterable[Decimal], decimals: int) -> Decimal:
    return sum(amounts, _decimal(0, decimals))


def shared_out(whole: Decimal, parts: Sequence[Fraction], decimals: int) -> list[Decimal]:
    """Round each part down or up, so that they add up to `whole`, which is their sum rounded.

    The parts with the largest remainders go up.
    """
    scaled = [part * 10**decimals for part in parts]
    cents = [math.floor(part) for part in scaled]
    nearest = sorted(range(len(parts)), key=lambda n: cents[n] - scaled[n])
    for n in nearest[: int(whole.scaleb(decimals)) - sum(cents)]:
        cents[n] += 1
    return [_decimal(each, decimals) for each in cents]


def _decimal(cents: int, decimals: int) -> Decimal:
    return Decimal(cents).scaleb(-decimals)
