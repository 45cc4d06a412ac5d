"""Each script run counts once, whichever files, versions and verbosity tell of it."""

import re

import pytest

from poolwatch.answers.metrics.collector import NODES_IN_ALL, NODES_PER_DAG
from tests.support import (
    CAPTURES,
    count,
    daemon_log,
    job_event,
    load,
    metric,
    metrics,
    parse,
    post_script,
    rows,
    samples,
)

FAILURES = "script_runs where failed"
LAST_FAILURE = "htcondor_dag_script_last_failure_timestamp_seconds"


def banner(pid=1, name="condor_scheduniv_exec.2.0"):
    return f"** {name} (CONDOR_DAGMAN) STARTING UP", f"** PID = {pid}"


def verdict(node, job="-1.0.0", result="failed with status 1"):
    echo = (
        f"Event: ULOG_POST_SCRIPT_TERMINATED for HTCondor Node {node} ({job}) {{03/02/26 09:00:00}}"
    )
    return echo, f"POST Script of node {node} {result}"


def before_8_5(text):
    text = re.sub(r" \{\S+ \S+\}", "", text).replace("HTCondor", "Condor")
    return text.replace("Script of node", "Script of Node")


def verbosity_2(text):
    return re.sub(r".*(Event: ULOG|assigned|Retrying|Looking for retry).*\n", "", text)


@pytest.mark.parametrize("change", [before_8_5, verbosity_2])
@pytest.mark.parametrize("with_nodes_log", [False, True])
def test_a_recovery_without_event_times(db, logs, change, with_nodes_log):
    home = CAPTURES / "autumn-recovery/home/cms001"
    (logs / "flow.dag.dagman.out").write_text(change((home / "flow.dag.dagman.out").read_text()))
    if with_nodes_log:
        (logs / "flow.dag.nodes.log").write_text((home / "flow.dag.nodes.log").read_text())
    load(db, logs, zone="Europe/Berlin")
    assert rows(db, f"select node from {FAILURES} order by 1") == [
        ("early",),
        ("early",),
        ("late",),
        ("noop",),
    ]


def test_a_failure_whose_only_verdict_is_in_the_replay(db, logs):
    log = daemon_log(0, *banner(1), *verdict("a"))
    log += daemon_log(
        60,
        *banner(2, "condor_scheduniv_exec.9.0"),
        "Running in RECOVERY mode... >>>>",
        *verdict("a"),
        *verdict("b"),
    )
    (logs / "x.dagman.out").write_text(log)
    assert rows(load(db, logs), f"select node from {FAILURES} order by 1") == [("a",), ("b",)]


def test_the_lowest_verbosity(db, logs):
    (logs / "x.dagman.out").write_text(daemon_log(3, *banner(), "POST for Node a returned 2"))
    assert rows(load(db, logs), f"select node, exit_code from {FAILURES}") == [("a", 2)]
    (logs / "x.nodes.log").write_text(post_script(5, 2, "a", 2))
    assert count(load(db, logs), FAILURES) == 1


def test_dags_that_fail_alike_in_one_second_stay_apart(db, logs):
    for pid, name in enumerate("abc"):
        (logs / f"{name}.nodes.log").write_text(post_script(-1, 0, "n", 1))
        if name != "a":
            (logs / f"{name}.dagman.out").write_text(
                daemon_log(1, *banner(pid, "condor_dagman"), *verdict("n"))
            )
    assert rows(load(db, logs), f"select parse_filename(dag) from {FAILURES} order by 1") == [
        ("a",),
        ("b",),
        ("c",),
    ]


def test_a_core_dump_is_not_part_of_the_signal(db, logs):
    (logs / "x.dagman.out").write_text(
        daemon_log(0, *banner(), *verdict("a", result="died on signal 139"))
    )
    assert rows(load(db, logs), f"select signal, core_dumped, exit_code from {FAILURES}") == [
        (11, True, None)
    ]


def test_the_story_of_a_run():
    events = parse((CAPTURES / "post-script/home/bio001/cleanup.dag.dagman.out").read_bytes())
    told = [
        e.kind
        for e in events
        if e.kind.startswith("dag_") or e.kind in ("node_retried", "node_failed")
        if e.kind not in ("dag_parsed", "dag_progress")
    ]
    assert told == [
        "dag_started", "dag_nodes_log", "dag_input", "node_retried", "node_failed", "dag_aborting",
        "dag_rescue_written", "dag_exited", "dag_started", "dag_nodes_log", "dag_input",
        "dag_rescue_read", "dag_succeeded", "dag_exited",
    ]  # fmt: skip
    assert [event.exit_code for event in events if event.kind == "dag_exited"] == [1, 0]


def failing_nodes(db, at):
    return {
        (s.labels["owner"], s.labels["node"])
        for s in samples(metrics(db, at))
        if s.name == LAST_FAILURE
    }


def test_the_gauge_shows_nodes_that_failed_for_good_until_they_are_mended(db):
    load(db, CAPTURES / "post-script")
    assert ("bio001", "process") not in failing_nodes(db, "2026-12-25 11:59:31")
    assert ("bio001", "process") in failing_nodes(db, "2026-12-25 11:59:50")
    for_good = "finish leaf noop_post_fails post_missing post_passes_failure_on post_signal pre_fails submit_fails"
    assert failing_nodes(db, "2026-12-25 13:00") == {("cms001", node) for node in for_good.split()}
    assert failing_nodes(db, "2026-12-26 13:00") == set()


def test_without_dagman_out_a_new_submission_shows_the_retry(db, logs):
    again = job_event(0, 6, 5, "Job submitted from host: <192.0.2.5:1>\n    DAG Node: a")
    (logs / "x.nodes.log").write_text(post_script(4, 0, "a", 1) + post_script(5, 0, "b", 1) + again)
    assert rows(load(db, logs), "select node from failed_nodes") == [("b",)]


def test_a_flood_of_failures_is_capped_and_hides_no_other_dag(db, logs):
    for dag in range(60):
        failures = (post_script(dag * 100 + n, 60, f'n{n}"\\{"x" * 300}', 1) for n in range(1, 30))
        (logs / f"{dag}.nodes.log").write_text("".join(failures))
    (logs / "lone.nodes.log").write_text(post_script(9999, 0, "n", 1))
    page = metrics(load(db, logs), "2026-03-02 10:00")
    dags = [sample.labels["dag"] for sample in samples(page) if sample.name == LAST_FAILURE]
    assert len(dags) == NODES_IN_ALL
    assert max(map(dags.count, dags)) <= NODES_PER_DAG
    assert str(logs / "lone") in dags
    assert metric(page, "htcondor_dag_script_failures_total", script="post") == 60 * 29 + 1
    assert metric(page, "htcondor_dag_script_failures_total", script="pre") == 0
