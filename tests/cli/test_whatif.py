"""The replay against real reruns, and the command around it."""

import json
import shlex
from statistics import fmean

import pytest

from poolwatch.answers.period import Period
from poolwatch.answers.whatif.answer import Question
from poolwatch.parsers.errors import ExplainedError
from tests.support import CAPTURES, failure, poolwatch, rows
from tests.support.bills import Site, refusal
from tests.support.findings import findings_ever
from tests.support.pools import source
from tests.support.reruns import errors, inputs_of, load_reruns, real_waits, replayed

OTHERS = "starvation", "scarce-kinds", "preempt-limits", "post-script"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder, zones = tmp_path_factory.mktemp("whatif"), {"preempt-limits": "America/Chicago"}
    others = [
        source(CAPTURES / name, name, "cm.example.org", zones.get(name, "UTC")) for name in OTHERS
    ]
    return Site(load_reruns(folder / "pool.duckdb", *others), folder).set('timezone = "UTC"')


@pytest.fixture(scope="module")
def static(site):
    return inputs_of(site.db, "rerun-11")


def by_group(answer, column, measure="mean_wait_seconds"):
    return {row["acct_group"]: row[column][measure] for row in answer["groups"]}


@pytest.mark.parametrize("pool", ["rerun-11", "rerun-1", "rerun-12", "rerun-2"])
def test_the_replay_predicts_real_reruns(site, pool):
    ours, unchanged = zip(*errors(site.db, pool).values(), strict=True)
    assert fmean(ours) <= min(0.15, fmean(unchanged))


def test_the_actual_figures_are_those_of_history_and_no_change_is_no_change(static):
    answer = replayed(static, Question())
    real = {
        group: total / jobs for group, (jobs, total) in real_waits("rerun-11")["recorded"].items()
    }
    assert by_group(answer, "actual") == pytest.approx(real, abs=1)
    assert all(
        row["proposed"] == row["replayed"] for row in answer["groups"] + answer["submitters"]
    )
    assert by_group(answer, "replayed", "core_hours") == pytest.approx(
        by_group(answer, "actual", "core_hours")
    )
    assert answer == replayed(static, Question())


def test_a_difference_within_the_ranges_is_none(static):
    slight = replayed(static, Question(settings={"PRIORITY_HALFLIFE": "86000"}))
    assert set(by_group(slight, "change").values()) == {0}
    strict = replayed(static, Question(settings={"group_accept_surplus": "FALSE"}))
    assert by_group(strict, "change")["group_cdf"] > 20


def test_jobs_that_a_change_shuts_out_make_a_loss_and_not_a_shorter_wait(static):
    answer = replayed(
        static, Question(settings={"GROUP_ACCEPT_SURPLUS": "false", "GROUP_QUOTA_group_cdf": "0"})
    )
    assert (
        by_group(answer, "proposed", "jobs_never_started")["group_cdf"]
        == real_waits("rerun-11")["recorded"]["group_cdf"][0]
    )
    assert by_group(answer, "change")["group_cdf"] > 100


def test_a_period_starts_with_its_running_jobs_and_its_queue(site):
    [(first,)] = rows(site.db, "select epoch(min(submitted_at)) from jobs where pool = 'rerun-11'")
    period = Period(label="", zone="UTC", before=0, since=first + 80, until=first + 140)
    answer = replayed(inputs_of(site.db, "rerun-11", period), Question())
    [(hours,)] = rows(
        site.db,
        f"select sum(cores * overlap(started_at, ended_at, to_timestamp({period.since}), to_timestamp({period.until}))) / 3600"
        " from runs where pool = 'rerun-11'",
    )
    assert answer["total"]["actual"]["core_hours"] == pytest.approx(hours)
    assert answer["total"]["replayed"]["core_hours"] == pytest.approx(hours, rel=0.1)


def test_a_dags_nodes_follow_their_parents(site):
    inputs = inputs_of(site.db, "post-script")
    jobs, links = inputs["jobs"].to_pylist(), inputs["links"].to_pylist()
    assert links
    assert all(
        jobs[p]["ended_at"] <= jobs[c]["came_at"]
        for link in links
        for p in link["parents"]
        for c in link["children"]
    )


def test_only_a_larger_machine_runs_the_job_that_asked_for_sixteen_cores(site):
    inputs = inputs_of(site.db, "scarce-kinds")

    def core_hours(**changes):
        answer = replayed(inputs, Question(runs=1, **changes))
        return {row["submitter"]: row["proposed"]["core_hours"] for row in answer["submitters"]}

    small, large = core_hours(add=["4:cores=8"]), core_hours(add=["1:cores=64,memory=256G"])
    assert large["student2"] > small["student2"]
    # Its job requires another operating system.
    assert large["grid001"] == 0


def test_what_is_assumed_and_not_modelled_is_said(site):
    answer = replayed(inputs_of(site.db, "preempt-limits"), Question(runs=1))
    assert "Preemption by priority ended 2 runs" in " ".join(answer["not_modelled"])
    assert "no census" in answer["assumptions"][0]
    assert any("_LIMIT is taken to have been" in each for each in answer["assumptions"])


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        (dict(settings={"GROUP_QUOTA_group_csm": "4"}), "no group is named group_csm; the nearest are: group_cms"),
        (dict(settings={"CLAIM_WORK_LIFE": "4"}), "does not know CLAIM_WORK_LIFE; the nearest knobs are: CLAIM_WORKLIFE"),
        (dict(settings={"PREEMPTION_REQUIREMENTS": "true"}), "cannot model PREEMPTION_REQUIREMENTS"),
        (dict(given={"GROUP_ACCEPT_SURPLUS": "perhaps"}), "must be true or false"),
        (dict(settings={"GROUP_QUOTA_DYNAMIC_group_cms": "1.5"}), "a fraction from 0 to 1"),
        (dict(settings={"NEGOTIATOR_INTERVAL": "0"}), "at least 1"),
        (dict(configuration={"GROUP_ACEPT_SURPLUS": "true"}), "the nearest knobs are: GROUP_ACCEPT_SURPLUS"),
        (dict(factors={"group_cms.cms01": "5"}), "the nearest are: group_cms.cms00"),
        (dict(factors={"group_cms.cms001": "nan"}), "takes a number"),
        (dict(remove=["wn4*"]), "no machine is named wn4"),
        (dict(add=["cores=4"]), "--add takes a form like"),
        (dict(resize=["wn01:disk=4"]), "--resize takes cores=64"),
    ],
)  # fmt: skip
def test_a_mistake_is_an_error_that_names_the_nearest(static, asked, words):
    with pytest.raises(ExplainedError, match=words):
        replayed(static, Question(**asked))


def test_a_configuration_is_read_as_htcondor_reads_it_and_checked(site, tmp_path):
    (file := tmp_path / "groups.conf").write_bytes(
        b"\xef\xbb\xbf# Next term\r\nLOG = /var/log\r\nHALF = 12\r\n\r\nGROUP_NAMES = group_cms, \\\r\n group_bio\r\n"
        b"group_quota_group_cms = 2 * $(HALF)\r\nNEGOTIATOR.GROUP_QUOTA_group_bio = 6\r\nPREEMPTION_REQUIREMENTS = true\r\n"
    )
    answer = site.json("whatif", "--pool", "rerun-11", "--runs", 1, "--condor-config", file)
    assert "add up to 30, which exceeds the pool's 24" in answer["problems"][0]
    assert "group_cdf.cdf001 would fall into <none>" in answer["problems"][1]
    assert answer["not_modelled"] == ["Of the configuration: PREEMPTION_REQUIREMENTS."]
    for word in "include", "inc\\\n# and\n  lude":
        file.write_text(f"A = 1\n{word} command : touch {tmp_path}/ran\n")
        refused = refusal(site, "whatif", "--pool", "rerun-11", "--condor-config", file)
        assert "includes others" in refused
    assert not (tmp_path / "ran").exists()


def test_a_configuration_adds_to_the_one_in_force(site, tmp_path):
    (file := tmp_path / "more.conf").write_text(
        "GROUP_NAMES = $(GROUP_NAMES), group_new\nGROUP_QUOTA_group_new = 0\n"
        "GROUP_QUOTA_group_old = 3\nSCHEDD.GROUP_QUOTA_group_bio = 1\n"
    )
    answer = site.json("whatif", "--pool", "rerun-11", "--runs", 2, "--condor-config", file)
    assert by_group(answer, "proposed") == by_group(answer, "replayed")
    problems = " ".join(answer["problems"])
    assert "group_old have no effect" in problems
    assert "SCHEDD.GROUP_QUOTA_group_bio has no effect" in problems
    assert "stays as it was: GROUP_ACCEPT_SURPLUS" in answer["assumptions"][-1]


def test_a_pool_without_groups_is_judged_by_its_submitters(site):
    """Their waits for a GPU and for memory are lost, which the pool's mean hides."""
    asked = Question(given={"CLAIM_PARTITIONABLE_LEFTOVERS": "false"}, runs=3)
    fidelity = replayed(inputs_of(site.db, "scarce-kinds"), asked)["fidelity"]
    assert (fidelity["judged_by"], fidelity["is_far"]) == ("submitters", True)


def test_the_text_leads_with_how_near_the_unchanged_replay_is(site, tmp_path):
    asked = "whatif", "--pool", "rerun-11", "--set", "GROUP_ACCEPT_SURPLUS=false"
    text = " ".join(poolwatch(*asked, "--db", site.db).stdout.split())
    assert text.index("replay is near what happened") < text.index("group_bio loses: mean wait")
    wrong = site.run(*asked, "--given", "NEGOTIATOR_INTERVAL=300").stdout
    assert wrong.splitlines()[2].startswith("The unchanged replay is far from what happened")
    site.run(*asked, "--runs", 2, "--out", tmp_path / "whatif.html")
    assert (tmp_path / "whatif.html").read_text().count("<polyline") == 3
    assert "give --pool" in failure("whatif", "--db", site.db)
    assert "have no job" in refusal(site, *asked, "--week", "2020-W01")


def test_the_commands_that_findings_and_explain_pool_end_with_do_help(site):
    [finding] = (
        f
        for f in findings_ever(site.db)
        if (f["pool"], f["subject"]) == ("starvation", "group_other")
    )
    answer = site.json(*shlex.split(finding["fix"].partition(": poolwatch ")[2]))
    assert by_group(answer, "actual", "core_hours")["group_other"] == 0
    assert by_group(answer, "change", "core_hours")["group_other"] > 0
    [story] = json.loads(site.run("explain", "pool", "scarce-kinds", "--format", "json").stdout)
    answer = site.json(*shlex.split(story["command"])[1:])
    assert answer["total"]["change"]["mean_wait_seconds"] < 0
