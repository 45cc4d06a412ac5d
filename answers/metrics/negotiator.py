"""The metrics of each pool's latest complete cycle."""

from collections.abc import Iterator, Mapping

import duckdb
from prometheus_client.core import GaugeMetricFamily, Metric

from poolwatch.answers.wording import CAUSES, LABEL_LENGTH
from poolwatch.queries.statements import Row, rows

NAMED_SUBMITTERS = 50
FIRST_RANGE_SECONDS = 2 * 3600

_GROUP_GAUGES = {
    "starvation_seconds": "Length of the episode that includes the latest complete cycle, else 0.",
    "episode_seconds": "The same, but kept through the two good cycles that an episode survives.",
    "quota_cores": "The group's quota in the latest complete cycle.",
    "used_cores": "Cores that the group held at the start of that cycle.",
    "demand_cores": "Cores of the group's running and idle jobs in that cycle.",
}
_CYCLE_GAUGES = {
    "pool_cores": ("htcondor_pool_cores", "The pool's size in the latest complete cycle."),
    "cycle_seconds": ("htcondor_negotiator_cycle_seconds", "How long that cycle took."),
}


def collect(session: duckdb.DuckDBPyConnection, negotiators: list[Row]) -> Iterator[Metric]:
    """Each of `negotiators` has a pool, and the times of its first and last finished cycle."""
    last_cycles = {row["pool"]: row["last"] for row in negotiators}
    latest = {row["pool"]: _latest_cycle(session, **row) for row in negotiators}
    groups = {
        pool: [row for row in cycle if row["acct_group"] is not None]
        for pool, cycle in latest.items()
    }
    yield from _of_groups(groups)
    yield from _of_cycles(last_cycles, latest)
    yield from _misfiled(session, last_cycles, groups)


def _latest_cycle(
    session: duckdb.DuckDBPyConnection, pool: str, first: float, last: float
) -> list[Row]:
    """Look back no further than the episodes under way require."""
    seconds = FIRST_RANGE_SECONDS
    while True:
        groups = rows(session, "metrics/latest_cycle", pool=pool, since=last - seconds, until=last)
        is_whole = groups and not any(group["may_be_older"] for group in groups)
        if is_whole or last - seconds < first - FIRST_RANGE_SECONDS / 2:
            return groups
        seconds *= 32


def _of_groups(groups: Mapping[str, list[Row]]) -> Iterator[Metric]:
    gauges = {
        column: GaugeMetricFamily(f"htcondor_group_{column}", meaning, labels=("pool", "group"))
        for column, meaning in _GROUP_GAUGES.items()
    }
    causes = GaugeMetricFamily(
        "htcondor_group_starvation_cause",
        "1 for the cause of the group's present starvation, else 0.",
        labels=("pool", "group", "cause"),
    )
    for pool, of_pool in groups.items():
        for group in of_pool:
            labels = pool, group["acct_group"]
            for column, gauge in gauges.items():
                if group[column] is not None:
                    gauge.add_metric(labels, group[column])
            for cause in CAUSES:
                causes.add_metric((*labels, cause), cause == group["cause"])
    yield from (*gauges.values(), causes)


def _of_cycles(
    last_cycles: Mapping[str, float], latest: Mapping[str, list[Row]]
) -> Iterator[Metric]:
    last_cycle = GaugeMetricFamily(
        "htcondor_negotiator_last_cycle_timestamp_seconds",
        "When the negotiator last finished a cycle.",
        labels=("pool",),
    )
    for pool, last in last_cycles.items():
        last_cycle.add_metric((pool,), last)
    yield last_cycle
    for column, (name, meaning) in _CYCLE_GAUGES.items():
        gauge = GaugeMetricFamily(name, meaning, labels=("pool",))
        for pool, cycle in latest.items():
            if cycle and cycle[0][column] is not None:
                gauge.add_metric((pool,), cycle[0][column])
        yield gauge


def _misfiled(
    session: duckdb.DuckDBPyConnection,
    last_cycles: Mapping[str, float],
    groups: Mapping[str, list[Row]],
) -> Iterator[Metric]:
    total = GaugeMetricFamily(
        "htcondor_misfiled_submitters",
        "Submitters that missed their group in the last two hours of cycles.",
        labels=("pool",),
    )
    named = GaugeMetricFamily(
        "htcondor_misfiled_submitter",
        "1 for each of the first of them.",
        labels=("pool", "submitter", "meant_group"),
    )
    for pool, last in last_cycles.items():
        found = rows(
            session,
            "metrics/misfiled_submitters",
            pool=pool,
            groups=[group["acct_group"] for group in groups[pool]],
            since=last - FIRST_RANGE_SECONDS,
            until=last,
            label_length=LABEL_LENGTH,
        )
        total.add_metric((pool,), len(found))
        for row in found[:NAMED_SUBMITTERS]:
            named.add_metric((pool, row["submitter"], row["meant_group"]), 1)
    yield from (total, named)
