"""What one user should change in their requests, to judge by their own runs."""

import math
from collections.abc import Iterator

from poolwatch.answers.wording import amount, counted
from poolwatch.queries.statements import Row

# A request should be this much larger than the most that was used.
HEADROOM = 1.2
MEMORY_STEP_MB = 128
# Only the sizes of request that used the most get advice.
MAX_SIZES = 5
# Waste or waiting below this share is not worth a change.
NOTABLE_SHARE = 0.1
_CHECKPOINTS = "Have long jobs save checkpoints (checkpoint_exit_code), or make them shorter."
_FOR_WASTE = {
    "failed": "went to jobs that failed. Try one job before you submit many.",
    "retried": "went to runs that were retried. Mend the cause, or lower max_retries.",
    "evicted": f"were lost to evictions. {_CHECKPOINTS}",
    "lost": f"were lost with their machines. {_CHECKPOINTS}",
    "held": "were lost to holds. condor_q -hold says why a job is held.",
    "removed_by_policy": "went to jobs that a policy removed. Keep them within its limit.",
}


def advice(report: Row) -> list[str]:
    if not report["user"]:
        return []
    sizes = [
        size
        for n, size in enumerate(report["requests"])
        if n < MAX_SIZES or size["runs_out_of_memory"]
    ]
    on_sizes = (sentence for size in sizes for sentence in (*_on_memory(size), *_on_cores(size)))
    return [*on_sizes, *_on_waste(report["totals"]), *_on_waiting(report["waiting"])]


def _on_memory(size: Row) -> Iterator[str]:
    asked, used = size["request_memory_mb"], size["most_memory_mb"]
    if stopped := size["runs_out_of_memory"]:
        yield f"Of {_runs_of(size)}, {stopped:,} ran out of memory. Raise request_memory."
    elif asked and used:
        enough = math.ceil(used * HEADROOM / MEMORY_STEP_MB) * MEMORY_STEP_MB
        if used > asked or enough <= asked / 2:
            yield (
                f"{_runs_of(size)} used at most {used:,.0f} MB."
                f" {'Raise' if used > asked else 'Lower'} request_memory to {enough} MB."
            )


def _on_cores(size: Row) -> Iterator[str]:
    if (busy := size["most_busy_cores"]) is None:
        return
    used = f"{_runs_of(size)} kept at most {max(busy, 0.1):.1f} cores busy on average."
    if busy > size["cores"] * HEADROOM:
        yield f"{used} Raise request_cpus to {math.ceil(round(busy, 1))}, or use fewer threads."
    elif (enough := max(1, math.ceil(round(busy, 1)))) <= size["cores"] / 2:
        yield f"{used} Lower request_cpus to {enough}."


def _runs_of(size: Row) -> str:
    memory = f" and {asked:,.0f} MB" if (asked := size["request_memory_mb"]) else ""
    return f"{counted(size['runs'], 'run')} with {counted(round(size['cores']), 'core')}{memory}"


def _on_waste(totals: list[Row]) -> Iterator[str]:
    used = sum(total["core_hours"] for total in totals)
    for kind, sentence in _FOR_WASTE.items():
        if (hours := sum(total["wasted_on"][kind] for total in totals)) > used * NOTABLE_SHARE:
            yield f"{amount(hours)} core-hours {sentence}"


def _on_waiting(waiting: list[Row]) -> Iterator[str]:
    hours = sum(row["job_hours"] for row in waiting if row["cause"] == "no_match")
    if hours > sum(row["job_hours"] for row in waiting) * NOTABLE_SHARE:
        yield (
            f"For {amount(hours)} job-hours, no free machine suited the jobs."
            " Ask for less, or loosen their requirements; condor_q -better-analyze shows which."
        )
