"""What happened in the last quarter of an hour.

Gauges rather than counters: a count over all of history would slow each scrape as it grew.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

import duckdb
from prometheus_client.core import GaugeMetricFamily, Metric

from poolwatch.parsers.codes import JobCode
from poolwatch.queries.statements import rows

RECENT_SECONDS = 15 * 60
REJECTION_REASONS = ("no_match", "no_preemption", "concurrency_limit", "share_limit", "other")
JOB_EVENTS: dict[int, str] = {
    JobCode.SUBMIT: "submitted",
    JobCode.EXECUTE: "started",
    JobCode.EVICTED: "evicted",
    JobCode.TERMINATED: "terminated",
    JobCode.ABORTED: "removed",
    JobCode.HELD: "held",
    JobCode.RELEASED: "released",
}
# HTCondor's HoldReasonCodes, by where to look for the fault.
HOLD_REASONS = {
    "user": (1, 15, 16),
    "policy": (3, 5, 21, 26, 27, 46, 47),
    "start": (6, 7, 8, 9, 10, 11, 14),
    "transfer": (12, 13, 32, 33),
    "resources": (34,),
    "other": (),
}
_REASON_OF_CODE = {code: reason for reason, codes in HOLD_REASONS.items() for code in codes}


def hold_reason(code: int | None) -> str:
    return _REASON_OF_CODE.get(code or 0, "other")


def of_negotiators(
    session: duckdb.DuckDBPyConnection, at: float, pools: Sequence[str]
) -> Iterator[Metric]:
    found = rows(session, "metrics/recent_requests", since=at - RECENT_SECONDS, until=at)
    requests = Counter({(row["pool"], row["outcome"]): row["requests"] for row in found})
    matches = GaugeMetricFamily(
        "htcondor_recent_matches", "Matches in the last 15 minutes.", labels=("pool",)
    )
    rejections = GaugeMetricFamily(
        "htcondor_recent_rejections",
        "Rejected requests in the last 15 minutes.",
        labels=("pool", "reason"),
    )
    for pool in pools:
        matches.add_metric((pool,), requests[pool, "matched"])
        for reason in REJECTION_REASONS:
            rejections.add_metric((pool, reason), requests[pool, reason])
    yield from (matches, rejections)


def of_schedds(
    session: duckdb.DuckDBPyConnection, at: float, schedds: Sequence[tuple[str, str]]
) -> Iterator[Metric]:
    by_code: Counter[tuple[str, str, int]] = Counter()
    by_reason: Counter[tuple[str, str, str]] = Counter()
    for row in rows(session, "metrics/recent_job_events", since=at - RECENT_SECONDS, until=at):
        pool, schedd = row["pool"], row["schedd"]
        by_code[pool, schedd, row["code"]] += row["events"]
        if row["code"] == JobCode.HELD:
            by_reason[pool, schedd, hold_reason(row["hold_code"])] += row["events"]
    events = GaugeMetricFamily(
        "htcondor_recent_job_events",
        "What happened to jobs in the last 15 minutes.",
        labels=("pool", "schedd", "event"),
    )
    holds = GaugeMetricFamily(
        "htcondor_recent_holds",
        "Holds in the last 15 minutes.",
        labels=("pool", "schedd", "reason"),
    )
    for pool, schedd in schedds:
        for code, event in JOB_EVENTS.items():
            events.add_metric((pool, schedd, event), by_code[pool, schedd, code])
        for reason in HOLD_REASONS:
            holds.add_metric((pool, schedd, reason), by_reason[pool, schedd, reason])
    yield from (events, holds)
