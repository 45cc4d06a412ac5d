"""The ways in which tailers lose or repeat records, and HTCondor's own habits.

Each runs on real files, with `run` and again with `ship`, a real broker and `consume`.
"""

import gzip
import os
import resource
import shutil
import sqlite3
from contextlib import closing

import pytest

from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.follower import Follower, Options
from tests.support import (
    CAPTURES,
    FINISHED,
    REJECTED,
    STARTED,
    append,
    count,
    daemon_log,
    event_log_header,
    eventually,
    jobs,
    load,
    post_script,
    rows,
    site,
    submitted,
    terminated,
)


@pytest.fixture
def arrive(db):
    """Waits until exactly these clusters' submit events are stored, each once."""
    query = "select cluster_id from raw_jobs where code = 0 order by 1"
    return lambda *clusters: eventually(lambda: [n for (n,) in rows(db, query)], sorted(clusters))


def nothing_is_amiss(db, follower):
    # A file that went missing is given up within seconds, and only then is it a gap or not.
    eventually(lambda: follower.metric("poolwatch_files_missing"), 0)
    assert follower.metric("poolwatch_gaps_total") == 0
    assert rows(db, "select reason from gaps union all select reason from unparsed") == []


def rotate_event_log(folder, sequence, keep=9):
    """As HTCondor does: rewrite the header in place, shift the numbers, begin the next file."""
    live = folder / "EventLog"
    with live.open("r+") as file:
        file.write(event_log_header(sequence - 1, size=live.stat().st_size, when=999))
    for number in range(keep - 1, 0, -1):
        if (older := folder / f"EventLog.{number}").exists():
            older.rename(folder / f"EventLog.{number + 1}")
    live.rename(folder / "EventLog.1")
    live.write_text(event_log_header(sequence))
    return live


def test_rename_while_behind_and_a_writer_that_is_later_still(db, logs, follow, arrive):
    (logs / "EventLog").write_text(event_log_header(1) + jobs(1))
    follower = follow(logs / "EventLog")
    arrive(1)
    with follower.frozen():
        append(logs / "EventLog", jobs(2))
        append(rotate_event_log(logs, 2), jobs(3))
    arrive(1, 2, 3)
    append(logs / "EventLog.1", jobs(4))
    arrive(1, 2, 3, 4)
    eventually(lambda: follower.metric("poolwatch_events_total"), 6)
    nothing_is_amiss(db, follower)


@pytest.mark.parametrize("follow", ["run", "kafka"], indirect=True)
def test_several_rotations_while_down(db, logs, follow, arrive):
    (logs / "EventLog").write_text(event_log_header(1) + jobs(1))
    follower = follow(logs / "EventLog")
    arrive(1)
    with follower.down():
        for sequence in 2, 3, 4:
            # The same event in the same second on both sides of a rotation is two events.
            append(logs / "EventLog", jobs(sequence))
            append(rotate_event_log(logs, sequence), jobs(sequence))
    arrive(1, 2, 2, 3, 3, 4, 4)
    eventually(lambda: follower.metric("poolwatch_events_total"), 9)
    nothing_is_amiss(db, follower)


@pytest.mark.parametrize("follow", ["run", "kafka"], indirect=True)
def test_rotated_away_while_down(db, logs, follow, arrive):
    (logs / "EventLog").write_text(event_log_header(1) + jobs(1))
    follower = follow(logs)
    arrive(1)
    with follower.down():
        for sequence in 2, 3, 4:
            append(logs / "EventLog", jobs(sequence))
            rotate_event_log(logs, sequence, keep=1)
    arrive(1, 4)
    eventually(lambda: count(db, "gaps"), 2)
    assert count(db, "gaps where reason like '%sequence numbers show that 1 rotated%'") == 1
    assert follower.metric("poolwatch_gaps_total") == 1


def test_old_is_the_oldest_daemon_log_and_a_line_may_be_split(db, logs, follow):
    def rotate(second, name, cut=""):
        append(
            live,
            cut
            + daemon_log(second, "MaxLog = 9 bytes, length = 10", f'Saving log file to "{name}"'),
        )
        live.rename(logs / name)
        live.write_text(daemon_log(second, f"Now in new log file {live}"))

    live = logs / "NegotiatorLog"
    live.write_text(daemon_log(0, STARTED, REJECTED))
    follower = follow(live)
    eventually(lambda: count(db, "rejections"), 1)
    with follower.down():
        rotate(0, "NegotiatorLog.old", cut=daemon_log(0, REJECTED).removesuffix("no match found\n"))
        append(live, "no match found\n" + daemon_log(0, REJECTED))
        rotate(1, "NegotiatorLog.20260302T090001")
        append(live, daemon_log(1, REJECTED, FINISHED))
    eventually(lambda: rows(db, "select rejections, ended_at is not null from cycles"), [(4, True)])
    nothing_is_amiss(db, follower)


@pytest.mark.parametrize("compress", [False, True])
def test_copytruncate(db, logs, follow, arrive, compress):
    live = logs / "jobs.log"
    live.write_text(jobs(1))
    follower = follow(live)
    arrive(1)
    with follower.frozen():
        append(live, jobs(2))
        copy = gzip.compress(live.read_bytes()) if compress else live.read_bytes()
        (logs / f"jobs.log.1{'.gz' * compress}").write_bytes(copy)
        live.write_text(jobs(3))
    arrive(1, 2, 3)
    eventually(lambda: follower.metric("poolwatch_events_total"), 3)
    nothing_is_amiss(db, follower)


def test_truncated_and_regrown_past_the_old_offset(db, logs, follow, arrive):
    (logs / "jobs.log").write_text(jobs(1, 2))
    follower = follow(logs)
    arrive(1, 2)
    with follower.frozen():
        (logs / "jobs.log").write_text(jobs(1, 3, 4))
    arrive(1, 2, 3, 4)
    assert follower.metric("poolwatch_file_rewrites_total") == 1
    # Job 2 had not ended, and whatever was written of it is gone.
    eventually(lambda: count(db, "gaps"), 1)


@pytest.mark.parametrize("follow", ["run", "kafka"], indirect=True)
def test_a_rescue_run_empties_the_nodes_log(db, logs, follow):
    def attempt(cluster):
        return (
            submitted(cluster)
            + terminated(cluster, cluster)
            + post_script(cluster, cluster, "a", 1)
        )

    (logs / "x.nodes.log").write_text(attempt(1))
    follower = follow(logs)
    eventually(lambda: count(db, "script_runs"), 1)
    with follower.frozen():
        (logs / "x.nodes.log").write_text(attempt(2))
    eventually(lambda: count(db, "script_runs"), 2)
    nothing_is_amiss(db, follower)


def test_an_inode_used_again(db, logs, follow, arrive):
    (logs / "a.log").write_text(jobs(1) + terminated(1, 1))
    follower = follow(logs)
    arrive(1)
    with follower.down():
        # A file system need not reuse an inode when asked, but this leaves the same traces.
        (logs / "a.log").rename(logs / "b.log").write_text(jobs(2, 3, 4))
    arrive(1, 2, 3, 4)
    nothing_is_amiss(db, follower)


def test_a_short_file_keeps_its_identity_and_half_a_record_waits(db, logs, follow, arrive):
    first, second = "000 (001.000.000) 2026-03-02 09:00:00 x\n...\n", submitted(2)
    (logs / "a.log").write_text(first + second[:-3])
    (logs / "MatchLog").write_text(
        daemon_log(0, REJECTED, "Matched 1.0 a <b> preempting none <c> slot1@wn")[:-1]
    )
    follower = follow(logs)
    arrive(1)
    eventually(lambda: count(db, "negotiator_events"), 1)
    append(logs / "a.log", second[-3:] + jobs(*range(3, 999)))
    append(logs / "MatchLog", "01\n")
    arrive(*range(1, 999))
    eventually(lambda: rows(db, "select machine from matches"), [("wn01",)])
    eventually(lambda: follower.metric("poolwatch_events_total"), 1000)
    nothing_is_amiss(db, follower)


def test_two_files_that_begin_alike(db, logs, follow, arrive):
    (logs / "a.log").write_text(jobs(*range(1, 30)))
    follower = follow(logs)
    arrive(*range(1, 30))
    shutil.copy(logs / "a.log", logs / "b.log")
    append(logs / "b.log", jobs(30))
    arrive(*range(1, 31))
    append(logs / "a.log", jobs(31))
    append(logs / "b.log", jobs(32))
    arrive(*range(1, 33))
    assert follower.metric("poolwatch_files") == 2


def test_deleted_while_open_with_half_a_record_at_its_end(db, logs, follow, arrive):
    (logs / "a.log").write_text(jobs(1))
    follower = follow(logs / "a.log")
    arrive(1)
    with follower.frozen():
        append(logs / "a.log", jobs(2) + submitted(9)[:40])
        (logs / "a.log").unlink()
    arrive(1, 2)
    (logs / "a.log").write_text(jobs(3))
    arrive(1, 2, 3)
    eventually(lambda: rows(db, "select text from unparsed"), [(submitted(9)[:40],)])
    handles = f"/proc/{follower.popen.pid}/fd"
    assert not any(
        "a.log (deleted)" in os.path.realpath(f"{handles}/{fd}") for fd in os.listdir(handles)
    )


def test_nuls_get_time_to_turn_into_data(db, logs, follow, arrive):
    follower = follow(logs)
    assert follower.url
    hole = "\0" * len(jobs(2))
    (logs / "healing.log").write_text(jobs(1) + hole + jobs(3))
    (logs / "lasting.log").write_text(jobs(4) + hole + jobs(6))
    eventually(lambda: count(db, "job_events where cluster_id = 1"), 1)
    with (logs / "healing.log").open("r+") as file:
        file.write(jobs(1, 2))
    arrive(1, 2, 3, 4, 6)
    eventually(
        lambda: rows(db, "select parse_filename(source), reason from unparsed"),
        [("lasting.log", "NUL bytes")],
    )


def test_new_inodes_and_devices_for_the_same_files(db, logs, tmp_path, follow, arrive):
    (logs / "a.log").write_text(jobs(1))
    follower = follow(logs)
    arrive(1)
    with follower.down():
        shutil.copytree(logs.rename(tmp_path / "unmounted"), logs)
        append(logs / "a.log", jobs(2))
    arrive(1, 2)
    eventually(lambda: follower.metric("poolwatch_events_total"), 1)
    nothing_is_amiss(db, follower)


def test_more_files_than_descriptors(db, logs, follow, arrive):
    for cluster in range(1, 501):
        (logs / f"log.{cluster}").write_text(jobs(cluster))
    follower = follow(
        logs, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))
    )
    arrive(*range(1, 501))
    append(logs / "log.1", jobs(501))
    arrive(*range(1, 502))
    assert follower.metric("poolwatch_unreadable_files") == 0


def test_a_gateways_logs_come_and_go_and_leave_no_state(db, logs, tmp_path, follow, arrive):
    (accounting := logs / "accounting").mkdir()
    follower = follow(logs)
    for wave in range(4):
        clusters = range(wave * 500 + 1, wave * 500 + 501)
        for cluster in clusters:
            (logs / f"gram_condor_log.{cluster}").write_text(submitted(cluster))
        arrive(*range(1, clusters.stop))
        for cluster in clusters:
            append(path := logs / f"gram_condor_log.{cluster}", terminated(cluster, cluster))
            shutil.copy(path, accounting)
            path.unlink()
        eventually(lambda: count(db, "raw_jobs where code = 5"), clusters[-1])
        for path in accounting.iterdir():
            path.unlink()
    eventually(lambda: follower.metric("poolwatch_files"), 0)
    nothing_is_amiss(db, follower)
    follower.stop()
    assert count(db, "files") == 0
    for state in tmp_path.glob("state/*.sqlite"):
        with closing(sqlite3.connect(state)) as connection:
            assert connection.execute("select count(*) from checkpoints").fetchone()[0] < 5


def test_a_flood_in_one_file_does_not_hold_up_another(logs):
    (logs / "a.log").write_text(jobs(1) + "x" * 50_000_000)
    (logs / "b.log").write_text(jobs(2))
    with closing(Follower([Source(str(logs), site())], {}, Options(live=True))) as follower:
        [batch] = follower.poll()
        assert [event.cluster_id for event in batch.events if event.kind != "unparsed"] == [1, 2]
        assert follower.bytes_behind()[str(logs)] > 40_000_000


def test_repeated_loads_of_one_name_miss_no_rotation(db, logs):
    (logs / "EventLog").write_text(event_log_header(1) + jobs(1))
    load(db, logs / "EventLog")
    for sequence in 2, 3:
        append(logs / "EventLog", jobs(sequence))
        rotate_event_log(logs, sequence)
    assert count(load(db, logs / "EventLog"), "job_events where code = 0") == 3
    assert count(db, "gaps") == 0


def test_a_lost_event_log_is_a_gap_until_it_turns_up(db):
    folder = CAPTURES / "accounting/log"
    load(db, folder / "EventLog.2", folder / "EventLog", zone="America/Chicago")
    assert count(db, "gaps where started_at < ended_at") == 1
    assert count(load(db, folder / "EventLog.1", zone="America/Chicago"), "gaps") == 0
