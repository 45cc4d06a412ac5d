"""Folds the records of the due job ids into the tables `folded_*`, which the next steps store."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from operator import methodcaller
from typing import Any

import duckdb
import pyarrow as pa

from poolwatch.database.folds.job_tables import folded
from poolwatch.database.folds.workers import in_workers
from poolwatch.model.jobs.records import Gap, Schedd
from poolwatch.queries.statements import rows, table

# This bounds a worker's memory. With less than two parts, starting the workers does not pay.
RECORDS_IN_A_PART = 12_000


def fold(session: duckdb.DuckDBPyConnection) -> None:
    shapes = table(session, "derived/folds/job_tables").schema
    schedds = {
        (row["pool"], row["schedd"]): Schedd(row["coverage"], [Gap(*gap) for gap in row["gaps"]])
        for row in rows(session, "derived/folds/schedds")
    }
    ids, events = (table(session, f"derived/folds/job_{name}") for name in ("ids", "events"))
    has_ads = rows(session, "derived/folds/any_ad")
    ads = table(session, "derived/folds/job_ads") if has_ads else ids.schema.empty_table()
    if (count := (len(events) + len(ads)) // RECORDS_IN_A_PART) > 1:
        parts = [(shapes, schedds, *part) for part in _parts(ids, events, ads, count)]
        results = in_workers(folded, parts)
    else:
        results = [folded(shapes, schedds, ids, events, ads)]
    for name in results[0]:
        session.register(f"folded_{name}", pa.concat_tables(each[name] for each in results))


def _parts(ids: pa.Table, events: pa.Table, ads: pa.Table, count: int) -> Iterator[list[pa.Table]]:
    """Each has whole clusters, since a factory's events bear on all its jobs."""
    clusters, cuts = ids["cluster_id"].to_pylist(), [0]
    for place in range(1, len(ids)):
        if clusters[place] != clusters[place - 1] and place >= len(cuts) * len(ids) / count:
            cuts.append(place)
    for start, end in pairwise([*cuts, len(ids)]):
        yield [_of_ids(each, start, end) for each in (ids, events, ads)]


def _of_ids(records: pa.Table, after: int, last: int) -> pa.Table:
    """The ids are numbered from 1 without a gap, and each table is in their order."""
    numbers: Any = records["id_number"]
    start, end = (bisect_right(numbers, n, key=methodcaller("as_py")) for n in (after, last))
    return records[start:end]
