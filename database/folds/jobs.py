"""Folds the records of the due job ids into the rows of the derived tables."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from poolwatch.database.folds.tables import as_arrow, tuples_of
from poolwatch.database.folds.workers import in_workers
from poolwatch.model.jobs.life import Life, story_of
from poolwatch.model.jobs.nulls import first, least
from poolwatch.model.jobs.records import AD, EVENT_LOG_RANK, IMAGE_SIZE, Ad, Event, Gap, Schedd
from poolwatch.queries.statements import table

Rows = dict[str, list[tuple[Any, ...]]]

# This bounds a worker's memory. With less than two parts, starting the workers does not pay.
RECORDS_IN_A_PART = 15_000
_INPUTS = "job_ids", "job_events", "job_ads", "schedds"
_NUMBER = attrgetter("id_number")
_RUN = attrgetter(
    "node", "machine", "address", "slot", "cores", "gpus", "memory_mb", "request_memory_mb",
    "used_memory_mb", "started_at", "ended_at", "last_sign_at", "silent_since", "suspended_since",
    "outcome", "stopped_by", "stop_detail", "exit_code", "signal", "cpu_seconds",
    "suspended_seconds", "wasted_on", "wasted_seconds", "estimated_because", "remote_pool",
    "request_disk_kb", "used_disk_kb", "checkpoints", "is_from_users_logs",
)  # fmt: skip


def fold(session: duckdb.DuckDBPyConnection) -> None:
    inputs = [table(session, f"derived/folds/{name}") for name in _INPUTS]
    if (count := (len(inputs[1]) + len(inputs[2])) // RECORDS_IN_A_PART) > 1:
        results = in_workers(folded, list(_parts(*inputs, count=count)))
    else:
        results = [folded(*inputs)]
    for result in results:
        for name, content in result.items():
            session.from_arrow(content).insert_into(f"folded_{name}")


def _parts(
    ids: pa.Table, events: pa.Table, ads: pa.Table, schedds: pa.Table, *, count: int
) -> Iterator[tuple[pa.Table, ...]]:
    """Each has whole clusters, since a factory's events bear on all its jobs."""
    part_of_id = pc.modulo(ids["cluster_id"], count)
    for part in range(count):
        numbers = ids["id_number"].filter(pc.equal(part_of_id, part))
        own = (each.filter(pc.is_in(each["id_number"], numbers)) for each in (ids, events, ads))
        yield *own, schedds


def folded(
    ids: pa.Table, events: pa.Table, ads: pa.Table, schedds: pa.Table
) -> dict[str, pa.Table]:
    """All three are in the order of the ids' numbers, in which a factory comes before its jobs."""
    known = {
        (pool, name): Schedd(
            [(since, until) for since, until in coverage or ()], [Gap(**gap) for gap in gaps or ()]
        )
        for pool, name, coverage, gaps in tuples_of(schedds)
    }
    events_of = _ByNumber(map(Event._make, tuples_of(events)))
    ads_of = _ByNumber(map(Ad._make, tuples_of(ads)))
    rows: Rows = defaultdict(list)
    for (pool, name, _), cluster in groupby(tuples_of(ids), lambda row: row[1:4]):
        schedd, factory = known.get((pool, name)) or Schedd([], []), list[Event]()
        for number, *_, proc in cluster:
            own, own_ads = events_of.take(number), ads_of.take(number)
            believed = _fold_id(rows, number, own, own_ads, schedd, None if proc < 0 else factory)
            factory = believed if proc == -1 else factory
    return {name: as_arrow(own) for name, own in rows.items() if own}


class _ByNumber:
    def __init__(self, records: Iterator[Any]) -> None:
        self._groups = groupby(records, _NUMBER)
        self._next = next(self._groups, None)

    def take(self, number: int) -> list[Any]:
        if not self._next or self._next[0] != number:
            return []
        records, self._next = list(self._next[1]), next(self._groups, None)
        return records


def _fold_id(
    rows: Rows,
    number: int,
    events: list[Event],
    ads: list[Ad],
    schedd: Schedd,
    factory: list[Event] | None,
) -> list[Event]:
    """Gives the events that are believed."""
    logged = [each for each in events if each.rank == EVENT_LOG_RANK]
    of_admin = factory and [each for each in factory if each.rank == EVENT_LOG_RANK]
    # Where users' logs or notes tell of an id, it is folded again from the administrator's alone.
    has_users_word = len(logged) < len(events) or any(each.noted for each in logged)
    story = story_of(events, ads, schedd, factory if has_users_word else of_admin)
    if times := [each.time for each in events + story.copies] + [ad.time for ad in ads]:
        rows["spans"].append((number, min(times), max(times), story.sifted.has_unconfirmed))
    rows["surplus"] += ((row, *shift) for row, shift in story.surplus.items())
    rows["disbelieved"] += ((each.row, each.time, why) for each, why in story.sifted.disbelieved)
    for life in story.lives:
        _add_life(rows, number, False if has_users_word else None, life)
    if has_users_word:
        logged = [each._replace(noted=None) if each.noted else each for each in logged]
        for life in story_of(logged, ads, schedd, of_admin).lives if logged or ads else ():
            _add_life(rows, number, True, life)
    return story.sifted.believed


def _add_life(rows: Rows, number: int, by_admin_logs: bool | None, life: Life) -> None:
    # The key is unique among all workers' rows.
    job, key, steps = life.job, number << 32 | len(rows["jobs"]), life.job.steps
    record, ad, last_ad = job.first_record, job.history, job.last_ad
    # If the log begins after the submission, its first start may not be the job's first.
    is_whole = job.submitted_at is not None and job.first_started_at is not None
    booked_start = ad.first_started if ad and ad.starts > 0 and not is_whole else None
    named = [hint.own_schedd for hint in job.hints if hint.code == AD]
    rows["jobs"].append((
        key, number, by_admin_logs, record.id, *life.claim, *life.request, *life.result,
        *life.books, life.queued_at, first(booked_start, job.first_started_at), job.finished_at,
        job.began_at, steps[0].time if steps else None, job.last_known_at,
        job.submitted_at is not None, bool(job.ending) or not steps, job.is_superseded,
        job.zone_error, first(ad and ad.named_schedd, least(named)),
        least([step.dag_node for step in steps]), least([step.submit_host for step in steps]),
        record.source, record.source_offset,
        *((last_ad.time, last_ad.source, last_ad.source_offset) if last_ad else (None, None, None)),
    ))  # fmt: skip
    rows["steps"] += ((key, step.row, step.time) for step in steps if step.code != IMAGE_SIZE)
    rows["waits"] += ((key, *wait[:3], *wait.state, wait.state.hold_cause) for wait in life.waits)
    is_booked = life.books.booked_seconds is not None and not life.books.differ_in
    for run in life.runs:
        # It takes two records to confirm a run: its events, and history.
        confirmed = (
            run.has_size and not run.is_from_history and (run.agrees_with_epoch or is_booked)
        )
        start = (
            (run.source, run.source_offset) if run.source else (record.source, record.source_offset)
        )
        end = (run.closer.source, run.closer.source_offset) if run.closer else start
        rows["runs"].append((key, *_RUN(run), confirmed, *start, *end))
