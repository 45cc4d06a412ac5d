"""The causes of waiting and of stopped runs, in words."""

from textwrap import shorten
from typing import Any, NamedTuple

Row = dict[str, Any]


class Wait(NamedTuple):
    # For a table.
    label: str
    # Goes on from "It waited 5 min". The cause's `detail` and `machine` can be filled in.
    because: str
    # What to do next, and what to do instead while the job still waits.
    advice: str = ""
    advice_while_waiting: str = ""


WAITS = {
    "held": Wait(
        "on hold",
        "on hold ({detail})",
        "",
        "once the cause is mended, release it with condor_release",
    ),
    "next_cycle": Wait("for the next cycle", "for the negotiator's next cycle"),
    "starting": Wait("starting", "for its claim and its input files"),
    "pool_full": Wait("pool full", "because the machines that suit it were busy"),
    "memory_full": Wait(
        "memory full",
        "because other jobs held the machines' memory, although cores were free",
        "`poolwatch sql unused_memory` shows who asks for more than they use",
    ),
    "group_limit": Wait(
        "group at its limit",
        "because of its group's limit ({detail})",
        "look at the group's quota and GROUP_ACCEPT_SURPLUS",
    ),
    "no_match": Wait(
        "no free machine suits",
        "because no free machine met its requirements",
        "compare them and its requests with the pool's machines",
        "condor_q -better-analyze shows which one fails",
    ),
    "concurrency_limit": Wait("concurrency limit", "for its turn ({detail})"),
    "claim_refused": Wait(
        "claims refused",
        "because {machine} refused the claims",
        "look at that machine's START expression",
    ),
    "machine_unreachable": Wait(
        "machine unreachable",
        "because it was matched to {machine}, which could not be reached",
        "check that the machine is up",
    ),
    "negotiator_down": Wait("negotiator down", "because the negotiator was not running"),
    "schedd_down": Wait("schedd down", "because its schedd was not running"),
    "disconnected": Wait("disconnected", "for HTCondor to give up on a lost machine"),
    "not_materialised": Wait(
        "not yet materialised", "for its cluster's max_materialize or max_idle to let it in"
    ),
    "unknown": Wait("unknown", "for a reason that the loaded logs do not show ({detail})"),
}
# Every job has some of these, so they are the story only if there is no other.
ROUTINE = "next_cycle", "starting"
# They hold up every job alike, and do not say why this one did not run afterwards.
PASSING = "negotiator_down", "schedd_down", "disconnected", "not_materialised"

# Each goes on from "Its run on wn01".
STOPS = {
    "priority_preemption": "was preempted for a user with a better priority",
    "rank_preemption": "was preempted for a job that the machine ranks higher",
    "machine_policy": "was stopped by the machine's policy",
    "job_policy": "was stopped by a policy on the job",
    "command": "was stopped by a command",
    "memory_limit": "went over its memory limit",
    "transfer_failure": "failed to transfer its files",
    "start_failure": "could not start",
    "machine_lost": "was lost with its machine or its starter",
    "schedd_lost": "was lost while its schedd was down",
    "unknown": "was stopped, and no loaded log says why; StartLog or StarterLog may",
}
# For these, the log's own words add something.
QUOTED_STOPS = "machine_policy", "job_policy", "command", "transfer_failure", "start_failure"


def main_wait(waits: list[Row], *, has_run: bool) -> Row | None:
    """The cause that best tells the story, from a list with the longest first."""
    total = sum(wait["seconds"] for wait in waits)
    telling = [wait for wait in waits if wait["cause"] not in ROUTINE]
    if has_run and sum(wait["seconds"] for wait in telling) < total / 4:
        telling = [wait for wait in telling if wait["is_current"]]
    current = [wait for wait in telling if wait["is_current"] and wait["cause"] != "unknown"]
    lasting = [wait for wait in telling if not has_run and wait["cause"] not in PASSING]
    return next(iter(current or lasting or telling or waits), None)


def because(wait: Row) -> str:
    detail = shorten(wait["detail"] or "no reason is logged", 200, placeholder=" ...").removesuffix(
        "."
    )
    return WAITS[wait["cause"]].because.format(detail=detail, machine=wait["machine"])


def advice(wait: Row) -> str:
    words = WAITS[wait["cause"]]
    text = (wait["is_current"] and words.advice_while_waiting) or words.advice
    return text and f"; {text}"
