"""Asks each daemon in turn. One that is down, slow or refusing costs only its own part."""

import multiprocessing
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from importlib import import_module
from multiprocessing.pool import Pool
from typing import Any

from poolwatch.parsers.census import records
from poolwatch.parsers.census.ad import Ad
from poolwatch.parsers.core.base import Fields

MOST_NAMES = 500

Ask = Callable[..., Any]


@dataclass
class Answer:
    """One part of a census."""

    part: str
    schedd: str | None = None
    failure: str | None = None
    collector_started: int | None = None
    records: list[Fields] = field(default_factory=list)
    definitions: dict[str, Fields] = field(default_factory=dict)

    def add(self, record: Fields, definition: Fields | None = None) -> None:
        self.records.append(record)
        if definition:
            self.definitions[definition["digest"]] = definition


class Unanswered(Exception):
    pass


class Taker:
    def __init__(self, collector: str | None, seconds: float) -> None:
        """`seconds` is the time limit for each daemon."""
        self._collector, self._seconds = collector, seconds
        # By whom each attribute was read, and when last. A part that fails must not make the
        # others drop what it reads.
        self._read_at: dict[tuple[str, str], float] = {}

    def take(self) -> list[Answer]:
        with closing(_Asker(self._seconds)) as asker:
            return self.take_by(asker.ask)

    def take_by(self, ask: Ask) -> list[Answer]:
        """`ask` calls a function of `asking` by its name."""
        try:
            slots, schedds, priorities, started = ask("ask_collector", self._collector)
        except Unanswered as error:
            return [Answer("machines", failure=f"the collector {error}")]
        slot_ads = [Ad.from_long(text) for text in slots]
        of_jobs = self._read_by("slots", slot_ads)
        queues = [_queue(ask, location, of_jobs) for location in schedds]
        shapes = (each["ad"] for queue in queues for each in queue.definitions.values())
        of_slots = self._read_by("jobs", map(Ad.from_long, shapes))
        machines = _answer("machines", slot_ads, lambda ad: records.slot(ad, of_slots))
        machines.collector_started = started
        return [
            machines,
            _answer("priorities", map(Ad.from_long, priorities), lambda ad: [records.priority(ad)]),
            _answer("schedds", map(Ad.from_long, schedds), lambda ad: [records.schedd(ad)]),
            *queues,
        ]

    def _read_by(self, side: str, ads: Iterable[Ad]) -> list[str]:
        """The other side's attributes that this side's Requirements have read within the hour."""
        now = time.monotonic()
        readers = Counter(name for ad in ads for name in ad.references(["Requirements"]).others)
        recent = {key: at for key, at in self._read_at.items() if now - at < 3600}
        # Users can name any number of attributes, and each slot's definition lists them.
        room = MOST_NAMES - sum(reader == side for reader, _ in recent)
        new = [name for name, _ in readers.most_common() if (side, name) not in recent]
        kept = [name for name in readers if (side, name) in recent]
        kept += [name for name in new if len(name) <= 50][:room]
        self._read_at = recent | {(side, name): now for name in kept}
        return sorted(name for reader, name in self._read_at if reader == side)


def _answer(part: str, ads: Iterable[Ad], read: Callable[[Ad], Sequence[Fields]]) -> Answer:
    answer = Answer(part)
    for ad in ads:
        try:
            answer.add(*read(ad))
        except ValueError as error:
            answer.failure = f"{ad.value('Name')}: {error}"
    return answer


def _queue(ask: Ask, location: str, asked_by_machines: list[str]) -> Answer:
    answer = Answer("queue", Ad.from_long(location).value("Name"))
    try:
        for record, definition in ask("ask_schedd", location, asked_by_machines):
            answer.add(record, definition)
    except Unanswered as error:
        answer.failure = f"the schedd {answer.schedd} {error}"
    return answer


class _Asker:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._worker: Pool | None = None

    def ask(self, question: str, *arguments: Any) -> Any:
        self._worker = self._worker or multiprocessing.get_context("spawn").Pool(1)
        try:
            return self._worker.apply_async(_ask, (question, *arguments)).get(self._seconds)
        except multiprocessing.TimeoutError:
            self.close()
            raise Unanswered(f"gave no answer in {self._seconds:g} s") from None

    def close(self) -> None:
        if self._worker:
            self._worker.terminate()
            self._worker = None


def _ask(question: str, *arguments: Any) -> Any:
    """Only the worker loads HTCondor's library, which then reads the host's configuration."""
    try:
        return getattr(import_module("poolwatch.ingest.census.asking"), question)(*arguments)
    except Exception as error:
        raise Unanswered(f"could not be asked: {str(error).rstrip('.')}") from None
