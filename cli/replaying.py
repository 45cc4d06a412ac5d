"""The whatif command."""

import json
import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

import typer

from poolwatch.cli.options import Config, Db, From, OnlyPool, Out, ReportZone, To, Week, option
from poolwatch.parsers.errors import ExplainedError

PROGRESS_SECONDS = 5

app = typer.Typer()
log = logging.getLogger(__name__)

Several = list[str] | None


@app.command()
def whatif(
    week: Week = None,
    start: From = None,
    end: To = None,
    knobs: Annotated[
        Several, option("KNOB=VALUE", "A change, in HTCondor's words.", "--set")
    ] = None,
    condor_config: Annotated[list[Path] | None, option("FILE", "A whole file of them.")] = None,
    factor: Annotated[Several, option("SUBMITTER=N", "A priority factor.")] = None,
    ceiling: Annotated[Several, option("SUBMITTER=N", "A ceiling; -1 lifts it.")] = None,
    floor: Annotated[Several, option("SUBMITTER=N", "A floor.")] = None,
    resize: Annotated[Several, option("GLOB:SIZE", "Such as 'wn03*:cores=20,memory=64G'.")] = None,
    add: Annotated[Several, option("N:SIZE", "Such as 4:cores=64,memory=256G,gpus=2.")] = None,
    remove: Annotated[Several, option("GLOB", "Machines to take away.")] = None,
    given: Annotated[Several, option("KNOB=VALUE", "What the pool already ran with.")] = None,
    runs: Annotated[
        int | None, typer.Option(min=1, max=100, help="Seeded runs of each. [default: 3 to 9]")
    ] = None,
    seed: Annotated[int, typer.Option(help="That of the first run.")] = 0,
    config: Config = None,
    db: Db = None,
    pool: OnlyPool = None,
    timezone: ReportZone = None,
    form: Annotated[
        Literal["text", "json", "html"] | None,
        typer.Option(
            "--format", case_sensitive=False, help="[default: by --out's ending, else text]"
        ),
    ] = None,
    out: Out = None,
) -> None:
    """Replay the last seven days that have data, or a period, with other quotas or machines."""
    from poolwatch.answers.requests import ReplayRequest
    from poolwatch.answers.whatif.inputs import inputs_in
    from poolwatch.cli import outputs, reporting, targets, wiring
    from poolwatch.database.client import ask
    from poolwatch.database.folds import import_with_htcondor
    from poolwatch.reports import whatif as wording
    from poolwatch.settings.condor_config import knobs_in
    from poolwatch.settings.site import load_settings

    replaying = import_with_htcondor("poolwatch.answers.whatif.answer")
    settings = load_settings(config, {"db": db, "timezone": timezone})
    targets.check_for_result(settings, out)
    period = reporting.period_of(settings, week, None, start, end) if week or start or end else None
    request = ReplayRequest(period=period, pool=pool, variables=settings.for_views)
    inputs = inputs_in(ask(settings.db, request))
    groups = list(map(str, inputs["groups"]["acct_group"].to_pylist()))
    question = replaying.Question(
        given=_pairs("--given", given),
        settings=_pairs("--set", knobs),
        configuration=knobs_in(condor_config or [], groups),
        factors=_pairs("--factor", factor),
        ceilings=_pairs("--ceiling", ceiling),
        floors=_pairs("--floor", floor),
        resize=resize or (),
        add=add or (),
        remove=remove or (),
        runs=runs,
        seed=seed,
    )
    found = replaying.answer(inputs, question, _progress())
    flags = {
        "": knobs, "the configuration ": condor_config, "the factor ": factor,
        "the ceiling ": ceiling, "the floor ": floor, "the size ": resize,
        "the new machines ": add, "the removal of ": remove,
    }  # fmt: skip
    changes = [f"{words}{each}" for words, own in flags.items() for each in own or ()]
    answer = wording.worded(found, changes, wiring.zone_of(settings))
    match form or (out.suffix.lower()[1:] if out else "text"):
        case "json":
            text = json.dumps(answer, indent=1) + "\n"
        case "html" | "htm":
            text = wording.as_html(answer)
        case _:
            text = wording.as_text(answer)
    outputs.deliver(text, "the answer", out)


def _pairs(flag: str, texts: Several) -> dict[str, str]:
    pairs = [text.partition("=") for text in texts or ()]
    if bad := [name for name, equals, _ in pairs if not (equals and name.strip())]:
        raise ExplainedError(f"{flag} takes NAME=VALUE, not {bad[0]!r}")
    return {name.strip(): value.strip() for name, _, value in pairs}


def _progress() -> Callable[[float], None]:
    shown_at = time.monotonic()

    def note(share: float) -> None:
        nonlocal shown_at
        if time.monotonic() - shown_at > PROGRESS_SECONDS:
            shown_at = time.monotonic()
            log.info("replaying: %d%% done", 100 * share)

    return note
