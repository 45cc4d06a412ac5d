"""Any figure of a log may be missing. These pass over what is, as SQL does."""

from collections.abc import Iterable
from typing import Any, TypeVar

T = TypeVar("T")
Comparable = TypeVar("Comparable", bound=Any)


def first(*values: T | None) -> T | None:
    for value in values:
        if value is not None:
            return value
    return None


def least(values: Iterable[Comparable | None]) -> Comparable | None:
    best = None
    for value in values:
        if value is not None and (best is None or value < best):
            best = value
    return best


def greatest(values: Iterable[Comparable | None]) -> Comparable | None:
    best = None
    for value in values:
        if value is not None and (best is None or value > best):
            best = value
    return best


def total(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) if known else None


def minus(value: float | None, taken: float | None) -> float | None:
    return None if value is None or taken is None else value - taken


def at_most(value: float | None, limit: float | None) -> bool:
    """False if either is unknown."""
    return value is not None and limit is not None and value <= limit


def below(value: float | None, limit: float | None) -> bool:
    """False if either is unknown."""
    return value is not None and limit is not None and value < limit


def apart(one: float | None, other: float | None) -> float | None:
    return None if one is None or other is None else abs(one - other)
