"""What holds of every replay, and what each policy does in a plain case."""

import random
from collections import defaultdict
from itertools import accumulate

import pytest

from poolwatch.model.replay.checks import problems
from poolwatch.model.replay.policy import Policy
from poolwatch.model.replay.schedd import replay
from poolwatch.model.replay.work import Job, Kind, Link, Slot, Work
from poolwatch.model.resources import Resources

SINCE = 1_000_000
ONE_CORE = Kind(Resources(1, 100), -1)
STATIC = [Slot(f"wn{n}", Resources(1, 1000), False) for n in range(12)]
WHOLE = [Slot("wn", Resources(12, 12_000), True)]
NO_REUSE = {"CLAIM_WORKLIFE": 0, "CLAIM_PARTITIONABLE_LEFTOVERS": False}


def random_pool(seed):
    dice = random.Random(seed)

    def size(most):
        return Resources(dice.randint(1, most), 500 * dice.randint(1, most), dice.choice((0, 0, 1)))

    slots = [
        Slot(
            f"wn{n}",
            size(8),
            dice.random() < 0.6,
            dice.choice([(0,), (0, SINCE + 200, SINCE + 900)]),
        )
        for n in range(dice.randint(1, 8))
    ]
    limits = (), (), (("licence", 1),)
    kinds = [
        Kind(size(3), dice.getrandbits(8) | dice.getrandbits(8), dice.choice(limits))
        for _ in range(5)
    ]
    jobs = []
    for came_at in sorted(SINCE + dice.uniform(-100, 1000) for _ in range(80)):
        jobs.append(Job(
            dice.choice(["a.ana", "a.x.bo", "b.cy", "b.di", "ed"]), dice.randrange(5), came_at,
            dice.uniform(0, 200), dice.choice([None, came_at + 5]), dice.choice(slots).machine,
            dice.choice([None, None, None, came_at + 300]),
        ))  # fmt: skip
    links = [Link(dice.sample(range(n), 2), [n]) for n in range(30, 80, 7)]
    knobs = {
        "GROUP_NAMES": dice.choice(["", "a, a.x, b"]), "GROUP_QUOTA_DYNAMIC_A": dice.random(),
        "GROUP_QUOTA_A.X": dice.randrange(4), "GROUP_QUOTA_B": dice.randrange(9), "LICENCE_LIMIT": 2,
        "CLAIM_WORKLIFE": dice.choice([0, 300]), "SLOT_WEIGHT": dice.choice(["Cpus", "Cpus + Memory / 700.0"]),
    } | {knob: dice.random() < 0.5 for knob in ("GROUP_ACCEPT_SURPLUS", "GROUP_AUTOREGROUP", "CLAIM_PARTITIONABLE_LEFTOVERS")}  # fmt: skip
    policy = Policy(knobs, {"b.cy": 10}, {"a.ana": dice.randint(1, 9)}, {"b.di": 2})
    return Work(SINCE, jobs, kinds, links, {"ed": 5}), slots, policy


@pytest.mark.parametrize("seed", range(60))
def test_no_machine_is_over_full_and_no_job_runs_before_it_came(seed):
    work, slots, policy = random_pool(seed)
    outcome = replay(work, slots, policy, seed)
    assert outcome == replay(work, slots, policy, seed)
    changes, children = defaultdict(list), {child for link in work.links for child in link.children}
    for number, (job, came_at, run) in enumerate(zip(work.jobs, *outcome, strict=True)):
        assert came_at == job.came_at or number in children
        if run:
            kind = work.kinds[job.kind]
            assert came_at <= run.started_at <= run.ended_at <= run.started_at + job.seconds + 1e-6
            assert run.size.holds(kind.request)
            assert kind.suits >> run.slot & 1 or job.started_at < SINCE
            changes[run.slot] += (run.started_at, 1, run.size), (run.ended_at, -1, run.size)
    for number, own in changes.items():
        for part in range(3):
            held = accumulate(sign * size[part] for _, sign, size in sorted(own))
            assert max(held) <= slots[number].size[part]
    for parents, [child] in work.links:
        if outcome.runs[child]:
            assert outcome.came_at[child] >= max(
                outcome.runs[parent].ended_at for parent in parents
            )


def test_random_pools_run_many_jobs_and_a_seed_matters():
    outcomes = [replay(*random_pool(pool), seed) for pool in range(10) for seed in (1, 2)]
    assert sum(run is not None for outcome in outcomes for run in outcome.runs) > 400
    assert outcomes[::2] != outcomes[1::2]


def running(submitters, slots, policy, kind=ONE_CORE, at=3000):
    """How many jobs each runs, of 30 long ones that all came together."""
    jobs = [Job(name, 0, SINCE - 1, 10_000) for name in submitters for _ in range(30)]
    runs = replay(Work(SINCE, jobs, [kind], [], {}), slots, policy, 1).runs
    started = [
        job.submitter
        for job, run in zip(jobs, runs, strict=True)
        if run and run.started_at < SINCE + at
    ]
    return [started.count(name) for name in submitters]


GROUPS = {"GROUP_NAMES": "a b c", "GROUP_QUOTA_A": 2, "GROUP_QUOTA_B": 4, "GROUP_QUOTA_C": 6}


@pytest.mark.parametrize(
    ("policy", "held"),
    [
        (Policy(), [6, 6]),
        (Policy(factors={"a.ana": 2000}), [4, 8]),
        (Policy(ceilings={"a.ana": 3}), [3, 9]),
        (Policy(GROUPS), [2, 4]),
        (Policy(GROUPS | {"GROUP_ACCEPT_SURPLUS": True}), [4, 8]),
        (Policy(GROUPS | {"GROUP_ACCEPT_SURPLUS_A": True}), [8, 4]),
        (Policy(GROUPS | {"GROUP_AUTOREGROUP_B": True}), [2, 10]),
        (Policy(GROUPS | {"SLOT_WEIGHT": "2 * Cpus"}), [1, 2]),
    ],
)
def test_who_gets_the_static_slots(policy, held):
    assert running(["a.ana", "b.bo"], STATIC, policy) == held


def test_a_floor_comes_before_a_better_priority():
    standings = {"factors": {"ana": 10**6}}
    assert running(["ana", "bo"], STATIC, Policy(**standings)) == [1, 11]
    assert running(["ana", "bo"], STATIC, Policy(**standings, floors={"ana": 3})) == [3, 9]


def test_leftovers_carry_a_submitter_past_a_ceiling_but_not_past_a_concurrency_limit():
    # The negotiator passes over a submitter whose ceiling is below every slot's size.
    assert running(["ana"], WHOLE, Policy(ceilings={"ana": 2})) == [0]
    assert running(
        ["ana"], WHOLE + STATIC, Policy(ceilings={"ana": 2}), ONE_CORE._replace(suits=1)
    ) == [12]
    assert running(
        ["ana"], WHOLE, Policy({"X_LIMIT": 3}), ONE_CORE._replace(limits=(("x", 1),))
    ) == [3]
    assert running(["ana"], WHOLE, Policy(NO_REUSE), at=170) <= [4]


def test_memory_fills_a_machine_before_its_cores():
    assert running(["ana"], WHOLE, Policy(), Kind(Resources(1, 3900), -1)) == [3]


def test_a_reused_claim_keeps_a_newcomer_waiting_for_its_work_life():
    jobs = [Job("ana", 0, SINCE, 100) for _ in range(40)] + [Job("bo", 0, SINCE + 150, 100)]
    work = Work(SINCE, jobs, [ONE_CORE], [], {})
    starts = [
        replay(work, STATIC[:1], Policy(knobs), 1).runs[-1].started_at - SINCE
        for knobs in ({}, NO_REUSE)
    ]
    assert 1200 < starts[0] < 1450
    assert starts[1] < 400


@pytest.mark.parametrize(
    ("knobs", "words"),
    [
        ({"GROUP_QUOTA_C": 7}, "add up to 13, which exceeds the pool's 12"),
        ({"GROUP_NAMES": "a b c c.x", "GROUP_QUOTA_DYNAMIC_C.X": 0.1}, "comes to 0.6 of a slot, which rounds to nothing"),
        ({"GROUP_NAMES": "a b c d.x"}, "ignores the group d.x"),
        ({"GROUP_NAMES": "a b c d"}, "d has no quota"),
        ({"GROUP_NAMES": "a b c # checked"}, "holds '#'"),
        ({"GROUP_NAMES": "a c"}, "b.bo would fall into <none>"),
    ],
)  # fmt: skip
def test_what_is_plainly_wrong(knobs, words):
    assert list(problems(Policy(GROUPS), STATIC, 12, ["b.bo", "ed"])) == []
    assert words in " ".join(problems(Policy(GROUPS | knobs), STATIC, 12, ["b.bo", "ed"]))


def test_a_ceiling_below_the_smallest_slot():
    slots = [Slot("wn", Resources(4, 1000), False)]
    [problem] = problems(Policy(ceilings={"ana": 2}), slots, 4, ["ana"])
    assert "ceiling of ana is 2, below the smallest slot's 4" in problem
