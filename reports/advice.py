"""What users should change in their requests, to judge by their own runs."""

from collections.abc import Iterator

from poolwatch.answers.wording import amount, counted, size, some
from poolwatch.queries.statements import Row

MOST_KINDS = 10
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
    kinds = [kind for kind in report["requests"] if kind["should_change"]][:MOST_KINDS]
    sentences = [on_request(kind, names_owner=not report["user"]) for kind in kinds]
    if more := kinds and kinds[0]["changes"] - len(kinds):
        sentences.append(f"And {more:,} more, which would each free less.")
    if report["user"]:
        sentences += *_on_waste(report["totals"]), *_on_waiting(report["waiting"])
    return sentences


def on_request(kind: Row, *, names_owner: bool) -> str:
    """Of a row of the macro request_advice_among."""
    memory = f" and {size(asked)}" if (asked := kind["request_memory_mb"]) else ""
    whose = f" of {kind['owner']}" if names_owner else ""
    runs = f"{counted(kind['runs'], 'run')}{whose} with {counted(round(kind['cores']), 'core')}"
    # An older condor_submit only warns of the line, and the job is then held.
    needs = " (the retry needs HTCondor 25)" if kind["retry_memory_mb"] else ""
    usage = "; ".join(_usage(kind))
    return f"{runs}{memory}: {usage}. Set {suggestion(kind)}{needs}.{_freed(kind)}"


def _usage(kind: Row) -> Iterator[str]:
    nearly_all = "95%" if kind["measured"] >= 20 else "they"
    if kind["suggested_cores"] != kind["cores"]:
        yield f"{nearly_all} kept at most {max(kind['p95_busy_cores'], 0.1):.1f} cores busy"
    is_changed = kind["suggested_memory_mb"] != kind["request_memory_mb"] or kind["retry_memory_mb"]
    if is_changed and kind["p95_memory_mb"]:
        usual, most = kind["p95_memory_mb"], kind["most_memory_mb"]
        yield f"{nearly_all} used at most {size(usual)}" + f", and one {size(most)}" * (
            most > usual
        )
    if kind["runs_out_of_memory"]:
        yield f"{kind['runs_out_of_memory']:,} ran out of memory"
    if kind["suggested_disk_mb"] != kind["request_disk_mb"]:
        yield f"they used at most {size(kind['most_disk_mb'])} of disk"


def suggestion(kind: Row) -> str:
    """The lines of a submit file that differ."""
    lines = (
        ("request_cpus = {:.0f}", kind["suggested_cores"], kind["cores"]),
        ("request_memory = {:.0f}", kind["suggested_memory_mb"], kind["request_memory_mb"]),
        ("retry_request_memory = {:.0f}", kind["retry_memory_mb"], None),
        ("request_disk = {:.0f}M", kind["suggested_disk_mb"], kind["request_disk_mb"]),
    )
    return some([line.format(new) for line, new, old in lines if new != old] or ["more memory"])


def _freed(kind: Row) -> str:
    freed = (kind["freed_core_hours"], "core-hours"), (kind["freed_gb_hours"], "GB-hours of memory")
    parts = [f"{amount(hours)} {unit}" for hours, unit in freed if hours]
    return f" That would free {some(parts)}." if parts else ""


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
