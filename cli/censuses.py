"""The census command, and the census that `run` and `ship` take as they go."""

import logging
import os
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from poolwatch.answers.wording import counted
from poolwatch.cli.wiring import site_of
from poolwatch.ingest.census.taking import Answer, Taker
from poolwatch.ingest.census.writing import CensusFile
from poolwatch.ingest.follow.finder import Source
from poolwatch.parsers.errors import ExplainedError
from poolwatch.service.loop import Service
from poolwatch.settings.site import Settings

log = logging.getLogger(__name__)


def census(settings: Settings, out: Path | None) -> None:
    now, answers = int(time.time()), Taker(settings.collector, settings.census_seconds).take()
    path = out or _made(folder_beside(settings.db)) / "by-hand"
    if not any(answer.records for answer in answers) and answers[0].failure:
        raise ExplainedError(answers[0].failure)
    if out and out.is_file() and not CensusFile.may_add_to(out):
        raise ExplainedError(f"{out} holds something else than censuses; give another name")
    with closing(CensusFile(path, rotates=not out)) as file:
        file.write(now, answers)
    _warn(answers)
    print(f"Wrote {_summary(answers)} to {path}.")
    if not out:
        from poolwatch.cli.loading import load

        load(settings.model_copy(update={"paths": [str(path)], "sources": []}), replace=False)


def folder_beside(db: Path) -> Path:
    return Path(os.path.realpath(db) + ".census")


def keep_taking(settings: Settings, folder: Path, service: Service) -> list[Source]:
    """Gives the source by which the service reads its own censuses, if it takes any."""
    if not (minutes := settings.census_minutes):
        return []
    path, taker = _made(folder) / "census", Taker(settings.collector, settings.census_seconds)

    def work() -> None:
        with closing(CensusFile(path)) as file:
            while not service.stop.is_set():
                began = time.time()
                answers = taker.take()
                file.write(int(began), answers)
                _warn(answers)
                service.stop.wait(max(1, began + 60 * minutes - time.time()))

    path.touch()
    service.in_background("census", work)
    return [Source(str(path), replace(site_of(settings, settings), schedd="census"))]


def _made(folder: Path) -> Path:
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def _warn(answers: list[Answer]) -> None:
    for answer in answers:
        if answer.failure:
            log.warning("the census lacks a part: %s", answer.failure)


def _summary(answers: list[Answer]) -> str:
    queued = (jobs for each in answers if each.part == "queue" for jobs in each.records)
    jobs = sum(each["last_proc_id"] - each["proc_id"] + 1 for each in queued)
    return f"{counted(len(answers[0].records), 'slot')} and {counted(jobs, 'waiting job')}"
