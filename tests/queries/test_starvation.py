"""The definition in docs/waits.md, case by case."""

import json

import pytest

from tests.support import (
    NO_MATCH,
    asks,
    count,
    cycle,
    history,
    loaded,
    metric,
    metrics,
    poolwatch,
    rows,
    stamp,
)
from tests.support.pools import load_each

SECONDS = "htcondor_group_starvation_seconds"


SKIPPED = ("Group a - skipping, zero slots allocated",)
CAPPED = "Group p with accept_surplus=false has total usage = 5 and config quota of 5 -- constraining allocation in subgroup p.a to 0"


CAUSES = [
    ({"a": (50, 0, 9), "b": (50, 100, 100)}, NO_MATCH, 100, "pool_full"),
    ({"a": (50, 0, 9), "b": (50, 96, 100)}, NO_MATCH, 100, "pool_full"),
    ({"a": (50, 0, 9), "b": (50, 95, 100)}, NO_MATCH, 100, "no_match"),
    ({"a": (50, 0, 9), "b": (50, 60, 60)}, asks("a", "PREEMPTION_REQUIREMENTS == False"), 100, "pool_full"),
    ({"a": (100, 0, 9), "b": (100, 100, 100)}, NO_MATCH, 100, "pool_full"),
    ({"a": (50, 0, 9)}, asks("a", "no match found", "concurrency limit x reached"), 100, "concurrency_limit"),
    ({"a": (50, 0, 9)}, asks("a", "no match found", "submitter limit exceeded"), 100, "unknown"),
    ({"a": (50, 0, 9)}, asks("a", "Error: Ignoring submitter for this cycle"), 100, "schedd_error"),
    ({"a": (50, 0, 9)}, asks("a", "Reached max time per spin: 5 ... stopping"), 100, "out_of_time"),
    ({"a": (50, 0, 9)}, asks("a", "This submitter has hit the ceiling (got 0 new slots)"), 100, "capped"),
    ({"p": (5, 5, 5), "p.a": (5, 0, 9)}, (CAPPED, *asks("p.a", limit=0)), 100, "capped"),
    ({"a": (0, 0, 9)}, SKIPPED, 0, "no_machines"),
    ({"a": (0, 0, 9)}, SKIPPED, 100, "no_quota"),
    ({"a": (0.8, 0, 9)}, asks("a", "no match found", limit=0.8), 100, "no_quota"),
    ({"a": (0, 0, 9)}, NO_MATCH, 100, "no_match"),
    ({"a": (50, 0, 9)}, (*NO_MATCH, *asks("a", "concurrency limit x reached", under="<none>")), 100, "concurrency_limit"),
    ({"a": (50, 0, 9)}, (*NO_MATCH, "group quotas: allocation round 2", *asks("a", "submitter limit exceeded")), 100, "unknown"),
    ({"a": (50, 0, 0)}, SKIPPED, 100, None),
    ({"a": (50, 50, 99)}, NO_MATCH, 100, None),
    ({"a": (1000, 995, 2000)}, NO_MATCH, 1000, None),
    ({"a": (2.5, 1.6, 9)}, NO_MATCH, 100, None),
    ({"a": (100, 0, 9), "a.b": (50, 90, 90)}, NO_MATCH, 100, None),
    ({"a": (50, 0, 9), "a.b": (50, 40, 40)}, NO_MATCH, 100, "no_match"),
]  # fmt: skip


@pytest.fixture(scope="module")
def causes(tmp_path_factory):
    logs = [
        {"NegotiatorLog": cycle(0, table, *turns, pool=pool)} for table, turns, pool, _ in CAUSES
    ]
    return load_each(tmp_path_factory.mktemp("causes"), logs)


@pytest.mark.parametrize(
    ("table", "turns", "pool", "cause"),
    CAUSES,
)  # fmt: skip
def test_causes(causes, table, turns, pool, cause):
    own = f"group_cycles where pool = '{CAUSES.index((table, turns, pool, cause))}'"
    assert count(causes, own)
    assert rows(causes, f"select cause from {own} and starved") == [(cause,)] * bool(cause)


@pytest.mark.parametrize(
    ("pattern", "episodes"),
    [
        ("FSSSF", [(120, False)]),
        ("SFFS", [(180, True)]),
        ("SFFFS", [(0, False), (0, True)]),
        ("SF??FS?", [(300, True)]),
        ("SS" + " " * 14 + "S", [(960, True)]),
        ("SS" + " " * 15 + "S", [(60, False), (0, True)]),
    ],
)
def test_episodes(db, logs, pattern, episodes):
    loaded(db, logs, *history(pattern))
    assert (
        rows(db, "select seconds, ended_at is null from starvation order by started_at") == episodes
    )
    assert metric(metrics(db), SECONDS) == (episodes[-1][0] if episodes[-1][1] else 0)


def test_severity_is_the_deficit_over_time(db, logs):
    assert rows(
        loaded(db, logs, *history("SSFS")), "select deficit_core_seconds from starvation"
    ) == [(40 * 120,)]


def test_a_scrape_finds_the_start_of_a_long_episode(db, logs):
    loaded(db, logs, *history("FFFF" + "SFF" * 100 + "S", step=840))
    assert metric(metrics(db), SECONDS) == 300 * 840


def test_thresholds_can_be_set(db, logs):
    loaded(db, logs, *history("SS" + " " * 15 + "S"))
    assert metric(metrics(db, episode_gap_minutes=20), SECONDS) == 17 * 60
    assert metric(metrics(db, episode_gap_minutes=20, starvation_share=0.1), SECONDS) == 0


def test_series_exist_before_anything_is_wrong(db, logs):
    page = metrics(loaded(db, logs, *history("F")))
    assert metric(page, "htcondor_group_starvation_cause", group="a", cause="pool_full") == 0
    assert [
        metric(page, f"htcondor_group_{name}_cores") for name in ("quota", "used", "demand")
    ] == [50, 50, 99]


def test_an_episode_of_days_is_whole_in_the_findings_of_an_hour(db, logs):
    loaded(db, logs, *history("S" * 721, step=600))
    since, until = (f"{stamp(5 * 86_400 + seconds)}Z" for seconds in (-3600, 60))
    done = poolwatch("doctor", "--db", db, "--from", since, "--to", until, "--format", "json")
    [summary] = (f["summary"] for f in json.loads(done.stdout) if f["rule"] == "starved_group")
    assert f"for 5.0 d from {stamp(0)} UTC" in summary
