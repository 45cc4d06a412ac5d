"""The figures in a job event's text: exit and usage lines, the resource table, the ToE line."""

import re
from datetime import datetime
from functools import lru_cache

from poolwatch.parsers.core.classads import Ad, literal
from poolwatch.parsers.jobs.caching import cached_by_line

_LABELS = {
    "Run Remote Usage": "RunRemoteUsage",
    "Run Local Usage": "RunLocalUsage",
    "Total Remote Usage": "TotalRemoteUsage",
    "Total Local Usage": "TotalLocalUsage",
    "Run Bytes Sent By Job For Checkpoint": "SentBytes",
    "MemoryUsage of job (MB)": "MemoryUsage",
    "ResidentSetSize of job (KB)": "ResidentSetSize",
    "ProportionalSetSize of job (KB)": "ProportionalSetSize",
} | {
    f"{span} Bytes {way} By {unit}": f"{prefix}{way}Bytes"
    for span, prefix in (("Run", ""), ("Total", "Total"))
    for way in ("Sent", "Received")
    for unit in ("Job", "Node")
}
_FLAGS: dict[str, Ad] = {
    "(0) No core file": {},
    "(0) CPU times": {"Checkpointed": False, "TerminatedAndRequeued": False},
    "(0) Job was not checkpointed.": {"Checkpointed": False, "TerminatedAndRequeued": False},
    "(1) Job was checkpointed.": {"Checkpointed": True, "TerminatedAndRequeued": False},
    "(0) Job terminated and was requeued": {"Checkpointed": False, "TerminatedAndRequeued": True},
}
_FIGURE = re.compile(r"Usr .*|-?(?:\d+(?:\.\d*)?(?:e[-+]?\d+)?|inf|nan)")
_EXIT = re.compile(
    r"\(\d\) (?:Normal termination \(return value (-?\d+)\)"
    r"|Abnormal termination \(signal (-?\d+)\)|Corefile in: (.*))"
)
_TICKET = re.compile(
    r"Job terminated (?:of its own accord|by (?P<who>.+?)) at (?P<when>\d{4}-\S+Z)"
    r"(?: with (?:exit-code|signal) -?\d+"
    r"| \(using method \d+: (?P<how>.*)\))?\."
)


def read_figures(body: list[str]) -> tuple[Ad, str]:
    """The exit lines, usage lines, resource table and ToE line, and whatever text is left."""
    ad: Ad = {}
    text, edges = [], None
    for line in body:
        if figures := _figures(line):
            # A reason comes after the figures, and a user can word it like one of them.
            ad |= {name: value for name, value in figures.items() if name not in ad}
        elif not (stripped := line.strip()) or stripped in _FLAGS:
            continue
        elif stripped.startswith("Partitionable Resources"):
            edges = _column_edges(stripped)
        elif stripped.startswith("Job terminated ") and (ticket := read_ticket(stripped)):
            ad["ToE"] = ticket
        elif edges and ":" in line:
            ad.update(_table_row(line, edges))
        else:
            text.append(stripped)
    return ad, "\n".join(text)


@cached_by_line
def _figures(line: str) -> Ad | None:
    line = line.strip()
    value, _, label = line.rpartition("  -  ")
    if (name := _LABELS.get(label)) and _FIGURE.fullmatch(value):
        return {name: value if value.startswith("Usr") else float(value)}
    if not (found := _EXIT.fullmatch(line)):
        return _FLAGS.get(line)
    exit_code, signal, core_file = found.groups()
    if exit_code:
        return {"TerminatedNormally": True, "ReturnValue": int(exit_code)}
    if signal:
        return {"TerminatedNormally": False, "TerminatedBySignal": int(signal)}
    return {"CoreFile": core_file}


@lru_cache(maxsize=64)
def _column_edges(heading: str) -> tuple[int, ...]:
    """Where Usage, Request and Allocated end, counted from the colon."""
    return tuple(word.end() for word in re.finditer(r"\S+", heading.partition(":")[2]))[:3]


@cached_by_line
def _table_row(line: str, edges: tuple[int, ...]) -> Ad:
    # Cells can be blank, so a value belongs to the first column that it does not start beyond.
    label, _, cells = line.partition(":")
    resource = label.strip().partition(" ")[0]
    names = (f"{resource}Usage", f"Request{resource}", resource)
    ad: Ad = {}
    column = 0
    for cell in re.finditer(r"\S+", cells):
        while column < len(edges) and cell.start() >= edges[column]:
            column += 1
        if column >= len(edges):
            ad[f"Assigned{resource}"] = literal(cells[cell.start() :].strip())
            break
        ad[names[column]] = literal(cell[0])
        column += 1
    return ad


def read_ticket(line: str) -> Ad | None:
    """The ticket of execution (ToE), which says who ended a run, and when in UTC."""
    if len(line) > 500 or not (ticket := _TICKET.fullmatch(line)):
        return None
    return {
        "Who": ticket["who"] or "itself",
        "How": ticket["how"] or "OF_ITS_OWN_ACCORD",
        "When": int(datetime.fromisoformat(ticket["when"]).timestamp()),
    }
