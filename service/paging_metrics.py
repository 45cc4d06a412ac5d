"""The site's paging thresholds as metrics, so that one rule serves every group."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from prometheus_client.core import GaugeMetricFamily, Metric

from poolwatch.settings.service import Paging

log = logging.getLogger(__name__)


class PagingThresholds:
    def __init__(self, tables: Sequence[Paging]) -> None:
        self._tables = tables
        self._is_checked = False

    def of_groups_in(self, pool_metrics: Iterable[Metric]) -> Iterator[Metric]:
        """Each group gets the first table that fits it."""
        groups = [
            (sample.labels["pool"], sample.labels["group"])
            for family in pool_metrics
            if family.name == "htcondor_group_starvation_seconds"
            for sample in family.samples
        ]
        if groups and not self._is_checked:
            self._warn_of_unused_tables(groups)
        seconds = GaugeMetricFamily(
            "poolwatch_paging_starvation_seconds",
            "How long the group must starve before it pages.",
            labels=("pool", "group"),
        )
        cores = GaugeMetricFamily(
            "poolwatch_paging_deficit_cores",
            "How far below its entitlement it must be.",
            labels=("pool", "group"),
        )
        for labels in groups:
            if table := self._table_for(*labels):
                seconds.add_metric(labels, table.minutes * 60)
                cores.add_metric(labels, table.cores)
        yield from (seconds, cores)

    def _table_for(self, pool: str, group: str) -> Paging | None:
        # HTCondor ignores the case of group names.
        fitting = (
            table
            for table in self._tables
            if fnmatchcase(pool, table.pool) and fnmatchcase(group.lower(), table.group.lower())
        )
        return next(fitting, None)

    def _warn_of_unused_tables(self, groups: Iterable[tuple[str, str]]) -> None:
        """A misspelt group would otherwise never page, and nobody would know."""
        self._is_checked = True
        used = [self._table_for(*labels) for labels in groups]
        for table in self._tables:
            if table not in used:
                log.warning(
                    "paging: the table for %r applies to no group so far; check its spelling,"
                    " and that no table above it fits the same groups",
                    table.group,
                )
