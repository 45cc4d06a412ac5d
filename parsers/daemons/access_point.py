"""The parsers of SchedLog and ShadowLog."""

import re

from poolwatch.parsers.core.state import Pending
from poolwatch.parsers.daemons.base import (
    CHOSEN_NAME,
    EXCEPTION,
    JOB,
    NUMBER,
    ServiceParser,
    TableParser,
    kept,
    reads,
    remember,
    signs,
)
from poolwatch.parsers.events.daemons import LimitReason

# Behind CCB an address holds `#` and a number, but never the `#1#2` of a claim id. With full
# debugging, the public part of the claim id follows the address.
_ADDRESS = r"(?P<startd_address><(?:[^<>#\s]|#(?=\d++[^#])){1,4000}+>)(?:#\S*)?"
_JOB_OR_NONE = rf"(?:{JOB}|-1\.-1)"
_MATCH = rf"(?:(?P<slot>{CHOSEN_NAME}) )?{_ADDRESS}(?: for (?P<submitter>{CHOSEN_NAME}))?"
# A startd that answers in these words was reached.
_TURNED_AWAY = re.compile("DENIED|AUTHENTICATE|rejected our session")
_SCHEDD_LIMITS: dict[str, LimitReason] = {
    "Reached MAX_JOBS_RUNNING": "max_jobs_running",
    "Swap space exhausted!": "swap",
    "Swap space estimate reached!": "swap",
    "Matchmaking curb limits evaluated to true": "curbed",
}
# All shadows share one log. Each begins its lines with its job, if it has one yet, and its pid.
_SHADOW = r"(?:\((?:\d+\.\d+|\?\.\?)\) \([\d>]+\): ?)?"
_SHADOW_OF_JOB = rf"\({JOB}\) \([\d>]+\): ?"
_ANY_SHADOW = r"(?:\(\S*\) \(\S*\): ?)?"


class ScheddParser(ServiceParser):
    SIGNS = signs(
        "sched_log",
        "schedd",
        "SchedLog",
        "Negotiating for owner: ",
        "Activity on stashed negotiator socket",
        "Started shadow for job ",
        "TransferQueueManager stats: ",
        "Request was NOT accepted for claim ",
        "Failed to send REQUEST_CLAIM ",
    )

    @reads(
        rf"(?P<text>Request was NOT accepted) for claim {_MATCH}(?: {_JOB_OR_NONE})?",
        "Request was NOT accepted",
    )
    def _refused(self, **fields: str | None) -> None:
        self._say("claim_failed", None, reason="refused", **fields)

    @reads(
        r"(?P<text>Failed to send REQUEST_CLAIM|Response problem from startd|Timed out)"
        rf" (?:to startd|(?:when )?requesting claim) {_MATCH}(?P<rest>[:. ].*)?",
        "Failed to send REQUEST_CLAIM "
        "|(?:Response problem from startd when|Timed out) requesting claim",
    )
    def _unanswered(
        self, text: str, slot: str | None, startd_address: str, rest: str | None, **_: str | None
    ) -> None:
        """One attempt can leave several such lines. The match's deletion names its job."""
        rest, match = rest or "", f"{slot} {startd_address}"
        if match in self._own.pending or "was canceled" in rest:
            return
        reason = "refused" if _TURNED_AWAY.search(rest) else "unreachable"
        words = kept(text + rest if rest.startswith((": ", " after")) else text)
        remember(self._own.pending, match, Pending(reason, words, self._line[2]))

    @reads(rf"Match record \({_MATCH}, {_JOB_OR_NONE}\) deleted", r"Match record \(")
    def _match_deleted(self, **fields: str | None) -> None:
        if why := self._own.pending.pop(f"{fields['slot']} {fields['startd_address']}", None):
            self._say("claim_failed", why.offset, reason=why.reason, text=why.text, **fields)

    @reads(rf"Negotiating for (?:owner|Submitter): (?:(?P<submitter>{CHOSEN_NAME})(?: |$))?.*")
    def _turn_begins(self, submitter: str | None) -> None:
        self._own.submitter, self._own.submitter_stamp = submitter, self._line[0]

    @reads(rf"(?P<words>{'|'.join(_SCHEDD_LIMITS)}).*")
    def _limit_reached(self, words: str) -> None:
        """The end of a turn is not always logged, so a turn counts only for its first second."""
        own = self._own
        submitter = own.submitter if own.submitter_stamp == self._line[0] else None
        self._say("schedd_limited", reason=_SCHEDD_LIMITS[words], submitter=submitter)

    @reads(r"Preempting \d+ jobs due to MAX_JOBS_RUNNING change")
    def _limit_exceeded(self) -> None:
        self._say("schedd_limited", reason="max_jobs_running")

    @reads(
        rf"Submitter (?P<submitter>{CHOSEN_NAME}) has \d+ jobs in the transfer queue, will not .*",
        "Submitter .* jobs in the transfer queue",
    )
    def _transfer_queue_full(self, submitter: str) -> None:
        self._say("schedd_limited", reason="transfer_queue", submitter=submitter)

    @reads(
        rf"Skipping idle scheduler universe job {JOB} because "
        r"(?:\S+ already has \d+ Scheduler jobs running|Scheduler Universe is disabled.*)"
    )
    def _scheduler_job_skipped(self, **ids: str | None) -> None:
        self._say("schedd_limited", None, reason="scheduler_jobs", **ids)


class ShadowParser(TableParser):
    SIGNS = signs("shadow_log", "shadow", "ShadowLog", "Initializing a VANILLA shadow for job ")

    @reads(
        rf"{_SHADOW_OF_JOB}Request to run on (?P<slot>{CHOSEN_NAME})? {_ADDRESS} "
        r"was (?P<text>REFUSED.*)",
        f"{_ANY_SHADOW}Request to run on (?!.* was (?:ACCEPTED|DELAYED))",
    )
    def _refused(self, text: str, **fields: str | None) -> None:
        self._say(
            "claim_failed", None, reason="refused", text=f"Request to run was {text}", **fields
        )

    @reads(
        rf"{_SHADOW_OF_JOB}(?P<slot>{CHOSEN_NAME}): "
        r"DCStartd::activateClaim: (?P<text>Failed to .*)",
        rf"{_ANY_SHADOW}\S* ?DCStartd::activateClaim: Failed to ",
    )
    def _unanswered(self, **fields: str | None) -> None:
        self._say("claim_failed", None, reason="unreachable", **fields)

    @reads(
        rf"{_SHADOW}Job {JOB} going into Hold state "
        rf"\(code (?P<reason_code>{NUMBER}),(?P<reason_subcode>-?{NUMBER})\): (?P<text>.*)",
        rf"{_ANY_SHADOW}Job \S+ going into Hold state",
    )
    def _held(self, **fields: str | None) -> None:
        self._say("job_stopped", None, reason="see_code", **fields)

    @reads(rf"{_SHADOW}Job {JOB} is being removed: (?P<text>.* expression .*)")
    def _removed(self, **fields: str | None) -> None:
        self._say("job_stopped", None, reason="removed", **fields)

    @reads(_SHADOW_OF_JOB + EXCEPTION, r'\(\d\S*\) \(\S*\): ?ERROR "')
    def _exception(self, **fields: str | None) -> None:
        self._say("job_stopped", None, reason="exception", **fields)
