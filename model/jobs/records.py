"""What the logs and history say of a job id. All times are Unix times."""

from typing import NamedTuple

from poolwatch.parsers.events.codes import JobCode

# Plain numbers, since looking up a member of an enum takes longer than comparing with it.
SUBMIT, EXECUTE, EVICTED = int(JobCode.SUBMIT), int(JobCode.EXECUTE), int(JobCode.EVICTED)
TERMINATED, ABORTED, HELD = int(JobCode.TERMINATED), int(JobCode.ABORTED), int(JobCode.HELD)
IMAGE_SIZE, RELEASED, AD = (
    int(JobCode.IMAGE_SIZE),
    int(JobCode.RELEASED),
    int(JobCode.AD_INFORMATION),
)
DISCONNECTED, RECONNECT_FAILED = int(JobCode.DISCONNECTED), int(JobCode.RECONNECT_FAILED)
NODE_EXECUTE, NODE_TERMINATED = int(JobCode.NODE_EXECUTE), int(JobCode.NODE_TERMINATED)
SUSPENDED, UNSUSPENDED = int(JobCode.SUSPENDED), int(JobCode.UNSUSPENDED)
SHADOW_EXCEPTION, CHECKPOINTED = int(JobCode.SHADOW_EXCEPTION), int(JobCode.CHECKPOINTED)

OPENS_RUN = {EXECUTE, NODE_EXECUTE}
REPORTS_USAGE = {EVICTED, TERMINATED, NODE_TERMINATED}
CLOSES_RUN = REPORTS_USAGE | {SHADOW_EXCEPTION, ABORTED, HELD, RECONNECT_FAILED}
LEAVES_QUEUE = {TERMINATED, ABORTED}
# Whole clusters are no jobs, and ads, DAGMan's notes and an execute node's events are no steps.
STEPS = set(range(100)) - {
    AD, JobCode.GENERIC, JobCode.POST_SCRIPT_TERMINATED, JobCode.PRE_SKIP, JobCode.CLUSTER_SUBMIT,
    JobCode.CLUSTER_REMOVE, JobCode.FACTORY_PAUSED, JobCode.FACTORY_RESUMED,
}  # fmt: skip
# The stages of a file transfer.
INPUT_STAGES, OUTPUT_STARTED, OUTPUT_FINISHED = {0, 1, 2, 3}, 5, 6
# JobStatus, as history gives it.
IDLE_STATUS, COMPLETED_STATUS, HELD_STATUS = 1, 4, 5

# Users can edit their own logs, so the administrator's copy of an event comes first.
EVENT_LOG_RANK = 0


class Event(NamedTuple):
    """One copy of an event, as derived/folds/job_events.sql gives it."""

    id_number: int
    row: int
    id: str
    time: float
    code: int
    rank: int
    guessed: str | None
    torn: bool | None
    node: int
    # The account that owns the log, unless that may be any user's.
    writer: str | None
    file_id: str
    source: str
    source_offset: int
    submit_host: str | None
    dag_node: str | None
    # The owner, group and submitter that a submission's notes claim.
    noted: list[str | None] | None
    execute_host: str | None
    slot: str | None
    machine: str | None
    address: str | None
    cores: float | None
    gpus: float | None
    memory_mb: float | None
    request_cores: float | None
    request_gpus: float | None
    request_memory_mb: float | None
    used_memory_mb: float | None
    request_disk_kb: float | None
    used_disk_kb: float | None
    cpu_seconds: float | None
    execute_seconds: float | None
    requeued: bool | None
    checkpointed: bool | None
    exit_code: int | None
    signal: int | None
    reason: str | None
    reason_code: int | None
    reason_subcode: int | None
    transfer_type: int | None
    owner: str | None
    acct_group: str | None
    accounting_group: str | None
    universe: int | None
    own_schedd: str | None
    is_routed: bool | None
    remote_pool: str | None


class Ad(NamedTuple):
    """A job's last ad in history, or that of one of its runs, as folds/job_ads.sql gives it."""

    id_number: int
    row: int
    id: str
    time: float
    is_epoch: bool
    source: str
    source_offset: int
    queued: float | None
    own_schedd: str | None
    # By its GlobalJobId alone.
    named_schedd: str | None
    owner: str | None
    acct_group: str | None
    accounting_group: str | None
    universe: int | None
    routed_to: str | None
    status: int | None
    last_status: int | None
    exit_code: int | None
    signal: int | None
    reason: str | None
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
    run_cpu_seconds: float | None
    total_cpu_seconds: float | None
    slot: str | None
    machine: str | None
    remote_pool: str | None
    nodes: float | None
    cores: float | None
    gpus: float | None
    memory_mb: float | None
    used_memory_mb: float | None
    request_cores: float | None
    request_gpus: float | None
    request_memory_mb: float | None


class Gap(NamedTuple):
    started_at: float | None
    ended_at: float | None
    is_in_event_log: bool
    file_id: str | None


class Schedd(NamedTuple):
    """What is known of a schedd's logs as a whole."""

    # The stretches of time that its EventLog covers.
    coverage: list[tuple[float, float]]
    gaps: list[Gap]
