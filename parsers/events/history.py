"""The events of a schedd's history and epoch history. Times other than `time` are Unix times."""

from typing import Literal

from pydantic import Field

from poolwatch.parsers.events.base import Amount, Cores, Integer, LogEvent, Words


class HistoryEvent(LogEvent):
    """What accounting uses of a job's ad. The `last_` and `run_` fields are of its latest run."""

    kind: str
    schedd: str
    cluster_id: Integer
    proc_id: Integer
    queued: Integer
    owner: str | None = None
    acct_group: str | None = None
    accounting_group: str | None = None
    universe: Integer | None = None
    status: Integer | None = None
    exit_code: Integer | None = None
    signal: Integer | None = None
    reason: Words | None = None
    starts: Integer | None = None
    first_started: Integer | None = None
    last_started: Integer | None = None
    wall_seconds: Amount | None = None
    last_wall_seconds: Amount | None = None
    suspended_seconds: Amount | None = None
    run_user_seconds: Amount | None = None
    run_system_seconds: Amount | None = None
    total_user_seconds: Amount | None = None
    total_system_seconds: Amount | None = None
    slot: str | None = None
    nodes: Cores | None = None
    cores: Cores | None = None
    gpus: Cores | None = None
    memory_mb: Amount | None = None
    request_cores: Cores | None = None
    request_gpus: Cores | None = None
    request_memory_mb: Amount | None = None
    resident_kb: Amount | None = None

    global_job_id: str | None = Field(None, description="It begins with the schedd's name.")
    routed_to: str | None = Field(None, description="The job router's copy of this job.")
    routed_from: str | None = Field(None, description="The job that this one is a copy of.")
    routed_by: str | None = None
    materialized: Integer | None = Field(None, description="When a factory made the job.")
    shadow_starts: Integer | None = Field(None, description="Attempts to run, failed or not.")
    last_executing: Integer | None = Field(None, description="When the run began to execute.")
    committed_seconds: Amount | None = None
    last_checkpoint: Integer | None = None
    checkpoint_number: Integer | None = None
    checkpoint_exit_code: Integer | None = None
    last_status: Integer | None = Field(None, description="The status before `status`.")
    holds: Integer | None = None
    hold_reason: Words | None = None
    hold_code: Integer | None = None
    hold_subcode: Integer | None = None
    last_vacated: Integer | None = None
    vacate_reason: Words | None = None
    vacate_code: Integer | None = None
    vacate_subcode: Integer | None = None
    remote_pool: str | None = Field(None, description="The pool that the run flocked to.")


class JobHistory(HistoryEvent):
    """A job as it left the queue, at `time`. Its hold, eviction and checkpoint are the latest."""

    kind: Literal["job_history"]


class JobEpoch(HistoryEvent):
    """One attempt to run, which ended at `time`. Its exit, hold and eviction are its own."""

    kind: Literal["job_epoch"]
