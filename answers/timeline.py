"""Puts a story's lines in order, and folds their repeats."""

from poolwatch.queries.statements import Row

MAX_LINES = 200
MOST_TO_FOLD = 2 * MAX_LINES
# A line is a repeat if it is among this many before it. A loop of failures takes a few lines.
LOOP_LINES = 4


def folded(lines: list[Row]) -> list[Row]:
    """Each line says how often it came in all, and when last."""
    kept: list[Row] = []
    for line in sorted(lines, key=_place):
        earlier = next((each for each in kept[-LOOP_LINES:] if each["text"] == line["text"]), None)
        if earlier:
            earlier |= {"times": earlier["times"] + 1, "last_time": line["time"]}
        else:
            kept.append(line | {"times": 1, "last_time": line["time"]})
    return kept[-MAX_LINES:]


def _place(line: Row) -> tuple[str, int, str, int]:
    """Within a second a job is submitted, negotiated for, run, and then noticed by DAGMan."""
    text = line["text"]
    if text.startswith("000 "):
        stage = 0
    elif text.startswith(("Matched", "Rejected", "quota")):
        stage = 1
    else:
        stage = 2 if text[:1].isdigit() else 3
    return line["time"], stage, line["source"], line["source_offset"] or 0
