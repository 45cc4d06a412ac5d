"""The metrics about the pool. They are read from the database, so a restart changes none."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

import duckdb
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from poolwatch.queries import activity_metrics
from poolwatch.queries.statements import rows

CAUSES = (
    "pool_full",
    "no_quota",
    "no_match",
    "concurrency_limit",
    "capped",
    "no_machines",
    "schedd_error",
    "out_of_time",
    "unknown",
)
NODES_PER_DAG = 10
NODES_IN_ALL = 500
NAMED_SUBMITTERS = 50
LABEL_LENGTH = 200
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
_DAG_LABELS = ("pool", "schedd", "script", "owner", "dag")
_NODE_LABELS = (*_DAG_LABELS, "node")


class PoolCollector:
    """`schedds` are (pool, schedd) pairs whose counters must exist before their first event."""

    def __init__(
        self,
        session: duckdb.DuckDBPyConnection,
        *,
        at: float | None = None,
        only_pool: str | None = None,
        schedds: Sequence[tuple[str, str]] = (),
    ) -> None:
        self._session, self._at, self._only_pool, self._schedds = session, at, only_pool, schedds

    def collect(self) -> Iterator[Metric]:
        at = time.time() if self._at is None else self._at
        negotiators = self._rows("negotiators", at=self._at)
        pools, schedds = [pool for pool, _ in self._schedds], [name for _, name in self._schedds]
        scripts = self._rows("script_failures", at=self._at, pools=pools, schedds=schedds)
        yield from self._negotiation(negotiators)
        yield from self._misfiled(negotiators)
        yield from self._scripts(scripts, at)
        yield from self._reservations()
        yield from activity_metrics.of_negotiators(
            self._session, at, [row["pool"] for row in negotiators]
        )
        yield from activity_metrics.of_schedds(
            self._session, at, sorted({(row["pool"], row["schedd"]) for row in scripts})
        )

    def _rows(self, name: str, **parameters: Any) -> list[dict[str, Any]]:
        found = rows(self._session, name, **parameters)
        return [row for row in found if self._only_pool in (None, row["pool"])]

    def _negotiation(self, negotiators: list[dict[str, Any]]) -> Iterator[Metric]:
        gauges = {
            column: GaugeMetricFamily(f"htcondor_group_{column}", meaning, labels=("pool", "group"))
            for column, meaning in _GROUP_GAUGES.items()
        }
        causes = GaugeMetricFamily(
            "htcondor_group_starvation_cause",
            "1 for the cause of the group's present starvation, else 0.",
            labels=("pool", "group", "cause"),
        )
        last_cycle = GaugeMetricFamily(
            "htcondor_negotiator_last_cycle_timestamp_seconds",
            "When the negotiator last finished a cycle.",
            labels=("pool",),
        )
        of_cycle = {
            column: GaugeMetricFamily(name, meaning, labels=("pool",))
            for column, (name, meaning) in _CYCLE_GAUGES.items()
        }
        for negotiator in negotiators:
            pool = negotiator["pool"]
            last_cycle.add_metric((pool,), negotiator["last_cycle"])
            cycle = self._latest_cycle(**negotiator)
            for column, gauge in of_cycle.items():
                if cycle and cycle[0][column] is not None:
                    gauge.add_metric((pool,), cycle[0][column])
            for group in (row for row in cycle if row["acct_group"] is not None):
                labels = pool, group["acct_group"]
                for column, gauge in gauges.items():
                    if group[column] is not None:
                        gauge.add_metric(labels, group[column])
                for cause in CAUSES:
                    causes.add_metric((*labels, cause), cause == group["cause"])
        yield from (*gauges.values(), causes, last_cycle, *of_cycle.values())

    def _latest_cycle(
        self, pool: str, first_cycle: float, last_cycle: float
    ) -> list[dict[str, Any]]:
        """Look back no further than the episodes under way require."""
        span = FIRST_RANGE_SECONDS
        while True:
            since = last_cycle - span
            groups = rows(self._session, "latest_cycle", pool=pool, since=since, until=last_cycle)
            is_enough = groups and not any(group["may_be_older"] for group in groups)
            if is_enough or since < first_cycle - FIRST_RANGE_SECONDS / 2:
                return groups
            span *= 8

    def _misfiled(self, negotiators: list[dict[str, Any]]) -> Iterator[Metric]:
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
        for negotiator in negotiators:
            pool, until = negotiator["pool"], negotiator["last_cycle"]
            span = {"since": until - FIRST_RANGE_SECONDS, "until": until}
            found = rows(
                self._session, "misfiled_submitters", pool=pool, label_length=LABEL_LENGTH, **span
            )
            total.add_metric((pool,), len(found))
            for row in found[:NAMED_SUBMITTERS]:
                named.add_metric((pool, row["submitter"], row["meant_group"]), 1)
        yield from (total, named)

    def _reservations(self) -> Iterator[Metric]:
        breaches = GaugeMetricFamily(
            "htcondor_reservation_breaches",
            "Job starts against a reservation in the last day of data.",
            labels=("pool", "machines"),
        )
        if rows(self._session, "reservation_count")[0]["count"]:
            until = self._at or rows(self._session, "latest_time", now=time.time())[0]["latest"]
            for row in self._rows("reservation_breaches", until=until or 0):
                breaches.add_metric((row["pool"], row["machines"]), row["breaches"])
        yield breaches

    def _scripts(self, scripts: list[dict[str, Any]], at: float) -> Iterator[Metric]:
        failures = CounterMetricFamily(
            "htcondor_dag_script_failures",
            "Failed runs of PRE and POST scripts, retries included.",
            labels=("pool", "schedd", "script"),
        )
        for row in scripts:
            failures.add_metric((row["pool"], row["schedd"], row["script"]), row["failures"])
        yield failures

        nodes = GaugeMetricFamily(
            "htcondor_dag_script_last_failure_timestamp_seconds",
            "When a node's script failed for good, if within a day and not mended.",
            labels=_NODE_LABELS,
        )
        caps = {"per_dag": NODES_PER_DAG, "in_all": NODES_IN_ALL, "label_length": LABEL_LENGTH}
        per_dag = {}
        for row in self._rows("recent_failed_nodes", at=at, **caps):
            nodes.add_metric([row[label] for label in _NODE_LABELS], row["failed_at"])
            per_dag[tuple(row[label] for label in _DAG_LABELS)] = row["failed_nodes"]
        yield nodes

        dags = GaugeMetricFamily(
            "htcondor_dag_failed_nodes",
            "How many such nodes each of those DAGs has, named or not.",
            labels=_DAG_LABELS,
        )
        for labels, count in per_dag.items():
            dags.add_metric(labels, count)
        yield dags
