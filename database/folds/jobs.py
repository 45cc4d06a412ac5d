"""Folds the records of the due job ids into the tables `folded_*`, which the next steps store."""

from collections.abc import Iterator

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from poolwatch.database.folds.job_tables import folded
from poolwatch.database.folds.workers import in_workers
from poolwatch.model.jobs.records import Gap, Schedd
from poolwatch.queries.statements import rows, table

# This bounds a worker's memory. With less than two parts, starting the workers does not pay.
RECORDS_IN_A_PART = 15_000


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
    part_of_id = pc.modulo(ids["cluster_id"], count)
    for part in range(count):
        numbers = ids["id_number"].filter(pc.equal(part_of_id, part))
        yield [each.filter(pc.is_in(each["id_number"], numbers)) for each in (ids, events, ads)]
