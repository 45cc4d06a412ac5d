"""What `doctor` prints: the morning's list, or every finding with its evidence."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import tzinfo
from itertools import groupby

from poolwatch.answers.wording import counted
from poolwatch.queries.statements import Row
from poolwatch.reports.escaping import escaped
from poolwatch.reports.terminal_text import place, shown, wrapped

MOST_LINES = 40
# For the heading, the sections' own lines, what is over and the closing hint.
_FRAME_LINES = 11


def heading(result: Row, zone: tzinfo | None) -> str:
    since, until = (shown(result[edge], zone) for edge in ("since", "until"))
    if not result["has_data"] and not result["count"]:
        return f"No data from {since} until {until}: no loaded log reaches into that period."
    return f"{counted(result['count'], 'finding')} from {since} until {until}."


def morning_text(result: Row) -> Iterator[str]:
    pools = result["pools"]
    titles = {
        "ongoing": "Still happening" + " at the period's end" * result["is_past"],
        "new": "New in its last day" if result["is_past"] else "New in the last day",
    }
    room = MOST_LINES - _FRAME_LINES
    for section, title in titles.items():
        items, more = result[section]["items"], Counter(result[section]["more"])
        # What is new keeps some room, however much is still happening.
        kept = min(8, room // 3) if section == "ongoing" and result["new"]["items"] else 0
        yield from ["", title] * bool(items)
        for number, item in enumerate(items):
            lines = list(_item_text(item, names_pool=pools > 1))
            if len(lines) <= room - kept or not number:
                room -= len(lines)
                yield from lines
            else:
                more[item["rule"]] += 1
        if more:
            yield f"  And {more.total():,} more: {_counts(more)}."
    yield from ["", f"Over: {_counts(result['over'])}."] * bool(result["over"])
    if result["count"]:
        seen = f"{result['acknowledged']:,} acknowledged. " * bool(result["acknowledged"])
        yield f"{seen}--all shows every finding, with evidence. --acknowledge ID hides one."


def _item_text(item: Row, *, names_pool: bool) -> Iterator[str]:
    pool = f"[{item['pool']}] " if names_pool and item["pool"] else ""
    yield from wrapped(f"{pool}{item['summary']} ({item['rule']} {item['id']})", "- ", "  ")
    yield from _fix(item)


def _fix(finding: Row) -> Iterator[str]:
    """It is not wrapped, so that a command or a line in it can be copied."""
    yield f"  Fix: {escaped(finding['fix'])}"
    yield from (f"    {escaped(line)}" for line in finding["example"])


def _counts(by_rule: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {rule}" for rule, count in Counter(by_rule).most_common())


def findings_text(findings: list[Row]) -> Iterator[str]:
    several_pools = len({finding["pool"] for finding in findings} - {None}) > 1
    for (rule, title), of_rule in groupby(findings, lambda each: (each["rule"], each["title"])):
        alike = list(of_rule)
        yield f"\n{title} ({rule}: {len(alike):,})"
        for finding in alike:
            pool = f"[{finding['pool']}] " if several_pools and finding["pool"] else ""
            seen = ", acknowledged" * finding["acknowledged"]
            yield from ["", *wrapped(f"{pool}{finding['summary']} ({finding['id']}{seen})", "  ")]
            for line in finding["evidence"]:
                yield f"    {escaped(place(line))}: {escaped(_shortened(line['text']))}"
            yield from _fix(finding)


def _shortened(text: str) -> str:
    """The start says which job it is, and the end what went wrong."""
    return text if len(text) <= 240 else f"{text[:80]} ... {text[-155:]}"
