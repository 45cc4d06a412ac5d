"""The metrics of each pool's latest complete cycle."""

from collections.abc import Iterator, Mapping

import duckdb
from prometheus_client.core import GaugeMetricFamily, Metric

from poolwatch.queries.episode import Episode
from poolwatch.queries.past import HOUR, LatestCycle, Memory, Total, Totals
from poolwatch.queries.statements import Row, rows
from poolwatch.queries.wording import CAUSES, LABEL_LENGTH

NAMED_SUBMITTERS = 50
FIRST_RANGE_SECONDS = 2 * HOUR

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


def collect(session: duckdb.DuckDBPyConnection, totals: Totals, memory: Memory) -> Iterator[Metric]:
    cycles = {key.pool: total for key, total in sorted(totals.items()) if key.figure == "cycle"}
    version, read = memory.of_negotiators.version, {}
    for pool, span in cycles.items():
        own = {key: total for key, total in totals.items() if key.pool == pool}
        cycle = memory.latest_cycles.get((version, pool), LatestCycle({}, [], {}))
        if cycle.read_from != own:
            cycle = LatestCycle(own, *_latest_cycle(session, pool, span, cycle.episodes))
        read[version, pool] = cycle
    memory.latest_cycles = read
    latest = {pool: cycle.groups for (_, pool), cycle in read.items()}
    groups = {
        pool: [row for row in cycle if row["acct_group"] is not None]
        for pool, cycle in latest.items()
    }
    yield from _of_groups(groups)
    yield from _of_cycles(cycles, latest)
    yield from _misfiled(session, cycles, groups)


def _latest_cycle(
    session: duckdb.DuckDBPyConnection, pool: str, cycles: Total, known: Mapping[str, Episode]
) -> tuple[list[Row], dict[str, Episode]]:
    """Look back no further than the episodes under way require."""
    span = FIRST_RANGE_SECONDS
    while True:
        since = cycles.last - span
        groups = rows(session, "latest_cycle", pool=pool, since=since, until=cycles.last)
        has_all = since < cycles.first - FIRST_RANGE_SECONDS / 2
        starving = [group for group in groups if group["starved_cycles"]]
        episodes = {
            group["acct_group"]: episode
            for group in starving
            if (episode := _whole_episode(group, known, has_all))
        }
        if has_all or (groups and len(episodes) == len(starving)):
            return [_with(episodes.get(group["acct_group"]), group) for group in groups], episodes
        span *= 8


def _whole_episode(group: Row, known: Mapping[str, Episode], has_all: bool) -> Episode | None:
    cycles = [(cycle["time"], cycle["cause"]) for cycle in group["starved_cycles"]]
    if has_all or not group["may_be_older"]:
        return Episode(cycles[0][0], cycles)
    earlier = known.get(group["acct_group"])
    return earlier and earlier.continued_by(cycles)


def _with(episode: Episode | None, group: Row) -> Row:
    current = episode if group["is_starved"] else None
    return group | {
        "episode_seconds": episode.seconds if episode else 0,
        "starvation_seconds": current.seconds if current else 0,
        "cause": current and current.cause,
    }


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


def _of_cycles(cycles: Mapping[str, Total], latest: Mapping[str, list[Row]]) -> Iterator[Metric]:
    last_cycle = GaugeMetricFamily(
        "htcondor_negotiator_last_cycle_timestamp_seconds",
        "When the negotiator last finished a cycle.",
        labels=("pool",),
    )
    for pool, span in cycles.items():
        last_cycle.add_metric((pool,), span.last)
    yield last_cycle
    for column, (name, meaning) in _CYCLE_GAUGES.items():
        gauge = GaugeMetricFamily(name, meaning, labels=("pool",))
        for pool, cycle in latest.items():
            if cycle and cycle[0][column] is not None:
                gauge.add_metric((pool,), cycle[0][column])
        yield gauge


def _misfiled(
    session: duckdb.DuckDBPyConnection,
    cycles: Mapping[str, Total],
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
    for pool, span in cycles.items():
        found = rows(
            session,
            "misfiled_submitters",
            pool=pool,
            groups=[group["acct_group"] for group in groups[pool]],
            since=span.last - FIRST_RANGE_SECONDS,
            until=span.last,
            label_length=LABEL_LENGTH,
        )
        total.add_metric((pool,), len(found))
        for row in found[:NAMED_SUBMITTERS]:
            named.add_metric((pool, row["submitter"], row["meant_group"]), 1)
    yield from (total, named)
