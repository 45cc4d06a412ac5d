"""Follows files through growth, rotation, copying and deletion, and yields their events."""

import os
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from poolwatch.ingest.batch import Batch
from poolwatch.ingest.follow.dag_outlines import DagOutlines
from poolwatch.ingest.follow.dag_watch import DagWatch
from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.open_files import Annotate, OpenFiles, ReadMost, Steps
from poolwatch.ingest.follow.positions import Position, Positions
from poolwatch.ingest.follow.rotation import Neighbours, live_name
from poolwatch.ingest.follow.scanner import Change, Scanner
from poolwatch.ingest.follow.schedds import Schedds, Sighting
from poolwatch.ingest.follow.script_details import ScriptDetails
from poolwatch.ingest.follow.sites import Sites
from poolwatch.ingest.follow.tracker import SmallLogs, Tracker
from poolwatch.parsers.core.context import Site

POLL_SECONDS = 0.25
# How long a file that left its path gets to turn up under another.
GRACE_SECONDS = 3.0


@dataclass(frozen=True)
class Options:
    # Whether more polls will follow. If not, no unfinished record or missing file is waited for.
    live: bool = False
    # Whether naming a pool-wide log also means its rotated files.
    with_rotated: bool = False
    dag_roots: Sequence[Path] = ()
    # Whether the output of failed scripts, which can hold secrets, goes into events.
    script_output: bool = True
    # Tells our database from the logs. Opening and closing it would release our lock on it.
    is_ours: Callable[[os.stat_result], bool] = lambda _: False
    # `load` has workers read most of each large file, and many new small files at once.
    read_most: ReadMost = lambda *_: ()
    read_small: Callable[[list[Change], Sites], Iterable[SmallLogs]] = lambda *_: ()
    # The names that the database has for schedds, and the sites of the files that are replaced.
    sightings: Sequence[Sighting] = ()
    replaced: Mapping[str, Site] = field(default_factory=dict)


def annotators_for(dag_roots: Sequence[Path], *, script_output: bool = True) -> list[Annotate]:
    return [ScriptDetails(dag_roots, with_output=script_output), DagOutlines(dag_roots)]


class Follower:
    def __init__(
        self, sources: Sequence[Source], checkpoints: Mapping[str, str], options: Options
    ) -> None:
        self.sources, self._options = sources, options
        self.tracked = Positions(checkpoints)
        self.dags = DagWatch(options.dag_roots, sources, checkpoints)
        self.scanner = Scanner(options.is_ours, self.dags.recheck)
        annotators = annotators_for(options.dag_roots, script_output=options.script_output)
        self._open = OpenFiles(
            self.tracked, self.scanner, self.dags, options.read_most, annotators, live=options.live
        )
        self._sites = Sites(Schedds(options.sightings), options.replaced)
        self._tracker = Tracker(
            self.tracked, self.scanner, self._open, self._sites,
            live=options.live, with_rotated=options.with_rotated,
        )  # fmt: skip

    @property
    def counts(self) -> dict[str, int]:
        return {"chatter": self._open.chatter, "rewrites": self._tracker.rewrites}

    def close(self) -> None:
        self._open.close_all()

    def poll(self) -> Iterator[Batch]:
        """Read what is new. The batches must be written in order, and none left out."""
        batch = Batch()
        for step in self._steps():
            batch.extend(step)
            if batch.is_full:
                yield self._with_positions(batch)
                batch = Batch()
        if self._with_positions(batch) != Batch():
            yield batch

    def to_end(self) -> Iterator[Batch]:
        yield from self.poll()
        while self.dags.has_news:
            yield from self.poll()

    def pause(self) -> float:
        """How long to wait before the next poll."""
        return 0 if self._open.is_behind or self.dags.has_news else POLL_SECONDS

    def positions(self) -> list[Position]:
        """Those of the files that the sources cover."""
        return [
            position
            for position in list(self.tracked.by_key.values())
            if self._tracker.source_of(position)
        ]

    def passed_over(self) -> list[str]:
        """What the sources cover that is no log of a known kind, as of the last full scan."""
        return sorted(
            path
            for path, source in self.scanner.sources.items()
            if not (source.guard or self.tracked.at(path))
            and path not in self.scanner.unreadable
            and os.path.lexists(path)
        )

    def bytes_behind(self) -> Counter[str]:
        """What is written and not yet read, by source. Another thread may ask."""
        behind = Counter(dict.fromkeys((source.pattern for source in self.sources), 0))
        for path, source, found in self.scanner.outstanding():
            position = self.tracked.at(path)
            read = position.offset if position and position.inode == found.st_ino else 0
            behind["dag_roots" if source.guard else source.pattern] += max(0, found.st_size - read)
        return behind

    def _with_positions(self, batch: Batch) -> Batch:
        batch.checkpoints |= self.tracked.take_changes() | self.dags.take_changes()
        return batch

    def _steps(self) -> Steps:
        self._open.is_behind = False
        if self.scanner.is_due or self.dags.has_news or not self._options.live:
            yield Batch(self.dags.check())
            changes = self._scan()
        else:
            changes = self.scanner.scan_busy()
        changes.sort(key=lambda change: change.path)
        new_files = yield from self._read_known(changes)
        adopted: set[str] = set()
        new = [change for change in changes if change.path in new_files]
        self._sites.survey(new_files, self.tracked.by_key.values(), self._tracker.in_scope)
        for read in self._options.read_small(new, self._sites):
            yield from self._tracker.adopt_read(read, adopted)
        for path, source in new_files.items():
            if path not in adopted:
                yield from self._tracker.adopt(path, source, adopted)
        yield from self._retire_lost()
        self._open.close_idle()

    def _scan(self) -> list[Change]:
        found = self.dags.sources()
        self._tracker.in_scope = {source.pattern: source for source in (*found, *self.sources)}
        known = {}
        for position in list(self.tracked.by_key.values()):
            if source := self._tracker.source_of(position):
                known[position.path] = source
            elif not os.path.lexists(position.path):
                self.tracked.lose(position)
        return self.scanner.scan([*self.sources, *found], known)

    def _read_known(self, changes: list[Change]) -> Generator[Batch, None, dict[str, Source]]:
        """Read on in known files. Returns the new ones, which may be known files renamed."""
        new_files: dict[str, Source] = {}
        neighbours = Neighbours()
        for change in changes:
            path, source, found = change
            position = self.tracked.at(path)
            if position and (yield from self._tracker.read_in_place(position, change)):
                continue
            if found:
                new_files[path] = source
            if position and path == live_name(path) and not source.guard:
                new_files |= {
                    p: source for p in neighbours.of(path) if p not in self.scanner.sources
                }
        return new_files

    def _retire_lost(self) -> Steps:
        for key, since in list(self.tracked.lost.items()):
            was_sought = (
                self.scanner.last_full_scan > since and time.monotonic() - since > GRACE_SECONDS
            )
            if was_sought or not self._options.live:
                yield from self._tracker.retire(self.tracked.by_key[key])
