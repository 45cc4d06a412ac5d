"""The parsers of StartLog and StarterLog."""

import re

from poolwatch.parsers.core.state import Banner, Pending
from poolwatch.parsers.daemons.base import (
    CHOSEN_NAME,
    EXCEPTION,
    NUMBER,
    ServiceParser,
    TableParser,
    kept,
    reads,
    remember,
    signs,
)
from poolwatch.parsers.events.daemons import StopReason

# A slot's name is any prefix and a number. A machine with a single static slot does not name it.
_SLOT = rf"(?:(?P<slot>{CHOSEN_NAME}+(?<=\d))(?:\[[\d.]+\])?: )?"
_ANY_SLOT = "(?:[^:]*+: )?"
# A starter's socket is named after its slot, in lower case.
_SLOT_IN_SOCKET = re.compile(r"[?&]sock=([\w.-]*\d)_\d+_[0-9a-f]{4}_\d+(?:&|$)")
_DEFAULT_SLOT = re.compile(r"slot\d+(?:_\d+)?")
_DYNAMIC_SLOT = re.compile(r"\d_\d+$")
_JOB_ID = rf"(?P<job>{NUMBER}\.{NUMBER})"
_SLOT_REASONS: dict[str, StopReason] = {
    "preempting claim based on machine rank": "rank",
    "preempting claim based on user priority": "priority",
    "PREEMPT is TRUE": "preempt_expression",
    "received VACATE_CLAIM": "vacate_command",
    "claim lease expired": "lease_expired",
}
_MACHINE_REASONS: dict[str, StopReason] = {
    "Initiating graceful draining": "draining",
    "Initiating quick draining": "draining",
    "Initiating fast draining": "draining",
    "shutdown graceful": "shutdown",
    "shutdown fast": "shutdown",
    "State change: received VACATE_ALL": "vacate_command",
}
# The key under which a reason waits that names no slot.
_UNPLACED = "?"
# "Claim deactivated" and "Schedd released the claim" are what the starter hears of any decision
# that was made on the access point.
_EMPTY_CODES = "1009", "1017"


def _ids(job: str | None) -> dict[str, str]:
    return dict(zip(("cluster_id", "proc_id"), job.split("."), strict=True)) if job else {}


class StartdParser(ServiceParser):
    """A job may retire for hours and end by itself, so a reason counts once the eviction begins."""

    SIGNS = signs(
        "start_log",
        "startd",
        "StartLog",
        "Starter pid ",
        "slot1: ",
        "slot1_1: ",
        "bind slot DevIds",
        after_name=("State change: ", "Changing state", "Changing activity", "Remote job ID is "),
    )

    @reads(
        rf"{_SLOT}\s+Cpus: (?P<cores>\d{{1,6}}(?:\.\d+)?)(?: of [\d.]+)?, "
        rf"Memory: (?P<memory_mb>{NUMBER}), (?:.*, GPUs: (?P<gpus>\d{{1,6}})\b)?.*"
    )
    def _slot_made(self, slot: str | None, gpus: str | None, **size: str) -> None:
        """A dynamic slot is only a piece of another, and the job's own events give its size."""
        own = self._own
        if slot and own.address and not _DYNAMIC_SLOT.search(slot):
            where = {"slot": slot, "startd_address": own.address, "pid": own.pid}
            self._say("slot_made", None, text=None, gpus=gpus or 0, **size, **where)

    # Work that a hook fetched has the id -1.-1.
    @reads(rf"{_SLOT}Remote job ID is {_JOB_ID}", f"{_ANY_SLOT}Remote job ID is (?!-1)")
    def _job_arrived(self, slot: str | None, job: str) -> None:
        remember(self._own.jobs, slot or "", job)
        self._own.pending.pop(slot or "", None)

    @reads(
        rf"{_SLOT}State change: (?P<text>(?P<words>{'|'.join(_SLOT_REASONS)}).*?)\.?",
        f"{_ANY_SLOT}State change: (?:{'|'.join(_SLOT_REASONS)})",
    )
    def _slot_reason(self, slot: str | None, text: str, words: str) -> None:
        why = Pending(_SLOT_REASONS[words], kept(text), self._line[2])
        remember(self._own.pending, slot or "", why)

    @reads(rf"(?P<text>(?P<words>{'|'.join(_MACHINE_REASONS)}).*?)\.?")
    def _machine_reason(self, text: str, words: str) -> None:
        why = Pending(_MACHINE_REASONS[words], kept(text), self._line[2])
        self._own.pending = dict.fromkeys(self._own.jobs, why) | self._own.pending

    @reads(
        rf"{_SLOT}(?:State change: (?:unretiring|received RELEASE_CLAIM)|Called deactivate_claim"
        r"|Changing activity: Retiring -> Busy).*"
    )
    def _reason_lapsed(self, slot: str | None) -> None:
        self._own.pending.pop(slot or "", None)

    @reads(
        rf"{_SLOT}Changing state and activity: Claimed/(?P<activity>\w+) -> Preempting/\w+",
        rf"{_ANY_SLOT}Changing state and activity: Claimed/\S* -> Preempting",
    )
    def _evicting(self, slot: str | None, activity: str) -> None:
        why = self._own.pending.pop(slot or "", None)
        self._job_left(slot, why if activity in ("Busy", "Retiring", "Suspended") else None)

    @reads(r"Starter pid \d+ died on signal .*")
    def _starter_died(self) -> None:
        _, message, offset = self._line
        self._own.pending[_UNPLACED] = Pending("starter_died", kept(message), offset)

    @reads(rf"{_SLOT}State change: starter exited.*")
    def _starter_exited(self, slot: str | None) -> None:
        why = self._own.pending.pop(_UNPLACED, None)
        self._job_left(slot, why if (slot or "") in self._own.jobs else None)

    def _job_left(self, slot: str | None, why: Pending | None) -> None:
        ids = _ids(self._own.jobs.pop(slot or "", None))
        if why:
            self._say("job_stopped", why.offset, slot=slot, reason=why.reason, text=why.text, **ids)


class StarterParser(TableParser):
    """Each slot has its own log, which one starter after another writes to."""

    SIGNS = signs("starter_log", "starter", "StarterLog", "Communicating with shadow <")

    def _started(self, banner: Banner, address_options: str) -> None:
        named = _SLOT_IN_SOCKET.search(address_options)
        self._own.name, self._own.last_error = named[1] if named else None, None
        self._own.is_preparing, self._own.is_dismissed = True, False

    @reads(
        rf"(?:Job|Starting a \w+ universe job with ID:) {_JOB_ID}(?: set to execute .*)?",
        r"Starting a \S+ universe job with ID: (?!-1)",
    )
    def _job_arrived(self, job: str) -> None:
        self._own.jobs[""] = job

    @reads(r"Create_Process succeeded, .*")
    def _job_started(self) -> None:
        self._own.is_preparing = False

    @reads(
        r"Create_Process\(.*\) failed: (?P<cause>.*)"
        r"|(?:Failed to open '.*' as standard|Cannot find/execute|Cannot access initial work).*"
    )
    def _obstacle(self, cause: str | None) -> None:
        """The job's arguments, which stand between the brackets, are not kept."""
        self._own.last_error = kept(f"Create_Process failed: {cause}" if cause else self._line[1])

    @reads(r"(?P<text>Failed to start (?:main job|job|prescript)), exiting\.?")
    def _not_started(self, text: str) -> None:
        if self._own.is_preparing:
            self._stopped("not_started", self._own.last_error or text)

    @reads(EXCEPTION, 'ERROR "')
    def _exception(self, text: str) -> None:
        self._stopped("not_started" if self._own.is_preparing else "exception", text)

    @reads(
        rf"Got vacate code=(?P<code>{NUMBER}) subcode=(?P<sub>-?{NUMBER}) reason=(?P<text>.*)",
        "Got vacate code=",
    )
    def _vacated(self, code: str, sub: str, text: str) -> None:
        if code not in _EMPTY_CODES:
            self._stopped("see_code", text, reason_code=code, reason_subcode=sub)

    @reads(r"Job was held due to OOM event: (?P<text>.*)")
    def _out_of_memory(self, text: str) -> None:
        self._stopped("out_of_memory", text)

    @reads(r"Shutdown(?:Graceful|Fast) all jobs\.")
    def _dismissed(self) -> None:
        self._own.is_dismissed = True

    @reads(
        r"(?P<text>No reconnect from shadow for \d+ seconds), aborting job execution!",
        "No reconnect from shadow",
    )
    def _lease_expired(self, text: str) -> None:
        """A starter also waits out the lease after its shadow has ended the run and left."""
        if not self._own.is_dismissed:
            self._stopped("lease_expired", text)

    def _stopped(self, reason: StopReason, text: str, **codes: str) -> None:
        own = self._own
        ids, own.is_preparing = _ids(own.jobs.get("")), False
        in_id = {"slot": own.name if _DEFAULT_SLOT.fullmatch(own.name or "") else None}
        self._say(
            "job_stopped",
            None,
            in_id=in_id,
            slot=own.name,
            reason=reason,
            text=text,
            **ids,
            **codes,
        )
