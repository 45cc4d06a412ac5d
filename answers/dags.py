"""Follows a failed DAG into its sub-DAGs, to the node that failed."""

from datetime import UTC, datetime, timedelta

import duckdb

from poolwatch.queries.statements import Row, rows

DEEPEST = 8


def with_innermost(session: duckdb.DuckDBPyConnection, run: Row) -> Row:
    """Adds `inner`: the run of the deepest failed sub-DAG that its first failed node leads to."""
    inner: Row | None = None
    for _ in range(DEEPEST):
        first = ((inner or run)["culprits"] or [{}])[0]
        if not first.get("is_sub_dag"):
            break
        place = {"pool": run["pool"], "schedd": run["schedd"], "cluster": first["cluster_id"]}
        until = run["ended_at"] or datetime.now(UTC)
        since = run["started_at"] or until - timedelta(days=7)
        found = rows(session, "stories/sub_dag", since=since, until=until, **place)
        if not found:
            break
        inner = found[0]
    return run | {"inner": inner}
