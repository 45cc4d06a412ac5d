"""An episode of starvation, carried from one scrape to the next."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Self


@dataclass(frozen=True)
class Episode:
    """Only its last cycles need be read again."""

    started_at: float
    # The time and cause of each of those.
    recent: list[tuple[float, str]]
    # How often each cause came before them, the most recent first.
    earlier: Counter[str] = field(default_factory=Counter)

    def continued_by(self, recent: list[tuple[float, str]]) -> Self | None:
        if recent[0] not in self.recent:
            return None
        passed = self.recent[: self.recent.index(recent[0])]
        return type(self)(self.started_at, recent, _tally(passed) + self.earlier)

    @property
    def seconds(self) -> float:
        return self.recent[-1][0] - self.started_at

    @property
    def cause(self) -> str:
        """As in the view: the commonest, and of two as common the later."""
        return (_tally(self.recent) + self.earlier).most_common(1)[0][0]


def _tally(cycles: list[tuple[float, str]]) -> Counter[str]:
    return Counter(cause for _, cause in reversed(cycles))
