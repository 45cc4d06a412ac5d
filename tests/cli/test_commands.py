"""The commands as a user meets them."""

import csv
import io
import json
import os
import pty
import shutil
import socket
import subprocess

import duckdb
import pyarrow.parquet
import pytest

from poolwatch.ingest.store import schema
from poolwatch.parsers.errors import ExplainedError
from tests.support import (
    CAPTURES,
    COMMAND,
    ROOT,
    TRUTH,
    contents,
    count,
    daemon_log,
    event_log_header,
    failure,
    job_event,
    jobs,
    load,
    load_pools,
    metrics,
    poolwatch,
    post_script,
    require,
    rows,
    submitted,
    utc,
)
from tests.support.kafka_node import free_port

STARVATION = CAPTURES / "starvation"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["load", "absent.log"], "absent.log: No such file"),
        (["run", "absent.log"], "absent.log: No such file"),
        (["parse", "absent/*.log"], "no file matches"),
        (["load", ROOT / "deploy"], "no HTCondor logs found"),
        (["load", TRUTH / "starvation/queue.csv"], "queue.csv: not a NegotiatorLog"),
        (
            ["parse", CAPTURES / "post-script/home/bio001/cleanup.dag.metrics"],
            "not a NegotiatorLog",
        ),
        (["load"], "no logs are named"),
        (["load", STARVATION, "--timezone", "Mars/Olympus"], "unknown time zone 'Mars/Olympus'"),
        (["load", STARVATION, "--year", "26"], "year: Input should be greater"),
        (["load", STARVATION, "--db", "absent/x.duckdb"], "cannot open the database"),
        (["load", STARVATION, "--config", "absent.toml"], "absent.toml: No such file"),
        (["run", STARVATION, "--listen", "9818x"], "not HOST:PORT"),
        (["sql", "select 1", "--db", "absent.duckdb"], "no database at absent.duckdb"),
        (["metrics", "--at", "yesterday"], "not an ISO time"),
        (["ship", STARVATION, "--state", "s"], "--kafka"),
    ],
)
def test_mistakes_get_one_clear_line(tmp_path, arguments, cause):
    assert cause in failure(*arguments, cwd=tmp_path)


@pytest.mark.parametrize(
    "command", [["ship", STARVATION, "--state", "s"], ["consume"], ["consume", "--once"]]
)
def test_an_unreachable_broker(tmp_path, command):
    address = f"127.0.0.1:{free_port()}"
    assert f"cannot use the Kafka broker at {address}" in failure(
        *command, "--kafka", address, cwd=tmp_path
    )


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("selec 1", "syntax error"),
        ("from nowhere", "nowhere"),
        ("select 'x'::int", "convert"),
        ("", "one SELECT"),
    ],
)
def test_bad_sql(db, query, cause):
    assert cause in failure("sql", query, "--db", load(db, STARVATION / "home"))


def test_a_port_in_use(db):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        assert f"cannot listen on {address}" in failure(
            "run", STARVATION, "--db", db, "--listen", address
        )


def test_an_unknown_time_format_names_the_flag(logs):
    (logs / "NegotiatorLog").write_text(
        "04.03.2025 09:05:07 ---------- Started Negotiation Cycle ----------\n"
    )
    assert "--time-format" in failure("parse", logs / "NegotiatorLog")
    assert (
        "2025-03-04T09:05:07Z"
        in poolwatch("parse", logs, "--time-format", "%d.%m.%Y %T", "--timezone", "utc").stdout
    )


def test_damage_is_said_and_the_rest_loads(db, logs):
    (logs / "jobs.log").write_text(jobs(1) + "what is this\n" + jobs(2))
    (logs / "CredLog").write_text(daemon_log(0, "** condor_credd (CONDOR_CREDD) STARTING UP"))
    os.mkfifo(logs / "pipe")
    done = poolwatch("load", logs, "--db", db)
    assert done.stdout.splitlines() == [
        f"Read 1 log into {db}: 2 events, 1 unparsed, 0 gaps.",
        "Passed over 2 other files; --list-passed-over names them.",
    ]
    assert "1 damaged record went to the view `unparsed`" in done.stderr
    assert rows(db, "select source_offset, text from unparsed") == [(len(jobs(1)), "what is this")]


def test_parse_prints_the_events_that_load_stores(db):
    path = STARVATION / "home/cdf001/jobs.log"
    events = list(
        map(
            json.loads,
            poolwatch("parse", path, "--timezone", "UTC", "--schedd", "ap1").stdout.splitlines(),
        )
    )
    assert {event["source"] for event in events} == {str(path)}
    assert sorted((e["id"], e["code"]) for e in events) == rows(
        load(db, path), "select id, code from job_events order by 1"
    )


def test_output_formats(db, logs, tmp_path):
    reason = '=1+1 \x1b[2J "é", [bold]'
    (logs / "jobs.log").write_text(job_event(9, 1, 0, f"Job was aborted.\n\t{reason}"))
    query = "select time, reason, -1 as n, sum(code) as total, 1.5 as d, null as none from job_events group by all"

    def printed(*flags):
        return poolwatch("sql", query, "--db", load(db, logs), *flags).stdout

    row = {
        "time": "2026-03-02T09:00:00Z",
        "reason": reason,
        "n": -1,
        "total": 9,
        "d": 1.5,
        "none": None,
    }
    assert json.loads(printed("--format", "json")) == [row]
    safe = reason.replace("\x1b", "\\x1b")
    assert list(csv.reader(io.StringIO(printed("--format", "csv")))) == [
        list(row),
        [row["time"], f"'{safe}", "-1", "9", "1.5", ""],
    ]
    assert f"2026-03-02T10:00:00+01:00  {safe}  -1" in printed("--timezone", "Europe/Berlin")
    printed("--format", "parquet", "--out", tmp_path / "out.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet")["reason"].to_pylist() == [reason]


def test_a_progress_bar_only_on_a_terminal(db):
    ours, theirs = pty.openpty()
    command = [*COMMAND, "load", STARVATION, "--db", db]
    subprocess.run(command, stderr=theirs, check=True, env=os.environ | {"TERM": "xterm"})
    assert b"100%" in os.read(ours, 100_000)
    assert poolwatch("load", STARVATION, "--db", db, "--replace").stderr == ""


def test_metrics_at_a_local_time_and_of_one_pool(db):
    load_pools(db, {"a": [STARVATION], "b": [STARVATION]})
    flags = "--at", "2026-12-25T12:46:00", "--timezone", "Europe/Berlin", "--pool", "b"
    page = poolwatch("metrics", "--db", db, *flags).stdout
    assert 'htcondor_group_starvation_seconds{group="group_cdf",pool="b"} 70.0' in page
    assert 'pool="a"' not in page


def test_promtool_accepts_the_metrics(db, start):
    require("promtool", "prometheus")
    service = start(
        "run", STARVATION, CAPTURES / "post-script/home", "--db", db, "--listen", "127.0.0.1:0"
    )
    for page in service.get("/metrics")[1], metrics(db, "2026-12-25 13:00"):
        subprocess.run(["promtool", "check", "metrics"], input=page, text=True, check=True)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    db = load(tmp_path_factory.mktemp("clean") / "db", STARVATION)
    return contents(load(db, CAPTURES / "accounting", zone="America/Chicago"))


@pytest.mark.parametrize(
    "wrong",
    [["--timezone", "Asia/Tokyo"], ["--year", "2001"], ["--schedd", "other"], ["--pool", "other"]],
)
def test_replace_corrects_a_load(db, clean, wrong):
    capture, right = CAPTURES / "accounting", ["--timezone", "America/Chicago", "--schedd", "ap1"]
    right += "--pool", "default"
    load(db, STARVATION)
    poolwatch("load", capture, "--db", db, *right, *wrong)
    assert contents(db) != clean
    poolwatch("load", capture, "--db", db, *right, "--replace")
    assert contents(db) == clean


def test_replace_keeps_what_it_cannot_read_again_and_other_schedds(db, logs):
    (logs / "a").mkdir()
    for sequence in 1, 2:
        (logs / "a/EventLog").write_text(event_log_header(sequence) + jobs(sequence))
        load(db, logs / "a", schedd="a")
    (logs / "b").mkdir()
    (logs / "b/EventLog").write_text(event_log_header(2) + submitted(2, host="b.example.org"))
    load(db, logs / "b", schedd="b")
    poolwatch("load", logs / "a", "--db", db, "--schedd", "c", "--timezone", "UTC", "--replace")
    assert rows(db, "select schedd, cluster_id from job_events where code = 0 order by 1") == [
        ("a", 1),
        ("b", 2),
        ("c", 2),
    ]


def test_guesses_draw_warnings(db, logs):
    (logs / "jobs.log").write_text(
        submitted(1, "02/03 04:05:06") + submitted(2, "02/03 04:05:06", "ap2.example.org")
    )
    os.utime(logs / "jobs.log", (1.7e9, 1.7e9))
    warnings = poolwatch("load", logs, "--db", db).stderr
    assert "guessed from the file's time" in warnings
    assert "several submit hosts (ap1.example.org, ap2.example.org)" in warnings
    assert rows(db, "select distinct schedd, guessed from job_events") == [
        ("ap1.example.org", "year")
    ]


def test_flags_beat_variables_which_beat_the_file(tmp_path, logs):
    (logs / "jobs.log").write_text(jobs(1))
    config = tmp_path / "poolwatch.toml"
    text = 'db = "x.duckdb"\npool = "file"\nschedd = "file"\n[[sources]]\npaths = ["logs"]\ntimezone = "Asia/Tokyo"\n'
    config.write_text(text, encoding="utf-8-sig", newline="\r\n")
    variables = os.environ | {"POOLWATCH_POOL": "variable", "POOLWATCH_SCHEDD": "variable"}
    poolwatch("load", "--config", config, "--schedd", "flag", env=variables)
    assert rows(tmp_path / "x.duckdb", "select pool, schedd, time from events") == [
        ("variable", "flag", utc("2026-03-02 00:00:01"))
    ]
    config.write_text('timezon = "UTC"')
    assert "unknown setting timezon; did you mean timezone?" in failure(
        "load", logs, "--config", config
    )


def test_migrations_apply_in_order_and_whole_or_not_at_all(db, tmp_path):
    before = contents(load(db, STARVATION))
    folder = shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
    (folder / "900_notes.sql").write_text(
        "create table notes as select count(*) as n from raw_jobs;"
    )
    (folder / "1000_broken.sql").write_text(
        "delete from notes; delete from raw_jobs; from nowhere;"
    )
    with duckdb.connect(db) as connection:
        with pytest.raises(duckdb.CatalogException):
            schema.migrate(connection, folder)
        assert connection.sql("from notes").fetchall() == [(len(before["raw_jobs"]),)]
        with pytest.raises(ExplainedError, match="schema version 900"):
            schema.migrate(connection)
    assert "upgrade poolwatch" in failure("sql", "select 1", "--db", db)


def test_a_reader_renews_the_views_of_an_older_release(db):
    with duckdb.connect(load(db, STARVATION)) as connection:
        connection.execute("drop view cycles; comment on view events is 'older'")
    assert count(db, "cycles") == 25


def test_replacing_a_nodes_own_log_leaves_the_nodes_log(db, logs):
    (logs / "job.log").write_text(jobs(1))
    (logs / "x.nodes.log").write_text(jobs(1) + post_script(1, 2, "a", 1))
    poolwatch("load", logs / "job.log", "--db", load(db, logs), "--replace")
    assert count(db, "script_runs") == 1


@pytest.mark.parametrize("command", ["doctor", "metrics"])
def test_a_misspelt_pool_does_not_look_healthy(db, command):
    load(db, STARVATION, pool="physics")
    assert "there are: physics" in failure(command, "--db", db, "--pool", "phisics")
