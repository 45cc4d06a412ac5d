"""The metrics about the pool. They are read from the database, so a restart changes none."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

import duckdb
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from poolwatch.queries import activity_metrics, negotiator_metrics
from poolwatch.queries.negotiator_metrics import LABEL_LENGTH
from poolwatch.queries.past import Key, Memory, Past, Totals
from poolwatch.queries.statements import Row, rows

NODES_PER_DAG = 10
NODES_IN_ALL = 500

_DAG_LABELS = ("pool", "schedd", "script", "owner", "dag")
_NODE_LABELS = (*_DAG_LABELS, "node")


class PoolCollector:
    """`schedds` are (pool, schedd) pairs whose counters must exist before their first event.

    A `memory` that is kept from one scrape to the next makes them quick. It is not for a past `at`.
    """

    def __init__(
        self,
        session: duckdb.DuckDBPyConnection,
        *,
        at: float | None = None,
        only_pool: str | None = None,
        schedds: Sequence[tuple[str, str]] = (),
        memory: Memory | None = None,
    ) -> None:
        self._session, self._at, self._only_pool, self._schedds = session, at, only_pool, schedds
        self._now = time.time() if at is None else at
        self._memory = memory or Memory()

        def totals(past: Past) -> Totals:
            return past.totals(session, self._now) if memory else past.between(session, None, at)

        self._of_negotiators = totals(self._memory.of_negotiators)
        self._of_jobs = totals(self._memory.of_jobs)

    def collect(self) -> Iterator[Metric]:
        lines = {key: total for key, total in self._of_negotiators.items() if self._shows(key.pool)}
        negotiators = sorted({key.pool for key in lines if key.figure == "cycle"})
        known = {*self._schedds, *((key.pool, key.name) for key in self._of_jobs)}
        schedds = sorted(schedd for schedd in known if self._shows(schedd[0]))
        yield from negotiator_metrics.collect(self._session, lines, self._memory)
        yield self._script_failures(schedds)
        yield from self._failed_nodes()
        yield self._reservations(sorted({pool for pool, _ in schedds}))
        yield from activity_metrics.of_negotiators(self._session, self._now, negotiators)
        yield from activity_metrics.of_schedds(self._session, self._now, schedds)

    def losses(self) -> Row:
        """Gaps are sought in all of history, so only after a change that can open or close one."""
        [losses], memory = rows(self._session, "losses"), self._memory
        totals = self._of_negotiators | self._of_jobs
        state = (
            losses.pop("reported_gaps"),
            memory.of_negotiators.version,
            memory.of_jobs.version,
            {key: total if key.figure == "seam" else total.first for key, total in totals.items()},
        )
        if state != memory.gaps[0]:
            memory.gaps = state, rows(self._session, "gap_count")[0]["count"]
        return {"gaps": memory.gaps[1]} | losses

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
        if rows(self._session, "reservation_count")[0]["count"]:
            until = self._at or rows(self._session, "latest_time", now=self._now)[0]["latest"]
            for row in self._rows("reservation_breaches", until=until or 0, pools=pools):
                breaches.add_metric((row["pool"], row["machines"]), row["breaches"])
        return breaches

    def _script_failures(self, schedds: list[tuple[str, str]]) -> Metric:
        failures = CounterMetricFamily(
            "htcondor_dag_script_failures",
            "Failed runs of PRE and POST scripts, retries included.",
            labels=("pool", "schedd", "script"),
        )
        for pool, schedd in schedds:
            for script in "post", "pre":
                total = self._of_jobs.get(Key(script, pool, schedd))
                failures.add_metric((pool, schedd, script), total.events if total else 0)
        return failures

    def _failed_nodes(self) -> Iterator[Metric]:
        nodes = GaugeMetricFamily(
            "htcondor_dag_script_last_failure_timestamp_seconds",
            "When a node's script failed for good, if within a day and not mended.",
            labels=_NODE_LABELS,
        )
        caps = {"per_dag": NODES_PER_DAG, "in_all": NODES_IN_ALL, "label_length": LABEL_LENGTH}
        per_dag = {}
        for row in self._rows("recent_failed_nodes", at=self._now, **caps):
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
