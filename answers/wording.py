"""How figures and causes are put into words."""

from collections.abc import Sequence
from typing import NamedTuple

NOTHING = "\N{EN DASH}"
# The most of a user's text that a metric's label holds.
LABEL_LENGTH = 200
CAUSES = {
    "pool_full": "the pool was full",
    "memory_full": "other jobs held the memory, although cores were free",
    "gpus_full": "other jobs held the GPUs",
    "schedd_limit": "its access point started no more jobs",
    "fragmented": "no one machine had enough free cores",
    "draining": "the machines with room were draining",
    "deferred": "its jobs' start times had not come",
    "no_quota": "it has no quota",
    "no_match": "its jobs matched no free machine",
    "concurrency_limit": "a concurrency limit was reached",
    "capped": "a cap held it back",
    "no_machines": "the pool had no machines",
    "schedd_error": "its access point did not answer",
    "out_of_time": "the negotiator ran out of time",
    "claim_refused": "the machines that it was matched to refused its claims",
    "machine_unreachable": "the machines that it was matched to did not answer",
    "unknown": "of causes that the log does not show",
}
_CAUSES_OF_NO_GROUP = {
    "schedd_limit": "their access point started no more jobs",
    "deferred": "their start times had not come",
    "no_quota": "the groups' quotas leave them nothing",
    "no_match": "they matched no free machine",
    "capped": "a cap held them back",
    "schedd_error": "their access point did not answer",
    "claim_refused": "the machines that they were matched to refused their claims",
    "machine_unreachable": "the machines that they were matched to did not answer",
}


class Reader(NamedTuple):
    """An administrator gets the knob, and a user plain words. A page has links for commands."""

    is_admin: bool = True
    is_on_page: bool = False


ADMIN = Reader()


def amount(value: float | None) -> str:
    if value is None:
        return NOTHING
    if 0 < value < 0.005:
        return "<0.01"
    return f"{value:,.{0 if value >= 100 or value == 0 else 1 if value >= 10 else 2}f}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NOTHING
    for unit, length in ("d", 86_400), ("h", 3600), ("min", 60):
        if seconds >= 2 * length:
            return f"{seconds / length:.{int(seconds < 10 * length)}f}\N{NO-BREAK SPACE}{unit}"
    return f"{seconds:.0f}\N{NO-BREAK SPACE}s"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "es" if noun.endswith("ch") else "s")


def times(number: int) -> str:
    return "once" if number == 1 else counted(number, "time")


def clipped(text: str, most: int = 300) -> str:
    """A log's words, to go within a sentence: without their full stop, and marked if cut."""
    if len(text) <= most:
        return text.removesuffix(".")
    return f"{text[:most].rsplit(' ', 1)[0]} ..."


def sentence(text: str) -> str:
    """A log's words, to end a sentence."""
    words = clipped(text)
    return words if words.endswith(".") else f"{words}."


def group_in_words(name: str) -> str:
    """To open a sentence."""
    return "Jobs with no group" if name == "<none>" else name


def starved_because(cause: str, group: str) -> str:
    """Goes on from `group_in_words`."""
    return (CAUSES | _CAUSES_OF_NO_GROUP if group == "<none>" else CAUSES)[cause]


def wasted_of(wasted: float | None, used: float | None) -> str:
    if not wasted or not used:
        return ""
    share = wasted / used
    part = "All" if share > 0.9999 else "Under 1%" if share < 0.01 else f"{min(share, 0.99):.0%}"
    return f"{part} of that was wasted."


def listed(names: Sequence[str], total: int) -> str:
    """The first few of `total` names, as in "a, b and 3 more"."""
    *others, last = [*names, f"{total - len(names):,} more"] if total > len(names) else names
    return f"{', '.join(others)} and {last}" if others else last


def some(names: Sequence[str], most: int = 5) -> str:
    return listed(names[:most], len(names))


def size(megabytes: float) -> str:
    return f"{megabytes:,.0f} MB" if megabytes < 20 * 1024 else f"{megabytes / 1024:,.0f} GB"


def percent(share: float | None) -> str:
    if share is None:
        return NOTHING
    return "<1%" if 0 < share < 0.005 else f"{share:,.0%}"
