"""The policy that the pool ran with, as far as the logs show it; and the changes to it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from itertools import accumulate
from typing import Any

from poolwatch.answers.names import unknown_name
from poolwatch.answers.whatif.inputs import Inputs
from poolwatch.answers.whatif.jobs import Demand
from poolwatch.answers.whatif.machines import KnownSlot
from poolwatch.model.matching import ad_of
from poolwatch.model.replay.policy import DEFAULTS, GROUP_KNOBS, Policy, group_knob, knob_value
from poolwatch.model.replay.quotas import Quotas
from poolwatch.parsers.errors import ExplainedError
from poolwatch.queries.statements import Row

# With fewer chances to reuse a claim than this, the logs do not show whether the pool does.
TELLING_CHANCES = 20
# Knobs that bear on who runs when, and that the replay does not follow.
UNMODELLED = re.compile(
    r"PREEMPT\w*|RANK|START|SUSPEND|WANT_SUSPEND|MAXJOBRETIREMENTTIME|ALLOW_PSLOT_PREEMPTION"
    r"|MAX_JOBS_\w+|MAX_RUNNING_\w+|CURB_MATCHMAKING|FLOCK_TO|DEFRAG_\w+|CONSUMPTION_\w+"
    r"|GROUP_SORT_EXPR|GROUP_QUOTA_ROUND_ROBIN_RATE|GROUP_DYNAMIC_MACH_CONSTRAINT"
    r"|NEGOTIATOR_(?:CONSIDER_\w+|\w+_JOB_RANK|DEPTH_FIRST|USE_\w+|IGNORE_\w+|\w*CONSTRAINT)"
    r"|NEGOTIATOR_MAX_TIME_\w+|SCHEDD_SLOT_WEIGHT|MODIFY_REQUEST_EXPR_\w+"
    r"|NUM_CPUS|MEMORY|NUM_SLOTS\w*|SLOT_TYPE_\w+"
)


def logged_policy(inputs: Inputs, slots: list[KnownSlot], demand: Demand) -> Policy:
    [habits], groups = inputs["habits"].to_pylist(), inputs["groups"].to_pylist()
    knobs = dict(_group_knobs(groups)) | dict(_limits(inputs, demand))
    if gaps := habits["cycle_gaps"]:
        knobs |= {"NEGOTIATOR_CYCLE_DELAY": gaps[0], "NEGOTIATOR_INTERVAL": gaps[1]}
    if habits["chances_of_reuse"] >= TELLING_CHANCES:
        is_reusing = habits["reuses"] >= habits["chances_of_reuse"] / 4
        knobs |= {} if is_reusing else {"CLAIM_WORKLIFE": 0.0}
    if weight := slot_weight(slots):
        knobs["SLOT_WEIGHT"] = weight
    submitters = inputs["submitters"].to_pylist()
    factors, ceilings = (
        {row["submitter"]: row[what] for row in submitters if row[what]}
        for what in ("factor", "ceiling")
    )
    usual = Policy(knobs, factors, ceilings)
    scaled = usual.with_knobs({"NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION": False})
    return min(usual, scaled, key=lambda policy: _misfit(policy, groups))


def slot_weight(slots: list[KnownSlot]) -> str | None:
    """The commonest, unless it reads more of a slot than its size."""
    ads = (ad_of(each.definition.text) for each in slots if each.definition)
    for weight, _ in Counter(ad.expression("SlotWeight") for ad in ads).most_common(1):
        with suppress(ExplainedError):
            return weight and str(knob_value("SLOT_WEIGHT", weight))
    return None


def _group_knobs(groups: list[Row]) -> Iterator[tuple[str, Any]]:
    """The table has each group's own value. Most groups are taken to follow the general knob."""
    yield "GROUP_NAMES", ", ".join(row["acct_group"] for row in groups)
    for row in groups:
        prefix = "GROUP_QUOTA_" if row["is_static"] else "GROUP_QUOTA_DYNAMIC_"
        yield prefix + row["acct_group"].upper(), row["configured"] or 0
    for knob, column in (
        ("GROUP_ACCEPT_SURPLUS", "accepts_surplus"),
        ("GROUP_AUTOREGROUP", "regroups"),
    ):
        usual = sum(row[column] for row in groups) > len(groups) / 2
        yield knob, usual
        for row in groups:
            if row[column] != usual:
                yield f"{knob}_{row['acct_group'].upper()}", row[column]


def _misfit(policy: Policy, groups: list[Row]) -> float:
    quotas = Quotas(policy)
    quotas.assign(groups[0]["pool_size"] if groups else 0)
    known = (row for row in groups if row["acct_group"] in quotas.groups)
    return sum(round(abs(quotas.groups[g["acct_group"]].quota - g["quota"]), 2) for g in known)


def _limits(inputs: Inputs, demand: Demand) -> Iterator[tuple[str, float]]:
    """A concurrency limit that was reached is the most that was really in use."""
    reached = set(inputs["jobs"]["logged_limits"].unique().drop_null().to_pylist())
    changes: dict[str, list[tuple[Any, float]]] = defaultdict(list)
    for job in demand.jobs if reached else ():
        for name, part in demand.limits[job.kind] if job.started_at else ():
            changes[name] += (job.started_at, part), ((job.started_at or 0) + job.seconds, -part)
    for name in set(re.findall(r"[\w.]+", " ".join(map(str, reached)).lower())):
        in_use = accumulate(part for _, part in sorted(changes[name]))
        yield f"{name.upper()}_LIMIT", max(in_use, default=0)


def with_settings(
    policy: Policy,
    settings: Mapping[str, str],
    limits: Collection[str],
    *,
    allows_strays: bool = False,
) -> Policy:
    """Raises for a knob that the replay does not know, and for a stray: one of an unknown group."""
    named = {name.upper(): text for name, text in settings.items()}.get("GROUP_NAMES")
    groups = policy.listed_groups if named is None else re.findall(r"[^,\s]+", named)
    for name in settings:
        if not (allows_strays and groups and is_known(name, limits)):
            _require_known(name, groups, limits)
    # A group that goes takes its knobs with it.
    gone = set(map(str.upper, policy.listed_groups)) - set(map(str.upper, groups))
    kept = {n: v for n, v in policy.knobs.items() if not _is_of(n, gone)}
    changes = {name.upper(): knob_value(name, text) for name, text in settings.items()}
    return replace(policy, knobs=kept).with_knobs(changes)


def _is_of(name: str, groups: Collection[str]) -> bool:
    return bool((knob := group_knob(name)) and knob[1] in groups)


def is_known(name: str, limits: Collection[str]) -> bool:
    is_limit = name.upper().endswith("_LIMIT") and name[:-6].lower() in limits
    is_groups = bool(group_knob(name)) and not UNMODELLED.fullmatch(name.upper())
    return name.upper() in DEFAULTS or is_limit or is_groups


def near_knobs(
    name: str, groups: Iterable[str], limits: Iterable[str], likeness: float
) -> list[str]:
    known = [*DEFAULTS, *(f"{limit.upper()}_LIMIT" for limit in limits)]
    known += (prefix + group for prefix in GROUP_KNOBS for group in groups)
    spelt = {knob.upper(): knob for knob in known}
    return [spelt[knob] for knob in get_close_matches(name.upper(), spelt, 3, likeness)]


def _require_known(name: str, groups: list[str], limits: Collection[str]) -> None:
    if not is_known(name, limits):
        does = "cannot model" if UNMODELLED.fullmatch(name.upper()) else "does not know"
        nearest = ", ".join(near_knobs(name, groups, limits, 0))
        raise ExplainedError(f"the replay {does} {name}; the nearest knobs are: {nearest}")
    if (knob := group_knob(name)) and knob[1].lower() not in map(str.lower, groups):
        if not groups:
            raise ExplainedError(f"no log names any groups, so give GROUP_NAMES beside {name}")
        raise unknown_name("group", knob[1], groups)


def with_standings(
    policy: Policy, field: str, pairs: Mapping[str, str], submitters: Collection[str]
) -> Policy:
    """`field` is `factors`, `ceilings` or `floors`."""
    by_lower, values = {name.lower(): name for name in submitters}, dict(getattr(policy, field))
    for given, text in pairs.items():
        if not (name := by_lower.get(given.partition("@")[0].lower())):
            raise unknown_name("submitter", given, submitters)
        try:
            values[name] = float(text)
        except ValueError:
            values[name] = math.nan
        if field == "ceilings" and values[name] == -1:
            del values[name]
        elif not (least := int(field == "factors")) <= values[name] < 1e15:
            raise ExplainedError(f"--{field[:-1]} takes a number, at least {least}, not {text!r}")
    return replace(policy, **{field: values})
