"""Events of user logs, the EventLog and nodes logs."""

from typing import Literal

from pydantic import Field

from poolwatch.parsers.events.base import Amount, Attributes, Cores, Integer, LogEvent, Words


class JobEvent(LogEvent):
    schedd: str
    cluster_id: Integer
    proc_id: Integer
    subproc_id: Integer
    code: Integer
    name: str
    file_owner: str | None = None
    attributes: Attributes | None = Field(
        None, description="Whatever has no field of its own, under HTCondor's names."
    )
    torn: Literal[True] | None = Field(
        None,
        description="The record was cut short, so fields may be missing.",
    )


class JobSubmitted(JobEvent):
    """000 and 035."""

    kind: Literal["job_submitted"]
    submit_host: str | None = None
    dag: str | None = None
    dag_node: str | None = None
    log_notes: Words | None = None
    user_notes: Words | None = None


class JobOnSlot(JobEvent):
    """What the slot was allocated."""

    cores: Cores | None = None
    gpus: Cores | None = None
    memory_mb: Amount | None = None
    disk_kb: Amount | None = None


class JobStarted(JobOnSlot):
    """001 and 014."""

    kind: Literal["job_started"]
    execute_host: Words | None = None
    slot: str | None = None


class JobWithTicket(JobEvent):
    """The ticket of execution (ToE) says who ended the run, how, and at what Unix time."""

    toe_who: str | None = None
    toe_how: str | None = None
    toe_time: Integer | None = None


class JobUsage(JobOnSlot, JobWithTicket):
    """003, 004, 005 and 015: the events that report what a run used."""

    kind: Literal["job_usage"]
    normal_exit: bool | None = None
    exit_code: Integer | None = None
    signal: Integer | None = None
    requeued: bool | None = None
    checkpointed: bool | None = None
    reason: Words | None = None
    reason_code: Integer | None = None
    reason_subcode: Integer | None = None
    run_user_seconds: Integer | None = None
    run_system_seconds: Integer | None = None
    total_user_seconds: Integer | None = None
    total_system_seconds: Integer | None = None
    run_local_user_seconds: Integer | None = None
    run_local_system_seconds: Integer | None = None
    total_local_user_seconds: Integer | None = None
    total_local_system_seconds: Integer | None = None
    sent_bytes: Amount | None = None
    received_bytes: Amount | None = None
    total_sent_bytes: Amount | None = None
    total_received_bytes: Amount | None = None
    request_cores: Cores | None = None
    request_gpus: Cores | None = None
    request_memory_mb: Amount | None = None
    request_disk_kb: Amount | None = None
    used_cores: Amount | None = None
    used_memory_mb: Amount | None = None
    used_disk_kb: Amount | None = None
    execute_seconds: Amount | None = None
    slot_seconds: Amount | None = None


class JobImageSize(JobEvent):
    """006."""

    kind: Literal["job_image_size"]
    image_kb: Amount | None = None
    used_memory_mb: Amount | None = None
    resident_kb: Amount | None = None


class JobAd(JobEvent):
    """028: attributes of the job, written after the event that triggered it."""

    kind: Literal["job_ad"]
    trigger_code: Integer | None = None
    owner: str | None = None
    acct_group: str | None = None
    accounting_group: str | None = None
    global_job_id: str | None = None
    universe: Integer | None = None
    nodes_log: str | None = None
    request_cores: Cores | None = None
    request_gpus: Cores | None = None
    request_memory_mb: Amount | None = None


class JobScript(JobEvent):
    """016 and 034, which DAGMan writes about a node's scripts."""

    kind: Literal["job_script"]
    dag: str | None = None
    dag_node: str | None = None
    normal_exit: bool | None = None
    exit_code: Integer | None = None
    signal: Integer | None = Field(None, description="The raw wait status: a core dump adds 128.")


class EventLogHeader(JobEvent):
    """The 008 that opens an EventLog file, less the parts that rotation rewrites."""

    kind: Literal["event_log_header"]
    log_id: str
    sequence: Integer | None = None


class JobNotice(JobWithTicket):
    """Every other code, unknown ones included."""

    kind: Literal["job_notice"]
    reason: Words | None = None
    reason_code: Integer | None = None
    reason_subcode: Integer | None = None
    transfer_type: Integer | None = None
