"""Which attribute of a job event's ClassAd goes to which typed field."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any, get_args

from pydantic import BaseModel

from poolwatch.parsers.codes import JobCode
from poolwatch.parsers.core.classads import Ad
from poolwatch.parsers.events import job

_CODES = {int(code): code for code in JobCode}
_MODELS: dict[int, type[BaseModel]] = {
    **dict.fromkeys((JobCode.SUBMIT, JobCode.CLUSTER_SUBMIT), job.JobSubmitted),
    **dict.fromkeys((JobCode.EXECUTE, JobCode.NODE_EXECUTE), job.JobStarted),
    **dict.fromkeys(
        (JobCode.CHECKPOINTED, JobCode.EVICTED, JobCode.TERMINATED, JobCode.NODE_TERMINATED),
        job.JobUsage,
    ),
    **dict.fromkeys((JobCode.POST_SCRIPT_TERMINATED, JobCode.PRE_SKIP), job.JobScript),
    JobCode.IMAGE_SIZE: job.JobImageSize,
    JobCode.AD_INFORMATION: job.JobAd,
}
_FIELDS = {
    "SubmitHost": "submit_host",
    "LogNotes": "log_notes",
    "UserNotes": "user_notes",
    "DAGNodeName": "dag_node",
    "ExecuteHost": "execute_host",
    "SlotName": "slot",
    "Cpus": "cores",
    "GPUs": "gpus",
    "Memory": "memory_mb",
    "Disk": "disk_kb",
    "RequestCpus": "request_cores",
    "RequestGPUs": "request_gpus",
    "RequestMemory": "request_memory_mb",
    "RequestDisk": "request_disk_kb",
    "CpusUsage": "used_cores",
    "MemoryUsage": "used_memory_mb",
    "DiskUsage": "used_disk_kb",
    "TimeExecuteUsage": "execute_seconds",
    "TimeSlotBusyUsage": "slot_seconds",
    "TerminatedNormally": "normal_exit",
    "ReturnValue": "exit_code",
    "TerminatedBySignal": "signal",
    "TerminatedAndRequeued": "requeued",
    "Checkpointed": "checkpointed",
    "SentBytes": "sent_bytes",
    "ReceivedBytes": "received_bytes",
    "TotalSentBytes": "total_sent_bytes",
    "TotalReceivedBytes": "total_received_bytes",
    "Size": "image_kb",
    "ResidentSetSize": "resident_kb",
    "Reason": "reason",
    "HoldReason": "reason",
    "DisconnectReason": "reason",
    "Message": "reason",
    "ErrorMsg": "reason",
    "ReasonCode": "reason_code",
    "HoldReasonCode": "reason_code",
    "ReasonSubCode": "reason_subcode",
    "HoldReasonSubCode": "reason_subcode",
    "TriggerEventTypeNumber": "trigger_code",
    "Owner": "owner",
    "AcctGroup": "acct_group",
    "AccountingGroup": "accounting_group",
    "GlobalJobId": "global_job_id",
    "JobUniverse": "universe",
    "DAGManNodesLog": "nodes_log",
}
_CPU_TIMES = {
    "RunRemoteUsage": ("run_user_seconds", "run_system_seconds"),
    "TotalRemoteUsage": ("total_user_seconds", "total_system_seconds"),
    "RunLocalUsage": ("run_local_user_seconds", "run_local_system_seconds"),
    "TotalLocalUsage": ("total_local_user_seconds", "total_local_system_seconds"),
}
_TICKET = {"Who": "toe_who", "How": "toe_how", "When": "toe_time"}
_CPU_TIME = re.compile(r"Usr (\d+ \d+:\d+:\d+), Sys (\d+ \d+:\d+:\d+)")
# These attributes are dropped, as they only repeat the event's code, job id and time.
_ENVELOPE = ("MyType", "EventTypeNumber", "TriggerEventTypeName", "EventTime")
_DROPPED = {name.lower(): "" for name in (*_ENVELOPE, "Cluster", "Proc", "Subproc")}


def job_fields(code: int, ad: Ad) -> dict[str, Any]:
    """Take the ad apart into fields. What has none is kept under `attributes`."""
    known = _CODES.get(code, JobCode.FUTURE)
    kind = _layout(known)[0]
    fields: dict[str, Any] = {"kind": kind, "code": code, "name": known.event_name}
    if kind == "job_usage":
        for attribute, (user, system) in _CPU_TIMES.items():
            if attribute in ad:
                fields[user], fields[system] = _cpu_seconds(str(ad.pop(attribute)))
    elif kind == "job_started" and isinstance(ad.get("ExecuteProps"), dict):
        ad = ad.pop("ExecuteProps") | ad
    elif kind in ("job_submitted", "job_script") and (node := _dag_node(ad)):
        fields["dag_node"] = node
    if kind in ("job_usage", "job_notice") and isinstance(ad.get("ToE"), dict):
        ticket = ad.pop("ToE")
        fields |= {field: ticket.get(attribute) for attribute, field in _TICKET.items()}
    add_fields(fields, code, ad.items())
    if fields.get("normal_exit"):
        fields.pop("signal", None)
    elif "normal_exit" in fields:
        fields.pop("exit_code", None)
    return fields


def add_fields(fields: dict[str, Any], code: int, values: Iterable[tuple[str, Any]]) -> None:
    typed, attributes = _layout(_CODES.get(code, JobCode.FUTURE))[1], {}
    for attribute, value in values:
        field = typed.get(attribute.lower())
        if field is None:
            attributes[attribute] = value
        elif field:
            fields[field] = value
    if attributes:
        fields["attributes"] = attributes


def field_of(code: int, attribute: str) -> str | None:
    """None if the attribute has no field, and "" if it is dropped."""
    return _layout(code)[1].get(attribute.lower())


def attribute_of(field: str) -> str | None:
    return next((name for name, known in _FIELDS.items() if known == field), None)


@cache
def _layout(code: int) -> tuple[str, dict[str, str]]:
    """The code's kind, and its fields by attribute. ClassAd names ignore case."""
    model_fields = _MODELS.get(code, job.JobNotice).model_fields
    typed = {name.lower(): field for name, field in _FIELDS.items() if field in model_fields}
    if code == JobCode.FILE_TRANSFER:
        typed["type"] = "transfer_type"
    return get_args(model_fields["kind"].annotation)[0], typed | _DROPPED


@lru_cache(maxsize=4096)
def seconds_in(duration: str) -> int:
    """As in `1 02:03:04`, which begins with the days."""
    days, hours, minutes, seconds = map(int, duration.replace(" ", ":").split(":"))
    return days * 86_400 + hours * 3600 + minutes * 60 + seconds


def _cpu_seconds(text: str) -> tuple[int, int]:
    """User and system time."""
    if not (found := _CPU_TIME.fullmatch(text)):
        raise ValueError(f"{text[:60]!r} is not a CPU time")
    return seconds_in(found[1]), seconds_in(found[2])


def _dag_node(ad: Ad) -> Any:
    structured = ad.get("StructuredNotes")
    if isinstance(structured, dict) and "DAGNodeName" in structured:
        return structured["DAGNodeName"]
    note = str(ad.get("LogNotes") or ad.get("SkipEventLogNotes"))
    return note.removeprefix("DAG Node: ") if note.startswith("DAG Node: ") else None
