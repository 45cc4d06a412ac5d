"""The doctor and explain commands."""

import json
import textwrap
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from poolwatch.answers.requests import DoctorRequest, ExplainRequest
from poolwatch.answers.wording import counted, duration
from poolwatch.database.client import ask
from poolwatch.reports.escaping import escaped
from poolwatch.settings.site import Settings

Row = dict[str, Any]

SHOWN_PER_RULE = 3
SHOWN_EVIDENCE = 4
NAMED_OF_THE_REST = 8
SHOWN_LINES = 60
WIDTH = 100


def doctor(settings: Settings, request: DoctorRequest, form: str, *, everything: bool) -> int:
    """Returns the number of findings."""
    result = _answer(settings, request)
    findings = result["findings"]
    if form == "json":
        print(json.dumps(findings, indent=1))
    else:
        since, until = (_shown(result[edge], settings) for edge in ("since", "until"))
        print(f"{counted(len(findings), 'finding')} from {since} until {until}.")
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
                yield f"    {escaped(_place(line))}: {escaped(_shortened(line['text']))}"
            # Not wrapped, so that a command or a line in it can be copied.
            yield f"  Fix: {escaped(finding['fix'])}"
            yield from (f"    {escaped(line)}" for line in finding["example"])
        if rest := alike[per_rule or len(alike) :]:
            names = ", ".join(_end_of(each["subject"], 60) for each in rest[:NAMED_OF_THE_REST])
            names += ", ..." * (len(rest) > NAMED_OF_THE_REST)
            yield ""
            yield _wrapped(f"{len(rest):,} more, which --all shows: {names}", "  ")


def explain(settings: Settings, request: ExplainRequest, form: str) -> None:
    stories = _answer(settings, request)
    if form == "json":
        print(json.dumps(stories, indent=1))
    else:
        print("\n\n".join("\n".join(_story_text(story, settings)) for story in stories))


def _story_text(story: Row, settings: Settings) -> Iterator[str]:
    yield _wrapped(story["verdict"], "")
    if story["time_by_cause"]:
        yield "\nTime by cause"
        for each in story["time_by_cause"]:
            yield f"  {duration(each['seconds']):>9}  {each['cause']}"
    lines = story["timeline"][-SHOWN_LINES:]
    cut = f", the last {len(lines)} lines" * (len(story["timeline"]) > len(lines))
    yield f"\nTimeline in pool {escaped(story['pool'])}{cut}"
    for line in lines:
        again = f" ({line['times']:,} times, until {_shown(line['last_time'], settings)})"
        text = line["text"] + again * (line["times"] > 1)
        place = _place(line).rpartition("/")[2]
        yield escaped(f"  {_shown(line['time'], settings)}  {text}  [{place}]")
    yield f"\n{_wrapped(story['conclusion'], '')}"


def _answer(settings: Settings, request: DoctorRequest | ExplainRequest) -> Any:
    zone = {"zone": settings.timezone.key} if settings.timezone else {}
    request = request.model_copy(update={"variables": settings.for_views | zone})
    return json.loads(b"".join(ask(settings.db, request)))


def _shown(time: str, settings: Settings) -> str:
    local = datetime.fromisoformat(time).astimezone(settings.timezone or UTC)
    return local.isoformat(timespec="seconds").replace("+00:00", "Z")


def _end_of(text: str, most: int) -> str:
    return text if len(text) <= most else f"...{text[-most:]}"


def _shortened(text: str) -> str:
    """The start says which job it is, and the end what went wrong."""
    return text if len(text) <= 240 else f"{text[:80]} ... {text[-155:]}"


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
