"""Every second of waiting and every stopped run has its cause. The captures' notes give them."""

import json
from collections import defaultdict
from zoneinfo import ZoneInfo

import duckdb
import pytest

from poolwatch.answers.period import Period
from poolwatch.answers.requests import DoctorRequest, ExplainRequest, ReportRequest
from poolwatch.answers.waiting import STOPS, hint
from poolwatch.ingest.follow.finder import Source
from poolwatch.parsers.errors import QueryError
from tests.support import (
    CAPTURES,
    DATA,
    FINISHED,
    NO_MATCH,
    STARTED,
    asks,
    cycle,
    daemon_log,
    executing,
    job_event,
    load,
    load_apart,
    load_pools,
    metric,
    metrics,
    poolwatch,
    rows,
    site,
    stamp,
    submitted,
    terminated,
    utc,
)
from tests.support.asking import ask
from tests.support.findings import findings_ever
from tests.support.pools import written

SCHEDD = "cm.example.org"
RECORDED = "crashes", "job-kinds", "preempt-limits", "no-preemption", "starvation", "accounting"
RANDOM = "shuffle", "23.9", "25.14"
CHICAGO = dict.fromkeys(("preempt-limits", "accounting", "25.14"), "America/Chicago")


FREE, FULL = {"a": (50, 0, 9)}, {"a": (50, 0, 9), "b": (50, 100, 100)}


def composed():
    """Pools that no recording has, as the files of each."""
    exit_line = "**** condor_negotiator (condor_NEGOTIATOR) pid 1 EXITING WITH STATUS 0"
    slot = "\n\tSlotName: slot1_1@wn01.example.org\n\tCpus = 1\n\tMemory = 900000"
    hog = submitted(9, 0) + job_event(1, 9, 1, f"Job executing on host: <192.0.2.7:9618>{slot}")
    refusal = (
        "Request was NOT accepted for claim slot1@wn01.example.org <192.0.2.7:9618> for a.ana 1.0"
    )
    return {
        "stopped": {
            "NegotiatorLog": cycle(1, FREE) + daemon_log(30, exit_line),
            "EventLog": submitted(1, 40) + executing(1, 640),
        },
        "stale": {
            "NegotiatorLog": cycle(2, FREE) + daemon_log(30, exit_line),
            "EventLog": submitted(1, 41) + executing(1, 4041),
        },
        "hidden": {
            "NegotiatorLog": "".join(
                cycle(60 * n, FULL if n < 50 else FREE, *NO_MATCH) for n in range(1, 52)
            ),
            "EventLog": submitted(1, 0),
        },
        # The job is turned away from a pool with room, and then runs: no log says what it lacked.
        "quiet": {
            "NegotiatorLog": daemon_log(5000, STARTED, NO_MATCH[-1], FINISHED),
            "EventLog": submitted(1, 1)
            + "".join(executing(job, 20) for job in range(10, 21))
            + "".join(terminated(job, 30) for job in range(11, 21))
            + executing(1, 5060),
        },
        # The claim for an earlier match fails after a cycle that only rejects the job.
        "late failure": {
            "NegotiatorLog": cycle(10, FULL, *NO_MATCH) + cycle(310, FULL, *NO_MATCH),
            "SchedLog": daemon_log(11, "** condor_schedd (CONDOR_SCHEDD) STARTING UP", refusal),
            "EventLog": submitted(1, 0),
        },
        "hog": {"NegotiatorLog": cycle(3, FREE), "jobs.log": hog},
        "claimed hog": {
            "NegotiatorLog": cycle(4, FREE),
            "jobs.log": submitted(8, 0) + hog,
            "EventLog": submitted(1, 900),
        },
    }


@pytest.fixture(scope="module")
def pools(tmp_path_factory):
    crashes, two = CAPTURES / "crashes/log", CAPTURES / "two-schedds"
    paths = (
        {name: [CAPTURES / name] for name in RECORDED}
        | {name: [DATA / "random-pools" / name / "logs"] for name in RANDOM}
        | {"no daemons": [crashes / "EventLog", crashes / "NegotiatorLog"]}
        | {"no negotiator": [crashes / "EventLog"], "two-schedds": [two / "log", two / "spool"]}
        | {"access point": [crashes / "EventLog", crashes / "SchedLog"]}
        | {
            "no history": [CAPTURES / "job-kinds/log"],
            "wrong zone": [CAPTURES / "preempt-limits/log"],
        }
        | {"cannot-start": [DATA / "waits/cannot-start", CAPTURES / "cannot-start/log"]}
        | {"daemons-down": [DATA / "waits/daemons-down-25"]}
    )
    db = load_pools(tmp_path_factory.mktemp("waits") / "db", paths, CHICAGO, schedd=SCHEDD)
    sources = [written(db.parent, pool, files) for pool, files in composed().items()]
    return load_apart(db, [Source(str(two / "ap2"), site("UTC", "two-schedds", "ap2")), *sources])


@pytest.fixture(scope="module")
def waited(pools):
    """Seconds by cause, for each pool and job. The jobs of ap2 have its name before their ids."""
    seconds = defaultdict(dict)
    job = "if(schedd = 'ap2', 'ap2 ', '') || cluster_id || '.' || proc_id"
    for pool, job_id, cause, total in rows(
        pools, f"select pool, {job}, cause, sum(seconds) from waits group by all"
    ):
        seconds[pool, job_id][cause] = total
    return seconds


@pytest.mark.parametrize(
    ("pool", "job", "cause", "at_least", "never"),
    [
        ("crashes", "4.0", "claim_refused", 170, {"machine_unreachable", "memory_full"}),
        ("crashes", "3.0", "machine_unreachable", 150, {"claim_refused", "no_match"}),
        ("crashes", "3.1", "machine_unreachable", 150, {"claim_refused", "no_match"}),
        ("crashes", "7.0", "negotiator_down", 69, {"schedd_down", "no_match"}),
        ("no daemons", "4.0", "unknown", 170, {"claim_refused", "schedd_down"}),
        ("no negotiator", "7.0", "unknown", 69, {"next_cycle", "negotiator_down"}),
        ("two-schedds", "ap2 1.0", "memory_full", 100, {"pool_full", "no_match"}),
        ("two-schedds", "ap2 1.2", "memory_full", 100, {"pool_full", "no_match"}),
        ("two-schedds", "ap2 2.0", "memory_full", 100, {"pool_full", "no_match"}),
        ("two-schedds", "2.0", "no_match", 130, {"memory_full", "pool_full"}),
        ("preempt-limits", "2.0", "no_match", 230, {"pool_full", "concurrency_limit"}),
        ("preempt-limits", "2.2", "no_match", 230, {"pool_full", "concurrency_limit"}),
        ("preempt-limits", "3.2", "concurrency_limit", 85, {"no_match", "group_limit"}),
        ("job-kinds", "8.0", "held", 100, {"next_cycle", "unknown"}),
        ("job-kinds", "3.9", "not_materialised", 55, {"held", "unknown"}),
        ("no-preemption", "2.1", "group_limit", 100, {"pool_full", "no_match"}),
        ("starvation", "2.0", "pool_full", 100, {"no_match", "group_limit"}),
        ("starvation", "4.0", "no_match", 80, {"pool_full", "memory_full"}),
        ("23.9", "1.0", "disconnected", 25, {"held"}),
        ("access point", "4.0", "claim_refused", 170, {"machine_unreachable"}),
        ("access point", "3.0", "machine_unreachable", 150, {"claim_refused"}),
        ("cannot-start", "4.0", "starting", 80, {"unknown", "no_match"}),
        ("cannot-start", "10.0", "starting", 40, {"unknown", "no_match"}),
        ("no history", "8.0", "unknown", 90, {"pool_full", "no_match"}),
        ("stopped", "1.0", "negotiator_down", 600, {"unknown"}),
        ("late failure", "1.0", "pool_full", 290, {"claim_refused"}),
        ("stale", "1.0", "unknown", 3000, {"negotiator_down"}),
    ],
)
def test_the_main_cause(waited, pool, job, cause, at_least, never):
    seconds = waited[pool, job]
    assert (max(seconds, key=seconds.get), never & set(seconds)) == (cause, set())
    assert seconds[cause] >= at_least


def test_a_schedds_crash_and_restart_are_both_waited_out(waited):
    assert waited["crashes", "4.0"]["schedd_down"] == 17 + 17


def test_a_slot_that_was_only_just_freed_is_not_a_free_machine(waited):
    for job in "1.2", "1.3", "2.1":
        assert "no_match" not in waited["daemons-down", job]


def test_a_failed_start_is_told_in_the_words_of_the_log(pools):
    query = "select distinct machine, detail from waits where pool = 'cannot-start' and cluster_id = 4 and detail like 'its start%'"
    words = "its start failed: Cannot find/execute USER_JOB_WRAPPER file /srv/pool/absent.sh"
    assert rows(pools, query) == [("wn02.example.org", words)]


@pytest.mark.parametrize(
    ("pool", "second", "cause"), [("hidden", 120, "no_match"), ("quiet", 5010, "unknown")]
)
def test_a_short_period_has_the_cause_that_all_time_gives(pools, pool, second, cause):
    at = f"timestamptz '{utc(stamp(second))}'"
    query = f"""
        select cause from waits_between({at}, {at} + interval 1 second)
        where pool = '{pool}' and cluster_id = 1
    """
    assert rows(pools, query) == [(cause,)]


def test_a_users_log_alone_fills_no_pool_where_there_is_an_event_log(pools):
    query = "select pool from sound_runs where pool like '%hog'"
    assert rows(pools, query) == [("hog",)]


def test_findings_about_failed_starts_and_a_negotiator_that_only_seems_down(pools, waited):
    found = defaultdict(list)
    for finding in findings_ever(pools):
        found[finding["pool"], finding["rule"]].append(finding["subject"])
    assert sorted(found["cannot-start", "failing_machine"]) == [
        "wn02.example.org",
        "wn03.example.org",
    ]
    assert found["job-kinds", "failing_machine"] == []
    assert (found["stopped", "daemon_outage"], found["stale", "daemon_outage"]) == (
        ["negotiator"],
        [],
    )
    assert (found["wrong zone", "wrong_zone"], found["preempt-limits", "wrong_zone"]) == (
        [SCHEDD],
        [],
    )
    assert "negotiator_down" not in waited["wrong zone", "2.0"]


def test_a_sample_of_a_large_schedds_jobs_shows_a_wrong_zone(db):
    witnesses = "select count(*) from matches_against_starts(the_beginning(), the_end())"
    [(of_all,)] = rows(load(db, DATA / "random-pools/25.14/logs", zone="UTC"), witnesses)
    with duckdb.connect(db) as connection:
        connection.execute("""
            insert into derived_log_spans
            select * replace (1200000 as events) from derived_log_spans
            where origin = 'event_log' limit 1
        """)
    assert 0.3 < rows(db, witnesses)[0][0] / of_all < 0.7
    [finding] = (each for each in findings_ever(db) if each["rule"] == "wrong_zone")
    assert "EventLog" in finding["summary"]
    assert "6 h too early" in finding["summary"]


def test_a_rejection_after_a_match_is_not_the_reason(waited):
    assert set(waited["preempt-limits", "1.7"]) <= {"next_cycle", "starting"}


def test_a_limit_is_proven_only_for_the_job_that_the_negotiator_names(pools):
    query = """
        select distinct cluster_id, inferred from waits
        where pool = 'preempt-limits' and cause in ('no_match', 'concurrency_limit') order by all
    """
    assert rows(pools, query) == [(2, True), (3, False), (3, True)]


def test_waits_and_runs_add_up_to_each_life(pools):
    parts = """
        select job_id, seconds from waits
        union all select job_id, wall_seconds from runs where coalesce(node, 0) = 0
    """
    query = f"""
        select count(*), max(abs(coalesce(seconds, 0) - epoch(finished_at - submitted_at)))
        from jobs left join (select job_id, sum(seconds) as seconds from ({parts}) group by all)
            using (job_id)
        where uses_slot and finished_at is not null
    """
    [(jobs, worst)] = rows(pools, query)
    assert (jobs > 250, worst <= 2) == (True, True)


def test_what_stopped_each_run(pools):
    stops = rows(
        pools,
        "select pool, stopped_by, list_sort(list(cluster_id || '.' || proc_id)) from runs"
        " where pool in ('preempt-limits', 'crashes', 'job-kinds') and stopped_by != 'exit'"
        " group by all order by all",
    )
    assert stops == [
        ("crashes", "schedd_lost", ["3.0", "3.1"]),
        ("job-kinds", "memory_limit", ["5.0"]),
        ("job-kinds", "transfer_failure", ["6.0"]),
        ("job-kinds", "unknown", ["2.0"]),
        ("preempt-limits", "priority_preemption", ["1.2", "1.4"]),
        ("preempt-limits", "rank_preemption", ["1.0", "1.6"]),
    ]
    causes = {cause for (cause,) in rows(pools, "select distinct stopped_by from runs")}
    assert {"command", "job_policy", "machine_lost"} <= causes <= {*STOPS, "exit", None}


def test_the_group_that_holds_the_memory_is_no_victim(pools):
    query = "select pool, acct_group from starvation where cause = 'memory_full' or (pool = 'two-schedds' and seconds >= 60)"
    assert rows(pools, query) == [("two-schedds", "group_bio")]


@pytest.mark.parametrize(
    ("pool", "what", "name", "verdict"),
    [
        ("crashes", "job", "4.0", "4.0 never ran. It was matched to wn01.example.org 19 times, and wn01.example.org refused each claim; look at its START expression."),
        ("crashes", "job", "3.0", "lost while its schedd was down. It was matched to wn02.example.org 17 times, but wn02.example.org could not be reached"),
        ("no daemons", "job", "4.0", "19 times, and did not start there. No loaded log says why; load the SchedLog and ShadowLog."),
        ("job-kinds", "job", "5.0", "went over its memory limit."),
        ("preempt-limits", "job", "2", "All 3 jobs of cluster 2 were removed. They waited most likely because no free machine met their requirements; compare"),
        ("crashes", "job", "5", "All 20 jobs of cluster 5 failed with status 127. Every failure was on wn03.example.org;"),
        ("job-kinds", "job", "4.3", "4.3 failed with status 1. 2 earlier tries failed with status 1"),
        ("job-kinds", "job", "6.0", "6.0 was held, and then removed"),
        ("job-kinds", "job", "10.0", "It is the DAGMan job of doomed.dag. For the nodes, see poolwatch explain dag /"),
        ("crashes", "user", "cms002", "2 jobs waited because they were matched to wn02.example.org"),
        ("crashes", "machine", "wn02", "2 runs were lost while their schedd was down."),
        ("crashes", "user", "cdf001", "1 job waited because wn01.example.org refused the claims"),
        ("crashes", "machine", "wn01", "It refused 19 claims"),
        ("two-schedds", "group", "group_bio", "mainly because other jobs held the memory"),
    ],
)  # fmt: skip
def test_verdicts(pools, pool, what, name, verdict):
    [story] = json.loads(b"".join(ask(pools, ExplainRequest(what=what, name=name, pool=pool))))
    assert verdict in story["verdict"]


def test_no_one_is_sent_to_a_log_that_is_loaded():
    assert hint([{"origin": "sched_log"}], "start") == "; load the ShadowLog"
    assert hint([{"origin": "start_log"}, {"origin": "starter_log"}], "stop") == ""


@pytest.mark.parametrize("name", ["1.0", "1"])
def test_core_hours_keep_to_the_period(pools, name):
    period = Period.between("2026-12-20", "2026-12-21", 0, ZoneInfo("UTC"))
    request = ExplainRequest(what="job", name=name, pool="preempt-limits", period=period)
    [story] = json.loads(b"".join(ask(pools, request)))
    assert "used 0 core-hours in this period" in story["conclusion"]


def test_a_job_of_another_pool_is_said_to_be_there(pools):
    with pytest.raises(QueryError, match=r"no job 5\.19 with --pool job-kinds; .* --pool crashes"):
        b"".join(ask(pools, ExplainRequest(what="job", name="5.19", pool="job-kinds")))


def test_findings_reach_the_owners_of_the_jobs(pools):
    findings = json.loads(b"".join(ask(pools, DoctorRequest())))["findings"]
    owners = {(each["pool"], each["rule"]): each["owners"] for each in findings}
    assert owners["crashes", "claim_refused"] == ["cdf001"]
    assert owners["crashes", "unreachable_machine"] == ["cms002"]
    assert owners["job-kinds", "failed_dag"] == ["bio002"]
    assert owners["two-schedds", "unmatched_job"] != []


def test_explain_answers_first_and_folds_repeats(pools):
    command = "explain", "job", "4", "--pool", "crashes", "--db", pools
    lines = poolwatch(*command, "--timezone", "Europe/Berlin").stdout.splitlines()
    assert lines[0].startswith("4.0 never ran.")
    assert lines[lines.index("Time by cause") + 1].endswith("claim_refused")
    [matched] = [line for line in lines if "Matched" in line]
    assert matched.startswith("  2026-12-26T02:37:14+01:00")
    assert "(19 times, until 2026-12-26T02:42:13+01:00)" in matched

    outage = "--from", "2026-12-26T01:38:13Z", "--to", "2026-12-26T01:39:23Z", "--format", "json"
    [story] = json.loads(poolwatch(*command, *outage).stdout)
    assert story["time_by_cause"] == [{"cause": "negotiator_down", "seconds": 70}]
    assert story["timeline"] == []


def test_doctor_names_held_jobs_and_keeps_to_a_user_or_group(pools):
    def found(*flags):
        done = poolwatch("doctor", "--db", pools, "--format", "json", *flags)
        return [(each["rule"], each["subject"]) for each in json.loads(done.stdout)]

    assert found("--pool", "job-kinds", "--user", "student2") == [("held_jobs", "student2")]
    assert found("--pool", "starvation", "--group", "GROUP_CDF") == [("starved_group", "group_cdf")]


def test_the_report_says_where_the_waiting_went(pools):
    flags = "--week", "2026-W52", "--timezone", "UTC", "--pool", "starvation"
    page = poolwatch("report", "--db", pools, *flags).stdout
    assert "suitable machines busy 96%" in page.partition("Where the waiting went")[2]
    assert "A lack of cores limited the pool" in page


def test_the_report_has_the_waits_of_the_view(pools):
    period = Period(label="", zone="UTC", before=0, since=1, until=2**31)
    [figures] = json.loads(b"".join(ask(pools, ReportRequest(period=period, groups=[None]))))
    query = "select pool, acct_group, cause, sum(seconds) / 3600 as hours from waits group by all"
    assert {
        (row["pool"], row["acct_group"], row["cause"]): row["job_hours"]
        for row in figures["waiting"]
    } == pytest.approx({tuple(key): hours for *key, hours in rows(pools, query) if hours})


def test_metrics_count_the_jobs_that_waited_at_a_time(pools):
    page = metrics(pools, at="2026-12-26 01:41:00")
    assert metric(page, "htcondor_waiting_jobs", pool="crashes", cause="claim_refused") == 1
    assert metric(page, "htcondor_waiting_jobs", pool="crashes", cause="machine_unreachable") == 2
    assert metric(page, "htcondor_waiting_jobs", pool="crashes") == 3
    page = metrics(pools, at="2026-12-26 01:36:30")
    assert metric(page, "htcondor_held_jobs", pool="job-kinds", reason="transfer") == 2
    assert metric(page, "htcondor_held_jobs", pool="job-kinds") == 3


def test_a_job_that_still_waits_has_a_row_for_each_change_of_cause(db, logs):
    limited = asks("a", "concurrency limit licence reached")
    turns = [(FULL, NO_MATCH)] * 50 + [(FREE, limited)] * 50
    (logs / "NegotiatorLog").write_text(
        "".join(cycle(60 * n, table, *said) for n, (table, said) in enumerate(turns, 1))
    )
    (logs / "EventLog").write_text(submitted(1, 0) + submitted(2, 0) + executing(2, 1))
    query = "select cause, seconds, ended_at is null from waits where cluster_id = 1 order by started_at"
    assert rows(load(db, logs), query) == [
        ("next_cycle", 60, False),
        ("pool_full", 50 * 60, False),
        ("concurrency_limit", 49 * 60, True),
    ]
