"""The doctor and explain commands."""

import json
from collections.abc import Iterator
from typing import Any

from poolwatch.answers.findings import ACKNOWLEDGED
from poolwatch.answers.requests import DoctorRequest, ExplainRequest
from poolwatch.answers.wording import counted, duration
from poolwatch.database.client import ask
from poolwatch.parsers.errors import ExplainedError
from poolwatch.queries.statements import Row
from poolwatch.reports.escaping import escaped
from poolwatch.reports.findings import findings_text, heading, morning_text
from poolwatch.reports.terminal_text import place, shown, wrapped
from poolwatch.settings.site import Settings

SHOWN_LINES = 60


def doctor(settings: Settings, request: DoctorRequest, form: str, *, everything: bool) -> int:
    """Returns the number of findings that have not been acknowledged."""
    list_only = form != "json" and not everything
    result = _answer(settings, request.model_copy(update={"list_only": list_only}))
    if form == "json":
        print(json.dumps(result["findings"], indent=1))
    else:
        lines = findings_text(result["findings"]) if everything else morning_text(result)
        print(heading(result, settings.timezone), *lines, sep="\n")
    return int(result["count"] - result["acknowledged"])


def acknowledge(
    settings: Settings, request: DoctorRequest, seen: list[str], unseen: list[str]
) -> None:
    # Imported here, as the commands that only read start quicker without it.
    from poolwatch.cli.writing import save_checkpoints

    states = _answer(settings, request)["states"]
    if unknown := [given for given in (*seen, *unseen) if given.lower() not in states]:
        raise ExplainedError(
            f"no finding of that period has the id {unknown[0]}; doctor lists them"
        )
    kept = {own: state for given in seen for own, state in states[given.lower()].items()}
    dropped = {own: None for given in unseen for own in states[given.lower()]}
    save_checkpoints(settings, {ACKNOWLEDGED + own: s for own, s in (kept | dropped).items()})
    if kept:
        print(f"Acknowledged {counted(len(kept), 'finding')}, until there is news.")
    if dropped:
        print(f"Brought back {counted(len(dropped), 'finding')}.")


def explain(settings: Settings, request: ExplainRequest, form: str) -> None:
    stories = _answer(settings, request)
    if form == "json":
        print(json.dumps(stories, indent=1))
    else:
        print("\n\n".join("\n".join(_story_text(story, settings)) for story in stories))


def _story_text(story: Row, settings: Settings) -> Iterator[str]:
    yield from wrapped(story["verdict"])
    if story["time_by_cause"]:
        yield "\nTime by cause"
        for each in story["time_by_cause"]:
            yield f"  {duration(each['seconds']):>9}  {each['cause']}"
    if lines := story["timeline"][-SHOWN_LINES:]:
        cut = f", the last {len(lines)} lines" * (len(story["timeline"]) > len(lines))
        yield f"\nTimeline in pool {escaped(story['pool'])}{cut}"
    for line in lines:
        again = f" ({line['times']:,} times, until {shown(line['last_time'], settings.timezone)})"
        text, where = line["text"] + again * (line["times"] > 1), place(line).rpartition("/")[2]
        yield escaped(f"  {shown(line['time'], settings.timezone)}  {text}  [{where}]")
    if story["conclusion"]:
        yield from ["", *wrapped(story["conclusion"])]
    if story.get("command"):
        yield f"\nTo try that first: {escaped(story['command'])}"


def _answer(settings: Settings, request: DoctorRequest | ExplainRequest) -> Any:
    zone = {"zone": settings.timezone.key} if settings.timezone else {}
    request = request.model_copy(update={"variables": settings.for_views | zone})
    return json.loads(b"".join(ask(settings.db, request)))
