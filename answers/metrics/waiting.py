"""The jobs that are waiting."""

from collections import Counter
from collections.abc import Sequence

import duckdb
from prometheus_client.core import GaugeMetricFamily, Metric

from poolwatch.answers.metrics.activity import HOLD_REASONS, hold_reason
from poolwatch.answers.waiting import WAITS
from poolwatch.queries.statements import rows


def by_cause(
    session: duckdb.DuckDBPyConnection, at: float, last_cycles: Sequence[tuple[str, float]]
) -> Metric:
    """`last_cycles` has the time of each pool's latest cycle."""
    waiting = GaugeMetricFamily(
        "htcondor_waiting_jobs",
        "Queued jobs that are not running, by cause.",
        labels=("pool", "cause"),
    )
    for pool, last in last_cycles:
        found = rows(session, "metrics/waiting_jobs", pool=pool, since=last, at=at)
        jobs = Counter({row["cause"]: row["jobs"] for row in found})
        for cause in WAITS:
            waiting.add_metric((pool, cause), jobs[cause])
    return waiting


def held(
    session: duckdb.DuckDBPyConnection, at: float, schedds: Sequence[tuple[str, str]]
) -> Metric:
    jobs: Counter[tuple[str, str, str]] = Counter()
    for row in rows(session, "metrics/held_jobs", at=at):
        jobs[row["pool"], row["schedd"], hold_reason(row["hold_code"])] += row["jobs"]
    gauge = GaugeMetricFamily(
        "htcondor_held_jobs",
        "Jobs that are on hold, by reason.",
        labels=("pool", "schedd", "reason"),
    )
    for pool, schedd in schedds:
        for reason in HOLD_REASONS:
            gauge.add_metric((pool, schedd, reason), jobs[pool, schedd, reason])
    return gauge
