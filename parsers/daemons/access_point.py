"""The parsers of SchedLog and ShadowLog."""

import re

from poolwatch.parsers.core.state import Pending
from poolwatch.parsers.daemons.base import (
    EXCEPTION,
    JOB,
    NAME,
    NUMBER,
    ServiceParser,
    TableParser,
    kept,
    reads,
    remember,
    signs,
)

# With full debugging, the public part of the claim id follows the address.
_ADDRESS = r"(?P<startd_address><[^<>#\s]{1,1000}>)(?:#\S*)?"
_MATCH = rf"(?:(?P<slot>{NAME}) )?{_ADDRESS}(?: for (?P<submitter>{NAME}))?"
# A startd that answers in these words was reached.
_TURNED_AWAY = re.compile("DENIED|AUTHENTICATE|rejected our session")
# All shadows share one log. Each begins its lines with its job, if it has one yet, and its pid.
_SHADOW = r"(?:\((?:\d+\.\d+|\?\.\?)\) \([\d>]+\): ?)?"
_SHADOW_OF_JOB = rf"\({JOB}\) \([\d>]+\): ?"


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

    @reads(rf"(?P<text>Request was NOT accepted) for claim {_MATCH}(?: {JOB})?")
    def _refused(self, **fields: str | None) -> None:
        self._say("claim_failed", None, reason="refused", **fields)

    @reads(
        r"(?P<text>Failed to send REQUEST_CLAIM|Response problem from startd|Timed out)"
        rf" (?:to startd|(?:when )?requesting claim) {_MATCH}(?P<rest>[:. ].*)?"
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

    @reads(rf"Match record \({_MATCH}, (?:{JOB}|-1\.-1)\) deleted")
    def _match_deleted(self, **fields: str | None) -> None:
        if why := self._own.pending.pop(f"{fields['slot']} {fields['startd_address']}", None):
            self._say("claim_failed", why.offset, reason=why.reason, text=why.text, **fields)


class ShadowParser(TableParser):
    SIGNS = signs("shadow_log", "shadow", "ShadowLog", "Initializing a VANILLA shadow for job ")

    @reads(
        rf"{_SHADOW_OF_JOB}Request to run on (?P<slot>{NAME}) {_ADDRESS} was (?P<text>REFUSED.*)"
    )
    def _refused(self, text: str, **fields: str | None) -> None:
        self._say(
            "claim_failed", None, reason="refused", text=f"Request to run was {text}", **fields
        )

    @reads(rf"{_SHADOW_OF_JOB}(?P<slot>{NAME}): DCStartd::activateClaim: (?P<text>Failed to .*)")
    def _unanswered(self, **fields: str | None) -> None:
        self._say("claim_failed", None, reason="unreachable", **fields)

    @reads(
        rf"{_SHADOW}Job {JOB} going into Hold state "
        rf"\(code (?P<reason_code>{NUMBER}),(?P<reason_subcode>-?{NUMBER})\): (?P<text>.*)"
    )
    def _held(self, **fields: str | None) -> None:
        self._say("job_stopped", None, reason="see_code", **fields)

    @reads(rf"{_SHADOW}Job {JOB} is being removed: (?P<text>.* expression .*)")
    def _removed(self, **fields: str | None) -> None:
        self._say("job_stopped", None, reason="removed", **fields)

    @reads(_SHADOW_OF_JOB + EXCEPTION)
    def _exception(self, **fields: str | None) -> None:
        self._say("job_stopped", None, reason="exception", **fields)
