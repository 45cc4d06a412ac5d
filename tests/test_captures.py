"""The recorded pools' known answers, by every route into the database."""

import json
import shutil
import tempfile
from functools import cache
from pathlib import Path

import pytest

from poolwatch.parsers.core.signs import HEAD_BYTES
from poolwatch.parsers.recognise import recognise
from tests.support import (
    CAPTURES,
    FAILED_POST_NODES,
    TRUTH,
    ZONES,
    contents,
    count,
    eventually,
    load,
    metric,
    metrics,
    mostly,
    poolwatch,
    rows,
    site,
    utc,
)
from tests.support.driving import load_in_turn

# Cycles, matches, rejections, and job events without code 8: from log/, and with home/ as well.
# Those of autumn-recovery are what grep counts in its files.
COUNTS = {
    "starvation": (25, 3, 19, 136, 136),
    "misfiled-groups": (12, 8, 28, 109, 109),
    "post-script": (10, 4, 3, 168, 184),
    "reserved-nodes": (14, 6, 15, 180, 180),
    "accounting": (13, 10, 16, 172, 172),
    "verbose-new-year": (18, 6, 10, 84, 84),
    "autumn-recovery": (18, 3, 19, 62, 69),
    "composed-8.2": (3, 0, 6, 0, 0),
}
FAILED_POST = "select node from script_runs where script = 'post' and failed order by node"

every_capture = pytest.mark.parametrize("name", COUNTS)
some_captures = pytest.mark.parametrize("name", mostly(COUNTS, "starvation", "post-script"))


def folders(name):
    return [path for path in (CAPTURES / name / "log", CAPTURES / name / "home") if path.exists()]


@cache
def whole(name):
    with tempfile.TemporaryDirectory() as folder:
        return contents(load(Path(folder, "whole.duckdb"), *folders(name), zone=ZONES[name]))


def counts(db):
    return tuple(
        count(db, view)
        for view in ("cycles", "matches", "rejections", "job_events where code != 8")
    )


def all_counts(name):
    return *COUNTS[name][:3], COUNTS[name][4]


def check_answers(db, name):
    assert counts(db) == all_counts(name)
    assert count(db, "unparsed") == count(db, "gaps") == 0
    assert count(db, "events where guessed is not null") == 0
    if check := {"starvation": check_starvation, "post-script": check_post_scripts}.get(name):
        check(db)


def check_starvation(db):
    def at(time):
        return utc(f"2026-12-25 {time}")

    columns = "acct_group, cause, started_at, ended_at, seconds"
    assert rows(db, f"select {columns} from starvation where seconds >= 60 order by 1") == [
        ("group_bio", "no_match", at("11:46:54"), None, 80),
        ("group_cdf", "pool_full", at("11:44:49"), at("11:46:29"), 100),
        ("group_other", "no_quota", at("11:44:49"), None, 205),
    ]
    page, name = metrics(db), "htcondor_group_starvation_seconds"
    assert metric(page, name, group="group_other") == 205
    assert metric(page, name, group="group_bio") == 80
    assert metric(page, name, group="group_cdf") == 0
    assert metric(page, name) == 285
    assert metric(metrics(db, at="2026-12-25 11:46:00"), name, group="group_cdf") == 70
    assert (
        count(db, "group_cycles where starved and acct_group in ('group_idle', 'group_cms')") == 0
    )


def check_post_scripts(db):
    assert [node for (node,) in rows(db, FAILED_POST)] == FAILED_POST_NODES
    assert rows(db, "select node, signal from script_runs where signal > 0") == [("post_signal", 9)]
    assert rows(db, "select node from script_runs where script = 'pre' and failed") == [
        ("pre_fails",)
    ]
    unfailing = "select node, failed from script_runs where node in ('post_deferred', 'pre_skips')"
    assert sorted(rows(db, unfailing)) == [("post_deferred", False), ("pre_skips", False)]
    page = metrics(db)
    assert metric(page, "htcondor_dag_script_failures_total", script="post") == 10
    assert metric(page, "htcondor_dag_script_failures_total", script="pre") == 1


@some_captures
def test_load_twice(db, name):
    for _ in range(2):
        poolwatch("load", *folders(name), "--db", db, "--timezone", ZONES[name])
    check_answers(db, name)


@every_capture
def test_a_copy_adds_nothing(db, logs, name):
    before = contents(load(db, CAPTURES / name / "log", zone=ZONES[name]))
    assert counts(db) == COUNTS[name][:4]
    shutil.copytree(CAPTURES / name / "log", logs / "copy")
    assert contents(load(db, logs, zone=ZONES[name])) == before


@every_capture
@pytest.mark.parametrize("backwards", mostly([False, True], True))
def test_one_file_at_a_time(db, name, backwards):
    files = sorted(path for folder in folders(name) for path in folder.rglob("*") if path.is_file())
    logs = [path for path in files if recognise(path.read_bytes()[:HEAD_BYTES], path.name, None)]
    # Each load costs a refresh, so the other captures derive only once, at the end.
    load_in_turn(
        db, logs[::-1] if backwards else logs, site(ZONES[name]), derives_each=name == "post-script"
    )
    check_answers(db, name)
    assert contents(db) == whole(name)


@some_captures
def test_run(db, start, name):
    arguments = "--db", db, "--timezone", ZONES[name], "--listen", "127.0.0.1:0"
    service = start("run", *folders(name), *arguments)
    eventually(lambda: counts(db), all_counts(name))
    eventually(lambda: service.metric("poolwatch_bytes_behind"), 0)
    check_answers(db, name)
    assert metrics(db) in service.get("/metrics")[1]
    service.stop()


@some_captures
def test_ship_twice_then_consume(db, tmp_path, topics, name):
    for state, paths in ("first", folders(name)), ("second", folders(name)[::-1]):
        flags = "--timezone", ZONES[name], "--schedd", "ap1", "--state", tmp_path / state
        poolwatch("ship", *paths, *topics, *flags, "--once", "--send-script-output")
    poolwatch("consume", *topics, "--db", db, "--once")
    check_answers(db, name)
    assert contents(db) == whole(name)


@pytest.mark.parametrize(("suffix", "failures"), [("nodes.log", 8), ("dagman.out", 10)])
def test_either_dag_log_alone(db, suffix, failures):
    assert len(rows(load(db, CAPTURES / f"post-script/home/*/*.{suffix}"), FAILED_POST)) == failures


def test_a_recovery_repeats_no_failure(db):
    load(db, CAPTURES / "autumn-recovery", zone="Europe/Berlin")
    query = "select node, exit_code, retried from script_runs where failed order by time, node"
    assert rows(db, query) == [
        ("noop", 6, False),
        ("early", 3, True),
        ("early", 3, False),
        ("late", 4, False),
    ]


@pytest.mark.parametrize("name", [name for name in COUNTS if name != "composed-8.2"])
def test_submit_times_are_those_of_condor_history(db, name):
    load(db, *folders(name), zone=ZONES[name])
    query = (
        "select cluster_id, proc_id, epoch(time) from job_events where code = 0 and cluster_id > 0"
    )
    submitted = {(cluster, proc): time for cluster, proc, time in rows(db, query)}
    history = map(json.loads, (TRUTH / name / "history.jsonl").read_text().splitlines())
    queued = {(ad["ClusterId"], ad["ProcId"]): ad["QDate"] for ad in history}
    assert submitted == pytest.approx(queued, abs=1)


def test_lines_split_by_rotation_are_joined_across_the_repeated_hour(db):
    load(db, CAPTURES / "autumn-recovery", zone="Europe/Berlin")
    assert rows(db, "select distinct reason from rejections") == [("no match found",)]
    # Sixteen groups are configured, and the root is one more.
    assert count(db, "group_cycles where quota_cores is not null") == 18 * 17
    assert (
        count(db, "cycles where ended_at - started_at > interval 2 seconds or ended_at is null")
        == 0
    )
    # This NegotiatorLog has no D_MATCH, so the cause can only have come from MatchLog.
    assert rows(db, "select acct_group, cause from starvation where seconds > 60") == [
        ("group_bio", "no_match")
    ]
    assert rows(db, "select sum(matches)::int, sum(rejections)::int from cycles") == [(3, 19)]


def test_before_the_quota_table_starvation_is_unknown(db):
    load(db, CAPTURES / "composed-8.2")
    assert rows(
        db, "select distinct acct_group, starved, waiting, used_cores from group_cycles order by 1"
    ) == [
        ("<none>", None, True, 128),
        ("biology", None, False, 0),
        ("physics", None, False, 0),
    ]
    assert count(db, "starvation") == 0


def test_submitters_get_the_group_that_the_negotiator_gave(db):
    load(db, CAPTURES / "misfiled-groups")
    query = "select acct_group, submitter from matches union select acct_group, submitter from rejections"
    assert {group for group, _ in rows(db, query)} == {"<none>"}
    assert "phsyics.cms002@example.org" in {submitter for _, submitter in rows(db, query)}


def test_preemptions(db):
    load(db, CAPTURES / "verbose-new-year", zone="Europe/Berlin")
    assert (
        rows(db, "select acct_group, machine, victim from matches where preempted")
        == [("group_bio", "wn01.example.org", "group_cms.cms001@example.org")] * 2
    )


def test_every_event_can_be_traced_to_its_line(db):
    load(db, CAPTURES / "accounting", zone="America/Chicago")
    for query, beginning in (
        ("select source, source_offset from matches", b"12/2"),
        ("select source, source_offset from job_events where code = 5", b"005 ("),
    ):
        for source, offset in rows(db, query):
            with open(source, "rb") as file:
                file.seek(offset)
                line = file.readline()
            assert line.startswith(beginning)
            assert b"Matched" in line or b"Job terminated" in line
