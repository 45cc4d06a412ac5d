"""A replay's answer in words, as text and as a page."""

from collections.abc import Callable, Iterator
from datetime import datetime
from zoneinfo import ZoneInfo

from poolwatch.answers.wording import amount, counted, duration, listed, percent
from poolwatch.queries.statements import Row
from poolwatch.reports.escaping import escaped
from poolwatch.reports.page import template
from poolwatch.reports.terminal_text import wrapped
from poolwatch.reports.words import group_name

NAMED = 5
SHOWN_SUBMITTERS = 10
COLUMNS = {"actual": "Actual", "replayed": "Replayed", "proposed": "Proposed"}
MEASURES: dict[str, tuple[str, Callable[[float | None], str]]] = {
    "mean_wait_seconds": ("Mean wait", duration),
    "core_hours": ("Core-hours", amount),
    "starved_hours": ("Starved", lambda hours: duration(hours and hours * 3600)),
    "utilisation": ("Utilisation", percent),
}
ON_STARVATION = "Starvation is judged from the jobs alone in every column, so doctor's can differ."
SECTIONS = {
    "problems": "Wrong in the configuration",
    "not_modelled": "In force, and not modelled",
    "assumptions": "Assumed",
}


def worded(answer: Row, changes: list[str], zone: ZoneInfo) -> Row:
    start, end = (datetime.fromtimestamp(answer.pop(edge), zone) for edge in ("since", "until"))
    period = {"start": start.isoformat(), "end": end.isoformat(), "timezone": zone.key}
    waiting = answer["jobs_not_started"]
    work = counted(answer["jobs"] - waiting, "run")
    work += f" and {counted(waiting, 'waiting job')}" * bool(waiting)
    title = (
        f"Replay of {work} on {answer['cores']['actual']:,.0f} cores,"
        f" from {start:%Y-%m-%d %H:%M} until {end:%Y-%m-%d %H:%M %Z}"
    )
    summary = [_fidelity(answer), *(_effects(answer, changes) if changes else ())]
    return {"title": title, "summary": summary, "period": period, "changes": changes} | answer


def _fidelity(answer: Row) -> str:
    fidelity, total = answer["fidelity"], answer["total"]
    real, replayed = (duration(total[c]["mean_wait_seconds"]) for c in ("actual", "replayed"))
    if fidelity["wait_error"] is None:
        waits = "No job waited and started in the period, so there are no waits to compare."
    else:
        waits = (
            f"Its mean wait is {replayed}, against the real {real}. The {fidelity['judged_by']}'"
            f" mean waits are off by {percent(fidelity['wait_error'])} of that, and their"
            f" core-hours by {percent(fidelity['core_hours_error'])}."
        )
    if fidelity["is_far"]:
        return (
            f"The unchanged replay is far from what happened, so do not rely on it. {waits}"
            " See what it assumed, and what it does not model."
        )
    is_judged = fidelity["wait_error"] is not None
    return f"The unchanged replay is near what happened. {waits}" if is_judged else waits


def _effects(answer: Row, changes: list[str]) -> Iterator[str]:
    intro, total = f"With {listed(changes[:NAMED], len(changes))}", answer["total"]
    rows = answer["groups"] if len(answer["groups"]) > 1 else []
    moved = [row for row in (total, *rows, *answer["submitters"]) if any(row["change"].values())]
    if not moved:
        yield f"{intro}, nothing changes by more than the seeded runs differ."
        return
    yield f"{intro}, for the whole pool {_effect(total) or 'there is no clear change'}."
    for level, key in (rows, "acct_group"), (answer["submitters"], "submitter"):
        own = _largest_first([row for row in level if _effect(row)])
        for row in own[:NAMED]:
            yield f"{name_of(row)} {_fate(row)}: {_effect(row)}."
        if own[NAMED:]:
            yield f"{counted(len(own) - NAMED, 'more ' + key.removeprefix('acct_'))} would change."
        if own:
            return


def _effect(row: Row) -> str:
    parts = []
    for measure, (label, say) in MEASURES.items():
        before, after = (say(row[column][measure]) for column in ("replayed", "proposed"))
        if (
            row["change"][measure]
            and before != after
            and (measure != "utilisation" or "pool" in row)
        ):
            parts.append(f"{label.lower()} {before} \N{RIGHTWARDS ARROW} {after}")
    if more := round(row["change"]["jobs_never_started"] or 0):
        parts.append(f"{counted(abs(more), 'more job')} would {'never ' * (more > 0)}start")
    return ", ".join(parts)


def _fate(row: Row) -> str:
    change = row["change"]
    gains = (
        -(change["jobs_never_started"] or 0), -(change["mean_wait_seconds"] or 0),
        change["core_hours"] or 0, -(change["starved_hours"] or 0),
    )  # fmt: skip
    return "gains" if next(filter(None, gains), 0) > 0 else "loses"


def _largest_first(rows: list[Row]) -> list[Row]:
    def size(row: Row) -> tuple[float, ...]:
        moved = (abs(row["change"][name] or 0) for name in ("mean_wait_seconds", "core_hours"))
        return *moved, row["actual"]["core_hours"]

    return sorted(rows, key=size, reverse=True)


def name_of(row: Row) -> str:
    return row.get("submitter") or (group_name(row["acct_group"]) if "acct_group" in row else "All")


def cells(row: Row, measure: str, has_change: bool) -> list[str]:
    """The actual figure, each replay's with its range, and whether they differ."""
    say, found = MEASURES[measure][1], []
    for column in list(COLUMNS)[: 2 + has_change]:
        low, high = map(say, row[column].get("range", {}).get(measure, (None, None)))
        found.append(say(row[column][measure]) + f" ({low} to {high})" * (low != high))
    change = row["change"][measure]
    sign = "+" if (change or 0) > 0 else "\N{MINUS SIGN}"
    return found + [f"{sign}{say(abs(change))}" if change else "none"] * has_change


def tables(answer: Row) -> Iterator[tuple[str, str, list[Row]]]:
    """Each table's heading, measure and rows."""
    for measure, (label, _) in MEASURES.items():
        yield label, measure, [*answer["groups"], answer["total"]]
    submitters = _largest_first(answer["submitters"])
    more = len(submitters) - SHOWN_SUBMITTERS
    label = "Submitters' mean wait" + f" (and {more:,} more, which the JSON has)" * (more > 0)
    yield label, "mean_wait_seconds", submitters[:SHOWN_SUBMITTERS]


def as_text(answer: Row) -> str:
    lines = [f"{answer['title']}.", ""]
    for sentence in answer["summary"]:
        lines += wrapped(sentence, "", "  ")
    has_change = answer["has_change"]
    for label, measure, rows in tables(answer):
        table = [[label.partition(" (")[0], *headings(answer)]]
        table += ([escaped(name_of(row)), *cells(row, measure, has_change)] for row in rows)
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines += ["", *("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)]
        lines += [label.partition(" (")[2].removesuffix(")")] * ("(" in label)
    lines.append(f"\nIn brackets is the range of {counted(answer['runs'], 'seeded run')}.")
    lines.append(ON_STARVATION)
    for section, heading in SECTIONS.items():
        lines += ["", heading] * bool(answer[section])
        for sentence in answer[section]:
            lines += wrapped(sentence, "- ", "  ")
    return "\n".join(lines) + "\n"


def headings(answer: Row) -> list[str]:
    return [*COLUMNS.values(), "Change"][: 4 if answer["has_change"] else 2]


def as_html(answer: Row) -> str:
    return template("whatif.html").render(
        answer, tables=tables(answer), headings=headings(answer), cells=cells, name_of=name_of,
        on_starvation=ON_STARVATION, sections=SECTIONS,
        columns=dict(list(COLUMNS.items())[: 2 + answer["has_change"]]),
    )  # fmt: skip
