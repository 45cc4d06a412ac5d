"""What stopped a run, by the code and the words of its hold, eviction or removal."""

import re
from functools import lru_cache

from poolwatch.model.jobs.records import HELD_STATUS, IDLE_STATUS

# HTCondor's vacate codes, for stops whose own events carry none.
BY_EXCEPTION, BY_LOST_CONTACT, BY_REMOVAL = 1002, 1008, 1023
# The job left its slot because it had just saved a checkpoint.
AFTER_CHECKPOINT = 1025
# The causes that another log may improve on.
VAGUE = "unknown", "system_error"

# Code 1005 gives no reason, and 1009 and 1017 say only that the access point let the claim go.
# Codes 15 and 16 come before any run, and 2 and 37 to 42 are for grid jobs, which have none.
_CODES = {
    "command": (1, 1004, 1010, 1022),
    # With 36 and 44, a checkpoint or a PostCmd did not exit as the job itself required.
    "job_policy": (3, 5, 26, 27, 36, 44, 46, 47, 1000, 1001),
    "bad_credential": (4,),
    "transfer_failure": (11, 12, 13, 18, 32, 33),
    "start_failure": (
        *(6, 7, 8, 9, 10, 14, 17, 19, 20, 22, 23, 24, 25, 28, 29, 35, 43, 45, 48, 49),
        *(1003, 1006, 1024, *range(1026, 1037)),
    ),
    "machine_policy": (21, 1011, 1013, 1014, 1015, 1016, 1037),
    "memory_limit": (34,),
    "rank_preemption": (1018,),
    "priority_preemption": (1019,),
    "exit": (AFTER_CHECKPOINT,),
    "system_error": (30, 31, 1012, 1020, 1021),
    "unknown": (BY_LOST_CONTACT,),
}
_CAUSE_OF_CODE = {code: cause for cause, codes in _CODES.items() for code in codes}
# The shadow's "Error from SLOT:" is passed over. What follows may quote the job's own paths.
_OPENS_WITH = r"^(?:Shadow Exception: )?(?:Error from (?:starter on )?\S+ )?"
_MEMORY = "(?i)memory (limit|usage exceeded)|out-of-memory"
# Some codes stand for more than one thing. Users can choose the words, so those count only here.
_WORDS_OF_CODE = {
    6: (f"{_OPENS_WITH}Job was OOM killed", "memory_limit"),
    9: (f"{_OPENS_WITH}(StreamHandler:|Couldn.t reopen)", "transfer_failure"),
    10: (f"{_OPENS_WITH}(StreamHandler:|Couldn.t reopen)", "transfer_failure"),
    21: (_MEMORY, "memory_limit"),
    34: (r"(?i)(^|[ _])disk\b", "machine_policy"),
    36: (f"{_OPENS_WITH}Starter failed to upload", "transfer_failure"),
    1007: (f"{_OPENS_WITH}Starter failed to initialize", "start_failure"),
    # If the machine only says that the job is gone, either side may have been away.
    BY_LOST_CONTACT: (
        "disconnected too long|^Claim not found|^Startd is no longer",
        "machine_lost",
    ),
    # This code also replaces any other when the scratch folder vanishes under a running job.
    1024: (f"^(?!{_OPENS_WITH}(Failed to|Can.t) create)", "system_error"),
}
# Before 24.3 an eviction has at most words, and any error can end in a shadow's exception.
_WORDS = (
    ("^The (job attribute|system macro) |^The job exceeded allowed", "job_policy"),
    (r"\(by user |^User requested", "command"),
    (f"{_OPENS_WITH}Transfer (in|out)put files failure", "transfer_failure"),
    (_MEMORY, "memory_limit"),
)
_NOTICES = {
    "rank": "rank_preemption",
    "priority": "priority_preemption",
    "preempt_expression": "machine_policy",
    "draining": "machine_policy",
    "shutdown": "machine_policy",
    "vacate_command": "command",
    "lease_expired": "schedd_lost",
    "starter_died": "system_error",
    "out_of_memory": "memory_limit",
    "not_started": "start_failure",
    "removed": "job_policy",
}
_BY_COMMAND = re.compile(r"(?m)\(by user [^()]*\)$|^via condor_rm|^removed because <OtherJobRemove")


@lru_cache(maxsize=1024)
def stop_cause(code: int | None, reason: str | None) -> str:
    if code in _WORDS_OF_CODE and reason is not None:
        pattern, cause = _WORDS_OF_CODE[code]
        if re.search(pattern, reason):
            return cause
    if code == BY_REMOVAL and reason is not None:
        return "job_policy" if is_by_policy(reason) else "command"
    if code in _CAUSE_OF_CODE:
        return _CAUSE_OF_CODE[code]
    otherwise = "system_error" if code in (BY_EXCEPTION, 1007) else "unknown"
    return next((cause for words, cause in _WORDS if re.search(words, reason or "")), otherwise)


def noticed_cause(kind: str, code: int | None, subcode: int | None, text: str | None) -> str:
    """By a daemon's `job_stopped`."""
    if kind in _NOTICES:
        return _NOTICES[kind]
    if code in (21, 34) and subcode == 102:
        return "memory_limit"
    return stop_cause(BY_EXCEPTION if kind == "exception" else code, text)


def loss_cause(disconnection: str | None, reason: str | None, silent_for: float) -> str:
    """`silent_for` is negative if no disconnection led to the loss."""
    if "schedd" in (disconnection or ""):
        return "schedd_lost"
    if silent_for > 20:
        return "machine_lost"
    # The machine answered within the shadow's 20 seconds, so it is the starter that failed.
    has_answered = silent_for >= 0 and (reason or "").startswith("Job not found")
    return "system_error" if has_answered else stop_cause(BY_LOST_CONTACT, reason)


def is_by_policy(reason: str | None) -> bool:
    """A policy can give any reason for a removal. The schedd signs a command's with its user."""
    return bool(reason and not _BY_COMMAND.search(reason))


def removal_outcome(status_before: int | None, reason: str | None) -> str:
    """If the job was held or idle when it was removed, the removal only swept it up."""
    if status_before in (HELD_STATUS, IDLE_STATUS):
        return "held" if status_before == HELD_STATUS else "evicted"
    return "removed_by_policy" if is_by_policy(reason) else "removed"


def lease_in(reason: str | None) -> int | None:
    """How long HTCondor waited for a lost machine, if the reason says so."""
    found = re.search(r"JobLeaseDuration \(([0-9]{1,8})\b", reason or "")
    return int(found[1]) if found else None
