"""Lines of an answer, for a terminal."""

import textwrap
from datetime import UTC, datetime, tzinfo

from poolwatch.queries.statements import Row
from poolwatch.reports.escaping import escaped

WIDTH = 100


def wrapped(text: str, indent: str = "", later_indent: str | None = None) -> list[str]:
    return textwrap.wrap(
        escaped(text),
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent if later_indent is None else later_indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def shown(time: str, zone: tzinfo | None) -> str:
    local = datetime.fromisoformat(time).astimezone(zone or UTC)
    return local.isoformat(timespec="seconds").replace("+00:00", "Z")


def place(line: Row) -> str:
    """Of a line of evidence."""
    offset = line["source_offset"]
    return str(line["source"]) + ("" if offset is None else f" at byte {offset}")
