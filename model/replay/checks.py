"""What is plainly wrong in a configuration, whatever the jobs."""

import re
from collections.abc import Iterable, Iterator, Sequence

from poolwatch.model.replay.policy import ROOT_GROUP, Policy, group_knob
from poolwatch.model.replay.quotas import Group, Quotas
from poolwatch.model.replay.work import Slot
from poolwatch.model.resources import Resources

NAMED_SUBMITTERS = 5


def problems(
    policy: Policy, slots: Sequence[Slot], pool_size: float, submitters: Iterable[str]
) -> Iterator[str]:
    quotas = Quotas(policy)
    quotas.assign(pool_size)
    smallest = min(
        (policy.weigh(Resources(1, 128) if s.is_partitionable else s.size) for s in slots),
        default=1,
    )
    for group in quotas.groups.values():
        yield from _of_subgroups(group)
        if group.parent and group.quota < 1:
            yield from _of_tiny_quota(group)
    if odd := re.search('[#"\N{NO-BREAK SPACE}]', policy["GROUP_NAMES"]):
        yield f"GROUP_NAMES holds {odd[0]!r}, which HTCondor takes for part of a group's name."
    for name in policy.listed_groups:
        if name.lower() not in policy.groups:
            yield f"HTCondor ignores the group {name}, because GROUP_NAMES lacks its parent."
    listed = {name.lower() for name in policy.listed_groups}
    for name in sorted(
        {knob[1].lower() for knob in map(group_knob, policy.knobs) if knob} - listed
    ):
        yield f"The settings for {name} have no effect, because GROUP_NAMES lacks it."
    for name, ceiling in policy.ceilings.items():
        if ceiling < smallest:
            yield (
                f"The ceiling of {name} is {ceiling:g}, below the smallest slot's {smallest:g}."
                " It could run nothing."
            )
    lost = sorted(n for n in submitters if "." in n and policy.group_of(n) == ROOT_GROUP)
    if lost and policy.groups:
        more = len(lost) - NAMED_SUBMITTERS
        yield (
            f"{', '.join(lost[:NAMED_SUBMITTERS])}{f' and {more:,} more' * (more > 0)} would fall"
            f" into <none>, whose quota is {quotas.root.quota:g}."
        )


def _of_subgroups(group: Group) -> Iterator[str]:
    static = sum(child.configured for child in group.children if child.is_static)
    fractions = sum(child.configured for child in group.children if not child.is_static)
    whose = f"{group.name}'s subgroups" if group.parent else "the groups"
    owner = "its" if group.parent else "the pool's"
    if static > group.subtree_quota * 1.0001:
        yield (
            f"The static quotas of {whose} add up to {static:,g}, which exceeds"
            f" {owner} {group.subtree_quota:,g}."
        )
    if fractions > 1.0001:
        yield f"The dynamic quotas of {whose} add up to {fractions:g}, and get scaled down to 1."


def _of_tiny_quota(group: Group) -> Iterator[str]:
    is_shut_out = not (group.accepts_surplus or group.regroups)
    result = "It could run nothing." if is_shut_out else "It would get only what others leave."
    if group.configured:
        yield (
            f"The quota of {group.name}, {group.configured:g}, comes to {group.quota:.2g} of a"
            f" slot, which rounds to nothing. {result}"
        )
    elif is_shut_out:
        yield f"{group.name} has no quota, and accepts no surplus. {result}"
