"""Submitters' priorities, and the shares that follow from them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import takewhile

from poolwatch.model.census import Row

# The negotiator sends all its ads after a cycle. An older one is of a submitter that has left.
SAME_CYCLE_SECONDS = 30


class Shares:
    """By submitters' names without their domains."""

    def __init__(self, priorities: Iterable[Row]) -> None:
        in_order = sorted(priorities, key=lambda each: (each["priority"], each["name"]))
        newest = max((each["updated"] for each in in_order), default=0)
        self.standings = {
            each["name"].rpartition("@")[0] or each["name"]: each
            for each in in_order
            if newest - each["updated"] <= SAME_CYCLE_SECONDS and each["priority"] > 0
        }
        self.has_groups = any(each["acct_group"] != "<none>" for each in in_order)
        # Each submitter's part of what its group holds, and that in slot weights.
        self.fractions: dict[str, float] = {}
        self.entitled: dict[str, float] = {}
        self._waiting: dict[str, list[str]] = defaultdict(list)

    def divide(self, waiting: Collection[str]) -> None:
        """Among those who run or wait, shares go by the inverse of the priority."""
        groups = defaultdict(list)
        for name, standing in self.standings.items():
            if standing["used"] or name in waiting:
                groups[standing["acct_group"]].append(name)
        for group, names in groups.items():
            weights = {name: 1 / self.standings[name]["priority"] for name in names}
            total, held = sum(weights.values()), sum(self.standings[n]["used"] for n in names)
            self.fractions |= {name: weights[name] / total for name in names}
            self.entitled |= {name: held * weights[name] / total for name in names}
            self._waiting[group] = [name for name in names if name in waiting]

    def has_ceiling(self, submitter: str) -> bool:
        return bool(self.standings.get(submitter, {}).get("ceiling"))

    def ceiling_reached(self, submitter: str) -> float | None:
        own = self.standings.get(submitter)
        return own["ceiling"] if own and own["ceiling"] and own["used"] >= own["ceiling"] else None

    def ahead_of(self, submitter: str, cores: float) -> Iterable[str]:
        """Who waits with a better priority, the best first; none if the job is within its share."""
        own = self.standings.get(submitter)
        if not own or own["used"] + cores <= self.entitled[submitter]:
            return []
        waiting = self._waiting[own["acct_group"]]
        return takewhile(lambda name: self.standings[name]["priority"] < own["priority"], waiting)

    def compared(self, submitter: str, better: str) -> str:
        own, other = self.standings[submitter], self.standings[better]
        # A priority is the factor times recent use, and the lower is the better.
        is_by_factor = (
            own["factor"] ** 2 * other["priority"] > other["factor"] ** 2 * own["priority"]
        )
        why = f"its factor is {own['factor']:,.0f}" if is_by_factor else "it has used more lately"
        return (
            f"{submitter}'s priority is {own['priority']:,.0f} against {better}'s"
            f" {other['priority']:,.0f}, because {why}."
        )
