"""Replays the period as it was, says how near that comes to what happened, and then the change."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean
from typing import NamedTuple

import pyarrow.compute as pc

from poolwatch.answers.whatif import caveats, figures, machines, policies
from poolwatch.answers.whatif.figures import Figures, Judge
from poolwatch.answers.whatif.inputs import Inputs
from poolwatch.answers.whatif.jobs import Demand
from poolwatch.model.replay.checks import problems
from poolwatch.model.replay.policy import Policy
from poolwatch.model.replay.schedd import replay
from poolwatch.model.replay.work import Slot, Work
from poolwatch.parsers.errors import ExplainedError
from poolwatch.queries.statements import Row

# Small pools are chaotic and quick to replay, and large ones are neither.
MOST_RUNS, FEWEST_RUNS, JOBS_IN_ALL_RUNS = 9, 3, 400_000
MOST_JOBS = 5_000_000
# Two real runs of one workload differ by up to a fifth. Beyond these, a replay is far off.
FAR_IN_WAITS, FAR_IN_CORE_HOURS = 0.3, 0.1


@dataclass(frozen=True)
class Question:
    given: Mapping[str, str] = field(default_factory=dict)
    settings: Mapping[str, str] = field(default_factory=dict)
    # A whole configuration, of which only some knobs bear on the replay.
    configuration: Mapping[str, str] = field(default_factory=dict)
    factors: Mapping[str, str] = field(default_factory=dict)
    ceilings: Mapping[str, str] = field(default_factory=dict)
    floors: Mapping[str, str] = field(default_factory=dict)
    resize: Sequence[str] = ()
    add: Sequence[str] = ()
    remove: Sequence[str] = ()
    runs: int | None = None
    seed: int = 0


class Setup(NamedTuple):
    work: Work
    slots: list[Slot]
    policy: Policy


def answer(inputs: Inputs, question: Question, progress: Callable[[float], None]) -> Row:
    [period], [habits], jobs = (
        inputs["period"].to_pylist(),
        inputs["habits"].to_pylist(),
        inputs["jobs"],
    )
    if not 0 < len(jobs) <= MOST_JOBS:
        more = f"over {MOST_JOBS:,} runs; choose a shorter one" if len(jobs) else "no job"
        raise ExplainedError(f"in that period the logs of the pool {period['pool']} have {more}")
    since = max(period["since"], min(period["first_at"], pc.min(jobs["came_at"]).as_py()))
    until = max(since + 1, min(period["until"], period["last_at"] + 1))
    # If the logs end with an empty queue, then work that a change pushes past their end counts too.
    is_all_done = until > period["last_at"] and not pc.any(jobs["is_unfinished"]).as_py()
    judge = Judge(jobs, since, until, math.inf if is_all_done else until)

    pool_size = next(iter(inputs["groups"]["pool_size"].to_pylist()), None)
    known, demand = machines.slots_of(inputs, pool_size), Demand(inputs, since)
    if not known:
        raise ExplainedError("no census or log shows a machine in that period")
    limits = {name for own in demand.limits for name, _ in own}
    submitters = [row["submitter"] for row in inputs["submitters"].to_pylist()]
    logged = policies.logged_policy(inputs, known, demand)
    policy = policies.with_settings(logged, question.given, limits)
    before = Setup(demand.work_on(known), [each.slot for each in known], policy)
    after = before._replace(policy=_proposed(policy, question, limits, submitters))
    if question.resize or question.add or question.remove:
        changed = machines.changed(known, question.resize, question.add, question.remove)
        after = Setup(demand.work_on(changed), [each.slot for each in changed], after.policy)

    runs = question.runs or max(FEWEST_RUNS, min(MOST_RUNS, JOBS_IN_ALL_RUNS // len(jobs)))
    setups = {"replayed": before} | ({"proposed": after} if after != before else {})
    share = habits["starvation_share"]
    columns = {"actual": judge.figures(judge.actual(), *before, share)}
    timeline = {"actual": judge.timeline(judge.actual())}
    for place, (name, setup) in enumerate(setups.items()):
        results = []
        for run in range(runs):
            done, total = place * runs + run, len(setups) * runs
            note = partial(_note_progress, progress, done, total)
            outcome = figures.as_table(replay(*setup, question.seed + run, note))
            results.append(judge.figures(outcome, *setup, share))
            timeline |= {} if run else {name: judge.timeline(outcome)}
        columns[name] = figures.merged(results)
    columns.setdefault("proposed", columns["replayed"])
    return {
        "pool": period["pool"],
        "since": since,
        "until": until,
        "jobs": len(jobs),
        "jobs_not_started": jobs["started_at"].null_count,
        "runs": runs,
        "has_change": after != before,
        "cores": {
            "actual": judge.mean_size(before.slots),
            "proposed": judge.mean_size(after.slots),
        },
        "fidelity": _fidelity(columns),
        "problems": [
            *problems(
                after.policy, after.slots, judge.mean_size(after.slots, after.policy), submitters
            ),
            *caveats.misdirected(question.configuration),
        ],
        "assumptions": [
            *caveats.assumptions(inputs, known, logged, question.given),
            *caveats.kept_knobs(after.policy, question.configuration, question.settings),
        ],
        "not_modelled": list(caveats.not_modelled(inputs, known, question.configuration)),
        "total": _rows(columns, "pool", "pool")[0] | {"pool": period["pool"]},
        "groups": _rows(columns, "groups", "acct_group"),
        "submitters": _rows(columns, "submitters", "submitter"),
        "timeline": {"step_seconds": judge.step, "cores": timeline},
    }


def _note_progress(progress: Callable[[float], None], done: int, total: int, part: float) -> None:
    progress((done + part) / total)


def _proposed(
    policy: Policy, question: Question, limits: set[str], submitters: Sequence[str]
) -> Policy:
    # A file has many knobs for other daemons. Only one that is nearly the replay's is a slip.
    of_file = {
        name: text
        for name, text in question.configuration.items()
        if policies.is_known(name, limits)
        or (
            not policies.UNMODELLED.fullmatch(name.upper())
            and policies.near_knobs(name, policy.listed_groups, limits, 0.93)
        )
    }
    # A file often has leftovers of old groups. They are among its problems, and stop nothing.
    policy = policies.with_settings(policy, of_file, limits, allows_strays=True)
    policy = policies.with_settings(policy, question.settings, limits)
    for standing in "factors", "ceilings", "floors":
        policy = policies.with_standings(policy, standing, getattr(question, standing), submitters)
    return policy


def _rows(columns: Mapping[str, Figures], level: str, key: str) -> list[Row]:
    return [
        {key: name}
        | {column: own[level, name] for column, own in columns.items()}
        | {
            "change": figures.changes(
                columns["replayed"][level, name], columns["proposed"][level, name]
            )
        }
        for own_level, name in columns["actual"]
        if own_level == level
    ]


def _fidelity(columns: Mapping[str, Figures]) -> Row:
    """The groups' mean waits are compared in parts of the pool's mean wait.

    With one group or none the submitters' are, each by its number of jobs.
    """
    actual, replayed = columns["actual"], columns["replayed"]
    level = "groups" if sum(level == "groups" for level, _ in actual) > 1 else "submitters"

    def errors(measure: str) -> dict[tuple[str, str | None], float]:
        known = (key for key in actual if key[0] == level and actual[key][measure] is not None)
        return {key: abs(actual[key][measure] - replayed[key][measure]) for key in known}

    pool, of_waits = actual["pool", None], errors("mean_wait_seconds")
    weights = [1 if level == "groups" else actual[key]["jobs"] for key in of_waits]
    seconds = fmean(of_waits.values(), weights) if pool["mean_wait_seconds"] else None
    in_waits = None if seconds is None else seconds / pool["mean_wait_seconds"]
    off_hours = sum(errors("core_hours").values())
    in_core_hours = off_hours / pool["core_hours"] if pool["core_hours"] else None
    return {
        "judged_by": level,
        "wait_error": in_waits,
        "wait_error_seconds": seconds,
        "core_hours_error": in_core_hours,
        "is_far": (in_waits or 0) > FAR_IN_WAITS or (in_core_hours or 0) > FAR_IN_CORE_HOURS,
    }
