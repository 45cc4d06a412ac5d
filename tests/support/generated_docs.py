"""The pages of docs/ that are made from the code. `make docs` writes them."""

import json
import re
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

from poolwatch.answers.worded_query import worded_queries
from poolwatch.cli.dictionary import views
from poolwatch.parsers.events import EVENT
from poolwatch.queries.named_queries import named_queries
from poolwatch.reports.terminal_text import wrapped
from tests.support import CAPTURES
from tests.support.findings import EXAMPLES, findings

DOCS = Path(__file__).parents[2] / "docs"


def event_schema():
    heading = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "poolwatch event",
    }
    return json.dumps(heading | EVENT.json_schema(), indent=1) + "\n"


def view_reference():
    everything = list(views())
    # A column that means the same in three views or more is described once.
    uses = Counter(column for view in everything for column in view.columns)
    shared = {
        name: (name, *rest) for (name, *rest), times in uses.most_common()[::-1] if times >= 3
    }
    lines = [
        "# Views",
        "",
        "Made by `make docs`. `poolwatch sql` prints the same. NULL means unknown.",
    ]
    for view in everything:
        common = [column for column in view.columns if column in shared.values()]
        lines += "", f"## `{view.name}`", "", f"One row per {view.row}."
        if common:
            names = ", ".join(f"`{name}`" for name, *_ in common)
            lines.append(f"[Shared columns](#shared-columns): {names}.")
        if view.typed_fields:
            lines.append(
                "It also has a column for each [field of these events](event.schema.json)."
            )
        lines += _columns(column for column in view.columns if column not in common)
    lines += "", "## Shared columns", *_columns(sorted(shared.values()))
    return "\n".join(lines) + "\n"


def _columns(columns):
    lines = [
        f"- `{name}` ({kind}): {meaning.replace('<none>', '`<none>`')}"
        for name, kind, meaning in columns
    ]
    return ["", *lines] if lines else []


def query_reference():
    lines = [
        "# Named queries", "",
        "Made by `make docs`. Run one by name, or copy [its SQL](../queries/named) as a start for your own.", "",
        "```sh", "poolwatch sql top_wasters --param since=2026-03-01 --param limit=5", "```", "",
        "`since` and `until` are ISO dates or times in the `timezone` setting, and default to all time. `limit` is 20.",
        "", "| Name | Answers | Parameters |", "|---|---|---|",
    ]  # fmt: skip
    for name, query in named_queries().items():
        lines.append(f"| `{name}` | {query.question} | {', '.join(sorted(query.defaults))} |")
    return "\n".join(lines) + "\n"


TROUBLESHOOTING = """# Troubleshooting

Made by `make docs`. Each rule below has what it says of the example logs.

```sh
poolwatch doctor                        # the last seven days that have data; or --week, --month, --from
poolwatch doctor --user ana             # or --group NAME
poolwatch explain job 123.0             # or job 123, user NAME, group NAME, machine HOST, dag FILE
```

`doctor` lists what is still happening, and then what is new in the last day, in at most 40 lines.
Findings with one cause are one item, with its fix. The gravest come first, and then those that cost the most core-hours.
What is over is only counted. `--all` and `--format json` show every finding, with its evidence.
`--acknowledge ID` hides an item until it happens again or changes.

A summary states what the logs prove, and says "probably" or "perhaps" of the rest.
Evidence is rebuilt from the stored events, in shortened form. So both commands work after the logs are gone.

`explain` opens with a verdict. Then come the [time by cause](waits.md), and a timeline with its repeats folded.
`--for-user` words the next step for the job's owner.
The timeline has the last 60 lines, or 200 in JSON.
A group's or a user's story covers its last week in the logs.
`--from` and `--to` choose another period for the time by cause, the timeline and the core-hours.
A job's status and runs are always those of its whole life.
Times are printed in UTC, or in `--timezone` if it is given."""


@cache
def _findings_of(make, settings):
    with tempfile.TemporaryDirectory() as folder:
        found = json.dumps(findings(make(Path(folder)), **json.loads(settings)))
    # Paths are shortened before the text is wrapped, or its lines would depend on them.
    return json.loads(re.sub(f"{re.escape(str(CAPTURES))}/[^/]+/|{folder}/", "", found))


def troubleshooting():
    sections = [TROUBLESHOOTING]
    for rule in sorted(worded_queries("rules"), key=lambda rule: rule.words["rank"]):
        make, settings = EXAMPLES[rule.name]
        found = _findings_of(make, json.dumps(settings))
        first = next(finding for finding in found if finding["rule"] == rule.name)
        sample = "\n".join(wrapped(first["summary"]))
        sections.append(
            f"## `{rule.name}`\n\n{rule.words['about'].strip()}\n\n```text\n{sample}\n```"
        )
    return "\n\n".join(sections) + "\n"


PAGES = {
    "troubleshooting.md": troubleshooting,
    "event.schema.json": event_schema,
    "views.md": view_reference,
    "queries.md": query_reference,
}

if __name__ == "__main__":
    for name, make in PAGES.items():
        (DOCS / name).write_text(make())
