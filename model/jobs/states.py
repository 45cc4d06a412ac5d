"""The stretches in which a queued job did not run, with the states that its records show."""

from dataclasses import dataclass
from math import inf
from operator import itemgetter
from typing import NamedTuple

from poolwatch.model.jobs import ulog
from poolwatch.model.jobs.job import Job
from poolwatch.model.jobs.records import HELD_STATUS
from poolwatch.model.jobs.run import Run
from poolwatch.model.jobs.stops import stop_cause

_SUBMITTED_ON_HOLD = 15


class State(NamedTuple):
    state: str
    detail: str | None = None
    machine: str | None = None
    hold_code: int | None = None
    hold_subcode: int | None = None
    hold_cause: str | None = None


@dataclass(slots=True)
class Wait:
    spent: State
    started_at: float
    ended_at: float | None
    leads_to_start: bool | None


_IDLE, _UNKNOWN, _NOT_MADE = State("idle"), State("unknown"), State("not_materialised")
_STARTING = State("starting", "transferring input files")
# A time, an order within that time, how many more runs there then are, and a new state.
Change = tuple[float, int, str, int, State | None]
_ORDER = itemgetter(0, 1, 2)


def waits_of(job: Job, runs: list[Run]) -> list[Wait]:
    # What the job shows after all the changes of a time: its state, or None while it runs.
    shown_at: dict[float, State | None] = {}
    running, state = 0, None
    for time, _, _, more_runs, new_state in sorted(_changes(job, runs), key=_ORDER):
        running, state = running + more_runs, new_state or state
        shown_at[time] = None if running > 0 else state
    left_at = job.finished_at or (job.last_known_at if job.is_superseded else inf)
    waits, state, since = [], None, inf
    for time, shown in shown_at.items():
        if time > left_at:
            break
        if shown != state:
            if state:
                waits.append(Wait(state, since, time, not shown or shown.state == "starting"))
            state, since = shown, time
    if state and since < left_at:
        waits.append(Wait(state, since, *((None, None) if left_at == inf else (left_at, False))))
    return waits


def _changes(job: Job, runs: list[Run]) -> list[Change]:
    changes: list[Change] = []
    at_first = _first_state(job)
    if (queued_at := job.submitted_at) is not None:
        is_made_later = job.submission and queued_at < job.submission.time
        changes.append((queued_at, -1, "", 0, _NOT_MADE if is_made_later else at_first))
    for step in job.steps:
        if step.code == ulog.SUBMIT:
            state = at_first
        elif step.code == ulog.HELD:
            state = _held(step.reason, step.reason_code, step.reason_subcode)
        elif step.transfer_type in ulog.INPUT_STAGES:
            state = _STARTING
        elif step.code == ulog.RELEASED or step.code in ulog.CLOSES_RUN:
            state = _IDLE
        else:
            continue
        changes.append((step.time, 1, "", 0, state))
    for run in runs:
        if run.started_at is not None:
            changes.append((run.started_at, 0, "", 1, None))
        if run.ended_at is not None:
            state = _state_after(run, job)
            changes.append((run.ended_at, 0, state.state, -(run.started_at is not None), state))
    return changes


def _held(reason: str | None, code: int | None, subcode: int | None = None) -> State:
    return State("held", reason, None, code, subcode, stop_cause(code, reason))


def _first_state(job: Job) -> State:
    """A job that is submitted on hold has no event for that."""
    ad, codes = job.history, job.codes
    is_booked = ad and ad.hold_code == _SUBMITTED_ON_HOLD and ulog.HELD not in codes
    is_released_first = ulog.RELEASED in codes and {ulog.HELD, *ulog.OPENS_RUN}.isdisjoint(
        codes[: codes.index(ulog.RELEASED)]
    )
    if is_released_first or is_booked:
        return _held("submitted on hold", _SUBMITTED_ON_HOLD)
    return _UNKNOWN if not job.submission and ad and (ad.holds or 0) > 0 else _IDLE


def _state_after(run: Run, job: Job) -> State:
    if run.closer:
        is_lost = run.outcome == "lost"
        return State("disconnected", run.stop_detail, run.machine) if is_lost else _IDLE
    ad = job.history
    if run.outcome == "held" and run.is_last and ad and ad.last_status == HELD_STATUS:
        return _held(run.stop_detail, ad.hold_code)
    was_never_held = not ad or ad.holds is None
    return _IDLE if run.outcome in ("evicted", "retried") and was_never_held else _UNKNOWN
