"""Findings that must appear, and findings that must not."""

import json
import os
import re
import shutil

import pytest

from poolwatch.answers.worded_query import worded_queries
from poolwatch.reports.findings import findings_text
from tests.support import (
    ANY_PORT,
    AT,
    CAPTURES,
    FAILED_POST_NODES,
    FINISHED,
    PUBLIC,
    ROOT,
    STARTED,
    ZONES,
    count,
    daemon_log,
    failure,
    generated_docs,
    history_ad,
    job_event,
    jobs,
    load,
    metric,
    metrics,
    mostly,
    poolwatch,
    post_script,
)
from tests.support.findings import EXAMPLES, RESERVATIONS, black_hole, findings, subjects

BARE = ["biology@example.org", "physics@example.org"]


def about(found, rule, subject):
    [finding] = (each for each in found if (each["rule"], each["subject"]) == (rule, subject))
    return finding


def misfiled_groups(db):
    found = findings(db)
    assert sorted(subjects(found, "misfiled_submitter")) == sorted(
        [*BARE, "phsyics.cms002@example.org"]
    )
    misspelt = about(found, "misfiled_submitter", "phsyics.cms002@example.org")
    assert "means the group physics" in misspelt["summary"]
    assert "3 jobs and 0.02 core-hours" in misspelt["summary"]
    assert misspelt["fix"].endswith("accounting_group = physics")
    assert "student1" not in json.dumps(found)
    assert subjects(found, "starved_group") == []
    assert metric(metrics(db), "htcondor_misfiled_submitters") == 3


def composed(db):
    found = findings(db)
    assert (sorted(subjects(found, "misfiled_submitter")), subjects(found, "starved_group")) == (
        BARE,
        [],
    )


def starvation(db):
    found = findings(db)
    assert subjects(found, "starved_group") == ["group_cdf", "group_bio", "group_other"]
    assert (
        "group_cms.prod held up to 6 cores above its quota"
        in about(found, "starved_group", "group_cdf")["summary"]
    )
    assert (subjects(found, "unmatched_job"), subjects(found, "misfiled_submitter")) == (
        ["4.0"],
        [],
    )
    assert "group_idle" not in json.dumps(found)
    assert metric(metrics(db), "htcondor_misfiled_submitters") == 0


def post_scripts(db):
    found = findings(db)
    assert sorted(subjects(found, "post_script_failure")) == sorted(set(FAILED_POST_NODES))
    assert subjects(found, "hidden_job_failure") == ["post_hides_failure"]
    for node, phrases in {
        "process": [
            "Permission denied",
            "mended by a later run",
            "cleanup.sh 0",
            "2 times",
            "job itself had succeeded",
            "UID_DOMAIN",
        ],
        "post_flaky": [
            "mended by a retry",
            "SCRIPT DEBUG post_flaky.debug ALL POST post_flaky second.sh flaky 2",
        ],
        "post_missing": ["could not be started"],
        "post_signal": ["signal 9"],
        "post_passes_failure_on": ["only passes on", "job ended with status 7"],
        "submit_fails": ["could not be submitted"],
    }.items():
        finding = about(found, "post_script_failure", node)
        assert [
            phrase for phrase in phrases if phrase not in finding["summary"] + finding["fix"]
        ] == []
    assert "mended" not in about(found, "post_script_failure", "leaf")["summary"]


def reserved_nodes(db):
    found = findings(db, reservations=RESERVATIONS)
    assert subjects(found, "reserved_machine") == ["wn03.example.org"]
    finding = about(found, "reserved_machine", "wn03.example.org")
    assert "4 runs by student1" in finding["summary"]
    assert "grid001" not in json.dumps(finding)
    assert "condor_status wn03.example.org -af:r Start" in finding["fix"]
    assert (
        subjects(findings(db), "reserved_machine") == subjects(found, "reservation_unchecked") == []
    )
    page = metrics(
        db,
        reservations=json.dumps(
            [each | {"attribute": [each["attribute"]]} for each in RESERVATIONS]
        ),
    )
    assert [
        metric(page, "htcondor_reservation_breaches", machines=m) for m in ("wn03.*", "wn01.*")
    ] == [4, 0]


ANSWERS = {
    "misfiled-groups": misfiled_groups, "composed-8.2": composed, "starvation": starvation,
    "post-script": post_scripts, "reserved-nodes": reserved_nodes,
}  # fmt: skip


@pytest.mark.parametrize(
    "way",
    mostly(
        [(name, route) for name in ANSWERS for route in ("load", "kafka")],
        *((name, "load") for name in ANSWERS),
        ("post-script", "kafka"),
    ),
    ids="-".join,
)
def test_known_answers_with_the_logs_gone(db, logs, tmp_path, request, way):
    name, route = way
    shutil.copytree(CAPTURES / name, logs / name, ignore=shutil.ignore_patterns("spool"))
    if route == "load":
        load(db, logs, zone=ZONES[name])
    else:
        topics = request.getfixturevalue("topics")
        poolwatch(
            "ship",
            logs,
            *topics,
            "--state",
            tmp_path / "state",
            "--timezone",
            ZONES[name],
            "--once",
            "--send-script-output",
        )
    shutil.rmtree(logs)
    if route == "kafka":
        poolwatch("consume", *topics, "--db", db, "--once")
    ANSWERS[name](db)


def test_ship_keeps_script_output_to_itself_unless_told(db, tmp_path, topics):
    poolwatch(
        "ship",
        CAPTURES / "post-script/home/bio001",
        *topics,
        "--state",
        tmp_path / "state",
        "--once",
    )
    poolwatch("consume", *topics, "--db", db, "--once")
    assert count(db, "raw_dagman where text like '%denied%'") == 0
    assert "--send-script-output" in about(findings(db), "post_script_failure", "process")["fix"]


def test_a_failed_post_script_is_found_though_no_log_names_its_dag(db, logs):
    (logs / "job.log").write_text(jobs(1) + post_script(1, 5, "fit", 1) + jobs(9))
    assert subjects(findings(load(db, logs)), "post_script_failure") == ["fit"]


@pytest.mark.parametrize("trick", ["outside", "fifo", "another owner"])
def test_a_debug_file_is_guarded_like_a_log(db, logs, tmp_path, trick):
    shutil.copytree(CAPTURES / "post-script/home/bio001", logs, dirs_exist_ok=True)
    debug = logs / "cleanup.debug"
    if trick == "outside":
        debug.symlink_to(debug.rename(tmp_path / "secret"))
    elif trick == "fifo":
        debug.unlink()
        os.mkfifo(debug)
    elif os.geteuid() == 0:
        os.chown(debug, 1, 1)
    else:
        pytest.skip("only root can give files away")
    assert count(load(db, logs), "raw_dagman where kind = 'script_detail' and text is null") == 2


def test_who_is_misfiled_and_who_is_not(db, logs):
    turns = [
        f"Group {name} - skipping, zero slots allocated"
        for name in ("group_cms", "physics", "physics.hep")
    ]
    fine = "ana", "ana.lopez", "physics.ana", "physics.ana.lopez", "PHYSICS.hep.ana"
    wrong = "physics.hep", "cms.ana", "physics.hpe.ana"
    asking = [f"Negotiating with {name}@x at {AT}" for name in (*fine, *wrong)]
    (logs / "NegotiatorLog").write_text(daemon_log(0, STARTED, *turns, *asking, FINISHED))
    (logs / "history").write_text(history_ad(1, 0, 1, 2, AccountingGroup='"chemistry.ana"'))
    found = [each for each in findings(load(db, logs)) if each["rule"] == "misfiled_submitter"]
    assert {each["subject"]: each["acct_group"] for each in found} == {
        "physics.hep@x": "physics.hep", "cms.ana@x": "group_cms", "physics.hpe.ana@x": "physics.hep", "chemistry.ana@x": None,
    }  # fmt: skip


def test_reservations_by_owner_by_several_attributes_and_by_one_never_logged(db):
    load(db, CAPTURES / "reserved-nodes")

    def breached(**reservation):
        found = findings(db, reservations=[{"machines": "WN01.*"} | reservation])
        return subjects(found, "reserved_machine") + subjects(found, "reservation_unchecked")

    assert breached(attribute="owner", values=["bio001"]) == []
    assert breached(attribute="owner", values=["bio002"]) == ["wn01.example.org"]
    assert breached(attribute=["NordugridQueue", "job_group"], values=["gridAMD", "acme"]) == []
    assert breached(attribute="Project", values=["x"]) == ["Project"]


def test_no_machine_is_blamed_when_jobs_fail_everywhere(tmp_path):
    assert subjects(findings(black_hole(tmp_path, failing_elsewhere=True)), "failing_machine") == []


@pytest.mark.parametrize("name", ["verbose-new-year", "accounting", "endings", "autumn-recovery"])
def test_healthy_parts_of_other_pools_draw_no_findings(db, name):
    found = findings(load(db, CAPTURES / name, zone=ZONES[name]))
    assert not {each["rule"] for each in found} & {
        "wrong_zone",
        "misfiled_submitter",
        "failing_machine",
        "gap",
    }
    assert subjects(found, "unmatched_job") == ["1.0"] * (name == "autumn-recovery")


def test_every_rule_has_an_example_and_the_readme_shows_a_true_one():
    assert set(EXAMPLES) == {rule.name for rule in worded_queries("rules")}
    shown = re.findall(r"```text\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[-1]
    examples = (generated_docs.DOCS / "troubleshooting.md").read_text()
    assert " ".join(shown.split()[1:]) in " ".join(examples.split())


def test_a_flood_makes_a_page_of_text_and_all_of_it_in_json(db, logs):
    (logs / "x.nodes.log").write_text(
        "".join(post_script(n, 0, f"n{n}\x1b[2J", 1) for n in range(1, 1001))
    )
    text = poolwatch("doctor", "--db", load(db, logs)).stdout
    assert len(text.splitlines()) <= 40
    assert "1,002 findings" in text
    assert "\x1b" not in text
    done = poolwatch("doctor", "--db", db, "--format", "json", "--fail-on-findings", check=False)
    assert (len(subjects(json.loads(done.stdout), "post_script_failure")), done.returncode) == (
        1000,
        3,
    )
    assert (
        poolwatch("doctor", "--db", db, "--week", "2020-W01", "--format", "json").stdout == "[]\n"
    )
    assert list(findings_text([])) == []


@pytest.fixture(scope="module")
def pools(tmp_path_factory):
    db = tmp_path_factory.mktemp("pools") / "db"
    for name in "starvation", "post-script":
        load(db, CAPTURES / name, pool=name)
    return db


@pytest.mark.parametrize(
    ("arguments", "in_order"),
    [
        (["job", "2.0", "--pool", "starvation"], ["It waited 100 s", "Submit", "Rejected 2.0", "Matched 2.0", "Execute on slot1", "cdf001's, in group_cdf"]),
        (["job", "4.0", "--pool", "starvation"], ["Rejected", "was removed", "rejected it 9 times"]),
        (["user", "cdf001"], ["has had 2 jobs", "Submit", "Matched", "JobTerminated"]),
        (["group", "GROUP_CDF"], ["starved for 100 s", "starved, pool_full", "Matched"]),
        (["job", "15.0"], ["then its node's POST script failed", "POST Script of node process"]),
        (["machine", "wn02"], ["wn02.example.org had", "Matched", "of cms001 starts"]),
        (["dag", "cleanup.dag"], ["cleanup.dag succeeded", "Permission denied", "rescue written", "rescue read", "dag succeeded"]),
    ],
)  # fmt: skip
def test_explain(pools, arguments, in_order):
    text = " ".join(poolwatch("explain", *arguments, "--db", pools).stdout.split())
    assert re.search(".*".join(map(re.escape, in_order)), text), text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (
            ["job", "2.0"],
            "which job 2.0? Give one of: --pool post-script --schedd ap1; --pool starvation --schedd ap1",
        ),
        (["job", "19.7"], "the nearest are: 19.0"),
        (["user", "cdf01"], "the nearest are: cdf001"),
        (["dag", "clean.dag"], "the nearest are: cleanup.dag"),
    ],
)
def test_explain_asks_and_suggests(pools, arguments, cause):
    assert cause in failure("explain", *arguments, "--db", pools)


def test_explain_through_a_service_sends_no_control_codes(db, logs, start):
    (logs / "jobs.log").write_text(
        jobs(1) + job_event(9, 1, 5, "Job was aborted.\n\t\x1b]0;owned\x07\x9b2J")
    )
    load(db, logs)
    assert start("run", logs, "--db", db, "--schedd", "ap1", *ANY_PORT).url
    text = poolwatch("explain", "job", "1.0", "--db", db).stdout
    assert text.count(r"\x1b]0;owned\x07\x9b2J") == 2


def test_the_report_lists_the_main_findings(pools):
    page = poolwatch("report", "--db", pools, "--week", "2026-W52").stdout
    assert "<b>Starving groups (3).</b> group_cdf starved" in page
    assert "POST scripts that failed (9)" in page


def test_explain_knows_what_doctor_knows(db, tmp_path):
    load(load(db, CAPTURES / "misfiled-groups", pool="a"), CAPTURES / "reserved-nodes", pool="b")
    (config := tmp_path / "site.toml").write_text(
        '[[reservations]]\nmachines = "wn03.*"\nattribute = "NordugridQueue"\nvalues = ["gridAMD"]'
    )
    for arguments, expected in (
        (["group", "physics"], "physics@example.org probably mean this group and miss it"),
        (["user", "cms001"], "ask for the group physics and do not get it"),
        (["machine", "wn03"], "which 4 runs did not meet"),
    ):
        text = poolwatch("explain", *arguments, "--db", db, "--config", config).stdout
        assert expected in " ".join(text.split())


@pytest.mark.skipif(not PUBLIC.exists(), reason="the public logs are absent")
def test_doctor_on_other_peoples_logs(db):
    text = poolwatch(
        "doctor", "--db", load(db, PUBLIC), "--from", "2000-01-01", "--to", "2099-01-01", "--all"
    ).stdout
    assert "POST script of node finalJob" in text
    assert "None" not in text
