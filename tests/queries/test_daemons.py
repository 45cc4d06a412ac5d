"""Outages, failed claims and stop notices, against what the recorded scenarios did."""

import pytest

from poolwatch.ingest.follow.finder import Source
from tests.support import (
    CAPTURES,
    DATA,
    asks,
    cycle,
    daemon_log,
    load,
    load_apart,
    matched,
    metric,
    metrics,
    rows,
    site,
    stamp,
)
from tests.support.findings import findings_ever

CM = "cm.example.org"
CRASHES, DOWN = CAPTURES / "crashes/log", CAPTURES / "daemons-down/log"
RECORDED = "crashes", "crashes-25", "daemons-down", "machine-policy", "machine-policy-25", "cannot-start"  # fmt: skip
JOB_LOGS = CRASHES / "EventLog", CRASHES / "NegotiatorLog"
CLOCK = "strftime(timezone('UTC', {}), '%H:%M:%S')".format
WN01 = "slot1@wn01.example.org <192.0.2.7:9618>"
STARVED, FULL = {"a": (50, 1, 9)}, {"a": (50, 1, 9), "b": (50, 99, 99)}


def refused(second, job="7.0", submitter="a.ana"):
    return daemon_log(second, f"Request was NOT accepted for claim {WN01} for {submitter} {job}")


def cycles(table, matches=1, count=1):
    """Group `a` is matched, and then finds no match for the rest of its jobs."""
    turn = asks("a", "no match found")
    turn = *turn[:2], *[matched("a.ana")] * matches, *turn[2:]
    return "".join(cycle(60 * number, table, *turn) for number in range(count))


def composed():
    """Pools that no recording has, as the files of each."""
    first_crash = (CRASHES / "MasterLog").read_text().partition("12/26/26 01:37:49")[0]
    sched_log = (CRASHES / "SchedLog").read_text()
    return {
        "refused": {"NegotiatorLog": cycles(STARVED), "SchedLog": refused(1)},
        "others": {"NegotiatorLog": cycles(STARVED), "SchedLog": refused(1, submitter="b.bo")},
        "later": {"NegotiatorLog": cycles(STARVED), "SchedLog": refused(600)},
        "seldom": {
            "NegotiatorLog": cycles(STARVED, matches=9),
            "SchedLog": refused(1, "7.0") + refused(1, "7.1") + refused(1, "7.2"),
        },
        "full": {"NegotiatorLog": cycles(FULL), "SchedLog": refused(1)},
        "unmatched": {"NegotiatorLog": cycles(STARVED, matches=0, count=4)},
        "once-matched": {"NegotiatorLog": cycles(STARVED, 0, 4), "SchedLog": refused(1, "1.0")},
        "restart-lost": {
            "MasterLog": first_crash,
            "EventLog": (CRASHES / "EventLog").read_text().replace("26T01:4", "26T03:4"),
        },
        # Reading began after the crash, so an exit may have been logged unseen.
        "rotated": {"SchedLog": sched_log[sched_log.index("12/26/26 01:37:49") :]},
    }


@pytest.fixture(scope="module")
def pools(tmp_path_factory):
    folder = tmp_path_factory.mktemp("daemons")
    paths = {name: [CAPTURES / name / "log"] for name in RECORDED} | {
        "bare": JOB_LOGS,
        "own-logs": [CRASHES / "SchedLog", CRASHES / "NegotiatorLog"],
        "master-only": [CRASHES / "MasterLog"],
        "negotiator-only": [DOWN / "NegotiatorLog.gz"],
        "memory": [DATA / "daemons/StarterLog.memory.gz"],
        "two": [DATA / "daemons/MasterLog.two-schedds.gz"],
    }
    for pool, files in composed().items():
        (folder / pool).mkdir()
        paths[pool] = [folder / pool]
        for name, text in files.items():
            (folder / pool / name).write_text(text)
    sites = [(path, site(pool=pool, schedd=CM)) for pool in paths for path in paths[pool]] + [
        (CAPTURES / "preempt-limits/log", site("America/Chicago", "preempt-limits", CM)),
        (DATA / "daemons/SchedLog.ap2.gz", site(pool="two", schedd=f"ap2@{CM}")),
    ]
    return load_apart(folder / "db", [Source(str(path), where) for path, where in sites])


@pytest.fixture(scope="module")
def found(pools):
    everything = findings_ever(pools)
    return lambda pool, rule: {
        each["subject"]: each for each in everything if (each["pool"], each["rule"]) == (pool, rule)
    }


def outages(db, pool):
    """All but those of the pool's shutdown at the end."""
    return rows(
        db,
        f"select daemon, {CLOCK('started_at')}, {CLOCK('ended_at')}, crashed from outages"
        f" where pool = '{pool}' and (crashed or ended_at is not null) order by started_at",
    )


SCHEDD_CRASH = "schedd", "01:37:32", "01:37:49", True
WN02_CRASH = "startd", "01:38:03", None, True
NEGOTIATOR_OFF = "negotiator", "01:38:13", "01:39:23", False
SCHEDD_RESTART = "schedd", "01:39:58", "01:40:15", False


@pytest.mark.parametrize(
    ("pool", "expected"),
    [
        ("crashes", [SCHEDD_CRASH, WN02_CRASH, NEGOTIATOR_OFF, SCHEDD_RESTART]),
        ("master-only", [SCHEDD_CRASH, WN02_CRASH, NEGOTIATOR_OFF, SCHEDD_RESTART]),
        ("own-logs", [SCHEDD_CRASH, NEGOTIATOR_OFF, SCHEDD_RESTART]),
        ("bare", [NEGOTIATOR_OFF]),
        ("rotated", [SCHEDD_RESTART]),
        ("machine-policy", []),
    ],
)
def test_an_outage_is_one_row_whichever_logs_tell_of_it(pools, pool, expected):
    assert outages(pools, pool) == expected


def test_a_negotiator_that_keeps_crashing(pools):
    kills, returns = ("09:20:42", "09:20:57", "09:21:12"), ("09:20:46", "09:21:02", "09:21:19")
    crashes = [row[1:3] for row in outages(pools, "daemons-down") if row[3]]
    assert crashes == list(zip(kills, returns, strict=True))
    alone = outages(pools, "negotiator-only")
    assert [row[2:] for row in alone] == [(back, True) for back in returns]
    assert all(row[1] <= kill for row, kill in zip(alone, kills, strict=True))


def test_later_work_ends_an_outage_whose_restart_was_not_read(pools):
    [(_, began, ended, _)] = outages(pools, "restart-lost")
    assert (began, ended[:4]) == ("01:37:32", "03:4")


def test_two_schedds_of_one_master_have_their_own_names(pools):
    query = "select name, host, schedd from outages where (pool, daemon) = ('two', 'schedd')"
    assert sorted(rows(pools, query)) == [("ap2", CM, f"ap2@{CM}"), ("schedd", CM, CM)]


@pytest.mark.parametrize(
    ("pool", "expected"),
    [
        ("crashes", [(3, "wn02", "machine_unreachable", 17), (4, "wn01", "claim_refused", 19)]),
        ("crashes-25", [(3, "wn02", "machine_unreachable", 16), (4, "wn01", "claim_refused", 20)]),
        ("daemons-down", [(2, "wn01", "claim_refused", 1)]),
        ("cannot-start", []),
    ],
)
def test_failed_claims(pools, pool, expected):
    query = (
        "select cluster_id, machine[:4], cause, count(*) from claim_failures"
        f" where pool = '{pool}' and schedd = '{CM}' and proc_id = 0 group by all order by all"
    )
    assert rows(pools, query) == expected


@pytest.mark.parametrize(
    ("pool", "expected"),
    [
        ("preempt-limits", {"rank_preemption": "1.0 1.6", "priority_preemption": "1.2 1.4"}),
        ("crashes", {"schedd_lost": "3.0 3.1"}),
        ("machine-policy", {"machine_policy": "1.0 2.0 4.0"}),
        ("machine-policy-25", {"machine_policy": "1.0 2.0 4.0"}),
        ("cannot-start", {"start_failure": "1.0 2.0 3.0 4.0", "job_policy": "5.0 7.0"}),
        ("daemons-down", {"machine_policy": "2.0 2.1", "system_error": "2.1"}),
        ("memory", {"memory_limit": "5.0"}),
    ],
)
def test_the_jobs_that_were_stopped_and_no_others(pools, pool, expected):
    query = (
        "select stopped_by, string_agg(distinct job, ' ' order by job)"
        " from (select *, cluster_id || '.' || proc_id as job from stop_notices)"
        f" where pool = '{pool}' and job is not null group by all"
    )
    assert dict(rows(pools, query)) == expected


def test_the_negotiator_and_the_machines_name_the_same_preemptions(pools):
    query = (
        "select slot, machine, stopped_by, time, count(distinct origin), count(*) from stop_notices"
        " where pool = 'preempt-limits' group by all"
    )
    assert [row[-2:] for row in rows(pools, query)] == [(2, 2)] * 4


def test_the_optional_logs_change_no_figure_and_no_span(pools):
    for query in (
        "select * exclude (pool, job_id) from runs",
        "select * exclude (pool, job_id) from jobs",
        "select origin, first_at, last_at, events from derived_log_spans",
    ):
        with_them, without = (
            rows(pools, f"{query} where pool = '{pool}' order by all")
            for pool in ("crashes", "bare")
        )
        assert with_them == without != []


@pytest.mark.parametrize(
    ("pool", "causes"),
    [
        ("crashes", {"group_cdf": "claim_refused", "group_cms": "machine_unreachable"}),
        ("bare", {"group_cdf": "unknown", "group_cms": "unknown"}),
        ("refused", {"a": "claim_refused"}),
        ("others", {"a": "no_match"}),
        ("later", {"a": "no_match"}),
        ("seldom", {"a": "no_match"}),
        ("full", {"a": "claim_refused"}),
    ],
)
def test_starvation_by_failed_claims(pools, pool, causes):
    query = f"select acct_group, cause from starvation where pool = '{pool}'"
    assert dict(rows(pools, f"{query} and (seconds >= 60 or acct_group = 'a')")) == causes


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("claim_refused", {"crashes": ["wn01.example.org"], "bare": [], "daemons-down": [], "seldom": []}),
        ("unreachable_machine", {"crashes": ["wn02.example.org"], "bare": [], "refused": []}),
        ("daemon_outage", {"crashes": ["negotiator", "schedd", "startd"], "daemons-down": ["negotiator"], "preempt-limits": [], "machine-policy": []}),
        ("unmatched_job", {"crashes": [], "bare": [], "unmatched": ["1.0"], "once-matched": []}),
    ],
)  # fmt: skip
def test_findings(found, rule, expected):
    assert {pool: sorted(found(pool, rule)) for pool in expected} == expected


def test_findings_say_how_often(found):
    for pool, rule, words in (
        ("crashes", "claim_refused", "refused 19 claims"),
        ("crashes", "unreachable_machine", "did not answer 17 claims"),
        ("daemons-down", "daemon_outage", "crashed 3 times"),
    ):
        [finding] = found(pool, rule).values()
        assert words in finding["summary"]


def test_metrics(pools):
    page = metrics(pools, "2026-12-26 01:45:00")
    failures, machines = "htcondor_recent_claim_failures", "htcondor_machine_claim_failures"
    assert metric(page, failures, pool="crashes", cause="claim_refused") == 19
    assert metric(page, machines, pool="crashes", machine="wn02.example.org") == 17
    assert metric(page, failures, pool="bare") == 0
    assert metric(page, "htcondor_daemon_crashes", pool="crashes", daemon="schedd", host=CM) == 1
    assert metric(page, "htcondor_daemon_crashes", daemon="negotiator") is None
    page = metrics(pools, "2026-12-26 09:25:00")
    assert metric(page, "htcondor_daemon_crashes", pool="daemons-down") == 3
    assert metric(page, "htcondor_daemon_crashes", pool="crashes") is None


def test_a_thousand_refusing_machines_are_twenty_series(db, logs):
    (logs / "SchedLog").write_text(
        "".join(refused(1).replace("wn01", f"n{n}") for n in range(1000))
    )
    page = metrics(load(db, logs), stamp(60))
    assert metric(page, "htcondor_recent_claim_failures") == 1000
    assert metric(page, "htcondor_machine_claim_failures") == 20
