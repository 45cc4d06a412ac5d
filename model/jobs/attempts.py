"""The state machine that turns a job's own events into runs."""

from dataclasses import dataclass, field

from poolwatch.model.jobs import stops, ulog
from poolwatch.model.jobs.claims import JOB_ID
from poolwatch.model.jobs.job import Job
from poolwatch.model.jobs.nulls import at_most, below, first, greatest, minus
from poolwatch.model.jobs.records import EVENT_LOG_RANK, NODES_LOG_RANK, Event
from poolwatch.model.jobs.run import Run

# condor_hold, condor_rm and a lost machine each write two closing events, a moment apart.
SETTLING_SECONDS = 5


def logged_runs(job: Job) -> list[Run]:
    runs: list[Run] = []
    for node, lane in (lanes := _lanes(job)).items():
        attempts = [attempt := Attempt()]
        for step in lane:
            if attempt.pending or attempt.suspended_at:
                attempt.settle(step)
            if step.code in ulog.OPENS_RUN:
                attempts.append(attempt := Attempt(opening=step, sent_at=attempt.sent_at))
            attempt.take(step)
        attempt.is_last = True
        for attempt in attempts:
            attempt.node = node
            has_signs = attempt.opening or attempt.closer or attempt.first_sign_at
            if has_signs and (run := attempt.finished(len(lanes))):
                runs.append(run)
    return runs


def _lanes(job: Job) -> dict[int | None, list[Event]]:
    """Each node of a parallel job sees its own start and end, and what befalls the whole job."""
    if ulog.NODE_EXECUTE not in job.codes:
        return {None: [step for step in job.steps if step.code != ulog.NODE_TERMINATED]}
    nodes = sorted({step.node for step in job.steps if step.code == ulog.NODE_EXECUTE})
    lanes: dict[int | None, list[Event]] = {node: [] for node in nodes}
    # Each update of size for each of thousands of nodes would be too many.
    first_nodes = [node for node in nodes if node < 100]
    for step in job.steps:
        if step.code in (ulog.NODE_EXECUTE, ulog.NODE_TERMINATED):
            lanes.get(step.node, []).append(step)
        elif step.code != ulog.EXECUTE:
            for node in first_nodes if step.code == ulog.IMAGE_SIZE else nodes:
                lanes[node].append(step)
    return lanes


@dataclass(slots=True, eq=False)
class Attempt(Run):
    """A job's steps from one start to the next. Of each kind, it keeps the first."""

    # These three count only if they come with the event that closes the attempt.
    usage: Event | None = None
    hold: Event | None = None
    removal: Event | None = None
    has_submission: bool = False
    is_in_event_log: bool = False
    ready_at: float | None = None
    whole_jobs_cpu_seconds: float | None = None
    # The disconnections that nothing from the machine has followed; and those that nothing has.
    unanswered: list[Event] = field(default_factory=list)
    pending: list[Event] = field(default_factory=list)
    suspended_at: list[float] = field(default_factory=list)
    # A job saves a checkpoint by transferring output in mid-run.
    sent_at: float | None = None
    saves_began_at: list[float] = field(default_factory=list)
    last_saved_at: float | None = None

    def take(self, step: Event) -> None:
        code, time, stage = step.code, step.time, step.transfer_type
        if code in ulog.CLOSES_RUN:
            self._close(step)
        elif code == ulog.IMAGE_SIZE:
            self.first_sign_at = self.first_sign_at or time
        elif code == ulog.SUBMIT:
            self.has_submission, self.ready_at = True, self.ready_at or time
        elif code == ulog.DISCONNECTED:
            self.pending.append(step)
        elif code == ulog.SUSPENDED:
            self.suspended_at.append(time)
        elif code == ulog.CHECKPOINTED:
            self.saves_began_at.append(time)
        if stage == ulog.OUTPUT_STARTED:
            self.sent_at = time
        elif stage == ulog.OUTPUT_FINISHED:
            self.saves_began_at.append(self.sent_at or time)
            self.last_saved_at = time
        # A release, or a transfer of input, leads to the next run and is no sign of this one.
        if stage in ulog.INPUT_STAGES:
            self.ready_at = self.ready_at or time
        elif code != ulog.RELEASED:
            self.last_sign_at = time
        if step.used_memory_mb is not None and step.used_memory_mb >= (self.used_memory_mb or 0):
            self.used_memory_mb = step.used_memory_mb
        self.is_in_event_log |= step.rank == EVENT_LOG_RANK
        self.last_file_id = step.file_id

    def settle(self, step: Event) -> None:
        """A step can end a suspension, and show whether the machine has answered."""
        bounds_run = step.code in ulog.OPENS_RUN or step.code in ulog.CLOSES_RUN
        if step.code not in (ulog.DISCONNECTED, ulog.RELEASED):
            self.unanswered += self.pending if bounds_run and step.code != ulog.TERMINATED else ()
            self.pending = []
        if bounds_run or step.code == ulog.UNSUSPENDED:
            self.suspended_seconds += sum(step.time - since for since in self.suspended_at)
            self.suspended_at = []

    def _close(self, step: Event) -> None:
        if not self.closer:
            self.closer, self.closed_at = step, step.time
        if step.code in (ulog.EVICTED, ulog.TERMINATED) and self.whole_jobs_cpu_seconds is None:
            self.whole_jobs_cpu_seconds = step.cpu_seconds
        if step.time > self.closer.time + SETTLING_SECONDS:
            return
        if step.code in ulog.REPORTS_USAGE:
            self.usage = self.usage or step
        elif step.code == ulog.HELD:
            self.hold = self.hold or step
        elif step.code == ulog.ABORTED:
            self.removal = self.removal or step

    def finished(self, lanes: int) -> Run | None:
        """After its last step: the run, filled in, if there was one."""
        opening, closer = self.opening, self.closer
        is_start_logged = opening.rank == EVENT_LOG_RANK if opening else self.is_in_event_log
        is_end_users = bool(closer and closer.rank != EVENT_LOG_RANK)
        self.is_from_users_logs = not is_start_logged or is_end_users
        self.suspended_since = self.suspended_at[0] if self.suspended_at else None
        if record := opening or closer:
            self.source, self.source_offset = record.source, record.source_offset
        if opening:
            self.started_at, self.slot, self.machine = opening.time, opening.slot, opening.machine
            self.cores, self.gpus, self.memory_mb = opening.cores, opening.gpus, opening.memory_mb
            self.address = opening.address
        length = self._take_usage(self.usage) if self.usage else None
        # Not every node's end is logged, so the nodes share the whole job's CPU time evenly.
        if self.node is not None and self.whole_jobs_cpu_seconds is not None:
            self.cpu_seconds = self.whole_jobs_cpu_seconds / lanes
        if not opening:
            self.started_at = minus(self.closed_at, length)
        disconnections = self.unanswered + self.pending
        if closer:
            self._end(closer, disconnections, length)
        elif disconnections:
            self.silent_since = disconnections[0].time
        self._take_checkpoints()
        if opening:
            return None if JOB_ID.fullmatch(opening.execute_host or "") else self
        # It takes a sign of execution: a failed transfer and a no-op job close no run.
        has_ended = closer and closer.code == ulog.TERMINATED
        is_unseen = not self.has_submission and (has_ended or self.first_sign_at)
        has_run = length or self.cpu_seconds or (has_ended and length == 0) or is_unseen
        return self if has_run else None

    def _take_usage(self, usage: Event) -> float | None:
        """Gives the length of the run, as the event reports it."""
        self.exit_code, self.signal = usage.exit_code, usage.signal
        self.request_cores, self.request_memory_mb = usage.request_cores, usage.request_memory_mb
        self.request_disk_kb, self.used_disk_kb = usage.request_disk_kb, usage.used_disk_kb
        self.cpu_seconds, length = usage.cpu_seconds, usage.execute_seconds
        self.memory_mb = first(self.memory_mb, usage.memory_mb)
        # A user's start must not shorten or shrink a run whose end the EventLog has.
        if self.opening and self.opening.rank != EVENT_LOG_RANK and usage.rank == EVENT_LOG_RANK:
            self.cores, self.gpus = first(usage.cores, self.cores), first(usage.gpus, self.gpus)
            began_at = minus(usage.time, length)
            if usage.code == ulog.TERMINATED and below(began_at, self.opening.time - 5):
                self.started_at = began_at
        else:
            self.cores, self.gpus = first(self.cores, usage.cores), first(self.gpus, usage.gpus)
        # After a failed start, HTCondor repeats the length of the run before.
        is_stale = (usage.reason or "").startswith("Transfer input") or (
            at_most(self.ready_at, self.closed_at)
            and below(minus(self.closed_at, length), minus(self.ready_at, 2))
        )
        return None if is_stale else length

    def _end(self, closer: Event, disconnections: list[Event], length: float | None) -> None:
        silent_for = closer.time - disconnections[0].time if disconnections else -1
        # If the end comes hours after any lease, the machine's answer is only missing from the log.
        if closer.code != ulog.RECONNECT_FAILED and silent_for > 4 * 3600:
            silent_for = -1
        if closer.code in (ulog.TERMINATED, ulog.NODE_TERMINATED):
            self.outcome, self.stopped_by = "completed", "exit"
        elif closer.code == ulog.RECONNECT_FAILED or silent_for >= 0:
            why = first(*(each.reason for each in disconnections))
            self.outcome, self.stopped_by = "lost", stops.loss_cause(why, closer.reason, silent_for)
            self.stop_detail = ": ".join(w for w in (why, closer.reason) if w is not None) or None
        else:
            self._stop(closer)
        # Only a termination's length is sure to be this run's, and not after a checkpoint.
        most_days = 1 if closer.code == ulog.TERMINATED and len(self.saves_began_at) < 2 else 365
        reported_end = self.started_at + length if self.started_at and length is not None else None
        if silent_for >= 0:
            self.ended_at = disconnections[0].time
        elif closer.code == ulog.RECONNECT_FAILED and closer.rank == NODES_LOG_RANK:
            # A nodes log leaves out the disconnection, which came a lease earlier.
            lease = stops.lease_in(closer.reason) or 0
            self.ended_at = greatest(self.started_at, closer.time - lease)
        else:
            is_stamped_ahead = reported_end and closer.time - reported_end > 86_400 * most_days
            self.ended_at = reported_end if is_stamped_ahead else closer.time

    def _stop(self, closer: Event) -> None:
        hold, removal = self.hold, self.removal
        order = removal if removal and not (hold and hold.time <= removal.time) else hold
        self.stop_detail = first(order and order.reason, closer.reason)
        code: int | None
        if order and order is removal:
            self.outcome, code = stops.removal_outcome(None, order.reason), stops.BY_REMOVAL
        elif order:
            self.outcome, code = "held", first(order.reason_code, closer.reason_code)
        elif closer.requeued:
            self.outcome, self.stopped_by = "retried", "exit"
            return
        elif closer.code == ulog.EVICTED:
            self.outcome, code = "evicted", closer.reason_code
        else:
            self.outcome, code = "shadow_exception", stops.BY_EXCEPTION
        self.stopped_by = stops.stop_cause(code, self.stop_detail)

    def _take_checkpoints(self) -> None:
        if saves := self.saves_began_at:
            # The last transfer of a job that has exited, or whose transfer fails, is its output.
            ends_with_output = self.stopped_by in ("exit", "transfer_failure") or (
                self.outcome == "held" and at_most(minus(self.closed_at, self.last_saved_at), 5)
            )
            saves = sorted(saves, reverse=True)[ends_with_output:]
            self.checkpoint_at, self.checkpoints = first(*saves), len(saves)
        usage = self.usage
        if usage and (usage.checkpointed or usage.reason_code == stops.AFTER_CHECKPOINT):
            self.checkpoint_at, self.checkpoints = self.ended_at, max(1, len(saves))
