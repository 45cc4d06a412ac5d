"""Real reruns of recorded workloads under other policies, and how far a replay is from them."""

import csv
from collections import defaultdict
from statistics import fmean

from poolwatch.answers.requests import ReplayRequest
from poolwatch.answers.whatif.answer import Question, answer
from poolwatch.answers.whatif.inputs import inputs_in
from tests.support.asking import ask
from tests.support.driving import load_apart
from tests.support.places import DATA
from tests.support.pools import source

POOLS = sorted(folder.name for folder in (DATA / "reruns").iterdir())
_STATIC = {"group_cms": "4", "group_bio": "8", "group_cdf": "12"}
_DYNAMIC = {
    "group_cms": "0.4",
    "group_cms.prod": "0.25",
    "group_cms.ana": "0.75",
    "group_bio": "0.6",
}


def question(pool, policy):
    prefix, quotas = (
        ("GROUP_QUOTA_DYNAMIC_", _DYNAMIC) if "subgroups" in pool else ("GROUP_QUOTA_", _STATIC)
    )
    return {
        "base": Question(),
        "quotas": Question(settings={prefix + group: quota for group, quota in quotas.items()}),
        "strict": Question(settings={"GROUP_ACCEPT_SURPLUS": "false"}),
        "factor": Question(factors={"group_cms.cms001@example.org": "100000"}),
        "bigger": Question(resize=["wn03*:cores=20"]),
    }[policy]


def load_reruns(db, *more):
    recorded = [source(DATA / "reruns" / pool / "logs", pool, "cm.example.org") for pool in POOLS]
    return load_apart(db, [*recorded, *more])


def inputs_of(db, pool, period=None):
    return inputs_in(ask(db, ReplayRequest(pool=pool, period=period)))


def replayed(inputs, asked):
    return answer(inputs, asked, lambda _: None)


def real_waits(pool):
    """By policy, each group's number of jobs and their seconds of waiting."""
    waits = defaultdict(dict)
    with (DATA / "reruns" / pool / "waits.csv").open() as file:
        for row in csv.DictReader(file):
            waits[row["policy"]][row["acct_group"]] = int(row["jobs"]), int(row["wait_seconds"])
    return waits


def error(predicted, real):
    """How far the groups' mean waits are off, in parts of the pool's mean wait."""
    jobs, seconds = map(sum, zip(*real.values(), strict=True))
    return fmean(abs(predicted[g] - total / n) for g, (n, total) in real.items()) / (seconds / jobs)


def errors(db, pool):
    """By policy: the replay's error, and that of predicting no change."""
    waits, inputs, found = real_waits(pool), inputs_of(db, pool), {}
    unchanged = {group: total / n for group, (n, total) in waits.pop("recorded").items()}
    for policy, real in waits.items():
        groups = replayed(inputs, question(pool, policy))["groups"]
        predicted = {row["acct_group"]: row["proposed"]["mean_wait_seconds"] for row in groups}
        found[policy] = error(predicted, real), error(unchanged, real)
    return found
