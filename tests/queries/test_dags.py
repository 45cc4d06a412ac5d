"""How far a DAG is, what failed, and its critical path. The counts are DAGMan's own."""

import json
import shutil

import pytest

from poolwatch.answers.requests import ExplainRequest
from tests.support import CAPTURES, DATA, count, daemon_log, load_apart, metric, metrics, rows
from tests.support.asking import ask
from tests.support.findings import findings_ever
from tests.support.pools import source, written

VERSIONS = "23.9", "25.14"
KINDS = "job-kinds", "job-kinds-25"
START = "** condor_dagman (CONDOR_DAGMAN) STARTING UP", "** PID = 7"
EXIT = "**** condor_dagman (condor_DAGMAN) pid 7 EXITING WITH STATUS {}".format


def parsed(nodes, done=0):
    return f"Dag contains {nodes} total nodes", f"Number of pre-completed nodes: {done}"


def submits(node):
    return f"Submitting HTCondor Node {node} job(s)...", "\tassigned HTCondor ID (5.0.0)"


A_FAILS = *submits("a"), "Node a job proc (5.0.0) failed with status 3."
A_THEN_B = "JOB a x\nJOB b x\nPARENT a CHILD b\n"
# A DAG file, the lines of its run so far, and the status of each node.
COMPOSED = {
    "has_failed": (A_THEN_B, (*parsed(2), *A_FAILS), {"a": "failed", "b": "futile"}),
    "retrying": (A_THEN_B, (*parsed(2), *A_FAILS, "Retrying node a (retry #1 of 1)..."), {"a": "queued", "b": "unready"}),
    "post_runs": (A_THEN_B, (*parsed(2), *A_FAILS, "Running POST script of Node a..."), {"a": "running", "b": "unready"}),
    "weak": (A_THEN_B.replace("PARENT", "WEAK PARENT"), (*parsed(2), *A_FAILS), {"a": "failed", "b": "unready"}),
    "edited_since": (A_THEN_B, (*parsed(5), *A_FAILS), {"a": "failed"}),
    "rescue_file_gone": (A_THEN_B, ("USING RESCUE DAG w.dag.rescue001", *parsed(2, 1), *submits("b")), {"b": "queued"}),
    "cycle": (A_THEN_B + "PARENT b CHILD a\n", (*parsed(2), *A_FAILS, EXIT(1)), {"a": "failed", "b": "futile"}),
    "splices_itself": ("JOB a x\nSPLICE s w.dag\nSPLICE t w.dag\n", (*parsed(1), *submits("a")), {"a": "queued"}),
}  # fmt: skip


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dags")
    (alone := folder / "alone").mkdir()
    for name in "diamond", "doomed":
        shutil.copy(CAPTURES / f"job-kinds/home/bio002/{name}.dag.dagman.out", alone)
    killed = daemon_log(0, *START) + daemon_log(60, *START, EXIT(0))
    sources = [
        *(source(CAPTURES / name / "home/bio002", name) for name in KINDS),
        *(source(DATA / "dag-endings" / name, name) for name in VERSIONS),
        *(source(DATA / "cases" / name, name) for name in ("dag-job-node-fails", "dag-end-no-start")),
        source(CAPTURES / "post-script/home", "post-script"),
        source(CAPTURES / "autumn-recovery/home/cms001", "recovered", zone="Europe/Berlin"),
        source(alone, "alone"),
        source(DATA / "dag-throttled", "throttled"),
        written(folder, "killed", {"w.dag.dagman.out": killed}),
        *(
            written(folder, name, {"w.dag": dag, "w.dag.dagman.out": daemon_log(0, *START, *lines)})
            for name, (dag, lines, _) in COMPOSED.items()
        ),
    ]  # fmt: skip
    return load_apart(folder / "db", sources)


def by_dag(db, view, columns, order):
    found = {}
    query = f"select pool, parse_filename(dag), {columns} from {view} order by {order}"
    for pool, dag, *row in rows(db, query):
        found.setdefault((pool, dag.removesuffix(".dag")), []).append(tuple(row))
    return found


@pytest.fixture(scope="module")
def dags(db):
    return by_dag(db, "dags", "status, nodes, done, failed, futile", "started_at")


@pytest.fixture(scope="module")
def nodes(db):
    """Gives a column by node. Of a DAG that ran twice, it is of the later run."""
    runs = "(select dag_run_id, started_at as run_started_at from dags)"
    found = by_dag(
        db, f"dag_nodes as n join {runs} using (dag_run_id)", "node, n", "run_started_at"
    )
    return lambda pool, dag, column: {node: row[column] for node, row in found[pool, dag]}


def having(values, wanted=True):
    return {node for node, value in values.items() if value == wanted}


@pytest.mark.parametrize("pool", KINDS)
def test_a_dag_that_fails_and_one_that_succeeds(dags, nodes, pool):
    assert dags[pool, "diamond"] == [("succeeded", 4, 4, 0, 0)]
    assert dags[pool, "doomed"] == [("failed", 4, 2, 1, 1)]
    assert nodes(pool, "doomed", "status") == dict(
        prep="done", fit="failed", side="done", plot="futile"
    )
    assert nodes(pool, "doomed", "attempts") == dict(prep=1, fit=3, side=1, plot=0)
    assert having(nodes(pool, "diamond", "critical")) == {"split", "slow", "merge"}
    assert nodes(pool, "diamond", "running_seconds") == dict(split=5, fast=5, slow=40, merge=5)


@pytest.mark.parametrize("pool", VERSIONS)
def test_each_way_to_end(dags, pool):
    assert {dag: runs[0][0] for (own, dag), runs in dags.items() if own == pool} == {
        "aborted": "failed", "forgiven": "succeeded", "garbled": "failed", "going": "running",
        "held": "removed", "joined": "failed", "removed": "removed", "spliced": "succeeded",
    }  # fmt: skip


@pytest.mark.parametrize("pool", VERSIONS)
def test_only_descendants_of_a_failure_are_futile(nodes, pool):
    assert nodes(pool, "joined", "status") == dict(
        a="done", b="failed", c="futile", d="futile", e="futile", f="done"
    )
    assert nodes(pool, "going", "status") == dict(a="done", b="running", c="unready")
    assert nodes(pool, "forgiven", "status") == dict(a="failed", b="futile", last="done")
    assert nodes(pool, "aborted", "failed_in") == dict(a="job", b="dag", c=None)
    assert nodes(pool, "aborted", "status")["c"] == "unready"


@pytest.mark.parametrize("pool", VERSIONS)
def test_the_critical_path_leads_through_a_splice(nodes, pool):
    critical = having(nodes(pool, "spliced", "critical"))
    assert critical - {"b", "c"} == {"a", "s+x", "s+y"}
    assert len(critical) == 4
    assert set(nodes(pool, "spliced", "status").values()) == {"done"}
    assert set(nodes(pool, "going", "critical").values()) == {None}


def test_what_failed_in_each_node(dags, nodes):
    assert dags["post-script", "outcomes"] == [("failed", 14, 5, 9, 0)]
    failed_in = nodes("post-script", "outcomes", "failed_in")
    assert {part: having(failed_in, part) for part in ("job", "script", "submission")} == {
        "job": {"no_script", "inner", "post_passes_failure_on"},
        "script": {"pre_fails", "post_signal", "post_missing", "noop_post_fails", "finish"},
        "submission": {"submit_fails"},
    }
    assert len(having(nodes("post-script", "outcomes", "status"), "done")) == 5


def test_procs_that_run_side_by_side_count_once(nodes):
    assert nodes("post-script", "outcomes", "running_seconds")["post_ok"] == 2


def test_a_rescue_is_a_new_run_and_a_recovery_is_not(dags, nodes):
    assert dags["post-script", "cleanup"] == [("failed", 3, 1, 1, 1), ("succeeded", 3, 3, 0, 0)]
    assert nodes("post-script", "cleanup", "attempts") == dict(download=0, process=1, metrics=1)
    assert set(nodes("post-script", "cleanup", "status").values()) == {"done"}
    assert dags["recovered", "flow"] == [("failed", 4, 1, 3, 0)]
    assert nodes("recovered", "flow", "attempts") == dict(early=2, noop=1, good=1, late=1)


def test_what_the_logs_do_not_show_is_unknown(dags, nodes):
    assert [run[0] for run in dags["killed", "w"]] == [None, "succeeded"]
    assert dags["dag-end-no-start", "fit"] == [("failed", None, None, None, None)]
    for column in "critical", "running_seconds":
        assert set(nodes("alone", "diamond", column).values()) == {None}
    assert nodes("alone", "doomed", "status")["plot"] == "futile"


@pytest.mark.parametrize("pool", COMPOSED)
def test_a_run_in_progress(nodes, pool):
    assert nodes(pool, "w", "status") == COMPOSED[pool][2]


def test_doctor_names_dags_that_failed_and_were_not_submitted_again(db):
    found = {
        (each["pool"], each["subject"].rpartition("/")[2]): each["summary"]
        for each in findings_ever(db)
        if each["rule"] == "failed_dag"
    }
    assert {dag for pool, dag in found if pool == "post-script"} == {"outcomes.dag", "inner.dag"}
    assert {dag for pool, dag in found if pool == "25.14"} == {
        "aborted.dag", "garbled.dag", "joined.dag"
    }  # fmt: skip
    assert (
        "Node fit failed: its job exited with status 3." in found["dag-job-node-fails", "fit.dag"]
    )
    assert "So c, d and e can never run." in found["25.14", "joined.dag"]
    assert "could not parse" in found["23.9", "garbled.dag"]


@pytest.mark.parametrize(
    ("at", "failed"),
    [("2026-12-26 01:35:50", 0), ("2026-12-26 01:36:00", 1), ("2026-12-27 01:36:00", 0)],
)
def test_the_metric_counts_a_failure_for_a_day(db, at, failed):
    assert metric(metrics(db, at=at), "htcondor_failed_dags", pool="job-kinds") == failed


@pytest.mark.parametrize(
    ("pool", "dag", "verdict"),
    [
        ("job-kinds", "job-kinds/home/bio002/doomed.dag", "doomed.dag failed after 59 s, with 2 of 4 nodes done. Node fit failed 3 times, last because its job exited with status 1, so plot can never run."),
        ("job-kinds", "job-kinds/home/bio002/diamond.dag", "diamond.dag succeeded after 61 s. Its critical path was split, slow and merge, whose jobs ran for 50 s and waited for 3 s."),
        ("23.9", "23.9/going.dag", "going.dag has not ended, with 1 of 3 nodes done. Node b is running."),
        ("23.9", "23.9/removed.dag", "removed.dag was removed after 48 s, with 1 of 3 nodes done."),
        ("dag-end-no-start", "dag-end-no-start/fit.dag", "fit.dag failed, and ended with status 1."),
    ],
)  # fmt: skip
def test_the_verdict(db, pool, dag, verdict):
    [story] = json.loads(b"".join(ask(db, ExplainRequest(what="dag", name=dag, pool=pool))))
    assert " ".join(story["verdict"].split()) == verdict


def test_a_wide_dag_is_told_in_events_that_each_fit_a_message(tmp_path):
    names = [f"{'long' * 50}{n}" for n in range(6000)]
    dag = "".join(f"JOB {name} x\n" for name in ("a", *names)) + f"PARENT a CHILD {' '.join(names)}"
    log = daemon_log(0, *START, *parsed(6001), *A_FAILS)
    db = load_apart(
        tmp_path / "db", [written(tmp_path, "p", {"w.dag": dag, "w.dag.dagman.out": log})]
    )
    assert count(db, "dag_nodes where status = 'futile'") == 6000
    assert count(db, "dagman_events where length(concat(text, parents, children)) > 200_000") == 0


def test_a_throttle_that_held_nodes_back_is_named_and_no_other(db):
    [story] = json.loads(b"".join(ask(db, ExplainRequest(what="dag", name="narrow.dag"))))
    assert story["verdict"].endswith("were ready, because of its -MaxJobs limit (1).")
