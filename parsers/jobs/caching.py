"""A cache for the readers of short lines, which repeat. The plain parser needs it for speed."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Concatenate, ParamSpec, TypeVar

_MAX_LINES = 4096
_MAX_LENGTH = 300

P = ParamSpec("P")
T = TypeVar("T")


def cached_by_line(read: Callable[Concatenate[str, P], T]) -> Callable[Concatenate[str, P], T]:
    cached: Callable[..., T] = lru_cache(_MAX_LINES)(read)

    @wraps(read)
    def choose(line: str, /, *rest: P.args, **named: P.kwargs) -> T:
        return (cached if len(line) <= _MAX_LENGTH else read)(line, *rest, **named)

    return choose
