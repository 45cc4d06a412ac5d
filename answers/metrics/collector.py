"""The metrics about the pool. They are read from the database, so a restart changes none."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

import duckdb
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from poolwatch.answers.metrics import activity as activity_metrics
from poolwatch.answers.metrics import census as census_metrics
from poolwatch.answers.metrics import daemons as daemon_metrics
from poolwatch.answers.metrics import negotiator as negotiator_metrics
from poolwatch.answers.metrics import waiting as waiting_metrics
from poolwatch.answers.wording import LABEL_LENGTH
from poolwatch.queries.statements import Row, rows

NODES_PER_DAG = 10
NODES_IN_ALL = 500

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
        self._now = time.time() if at is None else at

    def collect(self) -> list[Metric]:
        return [metric for part in PARTS for metric in part(self)]

    def of_waiting_jobs(self) -> list[Metric]:
        last_cycles = [(row["pool"], row["last"]) for row in self._negotiators()]
        return [waiting_metrics.by_cause(self._session, self._now, last_cycles)]

    def of_negotiators(self) -> list[Metric]:
        negotiators = self._negotiators()
        pools = [row["pool"] for row in negotiators]
        return [
            *negotiator_metrics.collect(self._session, negotiators),
            *activity_metrics.of_negotiators(self._session, self._now, pools),
            *census_metrics.collect(self._rows, self._now),
        ]

    def of_schedds(self) -> list[Metric]:
        found = {
            (row["pool"], row["schedd"]): row for row in self._rows("metrics/schedds", at=self._at)
        }
        schedds = sorted({*found, *(named for named in self._schedds if self._shows(named[0]))})
        return [
            _script_failures(found, schedds),
            *self._failed_nodes(),
            self._failed_dags(schedds),
            self._reservations(sorted({pool for pool, _ in schedds})),
            *activity_metrics.of_schedds(self._session, self._now, schedds),
            *daemon_metrics.collect(self._rows, self._now, [pool for pool, _ in schedds]),
            waiting_metrics.held(self._session, self._now, schedds),
        ]

    def _negotiators(self) -> list[Row]:
        return self._rows("metrics/negotiators", at=self._at, now=time.time())

    def _shows(self, pool: str) -> bool:
        return self._only_pool in (None, pool)

    def _rows(self, name: str, **parameters: Any) -> list[Row]:
        return [row for row in rows(self._session, name, **parameters) if self._shows(row["pool"])]

    def _reservations(self, pools: list[str]) -> Metric:
        breaches = GaugeMetricFamily(
            "htcondor_reservation_breaches",
            "Job starts against a reservation in the last day of data.",
            labels=("pool", "machines"),
        )
        if rows(self._session, "lookups/reservation_count")[0]["count"]:
            until = (
                self._at or rows(self._session, "lookups/latest_time", now=self._now)[0]["latest"]
            )
            for row in self._rows("metrics/reservation_breaches", until=until or 0, pools=pools):
                breaches.add_metric((row["pool"], row["machines"]), row["breaches"])
        return breaches

    def _failed_dags(self, schedds: list[tuple[str, str]]) -> Metric:
        dags = GaugeMetricFamily(
            "htcondor_failed_dags",
            "DAGs that failed within a day, and have not been submitted again.",
            labels=("pool", "schedd"),
        )
        found = self._rows("metrics/failed_dags", at=self._now)
        counts = {(row["pool"], row["schedd"]): row["dags"] for row in found}
        for schedd in schedds:
            dags.add_metric(schedd, counts.get(schedd, 0))
        return dags

    def _failed_nodes(self) -> Iterator[Metric]:
        nodes = GaugeMetricFamily(
            "htcondor_dag_script_last_failure_timestamp_seconds",
            "When a node's script failed for good, if within a day and not mended.",
            labels=_NODE_LABELS,
        )
        caps = {"per_dag": NODES_PER_DAG, "in_all": NODES_IN_ALL, "label_length": LABEL_LENGTH}
        per_dag = {}
        for row in self._rows("metrics/recent_failed_nodes", at=self._now, **caps):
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


# None depends on another, so they can be collected side by side.
PARTS = PoolCollector.of_waiting_jobs, PoolCollector.of_negotiators, PoolCollector.of_schedds


def _script_failures(found: dict[tuple[str, str], Row], schedds: list[tuple[str, str]]) -> Metric:
    failures = CounterMetricFamily(
        "htcondor_dag_script_failures",
        "Failed runs of PRE and POST scripts, retries included.",
        labels=("pool", "schedd", "script"),
    )
    for pool, schedd in schedds:
        for script in "post", "pre":
            failures.add_metric(
                (pool, schedd, script), found.get((pool, schedd), {}).get(script, 0)
            )
    return failures
