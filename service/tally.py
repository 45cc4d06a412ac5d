"""Counts what passes through to a sink, for summaries and metrics."""

import logging
import time
from collections import Counter

from poolwatch.answers.wording import counted
from poolwatch.ingest.batch import Batch, Sink
from poolwatch.parsers.events import LOG_FAMILIES, family_of
from poolwatch.parsers.events.pipeline import Gap, Unparsed

MAX_WARNINGS = 10

log = logging.getLogger(__name__)


class Tally:
    def __init__(self, sink: Sink) -> None:
        self.sink = sink
        self.events = dict.fromkeys(LOG_FAMILIES, 0)
        self.unparsed = self.gaps = 0
        self.written_at = 0.0
        self._guessed: set[str] = set()

    def __str__(self) -> str:
        events = counted(sum(self.events.values()), "event")
        return f"{events}, {self.unparsed:,} unparsed, {counted(self.gaps, 'gap')}"

    def write(self, batch: Batch) -> None:
        self.sink.write(batch)
        self.written_at = time.time()
        for model, count in Counter(map(type, batch.events)).items():
            if (family := family_of(model)) in self.events:
                self.events[family] += count
            self.unparsed += count * (model is Unparsed)
            self.gaps += count * (model is Gap)
        for family, table in batch.tables:
            self.events[family] += table.num_rows
        if len(self._guessed) < MAX_WARNINGS:
            self._warn_of_guesses(batch)

    def _warn_of_guesses(self, batch: Batch) -> None:
        guessed = {source for part, source in batch.distinct("guessed", "source") if part == "year"}
        for source in sorted(guessed - self._guessed)[: MAX_WARNINGS - len(self._guessed)]:
            self._guessed.add(source)
            log.warning(
                "%s: nothing in it gives the year, so that is guessed from the file's time;"
                " if it is wrong, use `load --replace --year`",
                source,
            )
