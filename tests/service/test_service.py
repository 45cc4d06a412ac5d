"""SQL beside a running service, and the service's health."""

import os
import resource
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import duckdb
import pytest

from benchmarks.synthetic import job_records
from poolwatch.answers.requests import SqlRequest
from poolwatch.api import QueryError, sql
from poolwatch.database import wire
from poolwatch.database.client import connect_to_service
from poolwatch.parsers.errors import ExplainedError
from poolwatch.service.loop import Service
from tests.support import (
    ANY_PORT,
    CAPTURES,
    append,
    as_root,
    contents,
    count,
    eventually,
    failure,
    jobs,
    load,
    metric,
    metrics,
    poolwatch,
    rows,
    submitted,
    utc,
    value,
)

ENDLESS = "select sum(hash(range)) from range(1000000000000000)"


@pytest.fixture
def serve(start, db, logs):
    def serve(**settings):
        (logs / "jobs.log").write_text(jobs(1))
        variables = os.environ | {
            f"POOLWATCH_{name.upper()}": str(v) for name, v in settings.items()
        }
        service = start("run", logs, "--db", db, "--timezone", "UTC", *ANY_PORT, env=variables)
        assert service.url
        eventually(lambda: count(db, "job_events"), 1)
        return service

    return serve


def test_reading_commands_give_the_same_with_and_without_a_service(tmp_path, start):
    # Deeper than a socket's address can be long.
    (folder := tmp_path / ("deep" * 40)).mkdir()
    db = load(folder / "pool.duckdb", CAPTURES / "starvation")
    commands = ("sql", "from starvation order by all", "--format", "json"), ("metrics",)
    alone = [poolwatch(*command, "--db", db).stdout for command in commands]
    service = start("run", CAPTURES / "starvation", "--db", db, "--schedd", "ap1", *ANY_PORT)
    assert service.get("/health") == (200, "ok\n")
    assert [poolwatch(*command, "--db", db).stdout for command in commands] == alone
    table = sql(
        "select count(*) as n from cycles where started_at < $t",
        {"t": utc("2026-12-25 11:44:49")},
        db=db,
    )
    assert table.to_pylist() == [
        {"n": value(db, "select count(*) from cycles where started_at < '2026-12-25 11:44:49Z'")}
    ]
    service.stop()
    assert list(folder.iterdir()) == [db]


def test_queries_can_only_read_the_database(db, serve, tmp_path):
    (secret := tmp_path / "secret.csv").write_text("a\n1\n")
    service, before = serve(), contents(db)
    for query in (
        "delete from raw_jobs",
        "commit; delete from raw_jobs",
        "select 1; select 2",
        "with gone as (delete from raw_jobs returning *) from gone",
        f"copy raw_jobs to '{tmp_path}/out.csv'",
        f"attach '{tmp_path}/other.duckdb'",
        "set enable_external_access = true",
        "install httpfs",
        f"from '{secret}'",
        f"from read_text('{secret}')",
        f"select (select size from main.READ_BLOB('{db}'))",
        f"from glob('{tmp_path}/*')",
        "from force_checkpoint()",
        "from query('from checkpoint()')",
    ):
        with pytest.raises(QueryError):
            sql(query, db=db)
    assert contents(db) == before
    assert not list(tmp_path.glob("o*"))
    assert count(db, "starvation_between(the_beginning(), the_end())") == 0
    service.stop()


def test_limits_on_time_rows_and_memory(db, serve, logs):
    service = serve(query_seconds=3, query_rows=1000, memory_limit="200MB")
    assert len(rows(db, "from range(1000)")) == 1000
    for query, cause in (
        (ENDLESS, "query_seconds"),
        ("from range(1000000000000)", "query_rows"),
        ("select len(list(range)) from range(1000000000)", "(?i)memory"),
    ):
        with pytest.raises(QueryError, match=cause):
            sql(query, db=db)
    append(logs / "jobs.log", jobs(2))
    eventually(lambda: count(db, "job_events"), 2)
    service.stop()


def test_heavy_queries_stall_neither_ingestion_nor_a_scrape_nor_stopping(db, serve, logs):
    service = serve(query_seconds=600)
    with ThreadPoolExecutor() as pool:
        heavy = [pool.submit(sql, ENDLESS, db=db) for _ in range(2)]
        for cluster in 2, 3:
            append(logs / "jobs.log", jobs(cluster))
            eventually(lambda: service.metric("poolwatch_events_total"), cluster)
            assert count(db, "job_events") == cluster
        assert not any(query.done() for query in heavy)
        service.stop()
        assert all("stop" in str(query.exception()) for query in heavy)


def test_queries_that_take_all_the_memory_give_way_to_ingestion(db, serve, logs):
    service, done = serve(memory_limit="300MB"), threading.Event()

    def hog():
        # Without the service, the query would run in this process and with no limit.
        while not done.is_set() and service.popen.poll() is None:
            with pytest.raises(QueryError):
                sql("select len(list(hash(range))) from range(1000000000)", db=db)

    with ThreadPoolExecutor() as pool:
        hogs = [pool.submit(hog) for _ in range(2)]
        try:
            append(logs / "jobs.log", "".join(islice(job_records(1), 60_000)))
            eventually(lambda: service.metric("poolwatch_events_total"), 60_001, seconds=240)
        finally:
            done.set()
    assert [each.exception() for each in hogs] == [None, None]
    service.stop()


# One call that takes little memory and many minutes, and in which DuckDB sees no interrupt.
UNSTOPPABLE = "select levenshtein(repeat('a', 2000000), repeat('b', 2000000))"


@pytest.mark.parametrize(
    ("query", "limit"),
    [("select len(range(1000000000))", "memory_limit"), (UNSTOPPABLE, "query_seconds")],
)
def test_the_limits_hold_for_a_query_that_duckdb_cannot_stop(db, serve, logs, query, limit):
    service = serve(query_seconds=1 if query == UNSTOPPABLE else 600, memory_limit="200MB")
    assert limit in failure("sql", query, "--db", db)
    append(logs / "jobs.log", jobs(2))
    eventually(lambda: count(db, "job_events"), 2)
    eventually(lambda: service.get("/health")[0], 200)
    service.stop()


def asking(db, query):
    client = connect_to_service(db)
    client.sendall(SqlRequest(query=query).model_dump_json().encode() + b"\n")
    return client


def test_queries_end_with_their_clients_and_none_outlasts_a_sigterm(db, serve):
    service = serve(query_seconds=600)
    for client in [asking(db, ENDLESS) for _ in range(4)]:
        client.close()
    assert poolwatch("sql", "select 42", "--db", db).stdout.endswith("42\n")
    # The second never reads its result.
    with asking(db, UNSTOPPABLE), asking(db, "from range(4000000)"):
        assert poolwatch("sql", "select 1", "--db", db)
        service.stop()
    assert "afresh" not in service.output
    assert count(db, "job_events") == 1


def test_a_deleted_database_is_noticed_and_can_still_be_saved(db, serve, tmp_path):
    service = serve()
    assert service.metric("poolwatch_healthy") == 1
    db.unlink()
    status, reason = service.get("/health")
    assert (status, service.metric("poolwatch_healthy")) == (503, 0)
    assert f"{db} has been deleted" in reason
    poolwatch("backup", tmp_path / "saved", "--db", db)
    assert count(tmp_path / "saved", "jobs") == 1


def test_backup(db, serve, tmp_path):
    service, before = serve(), contents(db)
    poolwatch("backup", tmp_path / "while running.duckdb", "--db", db)
    assert "in use" in failure("backup", db, "--db", tmp_path / "while running.duckdb")
    service.stop()
    poolwatch("backup", "it's stopped.duckdb", "--db", db, cwd=tmp_path)
    for copy in tmp_path / "while running.duckdb", tmp_path / "it's stopped.duckdb":
        with duckdb.connect(copy, read_only=True) as client:
            assert client.sql("select cluster_id from job_events").fetchall() == [(1,)]
            assert client.sql("from starvation").fetchall() == []
        assert contents(copy) == before
        assert count(copy, "files") == 1
    assert "the database itself" in failure("backup", db, "--db", db)


def test_a_second_writer_is_told_what_to_do(db, serve, logs):
    serve()
    assert "stop the service" in failure("archive", "--resync", "--db", db)
    assert "one writer" in failure("run", logs, "--db", db, *ANY_PORT)


def test_replace_forget_and_archive_work_beside_the_service(db, serve, logs, tmp_path):
    def submitted_at():
        return rows(db, "select cluster_id, hour(submitted_at) from jobs order by all")

    service = serve()
    (other := tmp_path / "other.log").write_text(jobs(2))
    poolwatch("load", other, "--db", db, "--timezone", "UTC")
    poolwatch("load", other, "--db", db, "--timezone", "Europe/Berlin", "--replace")
    assert submitted_at() == [(1, 9), (2, 8)]
    poolwatch("forget", other, "--db", db, "--yes")
    assert submitted_at() == [(1, 9)]
    # A log that it follows is replaced too, and then followed from its new position.
    poolwatch("load", logs, "--db", db, "--replace")
    append(logs / "jobs.log", submitted(3, "2026-06-01 10:00:00"))
    eventually(submitted_at, [(1, 9), (3, 10)])
    poolwatch("archive", "--before", "2026-04-01", "--db", db)
    assert (count(db, "raw_jobs"), count(db, "job_events")) == (1, 2)
    append(logs / "jobs.log", submitted(4, "2026-06-01 11:00:00"))
    eventually(submitted_at, [(1, 9), (3, 10), (4, 11)])
    assert count(db, "gaps") == 0
    service.stop()


def test_load_hands_over_to_the_service(db, serve, logs, tmp_path):
    service, old = serve(), CAPTURES / "post-script"
    (logs / "late.log").write_text(jobs(7) + "junk\n...\n")
    eventually(lambda: count(db, "unparsed"), 1)
    loading = "load", old, logs, "--db", db, "--timezone", "UTC"
    assert "0 unparsed, 0 gaps" in poolwatch(*loading).stdout
    assert ": 0 events" in poolwatch(*loading).stdout
    append(logs / "jobs.log", jobs(99))
    eventually(lambda: count(db, "jobs where cluster_id = 99"), 1)
    with service.down():
        clean = load(tmp_path / "clean", old, schedd="cm.example.org")
        load(clean, logs, schedd="ap1.example.org")
    assert service.url
    assert contents(db) == contents(clean)
    for view in "runs", "script_runs", "files", "gaps":
        assert count(db, view) == count(clean, view)


CLOSE = '{"kind": "close", "terms": {}, "period": {"label": "", "zone": "UTC", "before": 0, "since": 1, "until": 2}}'


@as_root
@pytest.mark.parametrize("line", ['{"kind": "write"}', CLOSE], ids=["load", "close"])
def test_whoever_may_only_read_cannot_write(db, serve, line):
    serve()
    with socket.socket(socket.AF_UNIX) as client, wire.address(db) as address:
        # The service sees who connected. Only root's capabilities get this user to the socket.
        script = "import socket, sys; socket.socket(fileno=int(sys.argv[1])).connect(sys.argv[2])"
        as_nobody = (
            "setpriv",
            "--reuid=65534",
            "--inh-caps=+dac_override",
            "--ambient-caps=+dac_override",
        )
        command = *as_nobody, sys.executable, "-c", script, str(client.fileno()), address
        subprocess.run(command, pass_fds=[client.fileno()], check=True)
        client.sendall(f"{wire.release()} {line}\n".encode())
        with client.makefile("rb") as answer, pytest.raises(QueryError, match="only root and"):
            next(wire.read_frames(answer))


def test_a_database_among_the_logs_stays_locked(logs, start):
    (logs / "jobs.log").write_text(jobs(1))
    assert start("run", logs, "--db", logs / "pool.duckdb", *ANY_PORT).url
    eventually(lambda: count(logs / "pool.duckdb", "job_events"), 1)
    with pytest.raises(duckdb.IOException, match="lock"):
        duckdb.connect(logs / "pool.duckdb")


def test_the_socket_is_open_to_those_who_may_read_the_database(db, serve, logs):
    load(db, logs).chmod(0o640)
    serve()
    assert os.stat(f"{db}.sock").st_mode & 0o777 == 0o660


def test_counters_start_at_zero_and_a_kill_changes_no_figure(db, logs, start):
    service = start("run", logs, "--db", db, "--timezone", "UTC", *ANY_PORT)
    assert service.metric("htcondor_dag_script_failures_total", script="post") == 0
    append(
        logs / "x.dagman.out",
        (CAPTURES / "post-script/home/cms001/inner.dag.dagman.out").read_bytes(),
    )
    eventually(lambda: service.metric("htcondor_dag_script_failures_total", script="post"), 1)
    assert service.metric("poolwatch_last_write_timestamp_seconds") > 0
    service.kill()
    assert metric(metrics(db), "htcondor_dag_script_failures_total") == 1
    service.start()
    assert service.metric("htcondor_dag_script_failures_total") == 1
    assert service.get("/other")[0] == 404


def test_a_part_that_dies_takes_the_service_with_it(monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    service = Service()
    service.in_background("divider", lambda: 1 / 0)
    with pytest.raises(ExplainedError, match="the divider died"):
        service.pump(list, None, lambda: 60)


@pytest.mark.parametrize("command", [["run", *ANY_PORT], ["load"]])
def test_a_full_disk_damages_nothing(db, logs, tmp_path, command):
    (logs / "jobs.log").write_text(jobs(1))
    room = load(db, logs).stat().st_size + 300_000
    append(logs / "jobs.log", "".join(islice(job_records(1), 30_000)))
    flags = "--db", db, "--timezone", "UTC", "--schedd", "ap1"
    # Writes past this size fail, as they do on a full disk.
    done = poolwatch(
        *command,
        logs,
        *flags,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert done.returncode == 1
    assert "File too large" in done.stderr.splitlines()[-1]
    assert contents(load(db, logs)) == contents(load(tmp_path / "clean", logs))
