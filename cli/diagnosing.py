"""The doctor and explain commands."""

import json
import textwrap
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from poolwatch.cli.settings import Settings
from poolwatch.database.client import ask
from poolwatch.database.requests import DoctorRequest, ExplainRequest
from poolwatch.queries.explain import MAX_LINES, Kind
from poolwatch.queries.period import Period
from poolwatch.queries.wording import counted
from poolwatch.reports.escaping import escaped

Row = dict[str, Any]

SHOWN_PER_RULE = 3
SHOWN_EVIDENCE = 4
NAMED_OF_THE_REST = 8
WIDTH = 100


def doctor(
    settings: Settings, period: Period | None, pool: str | None, form: str, *, everything: bool
) -> int:
    """Returns the number of findings."""
    request = DoctorRequest(period=period, pool=pool, variables=settings.for_views)
    result = json.loads(b"".join(ask(settings.db, request)))
    findings = result["findings"]
    if form == "json":
        print(json.dumps(findings, indent=1))
    else:
        print(
            f"{counted(len(findings), 'finding')} from {result['since']} until {result['until']}."
        )
        print(*findings_text(findings, None if everything else SHOWN_PER_RULE), sep="\n")
    return len(findings)


def findings_text(findings: list[Row], per_rule: int | None) -> Iterator[str]:
    several_pools = len({finding["pool"] for finding in findings} - {None}) > 1
    for (rule, title), of_rule in groupby(
        findings, lambda finding: (finding["rule"], finding["title"])
    ):
        alike = list(of_rule)
        yield f"\n{title} ({rule}: {len(alike):,})"
        for finding in alike[:per_rule]:
            pool = f"[{finding['pool']}] " if several_pools and finding["pool"] else ""
            yield ""
            yield _wrapped(pool + finding["summary"], "  ")
            for line in finding["evidence"][-SHOWN_EVIDENCE if per_rule else 0 :]:
                yield f"    {escaped(_place(line))}: {escaped(line['text'][-200:])}"
            # Not wrapped, so that a command or a line in it can be copied.
            yield f"  Fix: {escaped(finding['fix'])}"
        if rest := alike[per_rule or len(alike) :]:
            names = ", ".join(finding["subject"][-60:] for finding in rest[:NAMED_OF_THE_REST])
            names += ", ..." * (len(rest) > NAMED_OF_THE_REST)
            yield ""
            yield _wrapped(f"{len(rest):,} more, which --all shows: {names}", "  ")


def explain(
    settings: Settings, kind: Kind, name: str, pool: str | None, schedd: str | None, form: str
) -> None:
    request = ExplainRequest(
        what=kind, name=name, pool=pool, schedd=schedd, variables=settings.for_views
    )
    stories = json.loads(b"".join(ask(settings.db, request)))
    if form == "json":
        print(json.dumps(stories, indent=1))
        return
    for story in stories:
        cut = f", the last {MAX_LINES} lines" * (len(story["timeline"]) == MAX_LINES)
        print(
            escaped(f"{kind.capitalize()} {story['subject']} in pool {story['pool']}{cut}"),
            end="\n\n",
        )
        for line in story["timeline"]:
            print(escaped(f"{line['time']}  {line['text']}  [{_place(line).rpartition('/')[2]}]"))
        print(f"\n{_wrapped(story['conclusion'], '')}")


def _place(line: Row) -> str:
    return str(line["source"]) + (
        "" if line["source_offset"] is None else f" at byte {line['source_offset']}"
    )


def _wrapped(text: str, indent: str) -> str:
    return textwrap.fill(
        escaped(text),
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
