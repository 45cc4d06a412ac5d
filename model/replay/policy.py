"""How a pool is configured, in HTCondor's own words."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, Self

import classad2

from poolwatch.model.resources import Resources
from poolwatch.parsers.errors import ExplainedError

ROOT_GROUP = "<none>"
# The knobs that the replay follows, with HTCondor's defaults. A default gives the knob's type.
DEFAULTS: dict[str, Any] = {
    "GROUP_NAMES": "",
    "GROUP_ACCEPT_SURPLUS": False,
    "GROUP_AUTOREGROUP": False,
    "GROUP_QUOTA_MAX_ALLOCATION_ROUNDS": 3.0,
    "NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION": True,
    "NEGOTIATOR_STRICT_ENFORCE_QUOTA": True,
    "NEGOTIATOR_INTERVAL": 60.0,
    "NEGOTIATOR_CYCLE_DELAY": 20.0,
    "PRIORITY_HALFLIFE": 86_400.0,
    "DEFAULT_PRIO_FACTOR": 1000.0,
    "CONCURRENCY_LIMIT_DEFAULT": math.inf,
    "CLAIM_WORKLIFE": 1200.0,
    "CLAIM_PARTITIONABLE_LEFTOVERS": True,
    "SLOT_WEIGHT": "Cpus",
}
# Each is followed by a group's name.
GROUP_KNOBS: dict[str, type] = {
    "GROUP_QUOTA_DYNAMIC_": float,
    "GROUP_QUOTA_": float,
    "GROUP_ACCEPT_SURPLUS_": bool,
    "GROUP_AUTOREGROUP_": bool,
    "GROUP_PRIO_FACTOR_": float,
}
_AT_LEAST_1 = re.compile("INTERVAL|HALFLIFE|PRIO_FACTOR|ROUNDS")


@dataclass(frozen=True)
class Policy:
    # By names in upper case, since HTCondor ignores their case.
    knobs: Mapping[str, Any] = field(default_factory=dict)
    # These are the accountant's, by submitter.
    factors: Mapping[str, float] = field(default_factory=dict)
    ceilings: Mapping[str, float] = field(default_factory=dict)
    floors: Mapping[str, float] = field(default_factory=dict)

    def __getitem__(self, knob: str) -> Any:
        return self.knobs.get(knob, DEFAULTS[knob])

    def of_group(self, prefix: str, group: str, default: Any = None) -> Any:
        return self.knobs.get(prefix + group.upper(), default)

    def limit(self, name: str) -> float:
        return float(self.knobs.get(f"{name.upper()}_LIMIT", self["CONCURRENCY_LIMIT_DEFAULT"]))

    def factor(self, submitter: str) -> float:
        """The accountant keeps a submitter's factor, so the knobs are only for newcomers."""
        usual = self["DEFAULT_PRIO_FACTOR"]
        of_group = self.of_group("GROUP_PRIO_FACTOR_", self.group_of(submitter), usual)
        return float(self.factors.get(submitter, of_group))

    @cached_property
    def listed_groups(self) -> list[str]:
        """Parents come before their subgroups."""
        return sorted(re.findall(r"[^,\s]+", self["GROUP_NAMES"]), key=str.lower)

    @cached_property
    def groups(self) -> dict[str, str]:
        """By their names in lower case. HTCondor ignores one whose parent is not listed."""
        known: dict[str, str] = {}
        for name in self.listed_groups:
            if "." not in name or name.lower().rpartition(".")[0] in known:
                known.setdefault(name.lower(), name)
        return known

    def group_of(self, submitter: str) -> str:
        """The deepest group on the way to the one that its name claims."""
        path = submitter.lower()
        while path := path.rpartition(".")[0]:
            if path in self.groups:
                return self.groups[path]
        return ROOT_GROUP

    @property
    def weigh(self) -> Callable[[Resources], float]:
        return _weigher(self["SLOT_WEIGHT"])

    def with_knobs(self, changes: Mapping[str, Any]) -> Self:
        """A dynamic quota takes the place of a static one, which HTCondor would prefer to it."""
        outdated = {name.replace("_DYNAMIC_", "_", 1) for name in changes}
        kept = {name: value for name, value in self.knobs.items() if name not in outdated}
        return replace(self, knobs=kept | dict(changes))


def group_knob(name: str) -> tuple[str, str] | None:
    """Its prefix and its group, if it is a knob for one group."""
    prefixes = (prefix for prefix in GROUP_KNOBS if name.upper().startswith(prefix))
    prefix = None if name.upper() in DEFAULTS else next(prefixes, None)
    return (prefix, name[len(prefix) :]) if prefix else None


def knob_value(name: str, text: str) -> Any:
    """Like HTCondor, this takes an expression where a number or a truth value is wanted."""
    knob, of_group = name.upper(), group_knob(name)
    wanted = GROUP_KNOBS[of_group[0]] if of_group else type(DEFAULTS.get(knob, 0.0))
    if knob == "SLOT_WEIGHT":
        _weigher(text)(Resources(1, 1024, 0))
    if wanted is str:
        return text
    value = _evaluated(text, {})
    if wanted is bool:
        if type(value) not in (bool, int):
            raise ExplainedError(f"{name} must be true or false, not {text!r}")
        return bool(value)
    least = 1 if _AT_LEAST_1.search(of_group[0] if of_group else knob) else 0
    most = 1 if "_QUOTA_DYNAMIC_" in knob else 1e15
    if knob == "CLAIM_WORKLIFE" and value == -1:
        return math.inf
    if type(value) not in (int, float) or not least <= value <= most:
        wanted_words = "a fraction from 0 to 1" if most == 1 else f"a number, at least {least}"
        raise ExplainedError(f"{name} must be {wanted_words}, not {text!r}")
    return float(value)


@cache
def _weigher(expression: str) -> Callable[[Resources], float]:
    @cache
    def weigh(size: Resources) -> float:
        weight = _evaluated(expression, dict(zip(("Cpus", "Memory", "GPUs"), size, strict=True)))
        if type(weight) not in (int, float) or not 0 <= weight <= 1e15:
            raise ExplainedError(f"SLOT_WEIGHT may use Cpus, Memory and GPUs, not {expression!r}")
        return float(weight)

    return (lambda size: size.cores) if expression.lower() == "cpus" else weigh


def _evaluated(expression: str, attributes: Mapping[str, float]) -> Any:
    try:
        ad = classad2.ClassAd({name: round(value) for name, value in attributes.items()})
        return classad2.ExprTree(expression).eval(ad)
    except classad2.ClassAdException:
        return None
