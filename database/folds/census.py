"""Replays the censuses of the due hours, and keeps what each showed for as long as it stood."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

import duckdb

from poolwatch.database.folds.tables import fill
from poolwatch.model import capacity
from poolwatch.model.census import FRESH_SECONDS, Listing, Pool, Row, censuses
from poolwatch.model.diagnosis import Diagnosis
from poolwatch.model.matching import Definition, shape_of
from poolwatch.queries.statements import each_row, rows

_JOB_FIELDS = (
    "schedd", "cluster_id", "proc_id", "last_proc_id", "queued", "entered", "state", "owner",
    "submitter", "reason", "reason_code",
)  # fmt: skip

Values = tuple[Any, ...]


class Stretches:
    """A row has the first and last census of one hour that showed a fact, it, and its details."""

    def __init__(self) -> None:
        self.rows: list[list[Any]] = []
        self._open: dict[Hashable, dict[Values, list[Any]]] = {}

    def add(self, time: int, *values: Any) -> None:
        self.rows.append([time, time, *values])

    def note(self, time: int, facts: Mapping[Values, Values], scope: Hashable = None) -> None:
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
                _note_part(tables, pool, taken)
            if machines := pool.fresh("machines"):
                _note_diagnosis(tables, pool, machines)
    return tables


def _note_part(tables: dict[str, Stretches], pool: Pool, taken: Row) -> None:
    key = taken["part"], taken["schedd"]
    listing = pool.listings[key]
    tables["censuses"].add(pool.time, *key, listing.is_whole, *_place(taken))
    if taken["part"] == "queue":
        tables["queued"].note(pool.time, dict(_queued(listing)), scope=key)


def _queued(queue: Listing) -> Iterator[tuple[Values, Values]]:
    for jobs in queue.records.values():
        shape = shape_of(Definition.of(queue.definitions[jobs["digest"]]))
        asks = shape.universe, *(shape.request or (None, None, None))
        yield (*(jobs[field] for field in _JOB_FIELDS), *asks), _place(jobs)


def _note_diagnosis(tables: dict[str, Stretches], pool: Pool, machines: Listing) -> None:
    diagnosis, time = Diagnosis(pool, machines), pool.time
    idle_because, has_queue = diagnosis.idle_because(), any(pool.queues())
    for use in capacity.capacity(machines, diagnosis, idle_because) if machines.is_whole else ():
        tables["capacity"].add(time, *use, has_queue)
    places = {slot["machine"]: _place(slot) for slot in machines.records.values()}
    by_machine = capacity.by_machine(machines, idle_because)
    tables["machines"].note(time, {(name, *by_machine[name]): places[name] for name in places})
    standings = capacity.standings(diagnosis) if pool.fresh("priorities") else {}
    has_groups = diagnosis.shares.has_groups
    facts = ((name, *own, has_groups) for name, own in standings.items())
    tables["priorities"].note(time, dict.fromkeys(facts, ()))
    tables["causes"].note(time, dict(_causes(diagnosis, pool)))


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
