"""The pages of docs/ that are made from the code. `make docs` writes them."""

import json
import re
import tempfile
from functools import cache
from pathlib import Path

from poolwatch.answers.worded_query import worded_queries
from poolwatch.cli.dictionary import views
from poolwatch.parsers.events import EVENT
from poolwatch.queries.named_queries import named_queries
from poolwatch.reports.findings import findings_text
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


TROUBLESHOOTING = """# Troubleshooting

Made by `make docs`, from the rules and from what they say of the example logs.

```sh
poolwatch doctor                        # the last seven days that have data; or --week, --month, --from
poolwatch doctor --user ana             # or --group NAME
poolwatch explain job 123.0             # or job 123, user NAME, group NAME, machine HOST, dag FILE
```

`doctor` shows each rule's three worst findings. `--all` and `--format json` show all.
A summary states what the logs prove, and says "probably" or "perhaps" of the rest.
Evidence is rebuilt from the stored events, in shortened form. So both commands work after the logs are gone.

`explain` opens with a verdict. Then come the [time by cause](waits.md), and a timeline with its repeats folded.
The timeline has the last 60 lines, or 200 in JSON.
A group's story covers its last week in the logs, and so does a user's time by cause.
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
        sample = "\n".join(findings_text([first | {"evidence": first["evidence"][-1:]}])).strip()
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
