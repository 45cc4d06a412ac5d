"""Claims that failed and daemons that crashed, as the optional logs tell."""

from collections.abc import Callable, Iterator, Sequence

from prometheus_client.core import GaugeMetricFamily, Metric

from poolwatch.answers.metrics.activity import RECENT_SECONDS
from poolwatch.answers.wording import LABEL_LENGTH
from poolwatch.queries.statements import Row

CLAIM_CAUSES = "claim_refused", "machine_unreachable"
# The master waits longer after each crash, so a quarter of an hour would miss a slow loop.
CRASH_SECONDS = 3600
_CAPS = {"most": 20, "label_length": LABEL_LENGTH}


def collect(rows: Callable[..., list[Row]], at: float, pools: Sequence[str]) -> Iterator[Metric]:
    """`rows` runs a statement, for the pools that are shown."""
    machines = GaugeMetricFamily(
        "htcondor_machine_claim_failures",
        "Failed claims in the last 15 minutes, on the machines with the most.",
        labels=("pool", "cause", "machine"),
    )
    totals = {(pool, cause): 0 for pool in pools for cause in CLAIM_CAUSES}
    for row in rows("metrics/recent_claim_failures", since=at - RECENT_SECONDS, until=at, **_CAPS):
        machines.add_metric((row["pool"], row["cause"], row["machine"]), row["failures"])
        totals[row["pool"], row["cause"]] = row["in_pool"]

    failures = GaugeMetricFamily(
        "htcondor_recent_claim_failures",
        "Failed claims in the last 15 minutes.",
        labels=("pool", "cause"),
    )
    for labels, count in totals.items():
        failures.add_metric(labels, count)

    crashes = GaugeMetricFamily(
        "htcondor_daemon_crashes",
        "Crashes in the last hour, of the daemons with the most.",
        labels=("pool", "daemon", "host"),
    )
    for row in rows("metrics/recent_crashes", since=at - CRASH_SECONDS, until=at, **_CAPS):
        crashes.add_metric((row["pool"], row["daemon"], row["host"]), row["crashes"])
    yield from (failures, machines, crashes)
