"""Replays the censuses of the due hours, and keeps what each showed for as long as it stood."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

import duckdb

from poolwatch.database.folds.tables import fill
from poolwatch.model import capacity
from poolwatch.model.census import FRESH_SECONDS, Listing, Pool, Row, censuses
from poolwatch.model.diagnosis import Diagnosis
from poolwatch.model.jobs.stops import stop_cause
from poolwatch.model.matching import Definition, shape_of
from poolwatch.queries.statements import each_row, rows

_JOB_FIELDS = (
    "schedd", "cluster_id", "proc_id", "last_proc_id", "queued", "entered", "state", "owner",
    "submitter", "reason", "reason_code",
)  # fmt: skip

Values = tuple[Any, ...]
# Each fact has details, which may change while it stands.
Facts = dict[Values, Values]


class Stretches:
    """A row has the first and last census of one hour that showed a fact, it, and its details."""

    def __init__(self) -> None:
        self.rows: list[list[Any]] = []
        self._open: dict[Hashable, dict[Values, list[Any]]] = {}

    def add(self, time: int, *values: Any) -> None:
        self.rows.append([time, time, *values])

    def note(self, time: int, facts: Facts, scope: Hashable = None) -> None:
        """These are all the facts of that scope now. Each keeps the details that it first had."""
        before, self._open[scope] = self._open.get(scope, {}), {}
        for fact, details in facts.items():
            row = before.get(fact)
            if not row or row[1] // 3600 != time // 3600 or time - row[1] > FRESH_SECONDS:
                self.rows.append(row := [time, time, *fact, *details])
            row[1], self._open[scope][fact] = time, row


def fold(session: duckdb.DuckDBPyConnection) -> None:
    [due] = rows(session, "derived/folds/due_censuses")
    events = each_row(session, "derived/folds/census_events")
    folded = {pool: _fold(own, due["since"]) for pool, own in groupby(events, itemgetter("pool"))}
    for pool, tables in folded.items():
        for table, stretches in tables.items():
            fill(session, f"folded_{table}", [(pool, *row) for row in stretches.rows])


def _fold(events: Iterable[Row], since: int) -> dict[str, Stretches]:
    tables: dict[str, Stretches] = defaultdict(Stretches)
    for pool, parts in censuses(events):
        if pool.time >= since:
            for taken in parts:
                key = taken["part"], taken["schedd"]
                tables["censuses"].add(pool.time, *key, pool.listings[key].is_whole, *_place(taken))
            for (table, scope), facts in _shown(_Moment(pool.version, pool)).items():
                # Capacity is averaged over the censuses, so each has rows of its own.
                tables[table].note(pool.time, facts, pool.time if table == "capacity" else scope)
    return tables


@dataclass(frozen=True)
class _Moment:
    version: int
    pool: Pool = field(compare=False)


@lru_cache(maxsize=16)
def _shown(moment: _Moment) -> dict[tuple[str, str | None], Facts]:
    """By table and scope. Each new census has its whole hour folded again, hence the cache."""
    pool = moment.pool
    shown: dict[tuple[str, str | None], Facts] = {
        ("queued", schedd): dict(_queued(queue))
        for (part, schedd), queue in pool.listings.items()
        if part == "queue" and queue.time == pool.time
    }
    if machines := pool.fresh("machines"):
        shown |= {(table, None): facts for table, facts in _diagnosed(pool, machines).items()}
    return shown


def _queued(queue: Listing) -> Iterator[tuple[Values, Values]]:
    for jobs in queue.records.values():
        shape = shape_of(Definition.of(queue.definitions[jobs["digest"]]))
        asks = shape.universe, *(shape.request or (None, None, None))
        cause = stop_cause(jobs["reason_code"], jobs["reason"]) if jobs["state"] == "held" else None
        yield (*(jobs[field] for field in _JOB_FIELDS), cause, *asks), _place(jobs)


def _diagnosed(pool: Pool, machines: Listing) -> dict[str, Facts]:
    diagnosis = Diagnosis(pool, machines)
    idle_because, has_groups = diagnosis.idle_because(), diagnosis.shares.has_groups
    uses = () if machines.is_refilling else capacity.capacity(machines, diagnosis, idle_because)
    places = {slot["machine"]: _place(slot) for slot in machines.records.values()}
    by_machine = capacity.by_machine(machines, idle_because)
    standings = capacity.standings(diagnosis) if pool.fresh("priorities") else {}
    return {
        "capacity": {(*use, any(pool.queues())): () for use in uses},
        "machines": {(name, *own): places[name] for name, own in by_machine.items()},
        "priorities": {(name, *own, has_groups): () for name, own in standings.items()},
        "causes": dict(_causes(diagnosis, pool)),
    }


def _causes(diagnosis: Diagnosis, pool: Pool) -> Iterator[tuple[Values, Values]]:
    """A cause is of a whole cluster, unless the cluster's idle jobs wait for different ones."""
    clusters = defaultdict(list)
    for demand in diagnosis.demands:
        for jobs in demand.records:
            clusters[jobs["schedd"], jobs["cluster_id"]].append((jobs, demand.cause))
    for cluster, ranges in clusters.items():
        queue = pool.listings["queue", cluster[0]]
        is_uniform = len({cause for _, cause in ranges}) == 1
        for jobs, cause in ranges[:1] if is_uniform else ranges:
            if cause:
                procs = (None, None) if is_uniform else (jobs["proc_id"], jobs["last_proc_id"])
                gist = cause.cause, cause.blocked_by, cause.proven, cause.lapses_at
                is_new = queue.time == pool.time and jobs["entered"] >= queue.time_before
                details = cause.detail, jobs["entered"] if is_new else None, *_place(jobs)
                yield (*cluster, *procs, jobs["submitter"], *gist), details


def _place(event: Row) -> Values:
    return event["source"], event["source_offset"]
