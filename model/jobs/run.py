"""One execution on one slot, whether events or history tell of it."""

from dataclasses import dataclass

from poolwatch.model.jobs.records import Event


@dataclass(slots=True, eq=False)
class Run:
    """What derived_runs has a column for is stored."""

    started_at: float | None = None
    ended_at: float | None = None
    outcome: str | None = None
    stopped_by: str | None = None
    stop_detail: str | None = None
    exit_code: int | None = None
    signal: int | None = None
    # A parallel job has a run for each `node`. History tells only how many `nodes` there were.
    node: int | None = None
    nodes: float | None = None
    slot: str | None = None
    machine: str | None = None
    address: str | None = None
    remote_pool: str | None = None
    cores: float | None = None
    gpus: float | None = None
    memory_mb: float | None = None
    request_cores: float | None = None
    request_memory_mb: float | None = None
    used_memory_mb: float | None = None
    request_disk_kb: float | None = None
    used_disk_kb: float | None = None
    cpu_seconds: float | None = None
    suspended_seconds: float = 0
    suspended_since: float | None = None
    checkpoint_at: float | None = None
    checkpoints: int = 0
    uncommitted_seconds: float | None = None
    wasted_on: str | None = None
    wasted_seconds: float | None = None
    estimated_because: str | None = None
    is_last: bool = False
    is_from_history: bool = False
    is_from_users_logs: bool = False
    has_size: bool = False
    agrees_with_epoch: bool = False
    confirmed: bool = False
    source: str | None = None
    source_offset: int | None = None
    end_source: str | None = None
    end_source_offset: int | None = None
    # Only a run that events show has these.
    opening: Event | None = None
    closer: Event | None = None
    closed_at: float | None = None
    first_sign_at: float | None = None
    last_sign_at: float | None = None
    silent_since: float | None = None
    last_file_id: str | None = None
