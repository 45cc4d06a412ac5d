"""What history and epoch history say of a job's runs."""

from typing import NamedTuple

from poolwatch.model.jobs import stops
from poolwatch.model.jobs.job import Job
from poolwatch.model.jobs.nulls import below, first, least, minus
from poolwatch.model.jobs.records import COMPLETED_STATUS, HELD_STATUS, IDLE_STATUS, Ad
from poolwatch.model.jobs.run import Run


class Epoch(NamedTuple):
    ad: Ad
    run: Run


class LastRun(NamedTuple):
    """By the ad of a job that has left the queue. `run` has no times if it never started."""

    ad: Ad
    run: Run
    seconds: float
    # The last attempt may have failed before the job was executed.
    never_ran: bool


def epochs_of(job: Job, ads: list[Ad]) -> list[Epoch]:
    """In the order of their ends."""
    # Beside events that were read in the wrong zone, each run would count twice.
    if not (latest := job.history) or latest.queued is None or job.zone_error is not None:
        return []
    by_start: dict[float | None, Ad] = {}
    for ad in sorted(ads, key=lambda ad: (ad.time, ad.id)):
        is_own = (ad.queued, ad.own_schedd) == (latest.queued, latest.own_schedd)
        if ad.is_epoch and is_own and ad.last_executing is not None:
            # A schedd that crashed may try to reconnect to a run that is over, and write it again.
            by_start.setdefault(ad.last_started, ad)
    return [Epoch(ad, _run_of_epoch(ad, latest)) for ad in by_start.values()]


def _run_of_epoch(ad: Ad, latest: Ad) -> Run:
    reason, code = first(ad.vacate_reason, ad.hold_reason), ad.vacate_code or ad.hold_code
    lease, has_exited = stops.lease_in(reason), ad.exit_code is not None or ad.signal is not None
    is_known = None not in (ad.last_started, latest.last_started)
    is_latest = is_known and ad.last_started == latest.last_started
    checkpoint_at = ad.time if code == stops.AFTER_CHECKPOINT else ad.last_checkpoint
    if has_exited and is_known and not is_latest:
        outcome = "retried"
    elif has_exited and latest.status in (None, COMPLETED_STATUS):
        outcome = "completed"
    elif has_exited:
        outcome = "held" if latest.last_status == HELD_STATUS else "retried"
    elif lease is not None:
        outcome, code = "lost", stops.BY_LOST_CONTACT
    elif is_latest and latest.status is not None and latest.last_status != IDLE_STATUS:
        outcome = stops.removal_outcome(latest.last_status, latest.reason)
    else:
        outcome = "held" if ad.hold_code is not None or below(code, 1000) else "evicted"
    if outcome.startswith("removed"):
        reason, code = latest.reason, stops.BY_REMOVAL
    return Run(
        started_at=ad.last_executing, ended_at=max(ad.last_executing or 0, ad.time - (lease or 0)),
        outcome=outcome, stopped_by="exit" if has_exited else stops.stop_cause(code, reason),
        stop_detail=reason, exit_code=ad.exit_code, signal=ad.signal, nodes=ad.nodes, slot=ad.slot,
        machine=ad.machine, remote_pool=ad.remote_pool or "", cores=ad.cores, gpus=ad.gpus,
        memory_mb=ad.memory_mb, request_memory_mb=ad.request_memory_mb,
        used_memory_mb=ad.used_memory_mb, cpu_seconds=ad.cpu_seconds,
        checkpoint_at=checkpoint_at, is_from_history=True,
        estimated_because="contact_lost" if outcome == "lost" else None,
        source=ad.source, source_offset=ad.source_offset,
    )  # fmt: skip


def last_run_of(ad: Ad) -> LastRun:
    code: int | None
    reason, code = ad.reason, stops.BY_REMOVAL
    if ad.last_status == HELD_STATUS:
        reason, code = ad.hold_reason, ad.hold_code
    elif ad.last_status == IDLE_STATUS:
        reason, code = ad.vacate_reason, ad.vacate_code
    seconds = minus(ad.time, ad.last_started)
    if ad.status == COMPLETED_STATUS:
        outcome, stopped_by = "completed", "exit"
    else:
        outcome = stops.removal_outcome(ad.last_status, ad.reason)
        stopped_by = stops.stop_cause(code, reason)
        # A removed job may have stopped running long before it left the queue.
        seconds = least(seconds, ad.wall_seconds, ad.last_wall_seconds)
    seconds = max(0, seconds or 0)
    run = Run(
        started_at=ad.last_started, ended_at=minus(ad.last_started, -seconds), outcome=outcome,
        stopped_by=stopped_by, stop_detail=reason, exit_code=ad.exit_code, signal=ad.signal,
        nodes=ad.nodes, slot=ad.slot, machine=ad.machine, used_memory_mb=ad.used_memory_mb,
        cpu_seconds=ad.cpu_seconds, suspended_seconds=ad.suspended_seconds or 0,
        checkpoint_at=ad.last_checkpoint, estimated_because="history_only", is_last=True,
        is_from_history=True,
    )  # fmt: skip
    never_ran = below(ad.starts, ad.shadow_starts) and ad.last_executing is None
    return LastRun(ad, run, seconds, never_ran)
