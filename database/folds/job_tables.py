"""From tables of records to tables of jobs. A worker may do this, as it needs no database."""

from collections.abc import Iterator
from heapq import merge
from itertools import chain, groupby
from operator import attrgetter
from typing import Any

import pyarrow as pa

from poolwatch.database.folds.tables import Columns, columns_of, objects_of
from poolwatch.model.jobs import ulog
from poolwatch.model.jobs.copies import Surplus
from poolwatch.model.jobs.job import Job
from poolwatch.model.jobs.life import Story, story_of
from poolwatch.model.jobs.records import Ad, Event, Schedd
from poolwatch.model.jobs.run import Run
from poolwatch.model.jobs.states import State, Wait

Schedds = dict[tuple[str, str], Schedd]
_NUMBER, _UNKNOWN_SCHEDD = attrgetter("id_number"), Schedd([], [])


def folded(shapes: pa.Schema, schedds: Schedds, *inputs: pa.Table) -> dict[str, pa.Table]:
    def columns(name: str, kind: type, objects: list[Any]) -> Columns:
        return columns_of(objects, kind, shapes.field(name).type)

    def of_jobs(name: str, kind: type, each_jobs: list[list[Any]]) -> Columns:
        owners = [key for key, own in zip(keys, each_jobs, strict=True) for _ in own]
        return columns(name, kind, [*chain(*each_jobs)]) | {"job": pa.array(owners, pa.int64())}

    stories = list(_stories(schedds, *inputs))
    lives: list[Any] = [life for story in stories for life in story.lives]
    jobs, runs, waits = ([life[part] for life in lives] for part in range(3))
    # They are unique among all workers' jobs.
    keys = [job.id_number << 32 | place for place, job in enumerate(jobs)]
    steps = [[step for step in job.steps if step.code != ulog.IMAGE_SIZE] for job in jobs]
    surplus = [each for story in stories for each in story.surplus.values()]
    found = {
        "spans": columns("spans", Story, stories),
        "jobs": columns("jobs", Job, jobs) | {"job": pa.array(keys, pa.int64())},
        "steps": of_jobs("steps", Event, steps),
        "runs": of_jobs("runs", Run, runs),
        "waits": of_jobs("waits", Wait, waits)
        | columns("waits", State, [wait.spent for wait in chain(*waits)]),
        "disbelieved": columns("disbelieved", Event, [e for s in stories for e in s.disbelieved]),
        "surplus": columns("surplus", Surplus, surplus)
        | columns("surplus", Event, [each.copy for each in surplus]),
    }
    return {name: pa.table(own) for name, own in found.items()}


def _stories(schedds: Schedds, ids: pa.Table, events: pa.Table, ads: pa.Table) -> Iterator[Story]:
    """The tables are in the order of the ids' numbers, in which a factory comes before its jobs."""
    numbers, *parts = ids.to_pydict().values()
    id_of = dict(zip(numbers, zip(*parts, strict=True), strict=True))
    records = merge(objects_of(events, Event), objects_of(ads, Ad) if ads else (), key=_NUMBER)
    factories: dict[tuple[str, str, int], list[Event]] = {}
    for number, of_id in groupby(records, _NUMBER):
        own = {kind: list(each) for kind, each in groupby(of_id, type)}
        pool, name, cluster, proc = id_of[number]
        factory = None if proc < 0 else factories.get((pool, name, cluster), [])
        schedd = schedds.get((pool, name), _UNKNOWN_SCHEDD)
        yield (story := story_of(own.get(Event, []), own.get(Ad, []), schedd, factory))
        if proc == -1:
            factories[pool, name, cluster] = story.believed
