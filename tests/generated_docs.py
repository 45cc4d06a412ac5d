"""The pages of docs/ that are made from the code. `make docs` writes them."""

import json
from pathlib import Path

from poolwatch.cli.dictionary import views
from poolwatch.parsers.events import EVENT
from poolwatch.queries.named_queries import named_queries

DOCS = Path(__file__).parent.parent / "docs"


def event_schema():
    heading = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "poolwatch event",
    }
    return json.dumps(heading | EVENT.json_schema(), indent=1) + "\n"


def view_reference():
    lines = [
        "# Views",
        "",
        "Made by `make docs`. `poolwatch sql` prints the same. NULL means unknown.",
    ]
    for view in views():
        lines += (
            "",
            f"## `{view.name}`",
            "",
            f"One row per {view.row}.",
            "",
            "| Column | Type | Meaning |",
            "|---|---|---|",
        )
        lines += (
            f"| `{name}` | {kind} | {meaning.replace('<none>', '`<none>`')} |"
            for name, kind, meaning in view.columns
        )
        if view.typed_fields:
            lines += "", "It also has a column for each [field of these events](event.schema.json)."
    return "\n".join(lines) + "\n"


def query_reference():
    lines = [
        "# Named queries", "",
        "Made by `make docs`. Run one by name, or copy it as a start for your own.", "",
        "```sh", "poolwatch sql top_wasters --param since=2026-03-01 --param limit=5", "```", "",
        "`since` and `until` are ISO dates or times in the `timezone` setting, and default to all time. `limit` is 20.",
    ]  # fmt: skip
    for name, query in named_queries().items():
        lines += "", f"## `{name}`", "", "```sql", query.text.strip(), "```"
    return "\n".join(lines) + "\n"


PAGES = {
    "event.schema.json": event_schema,
    "views.md": view_reference,
    "queries.md": query_reference,
}

if __name__ == "__main__":
    for name, make in PAGES.items():
        (DOCS / name).write_text(make())
