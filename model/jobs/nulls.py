"""Any figure of a log may be missing. These pass over what is, or else give None or False."""

from typing import Any, TypeVar

T = TypeVar("T")
Comparable = TypeVar("Comparable", bound=Any)


def first(*values: T | None) -> T | None:
    for value in values:
        if value is not None:
            return value
    return None


def least(*values: Comparable | None) -> Comparable | None:
    return min(known) if (known := [each for each in values if each is not None]) else None


def greatest(*values: Comparable | None) -> Comparable | None:
    return max(known) if (known := [each for each in values if each is not None]) else None


def total(*values: float | None) -> float | None:
    return sum(known) if (known := [each for each in values if each is not None]) else None


def minus(value: float | None, taken: float | None) -> float | None:
    return None if value is None or taken is None else value - taken


def at_most(value: float | None, limit: float | None) -> bool:
    return value is not None and limit is not None and value <= limit


def below(value: float | None, limit: float | None) -> bool:
    return value is not None and limit is not None and value < limit


def apart(one: float | None, other: float | None) -> float | None:
    return None if one is None or other is None else abs(one - other)
