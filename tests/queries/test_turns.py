"""However a group's turn ends, and whoever asks in it."""

from datetime import UTC, datetime

import pytest

from tests.support import (
    AT,
    CAPTURES,
    DATA,
    asks,
    cycle,
    history_ad,
    load_apart,
    metric,
    metrics,
    rows,
)
from tests.support.findings import findings_ever
from tests.support.pools import source, written

BEGIN = "Group a - BEGIN NEGOTIATION with a quota limit of 50"
LEFT = " negotiateWithGroup resources used submitterAds length {} ".format
SKIPPED = "  Negotiation with a.ana@example.org skipped {}".format
NO_SHARE = "Halting negotiation: no slots available to match (preemption disabled,4 trimmed slots,pieLeft=0.000)"
OWN_CAP = "Group a with accept_surplus=false has total usage = 50 and config quota of 50 -- constraining allocation in subgroup a to {}".format
# The lines of a turn of a group that has a quota of 50, no usage and a demand of 9; and the cause.
TURNS = {
    "cycle_time": ((BEGIN, SKIPPED("because MAX_TIME_PER_CYCLE of 5 secs exceeded"), LEFT(0)), "out_of_time"),
    "schedd_time": ((BEGIN, SKIPPED("because of time limits:"), LEFT(0)), "out_of_time"),
    "ceiling": ((*asks("a"), SKIPPED("because submitterCeiling remaining is 0"), LEFT(0)), "capped"),
    "own_cap_full": ((OWN_CAP(0), BEGIN, "Group a is using its quota 0 - halting negotiation", LEFT(1)), "capped"),
    "own_cap_with_room": ((OWN_CAP(40), *asks("a", "no match found"), LEFT(0)), "no_match"),
    "no_share": ((BEGIN, NO_SHARE, LEFT(1)), "unknown"),
    "new_words": ((BEGIN, "Giving up for a reason yet to be invented", LEFT(2)), "unknown"),
    "halted_with_no_end": ((BEGIN, NO_SHARE), "unknown"),
    "as_release_0.1_stored_it": ((BEGIN,), None),
    "no_turn": ((), "unknown"),
    "another_is_done": ((BEGIN, LEFT(1), BEGIN.replace("Group a", "Group <none>"), LEFT(0)), "unknown"),
    "done_in_round_2": ((BEGIN, LEFT(1), "group quotas: allocation round 2", BEGIN, LEFT(0)), "unknown"),
    "jobs_have_ended": ((BEGIN, LEFT(0)), None),
    "jobs_have_ended_no_preemption": ((BEGIN, NO_SHARE, LEFT(0)), None),
}  # fmt: skip
CASES = "capped-no-preemption", "fractional-quota", "ocu-request", "pslot-preemption", "nice-user"
OCU = f"Rejected 7.-99 a.bo@example.org {AT}: no match found"
SUBMITTED = f"000 (007.000.000) 2026-03-02 08:00:00 Job submitted from host: {AT}\n...\n"


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("turns")
    table = {"<none>": (50, 0, 0), "a": (50, 0, 9)}
    unit = "".join(cycle(60 * n, table, BEGIN, OCU) for n in range(3))
    misspelt = history_ad(1, 0, 1, 2, AccountingGroup='"nice-users.ana"')
    sources = [
        source(CAPTURES / "no-preemption/log", "recorded"),
        source(DATA / "stale-demand/NegotiatorLog", "stale"),
        *(source(DATA / "cases" / name, name) for name in CASES),
        source(DATA / "cases/nice-user/history", "nice-history"),
        written(folder, "not-nice", {"NegotiatorLog": cycle(0, table), "history": misspelt}),
        written(folder, "unit", {"NegotiatorLog": unit, "job.log": SUBMITTED + SUBMITTED.replace("000 (", "012 (").replace("03-02", "03-03")}),
        *(written(folder, name, {"NegotiatorLog": cycle(0, table, *lines)}) for name, (lines, _) in TURNS.items()),
    ]  # fmt: skip
    return load_apart(folder / "db", sources)


@pytest.fixture(scope="module")
def found(db):
    return {(each["pool"], each["rule"], each["subject"]) for each in findings_ever(db)}


def test_a_group_with_idle_demand_waits_unless_its_turn_finds_nobody_to_ask(db):
    causes = dict(rows(db, "select pool, cause from group_cycles where acct_group = 'a'"))
    assert {name: causes[name] for name in TURNS} == {name: c for name, (_, c) in TURNS.items()}


def test_groups_starve_without_preemption(db, found):
    since, until = (datetime(2026, 12, 26, 4, *at, tzinfo=UTC) for at in ((38, 28), (40, 8)))
    query = "select acct_group, cause, started_at, last_starved_at, ended_at from starvation"
    assert rows(db, f"{query} where pool = 'recorded' and seconds >= 60 order by 1") == [
        ("cms.ana", "capped", since, until, None),
        ("tiny", "no_quota", since, until, None),
    ]
    page = metrics(db, at="2026-12-26 04:40:15")
    assert [
        metric(page, "htcondor_group_starvation_seconds", pool="recorded", group=group)
        for group in ("cms.ana", "tiny", "cms.prod", "cms")
    ] == [100, 100, 0, 0]
    assert ("recorded", "starved_group", "tiny") in found


@pytest.mark.parametrize(
    ("pool", "starved"),
    [("capped-no-preemption", ("cms.ana", "capped")), ("fractional-quota", ("small", "no_quota"))],
)
def test_a_turn_that_ends_before_anyone_is_asked(db, pool, starved):
    assert rows(db, f"select acct_group, cause from starvation where pool = '{pool}'") == [starved]


def test_demand_that_outlasts_its_jobs_is_no_starvation(db):
    query = "select acct_group from starvation where pool = 'stale' and seconds >= 60 order by 1"
    assert rows(db, query) == [("bad",), ("low",)]


def test_an_owned_capacity_unit_is_a_request_but_no_job(db, found):
    assert rows(db, "from unparsed") == []
    assert rows(db, "select cluster_id, proc_id from matches where pool = 'ocu-request'") == [
        (1, -99)
    ]
    assert rows(db, "select cluster_id, submitter from jobs where pool = 'unit'") == [(7, None)]
    assert [each for each in found if each[:2] == ("unit", "unmatched_job")] == []


def test_preempting_parts_of_a_slot_names_no_victim(db):
    query = "select preempted, victim from matches where pool = 'pslot-preemption'"
    assert rows(db, query) == [(True, None)]


def test_nice_jobs_have_their_owner_and_no_group(db, found):
    query = "select distinct pool, owner, acct_group from jobs where submitter like 'nice-user.%'"
    assert rows(db, f"{query} order by 1") == [
        ("nice-history", "ana", "<none>"),
        ("nice-user", "ana", "<none>"),
        ("recorded", "student2", "<none>"),
    ]
    assert {pool for pool, rule, _ in found if rule == "misfiled_submitter"} == {"not-nice"}
