"""The runs that a job's own events show."""

from dataclasses import dataclass, field

from poolwatch.model.jobs import stops
from poolwatch.model.jobs.claims import JOB_ID
from poolwatch.model.jobs.nulls import at_most, below, first, greatest, minus
from poolwatch.model.jobs.records import (
    ABORTED,
    CHECKPOINTED,
    CLOSES_RUN,
    DISCONNECTED,
    EVENT_LOG_RANK,
    EVICTED,
    EXECUTE,
    HELD,
    IMAGE_SIZE,
    INPUT_STAGES,
    NODE_EXECUTE,
    NODE_TERMINATED,
    OPENS_RUN,
    OUTPUT_FINISHED,
    OUTPUT_STARTED,
    RECONNECT_FAILED,
    RELEASED,
    REPORTS_USAGE,
    SUBMIT,
    SUSPENDED,
    TERMINATED,
    UNSUSPENDED,
    Event,
)

_NODES_LOG_RANK = 1
# condor_hold, condor_rm and a lost machine each write two closing events, a moment apart.
SETTLING_SECONDS = 5


@dataclass(slots=True)
class Run:
    """One execution on one slot."""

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
    suspended_seconds: float | None = None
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
    source: str | None = None
    source_offset: int | None = None
    # Only a run that events show has these.
    has_start: bool = False
    closer: Event | None = None
    first_sign_at: float | None = None
    last_sign_at: float | None = None
    silent_since: float | None = None
    last_file_id: str | None = None

    @property
    def closed_at(self) -> float | None:
        return self.closer.time if self.closer else None


@dataclass(slots=True)
class _Attempt:
    """A job's steps from one start to the next. Of each kind, it keeps the first."""

    opening: Event | None = None
    closer: Event | None = None
    usage: Event | None = None
    hold: Event | None = None
    removal: Event | None = None
    has_submission: bool = False
    is_in_event_log: bool = False
    ready_at: float | None = None
    first_sign_at: float | None = None
    last_sign_at: float | None = None
    last_file_id: str | None = None
    used_memory_mb: float | None = None
    whole_jobs_cpu_seconds: float | None = None
    # The disconnections that nothing from the machine has followed; and those that nothing has.
    unanswered: list[Event] = field(default_factory=list)
    pending: list[Event] = field(default_factory=list)
    suspended_at: list[float] = field(default_factory=list)
    suspended_seconds: float | None = None
    # A job saves a checkpoint by transferring output in mid-run.
    sending_since: float | None = None
    saves_began_at: list[float] = field(default_factory=list)
    last_saved_at: float | None = None

    def take(self, step: Event) -> None:
        code, time = step.code, step.time
        if self.pending or self.suspended_at:
            self.settle(step)
        if code in CLOSES_RUN:
            self._close(step)
        elif code == IMAGE_SIZE:
            self.first_sign_at = self.first_sign_at or time
        elif code == SUBMIT:
            self.has_submission, self.ready_at = True, self.ready_at or time
        elif code == DISCONNECTED:
            self.pending.append(step)
        elif code == SUSPENDED:
            self.suspended_at.append(time)
        elif code == CHECKPOINTED:
            self.saves_began_at.append(time)
        if step.transfer_type == OUTPUT_STARTED:
            self.sending_since = time
        elif step.transfer_type == OUTPUT_FINISHED:
            self.saves_began_at.append(self.sending_since or time)
            self.last_saved_at = time
        # A release, or a transfer of input, leads to the next run and is no sign of this one.
        if step.transfer_type in INPUT_STAGES:
            self.ready_at = self.ready_at or time
        elif code != RELEASED:
            self.last_sign_at = time
        if step.used_memory_mb is not None:
            self.used_memory_mb = max(step.used_memory_mb, self.used_memory_mb or 0)
        self.is_in_event_log |= step.rank == EVENT_LOG_RANK
        self.last_file_id = step.file_id

    def settle(self, step: Event) -> None:
        """A step can end a suspension, and show whether the machine has answered."""
        bounds_run = step.code in OPENS_RUN or step.code in CLOSES_RUN
        if step.code not in (DISCONNECTED, RELEASED):
            self.unanswered += self.pending if bounds_run and step.code != TERMINATED else ()
            self.pending = []
        if self.suspended_at and (bounds_run or step.code == UNSUSPENDED):
            seconds = sum(step.time - since for since in self.suspended_at)
            self.suspended_seconds, self.suspended_at = (self.suspended_seconds or 0) + seconds, []

    def _close(self, step: Event) -> None:
        self.closer = self.closer or step
        if step.code in REPORTS_USAGE:
            self.usage = self.usage or step
        elif step.code == HELD:
            self.hold = self.hold or step
        elif step.code == ABORTED:
            self.removal = self.removal or step
        if step.code in (EVICTED, TERMINATED) and self.whole_jobs_cpu_seconds is None:
            self.whole_jobs_cpu_seconds = step.cpu_seconds

    def if_settled(self, step: Event | None) -> Event | None:
        """The step, if it belongs to the end of this attempt."""
        is_soon = step and self.closer and step.time <= self.closer.time + SETTLING_SECONDS
        return step if is_soon else None


def logged_runs(steps: list[Event]) -> list[Run]:
    runs, lanes = [], _lanes(steps)
    for node, lane in lanes.items():
        attempts = [_Attempt()]
        for step in lane:
            if step.code in OPENS_RUN:
                attempts[-1].settle(step)
                attempts.append(_Attempt(step, sending_since=attempts[-1].sending_since))
            attempts[-1].take(step)
        for attempt in attempts:
            if run := _run_of(attempt, None if node is None else len(lanes)):
                run.node, run.is_last = node, attempt is attempts[-1]
                runs.append(run)
    return runs


def _lanes(steps: list[Event]) -> dict[int | None, list[Event]]:
    """Each node of a parallel job sees its own start and end, and what befalls the whole job."""
    nodes = {step.node for step in steps if step.code == NODE_EXECUTE}
    if not nodes:
        return {None: [step for step in steps if step.code != NODE_TERMINATED]}
    lanes: dict[int | None, list[Event]] = {node: [] for node in sorted(nodes)}
    # Each update of size for each of thousands of nodes would be too many.
    first_nodes = [node for node in nodes if node < 100]
    for step in steps:
        if step.code in (NODE_EXECUTE, NODE_TERMINATED):
            lanes.get(step.node, []).append(step)
        elif step.code != EXECUTE:
            for node in first_nodes if step.code == IMAGE_SIZE else nodes:
                lanes[node].append(step)
    return lanes


def _run_of(attempt: _Attempt, nodes: int | None) -> Run | None:
    opening, closer, usage = attempt.opening, attempt.closer, attempt.if_settled(attempt.usage)
    if not (opening or closer or attempt.first_sign_at):
        return None
    is_start_logged = opening.rank == EVENT_LOG_RANK if opening else attempt.is_in_event_log
    run = Run(
        has_start=bool(opening), closer=closer, first_sign_at=attempt.first_sign_at,
        last_sign_at=attempt.last_sign_at, last_file_id=attempt.last_file_id,
        used_memory_mb=attempt.used_memory_mb, suspended_seconds=attempt.suspended_seconds,
        suspended_since=attempt.suspended_at[0] if attempt.suspended_at else None,
        is_from_users_logs=not is_start_logged or bool(closer and closer.rank != EVENT_LOG_RANK),
    )  # fmt: skip
    if record := opening or closer:
        run.source, run.source_offset = record.source, record.source_offset
    if opening:
        run.started_at, run.slot, run.machine = opening.time, opening.slot, opening.machine
        run.cores, run.gpus, run.memory_mb = opening.cores, opening.gpus, opening.memory_mb
        run.address = opening.address
    length = _take_usage(run, attempt, usage) if usage else None
    # Not every node's end is logged, so the nodes share the whole job's CPU time evenly.
    if nodes and attempt.whole_jobs_cpu_seconds is not None:
        run.cpu_seconds = attempt.whole_jobs_cpu_seconds / nodes
    # Without a start it takes a sign of execution: a failed transfer and a no-op job close no run.
    is_seen_whole = attempt.has_submission
    has_run = (
        opening
        or length
        or run.cpu_seconds
        or (closer and closer.code == TERMINATED and (length == 0 or not is_seen_whole))
        or (attempt.first_sign_at and not is_seen_whole)
    )
    if not has_run or (opening and JOB_ID.fullmatch(opening.execute_host or "")):
        return None
    if not opening:
        run.started_at = minus(run.closed_at, length)
    disconnections = attempt.unanswered + attempt.pending
    if closer:
        _end(run, attempt, closer, disconnections, length)
    elif disconnections:
        run.silent_since = disconnections[0].time
    _take_checkpoints(run, attempt, usage)
    return run


def _take_usage(run: Run, attempt: _Attempt, usage: Event) -> float | None:
    """Gives the length of the run, as the event reports it."""
    run.exit_code, run.signal, run.cpu_seconds = usage.exit_code, usage.signal, usage.cpu_seconds
    run.request_cores, run.request_memory_mb = usage.request_cores, usage.request_memory_mb
    run.request_disk_kb, run.used_disk_kb = usage.request_disk_kb, usage.used_disk_kb
    run.memory_mb, length = first(run.memory_mb, usage.memory_mb), usage.execute_seconds
    # A user's start must not shorten or shrink a run whose end the EventLog has.
    if attempt.opening and attempt.opening.rank != EVENT_LOG_RANK == usage.rank:
        run.cores, run.gpus = first(usage.cores, run.cores), first(usage.gpus, run.gpus)
        if usage.code == TERMINATED and below(minus(usage.time, length), attempt.opening.time - 5):
            run.started_at = minus(usage.time, length)
    else:
        run.cores, run.gpus = first(run.cores, usage.cores), first(run.gpus, usage.gpus)
    # After a failed start, HTCondor repeats the length of the run before.
    is_stale = (usage.reason or "").startswith("Transfer input") or (
        at_most(attempt.ready_at, run.closed_at)
        and below(minus(run.closed_at, length), minus(attempt.ready_at, 2))
    )
    return None if is_stale else length


def _end(
    run: Run, attempt: _Attempt, closer: Event, disconnections: list[Event], length: float | None
) -> None:
    silent_for = closer.time - disconnections[0].time if disconnections else -1
    # An end that comes hours after any lease shows that the answer is only missing from the log.
    if not (silent_for >= 0 and (closer.code == RECONNECT_FAILED or silent_for <= 4 * 3600)):
        silent_for = -1
    hold, removal = attempt.if_settled(attempt.hold), attempt.if_settled(attempt.removal)
    order = removal if removal and not (hold and hold.time <= removal.time) else hold
    if closer.code in (TERMINATED, NODE_TERMINATED):
        run.outcome, run.stopped_by = "completed", "exit"
    elif closer.code == RECONNECT_FAILED or silent_for >= 0:
        _lose(run, closer, first(*(each.reason for each in disconnections)), silent_for)
    elif order and order.code == ABORTED:
        run.outcome, run.stop_detail = (
            stops.removal_outcome(None, order.reason),
            first(order.reason, closer.reason),
        )
        run.stopped_by = stops.stop_cause(stops.BY_REMOVAL, run.stop_detail)
    elif order:
        run.outcome, run.stop_detail = "held", first(order.reason, closer.reason)
        run.stopped_by = stops.stop_cause(
            first(order.reason_code, closer.reason_code), run.stop_detail
        )
    elif closer.requeued:
        run.outcome, run.stopped_by, run.stop_detail = "retried", "exit", closer.reason
    else:
        is_evicted = closer.code == EVICTED
        run.outcome, run.stop_detail = (
            "evicted" if is_evicted else "shadow_exception",
            closer.reason,
        )
        code = closer.reason_code if is_evicted else stops.BY_EXCEPTION
        run.stopped_by = stops.stop_cause(code, closer.reason)
    # Only a termination's length is sure to be this run's, and not after a checkpoint.
    most_days = 1 if closer.code == TERMINATED and len(attempt.saves_began_at) < 2 else 365
    if silent_for >= 0:
        run.ended_at = disconnections[0].time
    elif closer.code == RECONNECT_FAILED and closer.rank == _NODES_LOG_RANK:
        # A nodes log leaves out the disconnection, which came a lease earlier.
        run.ended_at = greatest(
            [run.started_at, closer.time - (stops.lease_in(closer.reason) or 0)]
        )
    elif (
        run.started_at
        and length is not None
        and closer.time - run.started_at - length > 86_400 * most_days
    ):
        # The end is stamped far ahead of the length that it reports.
        run.ended_at = run.started_at + length
    else:
        run.ended_at = closer.time


def _lose(run: Run, closer: Event, disconnection: str | None, silent_for: float) -> None:
    """`silent_for` is negative if no disconnection led to the end."""
    words = (reason for reason in (disconnection, closer.reason) if reason is not None)
    run.outcome, run.stop_detail = "lost", ": ".join(words) or None
    if "schedd" in (disconnection or ""):
        run.stopped_by = "schedd_lost"
    elif silent_for > 20:
        run.stopped_by = "machine_lost"
    elif silent_for >= 0 and (closer.reason or "").startswith("Job not found"):
        # The machine answered within the shadow's 20 seconds, so it is the starter that failed.
        run.stopped_by = "system_error"
    else:
        run.stopped_by = stops.stop_cause(stops.BY_LOST_CONTACT, closer.reason)


def _take_checkpoints(run: Run, attempt: _Attempt, usage: Event | None) -> None:
    # The last transfer of a job that has exited, or whose transfer fails, is its output.
    ends_with_output = run.stopped_by in ("exit", "transfer_failure") or (
        run.outcome == "held" and at_most(minus(run.closed_at, attempt.last_saved_at), 5)
    )
    saves = sorted(attempt.saves_began_at, reverse=True)[ends_with_output:]
    run.checkpoint_at, run.checkpoints = saves[0] if saves else None, len(saves)
    if usage and (usage.checkpointed or usage.reason_code == stops.AFTER_CHECKPOINT):
        run.checkpoint_at, run.checkpoints = run.ended_at, max(1, len(saves))
