"""Input and output in the forms that people expect to work."""

import os
import pty
import re
import subprocess
from zoneinfo import ZoneInfo

import duckdb
import pyarrow.parquet
import pytest

from poolwatch.answers.period import Period, instant
from poolwatch.answers.requests import DoctorRequest, ExplainRequest, MetricsRequest, ReportRequest
from poolwatch.cli.shipping import broker_of
from poolwatch.database.client import ask
from poolwatch.database.opening import open_for_writing
from poolwatch.parsers.errors import ExplainedError
from poolwatch.settings.site import checked, load_settings
from tests.support import COMMAND, count, jobs, load, poolwatch, post_script, stamp, utc

CHICAGO = ZoneInfo("America/Chicago")


@pytest.mark.parametrize(
    ("text", "in_utc"),
    [
        ("2026-12-01 09:15:00 UTC", "2026-12-01 09:15"),
        ("2026-12-01T09:15:00Z", "2026-12-01 09:15"),
        ("2026-12-01T09:15:00+01:00", "2026-12-01 08:15"),
        ("2026-12-01 09:15:00+00", "2026-12-01 09:15"),
        ("Tue 1 Dec 2026 09:15", "2026-12-01 15:15"),
        ("1.7961165e+09", "2026-12-01 09:15"),
        ("1796116500", "2026-12-01 09:15"),
        ("2026-W49", "2026-11-30 06:00"),
        ("2026-12", "2026-12-01 06:00"),
        ("2026-12-1", "2026-12-01 06:00"),
        ("2026/12/01", "2026-12-01 06:00"),
        ("2026/12/1 9:15", "2026-12-01 15:15"),
        ("20261201", "2026-12-01 06:00"),
    ],
)
def test_times_as_they_are_printed_or_typed(text, in_utc):
    assert instant(text, CHICAGO) == utc(in_utc).timestamp()


@pytest.mark.parametrize("text", ["01/02/2026", "12/01/26", "2026-13-1", "2026", "9e+99", "noon"])
def test_a_time_that_could_mean_several_is_not_guessed(text):
    with pytest.raises(ExplainedError, match="like 2026-03-04"):
        instant(text, CHICAGO)


def test_weeks_months_sizes_and_formats_as_they_are_typed(db):
    assert {Period.week(text, CHICAGO).label for text in ("2026-52", "2026/w52")} == {"2026-W52"}
    assert Period.month("2026/12", CHICAGO).label == "2026-12"
    assert checked({"report_format": "HTML"}).report_format == "html"
    with open_for_writing(db, checked({"memory_limit": "2G"}).memory_limit) as connection:
        assert connection.sql("select current_setting('memory_limit')").fetchall() == [("1.8 GiB",)]


def test_the_ending_of_out_chooses_the_format(db, logs, tmp_path):
    load(db, logs)
    for name, *flags in ["q.CSV"], ["q.parquet"], ["forced.csv", "--format", "json"]:
        poolwatch("sql", "select 1 as a, 2 as b", "--db", db, "--out", tmp_path / name, *flags)
    assert (tmp_path / "q.CSV").read_text() == "a,b\n1,2\n"
    assert pyarrow.parquet.read_table(tmp_path / "q.parquet").to_pylist() == [{"a": 1, "b": 2}]
    assert (tmp_path / "forced.csv").read_text().startswith("[")


def test_every_command_names_the_nearest_pool(db, logs):
    (logs / "jobs.log").write_text(jobs(1))
    load(db, logs, pool="campus")
    for request in (
        MetricsRequest(pool="Campos"),
        DoctorRequest(pool="Campos"),
        ExplainRequest(what="job", name="1", pool="Campos"),
        ReportRequest(period=Period.week("2026-W10", CHICAGO), groups=[None], pool="Campos"),
    ):
        with pytest.raises(ExplainedError, match=r"no pool is named Campos.*Did you mean campus"):
            list(ask(db, request))


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 2), ("utf-16", 1)])
def test_a_file_that_is_not_utf_8_gets_its_line(tmp_path, encoding, line):
    (file := tmp_path / "file").write_text('pool = "a"\n# Zürich\n', encoding)
    with pytest.raises(ExplainedError, match=f"file: line {line} is not UTF-8"):
        load_settings(file, {})
    with pytest.raises(ExplainedError, match=f"file: line {line} is not UTF-8"):
        broker_of(checked(dict(kafka="k:1", kafka_username="u", kafka_password_file=file)))


def test_metrics_spell_out_escapes_on_a_terminal(db, logs):
    (logs / "x.dag.nodes.log").write_text(post_script(1, 0, "a\x1b[2Jb", 1))
    command = [*COMMAND, "metrics", "--db", load(db, logs), "--at", stamp(60) + "Z"]
    screen, terminal = pty.openpty()
    with subprocess.Popen(command, stdout=terminal), open(screen, "rb", 0) as shown:
        os.close(terminal)
        node = next(filter(None, (re.search(rb'node="(.*?)"', line) for line in shown)))[1]
    assert node == rb"a\x1b[2Jb"


def test_the_count_of_damaged_records_is_that_of_the_view(db, logs):
    for name in "jobs.log", "copy.log":
        (logs / name).write_text(jobs(1) + "junk\n...\n" + jobs(2))
    done = poolwatch("load", logs, "--db", db)
    assert count(db, "unparsed") == 1
    assert " 1 unparsed" in done.stdout
    assert " 1 damaged record went" in done.stderr


def test_the_storage_version_is_pinned(db, logs, tmp_path):
    """DuckDB's default is `latest`, with which a newer library would write what 2.0 cannot open."""
    with open_for_writing(db) as connection:
        pinned = connection.sql(
            "select current_setting('storage_compatibility_version')"
        ).fetchall()
    assert pinned == [("v2.0.0",)]
    poolwatch("backup", tmp_path / "copy", "--db", db)
    with duckdb.connect(tmp_path / "copy", read_only=True) as client:
        assert client.sql("select tags from duckdb_databases() where not internal").fetchall() == [
            ({"storage_version": "v2.0.0+"},)
        ]
