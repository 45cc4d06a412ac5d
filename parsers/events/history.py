"""The events of a schedd's history and epoch history. Times other than `time` are Unix times."""

from typing import Annotated, Literal

from pydantic import Field

from poolwatch.parsers.events.base import AddedIn, Amount, Cores, Integer, LogEvent

_Text2 = Annotated[str | None, AddedIn(2)]
_Integer2 = Annotated[Integer | None, AddedIn(2)]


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
    reason: str | None = None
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

    global_job_id: _Text2 = Field(None, description="The schedd's own name comes before its `#`.")
    routed_to: _Text2 = Field(None, description="The id of the job router's copy of this job.")
    routed_from: _Text2 = Field(None, description="The id of the job that this one is a copy of.")
    routed_by: _Text2 = None
    materialized: _Integer2 = Field(None, description="When a factory made the job.")
    shadow_starts: _Integer2 = Field(None, description="Attempts to run, failed starts included.")
    last_executing: _Integer2 = Field(None, description="When the run began to execute, if it did.")
    committed_seconds: Annotated[Amount | None, AddedIn(2)] = None
    last_checkpoint: _Integer2 = None
    checkpoint_number: _Integer2 = None
    checkpoint_exit_code: _Integer2 = None
    last_status: _Integer2 = Field(None, description="The status before `status`.")
    holds: _Integer2 = None
    hold_reason: _Text2 = None
    hold_code: _Integer2 = None
    hold_subcode: _Integer2 = None
    last_vacated: _Integer2 = None
    vacate_reason: _Text2 = None
    vacate_code: _Integer2 = None
    vacate_subcode: _Integer2 = None


class JobHistory(HistoryEvent):
    """A job as it left the queue, at `time`. Its hold, eviction and checkpoint are the latest."""

    kind: Literal["job_history"]


class JobEpoch(HistoryEvent):
    """One attempt to run, which ended at `time`. Its exit, hold and eviction are its own."""

    kind: Annotated[Literal["job_epoch"], AddedIn(2)]
