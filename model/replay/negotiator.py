"""One negotiation cycle: the groups in turn, and within each its submitters by priority."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from poolwatch.model.replay.collector import Collector
from poolwatch.model.replay.policy import Policy
from poolwatch.model.replay.quotas import Group, Quotas
from poolwatch.model.replay.submitters import Submitter
from poolwatch.model.replay.work import Kind


class Match(NamedTuple):
    submitter: Submitter
    job: int
    slot: int
    # Until the cycle ends, the submitter is charged for all that was free of the slot.
    cost: float


@dataclass
class Cycle:
    now: float
    policy: Policy
    quotas: Quotas
    collector: Collector
    kinds: Sequence[Kind]
    limits_in_use: Mapping[str, float]
    # Those that have idle or running jobs.
    submitters: Mapping[Group, Iterable[Submitter]]
    matches: list[Match] = field(default_factory=list)

    def run(self) -> list[Match]:
        # A slot is matched at most once in a cycle, however much of it is left.
        self._offers = self.collector.offers()
        self._limits_matched = Counter[str]()
        self._in_line: dict[Group, list[Submitter]] = {}
        if self.quotas.root.children:
            self._serve_groups()
        else:
            self._serve(self.quotas.root, self.collector.pool_size, has_limit=False)
        for match in self.matches:
            match.submitter.charge(-match.cost, self.now)
        return self.matches

    def _serve_groups(self) -> None:
        """A further round gives to others what a group was allocated and could not use."""
        root, groups = self.quotas.root, self.quotas.groups.values()
        requested = {group: group.used + group.idle for group in groups}
        for _ in range(round(self.policy["GROUP_QUOTA_MAX_ALLOCATION_ROUNDS"])):
            allocated, used = self.quotas.allocate(requested), {g: g.used for g in groups}
            waiting = (group for group in groups if group.idle and allocated[group] > 0)
            for group in sorted(waiting, key=_starved_first):
                if group is not root or not root.regroups:
                    limit = self.quotas.limit(group, allocated[group], used[group])
                    self._serve(group, math.floor(round(limit, 6)), has_limit=True)
            if root.regroups:
                self._serve(root, self.collector.pool_size, has_limit=False)
            short = {group: group.used for group in groups if group.used < allocated[group]}
            if not (short and self._offers and any(group.idle for group in groups)):
                return
            requested |= short

    def _serve(self, group: Group, limit: float, *, has_limit: bool) -> None:
        if group not in self._in_line:
            own = [g for g in self.submitters if g is group or (g.regroups and not group.parent)]
            self._in_line[group] = [each for g in own for each in self.submitters[g]]
        in_line, capped = self._in_line[group], group if has_limit else None
        if below_floor := [each for each in in_line if each.used < each.floor]:
            self._share_out(below_floor, limit, capped, is_floor_round=True)
        self._share_out(in_line, limit, capped, is_floor_round=False)

    def _share_out(
        self, in_line: list[Submitter], limit: float, group: Group | None, *, is_floor_round: bool
    ) -> None:
        """Spins the pie until nothing changes. Whoever is done leaves the line, and their share."""
        pie, is_first_spin = min(limit, self.collector.pool_size), True
        claims = {each: 1 / each.priority(self.now) for each in in_line}
        in_line.sort(key=claims.__getitem__, reverse=True)
        while in_line and self._offers:
            room = limit - group.used if group else math.inf
            per_claim = pie / sum(claims[each] for each in in_line)
            dues = {each: max(0, claims[each] * per_claim - each.used) for each in in_line}
            pie_left, before = sum(dues.values()), (len(in_line), len(self.matches))
            done = {each for each in in_line if not each.idle}
            for each in (each for each in in_line if each.idle):
                due = min(dues[each], pie_left, each.floor if is_floor_round else math.inf)
                if not is_first_spin:
                    if group and group.used >= limit:
                        break
                    if due < self.collector.least_weight():
                        continue
                used_before = each.used
                if not self._take_turn(each, due, min(dues[each], room)):
                    done.add(each)
                pie_left -= each.used - used_before
            in_line[:], is_first_spin = [each for each in in_line if each not in done], False
            if is_floor_round or before == (len(in_line), len(self.matches)):
                return

    def _take_turn(self, submitter: Submitter, due: float, allowed: float) -> bool:
        """Whether it was its share that stopped it."""
        taken, is_held_back, below_ceiling = 0.0, False, submitter.ceiling - submitter.used
        if below_ceiling <= 0 or below_ceiling < self.collector.least_weight():
            return False
        for number in sorted(submitter.idle, key=lambda kind: submitter.idle[kind][0]):
            kind = self.kinds[number]
            while number in submitter.idle and self._is_within_limits(kind):
                if taken >= min(due, below_ceiling):
                    return True
                if (slot := self.collector.best(kind.request, kind.suits & self._offers)) is None:
                    break
                cost = self.collector.weigh(self.collector.free[slot])
                # A turn's first match may cost any amount, or a large slot would go to nobody.
                if taken + cost > allowed and (taken or allowed <= 0):
                    is_held_back = True
                    break
                job = submitter.dequeue(number, self.collector.weigh(kind.request))
                self.matches.append(Match(submitter, job, slot, cost))
                submitter.charge(cost, self.now)
                self._limits_matched.update(dict(kind.limits))
                self._offers, taken = self._offers ^ 1 << slot, taken + cost
        return is_held_back or taken >= due

    def _is_within_limits(self, kind: Kind) -> bool:
        return all(
            self.limits_in_use[name] + self._limits_matched[name] + part <= self.policy.limit(name)
            for name, part in kind.limits
        )


def _starved_first(group: Group) -> tuple[bool, float]:
    """HTCondor's default GROUP_SORT_EXPR."""
    return not group.parent, group.used / group.quota if group.quota > 0 else math.inf
