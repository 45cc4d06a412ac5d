"""Follows the DAGs that the EventLog names, and keeps account of those that cannot be read."""

import logging
import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pydantic import TypeAdapter

from poolwatch.ingest.batch import Batch
from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.log_file import Guard, LogFile, describe, user_id
from poolwatch.parsers.core.context import Site, dag_of
from poolwatch.parsers.events import Event
from poolwatch.parsers.events.pipeline import DagAccess
from poolwatch.parsers.ids import event_id

PREFIX = "dag:"
# A DAG that the EventLog has not named for this long is no longer watched.
WATCH_SECONDS = 7 * 86_400
RENEW_SECONDS = 3600
# How often a DAG's logs are tried: while they cannot be read, and while they can.
RETRY_SECONDS, RECHECK_SECONDS = 10, 300

log = logging.getLogger(__name__)


@dataclass
class Watch:
    nodes_log: str
    owner: str | None
    # The source whose EventLog named it, and whose site it shares.
    named_by: str
    named_at: float
    was_read: bool = False
    problem: str | None = None
    # The pool, schedd and zone that the EventLog is read under, which its source may not give.
    names: tuple[str, str, str] | None = None

    @property
    def paths(self) -> tuple[str, str]:
        return self.nodes_log, dag_of(self.nodes_log) + ".dagman.out"


_WATCH = TypeAdapter(Watch)


class DagWatch:
    def __init__(
        self, roots: Sequence[Path], sources: Sequence[Source], checkpoints: Mapping[str, str]
    ) -> None:
        self._roots = tuple(root.resolve() for root in roots)
        self._spellings = {*self._roots, *(Path(os.path.abspath(root)) for root in roots)}
        self._sites: dict[str, Site] = {source.pattern: source.site for source in sources}
        saved = {k: _WATCH.validate_json(v) for k, v in checkpoints.items() if k.startswith(PREFIX)}
        self._watches = {k: w for k, w in saved.items() if roots and w.named_by in self._sites}
        # For each watch: when to try it again, and the logs that passed or are yet to appear.
        self._due_at: dict[str, float] = {}
        self._usable: dict[str, list[Source]] = {}
        self._changes: dict[str, str | None] = {}
        self.has_news = False

    def note(self, batch: Batch, source: Source, site: Site) -> None:
        ads = batch.distinct("nodes_log", "owner", "origin") if self._roots else ()
        for nodes_log, owner, origin in sorted(ads, key=str):
            if origin == "event_log":
                self._name(os.path.normpath(nodes_log), owner, source, site)

    def _name(self, nodes_log: str, owner: str | None, source: Source, site: Site) -> None:
        # The owner is part of the key, so that naming another's DAG cannot displace its watch.
        key, now = f"{PREFIX}{site.pool} {owner} {nodes_log}", time.time()
        if key not in self._watches:
            self._watches[key] = Watch(nodes_log, owner, source.pattern, 0)
            self.has_news = True
        watch, names = self._watches[key], (site.pool, site.schedd, site.zone.key)
        if now - watch.named_at > RENEW_SECONDS or watch.names != names:
            watch.named_at, watch.names = now, names
            self._save(key)

    def check(self) -> list[Event]:
        """Try each DAG's logs, and report those whose readability has changed."""
        reports: list[Event] = []
        self.has_news, now = False, time.time()
        for key, watch in list(self._watches.items()):
            before = watch.problem, watch.was_read
            if now - watch.named_at > WATCH_SECONDS:
                watch.problem = None
                for table in self._watches, self._due_at, self._usable:
                    table.pop(key, None)
            elif now >= self._due_at.get(key, 0):
                watch.problem = self._try(key, watch)
            if watch.problem != before[0]:
                reports.append(self._report(watch))
            if (watch.problem, watch.was_read) != before or key not in self._watches:
                self._save(key)
        return reports

    def recheck(self, path: str) -> None:
        """Reading one of the logs has failed, so do not wait to find out why."""
        for key, usable in self._usable.items():
            if any(source.pattern == path for source in usable):
                self._due_at[key] = 0

    def sources(self) -> list[Source]:
        return [source for usable in self._usable.values() for source in usable]

    def unreadable(self) -> list[tuple[Site, Watch]]:
        return [(self._site_of(w), w) for w in list(self._watches.values()) if w.problem]

    def take_changes(self) -> dict[str, str | None]:
        changes, self._changes = self._changes, {}
        return changes

    def _try(self, key: str, watch: Watch) -> str | None:
        """What keeps us from the DAG's logs, if anything."""
        self._due_at[key], self._usable[key] = time.time() + RECHECK_SECONDS, []
        if not watch.owner:
            return "its owner is unknown; add Owner to EVENT_LOG_JOB_AD_INFORMATION_ATTRS"
        is_inside = any(map(Path(watch.nodes_log).is_relative_to, self._spellings))
        if not is_inside or "\0" in watch.nodes_log:
            return "outside dag_roots"
        guard, problem = Guard(watch.owner, user_id(watch.owner), self._roots), None
        for path in watch.paths:
            try:
                LogFile(path, guard).close()
                watch.was_read = True
            except FileNotFoundError as error:
                # It is no fault if a log that was read is deleted, or dagman.out is elsewhere.
                if path == watch.nodes_log and not watch.was_read:
                    problem = describe(error)
            except OSError as error:
                problem = problem or f"{os.path.basename(path)}: {describe(error)}"
                continue
            self._usable[key].append(Source(path, self._site_of(watch), guard))
        if problem:
            self._due_at[key] = time.time() + RETRY_SECONDS
        return problem

    def _site_of(self, watch: Watch) -> Site:
        site = self._sites[watch.named_by]
        pool, schedd, zone = watch.names or (site.pool, site.schedd, site.zone.key)
        return site.under(pool, schedd, zone)

    def _report(self, watch: Watch) -> DagAccess:
        site, now = self._site_of(watch), datetime.now(UTC)
        if watch.problem:
            log.warning("cannot read the DAG %s: %s", dag_of(watch.nodes_log), watch.problem)
        return DagAccess(
            id=event_id(f"dag_access {site.pool} {watch.owner} {watch.nodes_log} {now}"),
            time=now,
            pool=site.pool,
            schedd=site.schedd,
            source=watch.nodes_log,
            source_offset=0,
            file_id="",
            owner=watch.owner,
            reason=watch.problem,
        )

    def _save(self, key: str) -> None:
        watch = self._watches.get(key)
        saved = _WATCH.dump_json(watch).decode() if watch else None
        self._changes[key] = saved
