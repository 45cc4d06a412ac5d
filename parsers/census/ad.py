"""A ClassAd as text. Only HTCondor's own library evaluates one."""

import re
from collections.abc import Iterable, KeysView
from functools import lru_cache
from typing import Any, NamedTuple, Self

from poolwatch.parsers.core.classads import literal

_ASSIGNMENT = re.compile(r"^\ufeff?[ \t]*(\w+) = (.*\S)", re.MULTILINE)
_STRING = re.compile(r'"(?:\\"|[^"])*+"')
_REFERENCE = re.compile(r"(?<![\w.])(?:(my|target|other)\.)?([a-z_]\w*+)(?!\s*\()")
_KEYWORDS = {"true", "false", "undefined", "error", "is", "isnt"}
_EXPRESSION = re.compile(r"/Expr\((.*)\)/", re.DOTALL)


class References(NamedTuple):
    """Names in lower case. One without MY or TARGET is in both, unless the ad itself has it."""

    own: frozenset[str]
    others: frozenset[str]


class Ad:
    """Names ignore case."""

    def __init__(self, assignments: Iterable[tuple[str, str]]) -> None:
        self._assignments = {name.lower(): (name, text) for name, text in assignments}

    @classmethod
    def from_long(cls, text: str) -> Self:
        return cls(_ASSIGNMENT.findall(text))

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        return cls(_assignments(values))

    @property
    def names(self) -> KeysView[str]:
        return self._assignments.keys()

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._assignments

    def assign(self, name: str, expression: object) -> None:
        self._assignments[name.lower()] = name, str(expression)

    def remove(self, name: str) -> None:
        del self._assignments[name.lower()]

    def expression(self, name: str) -> str | None:
        return self._assignments.get(name.lower(), (None, None))[1]

    def value(self, name: str) -> Any:
        """An expression stays text."""
        return literal(self.expression(name) or "undefined")

    def require(self, *names: str) -> None:
        if missing := [name for name in names if name not in self]:
            raise ValueError(
                f"the ad lacks {', '.join(missing)}; dump whole ads, with -long or -json"
            )

    def references(self, names: Iterable[str]) -> References:
        """All that evaluating these attributes can read, themselves included."""
        own, others = set(), set()
        pending = [name.lower() for name in names]
        while pending:
            if (name := pending.pop()) not in own:
                own.add(name)
                for scope, used in _references_in(self.expression(name) or ""):
                    if scope in ("", "my"):
                        pending.append(used)
                    if scope != "my" and (scope or used not in self._assignments):
                        others.add(used)
        return References(frozenset(own), frozenset(others))

    def lines(self, names: Iterable[str]) -> str:
        """Those of the names, in lower case, that it has."""
        kept = sorted(self._assignments.keys() & names)
        return "\n".join(" = ".join(self._assignments[name]) for name in kept)


@lru_cache(maxsize=4096)
def _references_in(expression: str) -> set[tuple[str, str]]:
    found = _REFERENCE.findall(_STRING.sub("", expression).lower())
    return {(scope, name) for scope, name in found if name not in _KEYWORDS}


def quoted(text: str) -> str:
    return '"' + text.replace('"', '\\"') + '"'


def _assignments(values: dict[str, Any]) -> list[tuple[str, str]]:
    return [(name, _expression(value)) for name, value in values.items() if name.isidentifier()]


def _expression(value: Any) -> str:
    """On one line, so that no value can pass for a further attribute."""
    match value:
        case str():
            line = " ".join(value.splitlines())
            return found[1] if (found := _EXPRESSION.fullmatch(line)) else quoted(line)
        case list():
            return "{ " + ",".join(map(_expression, value)) + " }"
        case dict():
            items = map(" = ".join, _assignments(value))
            return "[ " + "; ".join(items) + " ]"
    return "undefined" if value is None else str(value).lower()
