"""The DAGs that the EventLog names are followed, and users' paths pull in nothing else."""

import os
import shutil

import pytest

from poolwatch.ingest.follow.follower import Options
from tests.support import (
    CAPTURES,
    ME,
    STARTED,
    append,
    as_root,
    count,
    daemon_log,
    event_log_header,
    eventually,
    jobs,
    load,
    naming,
    post_script,
    rows,
    without_privilege,
)


@pytest.fixture
def home(tmp_path):
    folder = tmp_path / "home"
    folder.mkdir()
    return folder


def test_a_named_dag_is_followed_and_still_is_after_a_restart(db, logs, home, follow):
    shutil.copytree(CAPTURES / "post-script/home/cms001", home / "ana")
    (logs / "EventLog").write_text(event_log_header(1))
    follower = follow(logs, "--dag-root", home)
    append(logs / "EventLog", naming(f"{home}/ana/./inner.dag.nodes.log"))
    failed = "select node, origin from script_runs where failed order by 1"
    eventually(lambda: rows(db, failed), [("leaf", "dagman_out")])
    with follower.down():
        append(home / "ana/inner.dag.nodes.log", post_script(99, 0, "later", 1))
    eventually(lambda: rows(db, failed), [("later", "nodes_log"), ("leaf", "dagman_out")])


def test_a_private_dag_is_counted_and_named_until_it_can_be_read(db, logs, home, follow):
    (nodes_log := home / "x.dag.nodes.log").write_text(post_script(1, 0, "a", 1))
    (logs / "EventLog").write_text(event_log_header(1) + naming(nodes_log))
    (logs / "jobs.log").write_text(jobs(5))
    for path in nodes_log, logs / "jobs.log":
        path.chmod(0)
    follower = follow(logs, "--dag-root", home, wrapper=without_privilege())
    denied = [(str(nodes_log), "x.dag.nodes.log: Permission denied")]
    eventually(lambda: rows(db, "select nodes_log, reason from unreadable_dags"), denied)
    assert (
        follower.metric("poolwatch_unreadable_dags")
        == follower.metric("poolwatch_unreadable_files")
        == 1
    )
    assert follower.metric("poolwatch_unreadable_dag", dag=str(home / "x.dag"), owner=ME) == 1
    assert str(home / "x.dag") in follower.output
    for path in nodes_log, logs / "jobs.log":
        path.chmod(0o644)
    eventually(
        lambda: (
            count(db, "script_runs"),
            count(db, "unreadable_dags"),
            count(db, "job_events where code = 0"),
        ),
        (1, 0, 1),
    )
    assert (
        follower.metric("poolwatch_unreadable_dags")
        == follower.metric("poolwatch_unreadable_files")
        == 0
    )


def test_crafted_paths(db, logs, home, tmp_path):
    (outside := tmp_path / "secret.nodes.log").write_text(jobs(7))
    (home / "mine.nodes.log").write_text(jobs(8))
    (home / "link.nodes.log").symlink_to(outside)
    (home / "folder").symlink_to(tmp_path)
    (home / "loop.nodes.log").symlink_to("loop.nodes.log")
    os.mkfifo(home / "fifo.nodes.log")
    cases = {
        (home / "link.nodes.log", ME): "outside dag_roots",
        (home / "folder/secret.nodes.log", ME): "outside dag_roots",
        (f"{home}/../secret.nodes.log", ME): "outside dag_roots",
        ("relative.nodes.log", ME): "outside dag_roots",
        (home / "fifo.nodes.log", ME): "not a regular file",
        (home / "loop.nodes.log", ME): "symbolic links",
        (home / "absent.nodes.log", ME): "No such file",
        (home / ("x" * 5000), ME): "too long",
        (home / "mine.nodes.log", "daemon"): f"belongs to {ME}, not to daemon",
        (home / "mine.nodes.log", "no-such-user"): "not to no-such-user",
        (home / "mine.nodes.log", None): "add Owner",
    }
    (logs / "EventLog").write_text(event_log_header(1) + "".join(naming(*case) for case in cases))
    load(db, logs, options=Options(dag_roots=[home]))
    assert count(db, "job_events where code = 0") == 0
    reasons = {
        (path, owner): why
        for path, owner, why in rows(db, "select nodes_log, owner, reason from unreadable_dags")
    }
    for (path, owner), expected in cases.items():
        assert expected in reasons[os.path.normpath(path), owner]


def test_naming_anothers_dag_does_not_hide_it(db, logs, home):
    (home / "x.nodes.log").write_text(jobs(8))
    names = naming(home / "x.nodes.log", "daemon") + naming(home / "x.nodes.log", ME, cluster=2)
    (logs / "EventLog").write_text(
        event_log_header(1) + names + naming(home / "x.nodes.log", "bin", cluster=3)
    )
    assert (
        count(load(db, logs, options=Options(dag_roots=[home])), "job_events where code = 0") == 1
    )


def test_only_the_event_log_names_dags_and_a_dag_cannot_speak_for_the_pool(db, logs, home):
    (home / "a.nodes.log").write_text(jobs(8))
    (home / "b.nodes.log").write_text(event_log_header(1) + naming(home / "a.nodes.log"))
    (home / "b.dagman.out").write_text(daemon_log(0, STARTED))
    (logs / "jobs.log").write_text(naming(home / "a.nodes.log"))
    (logs / "EventLog").write_text(event_log_header(2) + naming(home / "b.nodes.log", cluster=2))
    load(db, logs, options=Options(dag_roots=[home]))
    assert count(db, "job_events where code = 0") == count(db, "cycles") == 0
    assert rows(db, "select distinct origin from raw_jobs where source like '%b.nodes.log'") == [
        ("user_log",)
    ]


@as_root
def test_among_users_folders_links_and_pool_wide_logs_are_not_trusted(db, home, tmp_path):
    (tmp_path / "secret.log").write_text(jobs(7))
    (home / "link.log").symlink_to(tmp_path / "secret.log")
    (home / "NegotiatorLog").write_text(daemon_log(0, STARTED))
    (home / "EventLog").write_text(event_log_header(1) + jobs(1))
    for path in home.iterdir():
        os.chown(path, 12345, 12345, follow_symlinks=False)
    assert rows(load(db, home), "select origin, cluster_id from job_events where code = 0") == [
        ("user_log", 1)
    ]
    assert count(db, "cycles") == 0
    assert count(load(db, home / "NegotiatorLog"), "cycles") == 1


@as_root
def test_a_users_copy_cannot_take_over_the_event_logs_position(db, home):
    (home / "EventLog").write_text(event_log_header(1) + jobs(1))
    load(db, home)
    (home / "EventLog").rename(home / "copy")
    append(home / "copy", jobs(666))
    os.chown(home / "copy", 12345, 12345)
    assert rows(load(db, home), "select origin from job_events where cluster_id = 666") == [
        ("user_log",)
    ]
