"""What the logs and history say of a job id. All times are Unix times."""

from dataclasses import dataclass
from typing import NamedTuple, final

# JobStatus, as history gives it.
IDLE_STATUS, COMPLETED_STATUS, HELD_STATUS = 1, 4, 5
# Users can edit their own logs, so the administrator's copy of an event comes first.
EVENT_LOG_RANK, NODES_LOG_RANK = 0, 1


@dataclass(slots=True, eq=False)
class Record:
    id_number: int
    id: str
    time: float
    source: str
    source_offset: int
    own_schedd: str | None
    owner: str | None
    acct_group: str | None
    # AccountingGroup, or what AcctGroup alone implies.
    submitter: str | None
    universe: int | None
    is_routed: bool | None
    slot: str | None
    machine: str | None
    remote_pool: str | None
    cores: float | None
    gpus: float | None
    memory_mb: float | None
    used_memory_mb: float | None
    request_cores: float | None
    request_gpus: float | None
    request_memory_mb: float | None
    # Of one run.
    cpu_seconds: float | None
    exit_code: int | None
    signal: int | None
    reason: str | None


@final
@dataclass(slots=True, eq=False)
class Event(Record):
    """One copy of an event, as derived/folds/job_events.sql gives it."""

    code: int
    name: str
    origin: str
    rank: int
    guessed: str | None
    torn: bool | None
    node: int
    file_id: str
    file_owner: str | None
    # The account that owns the log, unless that may be any user's.
    writer: str | None
    submit_host: str | None
    dag_node: str | None
    execute_host: str | None
    address: str | None
    request_disk_kb: float | None
    used_disk_kb: float | None
    execute_seconds: float | None
    requeued: bool | None
    checkpointed: bool | None
    reason_code: int | None
    reason_subcode: int | None
    transfer_type: int | None
    # The owner, submitter and group that a submission's notes claim.
    noted: list[str | None] | None


@final
@dataclass(slots=True, eq=False)
class Ad(Record):
    """A job's last ad in history, or that of one of its runs, as folds/job_ads.sql gives it."""

    is_epoch: bool
    queued: float | None
    # By its GlobalJobId alone.
    named_schedd: str | None
    status: int | None
    last_status: int | None
    holds: int | None
    hold_reason: str | None
    hold_code: int | None
    vacate_reason: str | None
    vacate_code: int | None
    starts: int
    shadow_starts: int | None
    first_started: float | None
    last_started: float | None
    last_executing: float | None
    last_checkpoint: float | None
    wall_seconds: float | None
    last_wall_seconds: float | None
    suspended_seconds: float | None
    committed_seconds: float | None
    total_cpu_seconds: float | None
    nodes: float | None


class Gap(NamedTuple):
    started_at: float | None
    ended_at: float | None
    is_in_event_log: bool
    file_id: str | None


class Schedd(NamedTuple):
    # The stretches of time that its EventLog covers.
    coverage: list[tuple[float, float]]
    gaps: list[Gap]
