"""Reads what a replay needs. The command itself then replays, so a service is soon free again."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

import duckdb
import pyarrow as pa

from poolwatch.answers.period import Period
from poolwatch.parsers.errors import QueryError
from poolwatch.queries.statements import names_in, prepare, rows, table

Inputs = dict[str, pa.Table]


def frames(
    session: duckdb.DuckDBPyConnection, period: Period | None, pool: str | None, now: float
) -> Iterator[bytes]:
    """One Arrow stream for each table."""
    pools = [row["pool"] for row in rows(session, "lookups/pools")]
    if not pool and len(pools) != 1:
        raise QueryError(f"give --pool; there are: {', '.join(pools) or 'none'}")
    pool = pool or pools[0]
    [reach] = rows(session, "replay/reach", pool=pool)
    period = period or Period.ending(reach["last_at"] or now, "UTC")
    parameters = {
        "pool": pool,
        "since": datetime.fromtimestamp(period.since, UTC),
        "until": datetime.fromtimestamp(period.until, UTC),
    }
    prepare(session, names_in("replay/period"), parameters)
    about = reach | {"pool": pool, "since": period.since, "until": period.until}
    yield _frame("period", pa.Table.from_pylist([about]))
    for name in names_in("replay/inputs"):
        yield _frame(name.rpartition("/")[2], table(session, name, **parameters))


def inputs_in(streams: Iterable[bytes]) -> Inputs:
    tables = (pa.ipc.open_stream(stream).read_all() for stream in streams)
    return {each.schema.metadata[b"name"].decode(): each for each in tables}


def _frame(name: str, content: pa.Table) -> bytes:
    buffer, named = pa.BufferOutputStream(), content.replace_schema_metadata({"name": name})
    with pa.ipc.new_stream(buffer, named.schema) as stream:
        stream.write_table(named)
    return buffer.getvalue().to_pybytes()
