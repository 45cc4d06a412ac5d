"""The event of a schedd's history file."""

from typing import Literal

from poolwatch.parsers.events.base import Amount, Cores, Integer, LogEvent


class JobHistory(LogEvent):
    """A job as it left the queue, at `time`. The other times are Unix times."""

    kind: Literal["job_history"]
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
