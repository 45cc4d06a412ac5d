"""The tree of groups: each one's quota, and what it is allocated of what it asks for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from poolwatch.model.replay.policy import ROOT_GROUP, Policy


@dataclass(eq=False, slots=True)
class Group:
    """All amounts are slot weights."""

    name: str
    parent: "Group | None" = None
    configured: float = 0
    is_static: bool = False
    accepts_surplus: bool = True
    regroups: bool = False
    children: list["Group"] = field(default_factory=list)
    subtree_quota: float = 0
    quota: float = 0
    # Of its own submitters, without its subgroups'.
    used: float = 0
    idle: float = 0

    def lineage(self) -> Iterator["Group"]:
        yield self
        yield from self.parent.lineage() if self.parent else ()

    def subtree_used(self) -> float:
        return self.used + sum(child.subtree_used() for child in self.children)


class Quotas:
    def __init__(self, policy: Policy) -> None:
        self._policy, self.root = policy, Group(ROOT_GROUP)
        self.groups = {ROOT_GROUP: self.root}
        for name in policy.groups.values():
            static, parent = policy.of_group("GROUP_QUOTA_", name), policy.group_of(name)
            group = self.groups[name] = Group(
                name,
                self.groups[parent],
                policy.of_group("GROUP_QUOTA_DYNAMIC_", name, 0) if static is None else static,
                static is not None,
                policy.of_group("GROUP_ACCEPT_SURPLUS_", name, policy["GROUP_ACCEPT_SURPLUS"]),
                policy.of_group("GROUP_AUTOREGROUP_", name, policy["GROUP_AUTOREGROUP"]),
            )
            self.groups[parent].children.append(group)
        self.root.regroups = any(group.regroups for group in self.groups.values())

    def assign(self, pool_size: float) -> None:
        self._divide(self.root, pool_size)

    def _divide(self, group: Group, amount: float) -> None:
        """Static quotas come first. Dynamic ones are fractions of what is then left."""
        oversubscribes = self._policy["NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION"] and amount > 0
        static = sum(child.configured for child in group.children if child.is_static)
        fractions = sum(child.configured for child in group.children if not child.is_static)
        static_scale = 1 if oversubscribes or static <= amount else amount / static
        dynamic_scale = max(0, amount - static) / max(1, fractions)
        for child in group.children:
            scale = static_scale if child.is_static else dynamic_scale
            self._divide(child, child.configured * scale)
        # With oversubscription a parent may itself use what its subgroups were given too.
        given_away = sum(child.subtree_quota for child in group.children)
        group.subtree_quota = amount
        group.quota = amount if oversubscribes and group.parent else max(0, amount - given_away)

    def allocate(self, requested: Mapping[Group, float]) -> dict[Group, float]:
        """Each gets its quota or less. What one leaves is offered within its parent, and so on."""
        allocated = {group: min(wanted, group.quota) for group, wanted in requested.items()}

        def unmet(group: Group) -> float:
            of_children = (unmet(child) for child in group.children if child.accepts_surplus)
            return requested[group] - allocated[group] + sum(of_children)

        def hand_out(group: Group, surplus: float) -> float:
            takers = [child for child in group.children if child.accepts_surplus]
            *parts, own_part = _shared(
                surplus,
                [*map(unmet, takers), requested[group] - allocated[group]],
                [*(child.subtree_quota for child in takers), group.quota],
            )
            allocated[group] += own_part
            for child, part in zip(takers, parts, strict=True):
                if part > 0:
                    hand_out(child, part)
            return surplus - own_part - sum(parts)

        def left_over(group: Group) -> float:
            surplus = group.quota - allocated[group] + sum(map(left_over, group.children))
            return hand_out(group, surplus) if group.children and surplus > 1e-9 else surplus

        left_over(self.root)
        return allocated

    def limit(self, group: Group, allocated: float, used_before: float) -> float:
        """The most that it may hold after its turn. `used_before` is from the round's start."""
        more = max(allocated, group.quota) - used_before
        for above in group.lineage() if self._policy["NEGOTIATOR_STRICT_ENFORCE_QUOTA"] else ():
            if not above.accepts_surplus:
                cap = above.configured if above.is_static else above.subtree_quota
                more = min(more, max(0, cap - above.subtree_used()))
        return used_before + more


def _shared(surplus: float, wants: Sequence[float], quotas: Sequence[float]) -> Sequence[float]:
    """In proportion to the quotas, and none more than it wants. Those with no quota come last."""
    if surplus >= sum(wants):
        return wants
    parts = [0.0] * len(wants)
    for weights in quotas, [float(quota <= 0) for quota in quotas]:
        takers = [n for n, weight in enumerate(weights) if weight > 0 and wants[n] > 0]
        total = sum(weights[n] for n in takers)
        for n in sorted(takers, key=lambda n: wants[n] / weights[n]):
            parts[n] = min(wants[n], max(0, surplus) * weights[n] / total)
            surplus, total = round(surplus - parts[n], 9), total - weights[n]
    return parts
