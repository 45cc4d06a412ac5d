"""The parser of a schedd's history file. A job's environment and arguments never leave it."""

import re

from pydantic import ValidationError

from poolwatch.parsers.core.base import Fields, Parser
from poolwatch.parsers.core.classads import literal
from poolwatch.parsers.core.context import Context
from poolwatch.parsers.core.signs import Head, Identity, Signs, file_id
from poolwatch.parsers.core.stamps import INSTANTS
from poolwatch.parsers.core.state import ParserState

BANNER = r"\*\*\* (?:Offset = -?\d+ )?(?:ClusterId|ProcId) = "

_FIELDS = {
    "clusterid": "cluster_id",
    "procid": "proc_id",
    "qdate": "queued",
    "enteredcurrentstatus": "left",
    "completiondate": "completed",
    "owner": "owner",
    "acctgroup": "acct_group",
    "accountinggroup": "accounting_group",
    "jobuniverse": "universe",
    "jobstatus": "status",
    "exitcode": "exit_code",
    "exitbysignal": "by_signal",
    "exitsignal": "signal",
    "removereason": "reason",
    "numjobstarts": "starts",
    "jobstartdate": "first_started",
    "jobcurrentstartdate": "last_started",
    "remotewallclocktime": "wall_seconds",
    "lastremotewallclocktime": "last_wall_seconds",
    "cumulativesuspensiontime": "suspended_seconds",
    "remoteusercpu": "run_user_seconds",
    "remotesyscpu": "run_system_seconds",
    "cumulativeremoteusercpu": "total_user_seconds",
    "cumulativeremotesyscpu": "total_system_seconds",
    "lastremotehost": "slot",
    "maxhosts": "nodes",
    "origmaxhosts": "asked_nodes",
    "cpusprovisioned": "cores",
    "gpusprovisioned": "gpus",
    "memoryprovisioned": "memory_mb",
    "requestcpus": "request_cores",
    "requestgpus": "request_gpus",
    "requestmemory": "request_memory_mb",
    "residentsetsize_raw": "resident_kb",
}
_ASSIGNMENT = re.compile(r"^\ufeff?[ \t]*(\w+) = (.*)", re.MULTILINE)
_REQUIRED = ("cluster_id", "proc_id", "queued")


def _identify(head: Head) -> Identity | None:
    banner = re.search(f"(?m)^{BANNER}", head.text) if "*** " in head.text else None
    # An execute node's history has the same form, but other schedds' jobs.
    if not banner or "startd" in head.name.lower():
        return None
    if head.job_event and head.job_event.start() < banner.start():
        return None
    return Identity("history", file_id(head.text[: banner.end()]))


class HistoryParser(Parser):
    SIGNS = Signs(_identify, (b"\n*** ",))
    RECORD_END = re.compile(rf"\n{BANNER}[^\n]*+\n".encode())

    def __init__(self, context: Context, state: ParserState) -> None:
        super().__init__(context, state)
        self._common["schedd"] = context.site.schedd

    def _parse(self, record: bytes, offset: int) -> None:
        if self.state.skipping or not record.strip():
            return
        if (hole_end := record.rfind(b"\0") + 1) > 0:
            self._damaged(record[:hole_end], offset, "NUL bytes")
            record, offset = record[hole_end:], offset + hole_end
        text = record.decode(errors="replace")
        fields: Fields = {}
        for name, value in _ASSIGNMENT.findall(text):
            if field := _FIELDS.get(name.lower()):
                if field in fields:
                    self._damaged(record, offset, "a job's ad is cut short by the next")
                    fields = {}
                fields[field] = literal(value.strip())
        if not re.search(BANNER, text) or not all(
            isinstance(fields.get(f), int) for f in _REQUIRED
        ):
            raise ValueError("not a complete job ad")
        self._emit_job(fields, offset)

    def _emit_job(self, fields: Fields, offset: int) -> None:
        fields.pop("exit_code" if fields.get("by_signal") else "signal", None)
        fields["nodes"] = fields.get("asked_nodes") or fields.get("nodes")
        for name in "queued", "left", "completed", "first_started", "last_started":
            if not (isinstance(fields.get(name), int) and fields[name] in INSTANTS):
                fields[name] = None
        if not (instant := fields["completed"] or fields["left"]) or not fields["queued"]:
            raise ValueError("the job's ad lacks QDate or the time that it ended")
        fields["kind"] = "job_history"
        key = f"history {fields['cluster_id']}.{fields['proc_id']} {fields['queued']}"
        # A job leaves the queue once, so an ad that was written twice is not numbered.
        self.state.ordinals.clear()
        try:
            self._emit(fields, key, instant, offset)
        except ValidationError as error:
            # A request is often an expression, and is then unknown.
            unknown = {str(problem["loc"][-1]): None for problem in error.errors()}
            self._emit(fields | unknown, key, instant, offset)
        self.state.clock.last = instant

    def _damaged(self, record: bytes, offset: int, reason: str) -> None:
        names = re.findall(rb"^(?:ClusterId|ProcId) = \d{1,20}(?=\s)", record, re.MULTILINE)
        super()._damaged(
            b" ".join(names[:2]) or b"(not kept, as it may hold secrets)", offset, reason
        )

    def _clue(self, record: bytes) -> None:
        """Its times are Unix times, which need no clues."""
