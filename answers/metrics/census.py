"""What the latest census shows: capacity, submitters' standings, and its own failures."""

from collections.abc import Callable, Iterator

from prometheus_client.core import GaugeMetricFamily, Metric

from poolwatch.answers.wording import LABEL_LENGTH
from poolwatch.queries.statements import Row

# Of each pool.
MOST_NAMED = 100

_CAPACITY = {
    "installed": "What the machines have: cores, memory_mb or gpus.",
    "claimed": "What claims hold of it.",
    "stranded": "What is free on machines that have no room for any job that waits for them.",
    "drained": "What is free on machines that are draining.",
    "wanted": "What the idle jobs that only lack room ask for.",
}
_SUBMITTERS = {
    "priority": "The submitter's effective priority. Lower is better.",
    "factor": "Its priority factor.",
    "used": "The slot weights that it holds; by default, cores.",
    "wanted": "The cores of its idle jobs that only lack room.",
    "starvation_seconds": "How long it has starved, in a pool without groups; else 0.",
}


def collect(rows: Callable[..., list[Row]], at: float) -> Iterator[Metric]:
    asked = {"at": at, "most": MOST_NAMED, "label_length": LABEL_LENGTH}
    resources, submitters = rows("metrics/capacity", **asked), rows("metrics/submitters", **asked)
    for column, meaning in _CAPACITY.items():
        yield _gauge(f"htcondor_capacity_{column}", meaning, resources, column, "resource")
    for column, meaning in _SUBMITTERS.items():
        yield _gauge(f"htcondor_submitter_{column}", meaning, submitters, column, "submitter")
    yield _gauge(
        "htcondor_submitter_starvation_cause",
        "1 for the cause of its present starvation.",
        [row | {"cause": row["starved_of"], "is_so": 1} for row in submitters if row["starved_of"]],
        "is_so",
        "submitter",
        "cause",
    )
    daemons = rows("metrics/censuses", **asked)
    failing = "1 if the collector or this schedd failed the last census, else 0."
    yield _gauge("htcondor_census_failing", failing, daemons, "has_failed", "daemon")


def _gauge(name: str, meaning: str, rows: list[Row], column: str, *labels: str) -> Metric:
    gauge = GaugeMetricFamily(name, meaning, labels=("pool", *labels))
    for row in rows:
        if row[column] is not None:
            gauge.add_metric([row[label] for label in ("pool", *labels)], row[column])
    return gauge
