"""The metrics that exist for the alerts and dashboards."""

import pytest

from poolwatch.answers.metrics.activity import HOLD_REASONS, JOB_EVENTS, REJECTION_REASONS
from tests.support import (
    ANY_PORT,
    CAPTURES,
    FINISHED,
    NO_MATCH,
    cycle,
    daemon_log,
    eventually,
    executing,
    history,
    job_event,
    jobs,
    load,
    loaded,
    metric,
    metrics,
    samples,
    stamp,
    terminated,
)

STARVATION = CAPTURES / "starvation"


def by_label(page, name, label):
    return {s.labels[label]: s.value for s in samples(page) if s.name == name}


def held(cluster, when, code):
    return job_event(12, cluster, when, f"Job was held.\n\tFor a reason\n\tCode {code} Subcode 0")


def test_recent_job_events_count_each_once_and_fall_to_zero(db, logs):
    holds = held(2, 20, 13) + held(3, 21, 12) + held(4, 22, 1) + held(5, 23, 9999)
    for name in "a.log", "copy.log":
        (logs / name).write_text(
            jobs(1, 2, 3, 4, 5) + executing(1, 10) + holds + terminated(1, 600)
        )
    load(db, logs)
    no_events, no_holds = dict.fromkeys(JOB_EVENTS.values(), 0), dict.fromkeys(HOLD_REASONS, 0)

    page = metrics(db, stamp(60))
    events = by_label(page, "htcondor_recent_job_events", "event")
    assert events == no_events | dict(submitted=5, started=1, held=4)
    reasons = by_label(page, "htcondor_recent_holds", "reason")
    assert reasons == no_holds | dict(transfer=2, user=1, other=1)

    page = metrics(db, stamp(1000))
    assert by_label(page, "htcondor_recent_job_events", "event") == no_events | dict(terminated=1)
    assert by_label(page, "htcondor_recent_holds", "reason") == no_holds


def test_the_negotiators_figures_are_those_of_its_log(db):
    log = (STARVATION / "log/NegotiatorLog").read_text()
    page = metrics(load(db, STARVATION / "log"), "2026-12-25 11:55")
    assert metric(page, "htcondor_recent_matches") == log.count(" Matched ")
    reasons = by_label(page, "htcondor_recent_rejections", "reason")
    assert set(reasons) == set(REJECTION_REASONS)
    assert sum(reasons.values()) == log.count(" Rejected ")
    assert reasons["no_match"] == log.count(": no match found")
    assert metric(page, "htcondor_pool_cores") == 8
    assert metric(metrics(db, "2026-12-25 13:00"), "htcondor_recent_rejections") == 0


def test_size_and_time_are_of_the_latest_complete_cycle(db, logs):
    def unfinished(second, pool):
        return cycle(second, {"a": (50, 0, 9)}, *NO_MATCH, pool=pool, finished=False)

    ends = [daemon_log(second, FINISHED) for second in (3, 67)]
    page = metrics(
        loaded(
            db, logs, unfinished(0, 100), ends[0], unfinished(60, 80), ends[1], unfinished(120, 90)
        )
    )
    assert metric(page, "htcondor_pool_cores") == 80
    assert metric(page, "htcondor_negotiator_cycle_seconds") == 7


@pytest.mark.parametrize(
    ("pattern", "seconds"),
    [
        ("SSS", 120),
        ("SSSFF?", 120),
        ("SSSFFF", 0),
        ("SSSFFS", 300),
        ("SSS" + " " * 15 + "F", 0),
        ("SSS" + " " * 15 + "SS", 60),
    ],
)
def test_an_episode_is_kept_while_it_may_go_on(db, logs, pattern, seconds):
    page = metrics(loaded(db, logs, *history(pattern)))
    assert metric(page, "htcondor_group_episode_seconds") == seconds


def test_failed_pre_scripts_do_not_crowd_out_a_post_script(db, logs):
    start = "12/25/26 11:59:16 ** condor_scheduniv_exec.1.0 (CONDOR_DAGMAN) STARTING UP\n"
    post = "12/25/26 11:59:17 POST Script of node early failed with status 1\n"
    pre = (f"12/25/26 11:59:30 PRE Script of node n{n} failed with status 1\n" for n in range(30))
    (logs / "x.dag.dagman.out").write_text(start + post + "".join(pre))
    page = metrics(load(db, logs), "2026-12-25 12:00")
    assert by_label(page, "htcondor_dag_failed_nodes", "script") == dict(pre=30, post=1)
    assert metric(page, "htcondor_dag_script_last_failure_timestamp_seconds", node="early")


def test_each_group_gets_the_first_paging_table_that_fits(db, start, tmp_path):
    config = tmp_path / "poolwatch.toml"
    config.write_text("""paging = [
        {group = "group_cdf", pool = "elsewhere", minutes = 1, cores = 1},
        {group = "GROUP_CMS.*", minutes = 60, cores = 100},
        {group = "group_c*", minutes = 240, cores = 8},
    ]""")
    flags = "--db", db, "--timezone", "UTC", "--config", config, *ANY_PORT
    load(db, STARVATION / "log/NegotiatorLog")
    service = start("run", STARVATION / "log/MatchLog", *flags)
    _, page = service.get("/metrics")
    seconds = by_label(page, "poolwatch_paging_starvation_seconds", "group")
    assert seconds["group_cms.prod"] == 3600
    assert seconds["group_cms"] == seconds["group_cdf"] == 14400
    assert "group_bio" not in seconds
    assert metric(page, "poolwatch_paging_deficit_cores", group="group_cms.prod") == 100
    eventually(lambda: service.output.count("applies to no group"), 1)
    assert "'group_cdf'" in service.output
