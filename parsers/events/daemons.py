"""Events of MasterLog, SchedLog, ShadowLog, StartLog and StarterLog."""

from typing import Literal

from pydantic import Field

from poolwatch.parsers.events.base import Amount, Cores, Integer, LogEvent, Words

ClaimReason = Literal["refused", "unreachable"]
LimitReason = Literal["max_jobs_running", "swap", "curbed", "transfer_queue", "scheduler_jobs"]
StopReason = Literal[
    "rank",
    "priority",
    "preempt_expression",
    "draining",
    "shutdown",
    "vacate_command",
    "lease_expired",
    "starter_died",
    "out_of_memory",
    "not_started",
    "exception",
    "removed",
    "see_code",
]


class DaemonEvent(LogEvent):
    schedd: str = Field(description="The name given to the source, whichever daemon wrote it.")
    host: str | None = Field(None, description="Where the log was written, if its banner was read.")
    text: Words | None = Field(None, description="The log's words, less any secrets.")


class ProcessEvent(DaemonEvent):
    daemon: str = Field(description="The kind of daemon, in lower case.")
    name: str | None = Field(None, description="Its name in DAEMON_LIST, in lower case.")
    pid: Integer | None = None


class DaemonStarted(ProcessEvent):
    kind: Literal["daemon_started"]
    down_since: Integer | None = Field(
        None, description="If the process before it logged no exit: its last Unix time alive."
    )


class DaemonStopped(ProcessEvent):
    kind: Literal["daemon_stopped"]
    crashed: bool
    reason: Literal["unasked"] | None = Field(
        None, description="It exited with 0, and not at the master's request."
    )


class ScheddLimited(DaemonEvent):
    """One of the schedd's own limits kept it from starting more jobs."""

    kind: Literal["schedd_limited"]
    reason: LimitReason = Field(
        description="`transfer_queue` stops one submitter and `scheduler_jobs` one job. "
        "The others stop the whole schedd."
    )
    submitter: str | None = Field(None, description="Whose turn it was in a negotiation.")
    cluster_id: Integer | None = None
    proc_id: Integer | None = None


class SlotMade(DaemonEvent):
    """A startd that starts divides its machine into static or partitionable slots."""

    kind: Literal["slot_made"]
    slot: str = Field(description="Without the host.")
    startd_address: str
    pid: Integer | None = None
    cores: Cores
    memory_mb: Amount
    gpus: Cores


class SlotEvent(DaemonEvent):
    cluster_id: Integer | None = None
    proc_id: Integer | None = None
    slot: str | None = Field(None, description="A machine's own logs leave out the host.")


class ClaimFailed(SlotEvent):
    """A match could not be claimed, or a claim could not be activated."""

    kind: Literal["claim_failed"]
    reason: ClaimReason
    submitter: str | None = None
    startd_address: str | None = None


class JobStopped(SlotEvent):
    """Why a job was stopped, or could not start."""

    kind: Literal["job_stopped"]
    reason: StopReason
    reason_code: Integer | None = Field(None, description="HTCondor's code for a hold or eviction.")
    reason_subcode: Integer | None = None
