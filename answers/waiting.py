"""The causes of waiting and of stopped runs, in words."""

import re
import tomllib
from typing import Any, NamedTuple

from poolwatch.answers import holds
from poolwatch.answers.wording import clipped, listed
from poolwatch.queries.statements import ROOT

Row = dict[str, Any]


class Wait(NamedTuple):
    """A cause of waiting. causes.toml says what each field is for."""

    label: str
    because: str
    because_proven: str = ""
    advice: str = ""
    advice_while_waiting: str = ""
    for_user: str = ""
    rank: int | None = None
    is_standing: bool = False


WAITS = {
    cause: Wait(**fields)
    for cause, fields in tomllib.loads((ROOT / "causes.toml").read_text(encoding="utf-8")).items()
}
# Every job has some of these, so they are the story only if there is no other.
ROUTINE = "next_cycle", "starting"
# They hold up every job alike, and do not say why this one did not run afterwards.
PASSING = "negotiator_down", "schedd_down", "disconnected", "not_materialised"
_SHORTAGES = "pool_full", "memory_full", "gpus_full", "fragmented"
_PROVABLE = *_SHORTAGES, "no_match", "unknown"

# Each goes on from "Its run on wn01", or from "2 runs".
STOPS = {
    "priority_preemption": "{were} preempted for a user with a better priority",
    "rank_preemption": "{were} preempted for a job that the machine ranks higher",
    "machine_policy": "{were} stopped by the machine's policy",
    "job_policy": "{were} stopped by a policy on the job",
    "command": "{were} stopped by a command",
    "memory_limit": "went over {their} memory limit",
    "transfer_failure": "failed to transfer {their} files",
    "start_failure": "could not start",
    "bad_credential": "had no valid credential",
    "system_error": "{were} stopped by an error in HTCondor or on the machine",
    "machine_lost": "{were} lost with {their} machine",
    "schedd_lost": "{were} lost while {their} schedd was down",
    "unknown": "{were} stopped, and no loaded log says why",
}
# For these, the log's own words add something.
QUOTED_STOPS = (
    "machine_policy", "job_policy", "command", "transfer_failure", "start_failure", "system_error",
    "bad_credential",
)  # fmt: skip

# The logs that can say why a match did not start, and why a run stopped.
WITNESSES = {
    "start": {"sched_log": "SchedLog", "shadow_log": "ShadowLog"},
    "stop": {"start_log": "StartLog", "starter_log": "StarterLog"},
}

_ONE = {"they": "it", "them": "it", "their": "its", "were": "was", "s": ""}
_MANY = {word: word for word in _ONE}


def main_wait(waits: list[Row], *, has_run: bool) -> Row | None:
    """The cause that best tells the story, from a list with the longest first."""
    total = sum(wait["seconds"] for wait in waits)
    telling = [wait for wait in waits if wait["cause"] not in ROUTINE]
    if has_run and sum(wait["seconds"] for wait in telling) < total / 4:
        telling = [wait for wait in telling if wait["is_current"]]
    current = [wait for wait in telling if wait["is_current"] and wait["cause"] != "unknown"]
    lasting = [wait for wait in telling if not has_run and wait["cause"] not in PASSING]
    wait = next(iter(current or lasting or telling or waits), None)
    return wait and wait | {"is_notable": wait in telling}


def because(wait: Row) -> str:
    detail = wait["detail"] or "no reason is logged"
    if wait["witness"] == "census":
        detail = detail.removesuffix(".")
    elif wait["cause"] == "unknown":
        detail = _unknown(detail, wait)
    else:
        detail = "for example: " * (wait["jobs"] > 1 and wait["details"] > 1) + clipped(detail)
    machine = listed([str(wait["machine"])], wait["machines"])
    own = WAITS[wait["cause"]]
    words = (wait["witness"] == "census" and own.because_proven) or own.because
    words = f"most likely {words}" if wait["inferred"] else words
    return words.format(detail=detail, machine=machine, **_agreeing(wait["jobs"]))


def proof(wait: Row) -> str:
    """The census's figures, as further sentences; or what a census would add."""
    if wait["witness"] != "census":
        is_guess = wait["cause"] in _PROVABLE and (wait["inferred"] or wait["cause"] == "unknown")
        has_census = any(log["origin"] == "census" for log in wait["logs"] or ())
        is_of_use = is_guess and not has_census and wait["reader"].is_admin
        return "A census would show more; set census_minutes." if is_of_use else ""
    detail = "" if "{detail}" in WAITS[wait["cause"]].because else str(wait["detail"])
    if wait["jobs"] > 1:
        detail = re.sub("^(?:It|The job)(?= )", "One of them", detail)
    is_holder = wait["blocked_by"] and wait["cause"] in _SHORTAGES
    then = "" if wait["is_current"] or not detail else "At the time: "
    return then + detail + (f" {wait['blocked_by']} held the most." if is_holder else "")


def advice(wait: Row) -> str:
    """Goes on from `because`, and ends the sentence."""
    words, reader = WAITS[wait["cause"]], wait["reader"]
    if wait["cause"] == "held":
        step = holds.first_step(wait["hold"] | {"reason": wait["detail"]}, reader)
        release = "Then release {them} with condor_release.".format_map(_agreeing(wait["jobs_now"]))
        return f". {step} {release}" if wait["is_current"] else "."
    text = (wait["is_current"] and words.advice_while_waiting) or words.advice
    text = text if reader.is_admin else words.for_user
    if not text or (wait["cause"] == "no_match" and wait["witness"] == "census"):
        return "."
    return f"; {text.format_map(_agreeing(wait['jobs']))}."


def stopped(cause: str, runs: int = 1) -> str:
    return STOPS[cause].format_map(_agreeing(runs))


def hint(loaded: list[Row] | None, question: str) -> str:
    """Names the logs that may answer the question. A user's `loaded` is None."""
    if loaded is None:
        return "; ask your administrator"
    origins = {log["origin"] for log in loaded}
    lacking = [name for origin, name in WITNESSES[question].items() if origin not in origins]
    whose = "the machine's" if question == "stop" else "the"
    return f"; load {whose} {' and '.join(lacking)}" if lacking else ""


def _unknown(detail: str, wait: Row) -> str:
    """This detail is in our own words, and is about one job."""
    more = hint(wait["logs"], "start") if detail.startswith("it was matched") else ""
    if wait["jobs"] > 1:
        detail = re.sub(r"\bit\b", "them", detail.replace("it was", "they were"))
    return clipped(detail) + more


def _agreeing(count: int) -> dict[str, str]:
    return _MANY if count > 1 else _ONE
