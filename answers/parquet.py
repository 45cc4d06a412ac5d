"""A view as Parquet files, one for each day."""

import json
from collections.abc import Iterator, Mapping
from hashlib import blake2b
from typing import Literal

import duckdb
import pyarrow as pa

from poolwatch.queries.statements import rows, statement

View = Literal["jobs", "runs", "waits", "group_cycles"]
# Each view's id, and the times that give a row its day: the first that is known.
VIEWS: dict[View, dict[str, str]] = {
    "jobs": {"id": "job_id", "times": "submitted_at, started_at, finished_at"},
    "runs": {"id": "job_id", "times": "started_at, counted_until"},
    "waits": {"id": "job_id", "times": "started_at"},
    "group_cycles": {"id": "cycle_id", "times": "started_at"},
}
# The key in a file's metadata. A file says itself what it holds, so no list can go out of date.
FINGERPRINT = b"poolwatch.fingerprint"
DATABASE = b"poolwatch.database"
# Readers learn the columns from a file, so a view without rows has an empty one.
_NO_DAYS = [{"date": "1970-01-01", "fingerprint": "0"}]


def changes(
    session: duckdb.DuckDBPyConnection, view: View, known: Mapping[str, str]
) -> Iterator[bytes]:
    """First a JSON object that says of each day whether it differs from `known`.

    Then the file of each day that does, in that order.
    """
    # Imported here, as `sql` starts quicker without it.
    import pyarrow.parquet

    session.execute(statement("exports/rows").format(view=view, **VIEWS[view]))
    exported = session.table("exported")
    [(database,)] = session.execute(statement("exports/database_id")).fetchall()
    columns = f"{database}{exported.columns}{exported.types}"
    days = {
        day["date"]: blake2b(f"{columns}{day['fingerprint']}".encode(), digest_size=16).hexdigest()
        for day in rows(session, "exports/days") or _NO_DAYS
    }
    has_changed = {day: fingerprint != known.get(day) for day, fingerprint in days.items()}
    yield json.dumps(has_changed).encode()
    for day in filter(has_changed.get, days):
        table = session.sql(statement("exports/day"), params={"date": day}).to_arrow_table()
        file = pa.BufferOutputStream()
        table = table.replace_schema_metadata({FINGERPRINT: days[day], DATABASE: database})
        pyarrow.parquet.write_table(table, file, compression="zstd")
        yield file.getvalue().to_pybytes()
