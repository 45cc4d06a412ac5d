"""The stretches in which a queued job did not run, with the states that its records show."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from poolwatch.model.jobs.job import Job
from poolwatch.model.jobs.nulls import least
from poolwatch.model.jobs.records import (
    CLOSES_RUN,
    HELD,
    HELD_STATUS,
    INPUT_STAGES,
    OPENS_RUN,
    RELEASED,
    SUBMIT,
)
from poolwatch.model.jobs.runs import Run
from poolwatch.model.jobs.stops import stop_cause

_SUBMITTED_ON_HOLD = 15


class State(NamedTuple):
    state: str
    detail: str | None = None
    machine: str | None = None
    hold_code: int | None = None
    hold_subcode: int | None = None

    @property
    def hold_cause(self) -> str | None:
        return stop_cause(self.hold_code, self.detail) if self.state == "held" else None


class Wait(NamedTuple):
    started_at: float
    ended_at: float | None
    leads_to_start: bool | None
    state: State


_IDLE, _UNKNOWN = State("idle"), State("unknown")
_STARTING = State("starting", "transferring input files")
# A time, its place among those of that time, how many more runs there then are, and a new state.
Change = tuple[float, int, int, State | None]


def waits_of(job: Job, runs: list[Run], queued_at: float | None) -> list[Wait]:
    turns: list[tuple[float, State | None]] = []
    running, state, shown = 0, None, None
    changes = sorted(
        _changes(job, runs, queued_at), key=lambda c: (c[0], c[1], (c[3] and c[3].state) or "")
    )
    for time, at_once in groupby(changes, itemgetter(0)):
        for _, _, more_runs, new_state in at_once:
            running, state = running + more_runs, new_state or state
        if shown != (shown := None if running > 0 else state):
            turns.append((time, shown))
    left_at = job.finished_at or (job.last_known_at if job.is_superseded else None)
    waits = []
    for (time, state), (next_at, following) in zip(turns, [*turns[1:], (None, None)], strict=False):
        ended_at = least([next_at, left_at])
        if state and (ended_at is None or time < ended_at):
            starts = next_at == ended_at and (not following or following.state == "starting")
            waits.append(Wait(time, ended_at, None if ended_at is None else starts, state))
    return waits


def _changes(job: Job, runs: list[Run], queued_at: float | None) -> Iterator[Change]:
    at_first = _first_state(job)
    if queued_at is not None:
        is_made_later = job.submitted_at is not None and queued_at < job.submitted_at
        yield queued_at, -1, 0, State("not_materialised") if is_made_later else at_first
    for place, step in enumerate(job.steps, 1):
        if step.code == SUBMIT:
            yield step.time, place, 0, at_first
        elif step.code == HELD:
            held = State("held", step.reason, None, step.reason_code, step.reason_subcode)
            yield step.time, place, 0, held
        elif step.transfer_type in INPUT_STAGES:
            yield step.time, place, 0, _STARTING
        elif step.code == RELEASED or step.code in CLOSES_RUN:
            yield step.time, place, 0, _IDLE
    for run in runs:
        if run.started_at is not None:
            yield run.started_at, 0, 1, None
        if run.ended_at is not None:
            yield run.ended_at, 0, -(run.started_at is not None), _state_after(run, job)


def _first_state(job: Job) -> State:
    """A job that is submitted on hold has no event for that."""
    history = job.history
    turns = [
        step.code for step in job.steps if step.code in (HELD, RELEASED) or step.code in OPENS_RUN
    ]
    is_held_by_history = history and history.hold_code == _SUBMITTED_ON_HOLD and HELD not in turns
    if turns[:1] == [RELEASED] or is_held_by_history:
        return State("held", "submitted on hold", None, _SUBMITTED_ON_HOLD)
    return _UNKNOWN if job.submitted_at is None and history and (history.holds or 0) > 0 else _IDLE


def _state_after(run: Run, job: Job) -> State:
    history = job.history
    if run.closer:
        return (
            State("disconnected", run.stop_detail, run.machine) if run.outcome == "lost" else _IDLE
        )
    if run.outcome == "held" and run.is_last and history and history.last_status == HELD_STATUS:
        return State("held", run.stop_detail, None, history.hold_code)
    was_never_held = not history or history.holds is None
    return _IDLE if run.outcome in ("evicted", "retried") and was_never_held else _UNKNOWN
