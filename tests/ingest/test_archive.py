"""Archiving changes no figure, whatever happens before, during or after it."""

import os
import shutil
from datetime import UTC, datetime

import duckdb
import pyarrow.dataset
import pytest

from poolwatch.answers.period import Period
from poolwatch.answers.requests import BackupRequest
from poolwatch.cli.reporting import figures
from poolwatch.database.client import ask
from poolwatch.database.opening import open_for_writing
from poolwatch.ingest.store import archive, schema
from poolwatch.ingest.store.archive import archive_folder
from poolwatch.settings.site import Settings
from tests.support import (
    ANY_PORT,
    CAPTURES,
    ZONES,
    contents,
    count,
    eventually,
    failure,
    jobs,
    load,
    metrics,
    poolwatch,
    rows,
    submitted,
)

DAY = 86_400
LATER = datetime(2100, 1, 1, tzinfo=UTC)


def move(db, before=LATER):
    with open_for_writing(db) as connection:
        return sum(archive.Archive(connection, db).move(before))


def clusters(db):
    return [each for (each,) in rows(db, "select cluster_id from stored_jobs order by all")]


def in_files(db):
    files = pyarrow.dataset.dataset(archive_folder(db) / "jobs", partitioning="hive").to_table()
    return sorted(zip(files["date"].to_pylist(), files["cluster_id"].to_pylist(), strict=True))


@pytest.fixture
def days(db, logs):
    """One job a day, from 2 March."""
    (logs / "jobs.log").write_text("".join(submitted(n + 1, n * DAY) for n in range(3)))
    return load(db, logs)


def test_no_figure_changes_and_a_replay_adds_nothing(tmp_path):
    (db := tmp_path / "it's [a] pool*" / "pool.duckdb").parent.mkdir()

    def load_captures():
        for name in "accounting", "post-script":
            load(db, CAPTURES / name, zone=ZONES[name], pool=name)

    def everything():
        period = Period(label="", zone="UTC", before=1.79e9, since=1.797e9, until=1.7985e9)
        report = figures(Settings(db=db), period, None, None, False)
        return (
            rows(db, "select * exclude (source) from events order by all"),
            [(row["pool"], row["owner"], round(row["core_hours"], 9)) for row in report["users"]],
            report["findings"],
            metrics(db, at="2026-12-25 13:00"),
        )

    load_captures()
    before, stored = everything(), sum(map(len, contents(db).values()))
    # In the midst of the accounting capture's jobs, and then all of it.
    said = poolwatch(
        "archive", "--db", db, "--before", "2026-12-21", "--timezone", "America/Chicago"
    )
    assert (
        0
        < count(db, "raw_jobs where pool = 'accounting'")
        < count(db, "stored_jobs where pool = 'accounting'")
    )
    assert everything() == before
    assert int(said.stdout.split()[1].replace(",", "")) + move(db) == stored - count(
        db, "raw_pipeline"
    )
    with duckdb.connect(db) as connection:
        connection.execute("delete from checkpoints")
    load_captures()
    assert [table for table, left in contents(db).items() if left and table != "raw_pipeline"] == []
    assert everything() == before


def test_other_readers_find_each_row_once_under_its_day(days, logs):
    move(days, datetime(2026, 3, 4, tzinfo=UTC))
    (logs / "late.log").write_text(submitted(9, 60))
    assert move(load(days, logs), datetime(2026, 3, 4, tzinfo=UTC)) == 1
    assert in_files(days) == [("2026-03-02", 1), ("2026-03-02", 9), ("2026-03-03", 2)]
    files = f"{archive_folder(days)}/jobs/*/*.parquet"
    assert duckdb.sql(
        "select distinct typeof(id), typeof(attributes) from read_parquet(?)", params=[files]
    ).fetchall() == [("VARCHAR", "VARCHAR")]
    assert clusters(days) == [1, 2, 3, 9]


@pytest.mark.parametrize("step", ["flush", "Archive._take_in", "Archive._expose"])
def test_a_crash_at_any_step(days, step):
    if not (child := os.fork()):
        pytest.MonkeyPatch().setattr(
            f"poolwatch.ingest.store.archive.{step}", lambda *_: os._exit(9)
        )
        try:
            move(days)
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    assert clusters(days) == [1, 2, 3]
    assert move(days) == 3
    assert clusters(days) == [cluster for _, cluster in in_files(days)] == [1, 2, 3]


def test_a_service_archives_by_age_and_goes_on(days, logs, start):
    recent = submitted(7, f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}")
    variables = os.environ | {"POOLWATCH_ARCHIVE_AFTER_DAYS": "30"}
    service = start(
        "run", logs, "--db", days, "--timezone", "UTC", "--schedd", "ap1", *ANY_PORT, env=variables
    )
    eventually(lambda: count(days, "raw_jobs"), 0)
    (logs / "again.log").write_text(submitted(2, DAY) + recent)
    eventually(lambda: clusters(days), [1, 2, 3, 7])
    assert service.metric("poolwatch_archive_failing") == 0
    archive_folder(days).rename(logs.parent / "unmounted")
    (logs / "more.log").write_text(recent.replace("(007", "(008"))
    eventually(lambda: count(days, "raw_jobs"), 2)
    service.stop()


def test_a_service_that_cannot_archive_says_so_and_goes_on(days, logs, start):
    archive_folder(days).write_text("no folder")
    variables = os.environ | {"POOLWATCH_ARCHIVE_AFTER_DAYS": "30"}
    service = start(
        "run", logs, "--db", days, "--timezone", "UTC", "--schedd", "ap1", *ANY_PORT, env=variables
    )
    eventually(lambda: service.metric("poolwatch_archive_failing"), 1)
    assert "cannot archive" in service.output
    assert clusters(days) == [1, 2, 3]


def test_scrapes_go_on_while_the_archive_is_away(db, logs, start):
    move(load(db, CAPTURES / "starvation"))
    service = start("run", logs, "--db", db, *ANY_PORT)
    quota = service.metric("htcondor_group_quota_cores")
    archive_folder(db).rename(logs.parent / "unmounted")
    assert service.metric("htcondor_group_quota_cores") == quota > 0
    assert service.metric("poolwatch_archive_failing") == 1


def test_moved_together_and_moved_apart(days, tmp_path):
    move(days)
    elsewhere = days.rename(tmp_path / "renamed.duckdb")
    assert "renamed.duckdb.archive/jobs/date=2026-03-02" in failure(
        "sql", "from jobs", "--db", elsewhere
    )
    archive_folder(elsewhere).symlink_to(archive_folder(days))
    assert clusters(elsewhere) == [1, 2, 3]
    archive_folder(days).rename(tmp_path / "storage")
    (tmp_path / "renamed.duckdb.archive").unlink()
    (tmp_path / "renamed.duckdb.archive").symlink_to(tmp_path / "storage")
    assert clusters(elsewhere) == [1, 2, 3]
    shutil.rmtree(tmp_path / "storage/jobs/date=2026-03-02")
    assert "date=2026-03-02" in poolwatch("archive", "--db", elsewhere, "--resync").stderr
    assert clusters(elsewhere) == [2, 3]


def test_a_backup_stands_alone_and_can_be_restored_beside_the_archive(days, tmp_path):
    before = contents(days)
    move(days, datetime(2026, 3, 4, tzinfo=UTC))
    poolwatch("backup", copy := tmp_path / "copy.duckdb", "--db", days)
    assert contents(copy) == before
    with duckdb.connect(copy, read_only=True) as client:
        assert client.sql("select count(*) from job_events").fetchall() == [(3,)]
    copy.replace(days)
    move(days)
    assert clusters(days) == [cluster for _, cluster in in_files(days)] == [1, 2, 3]


@pytest.mark.parametrize("killed_after_migrating", [False, True])
def test_a_table_gains_columns(days, tmp_path, monkeypatch, killed_after_migrating):
    move(days, datetime(2026, 3, 3, tzinfo=UTC))
    newer = shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
    (newer / "900_notes.sql").write_text("""
        alter table raw_jobs add column note varchar;
        alter table raw_jobs add column weight double default 1.5;
        update raw_jobs set note = 'new', weight = 2 where cluster_id = 2;
    """)
    for function in schema.migrate, schema.is_current:
        monkeypatch.setattr(function, "__defaults__", (newer,))
    if killed_after_migrating:
        with duckdb.connect(days) as connection:
            schema.migrate(connection)
    added = "select cluster_id, note, weight from {}_jobs order by all"
    expected = [(1, None, 1.5), (2, "new", 2), (3, None, 1.5)]
    assert rows(days, added.format("stored")) == expected
    # Now files with the columns lie beside one without.
    assert move(days) == 2
    assert rows(days, added.format("stored")) == expected
    assert count(days, "stored_jobs where note is null and weight = 1.5") == 2
    (copy := tmp_path / "copy.duckdb").write_bytes(b"".join(ask(days, BackupRequest())))
    assert rows(copy, added.format("raw")) == expected


def test_a_file_that_repeats_archived_events_is_never_taken_in(days):
    move(days)
    file = next(archive_folder(days).rglob("*.parquet"))
    shutil.copy(file, file.with_name("copy.parquet"))
    assert "copy.parquet repeats" in failure("archive", "--db", days, "--resync")
    assert clusters(days) == [1, 2, 3]


def test_files_are_as_private_as_the_database_and_a_damaged_one_is_named(days, logs):
    days.chmod(0o600)
    move(days)
    file = max(archive_folder(days).rglob("*.parquet"))
    assert file.stat().st_mode & 0o777 == 0o600
    os.truncate(file, 100)
    (logs / "late.log").write_text(submitted(9, 2 * DAY))
    assert file.name in failure("load", logs / "late.log", "--db", days, "--timezone", "UTC")
    assert file.name in failure("archive", "--db", days, "--resync")


def test_nothing_is_doubled_by_a_correction(days, logs):
    move(days)
    flags = "--db", days, "--timezone", "Asia/Tokyo", "--schedd", "ap1"
    assert "archived" in failure("load", logs, *flags, "--replace")
    days.unlink()
    load(days, logs, zone="Asia/Tokyo")
    assert "move it away" in failure("archive", "--db", days, "--before", "2027-01-01")
    assert clusters(days) == [1, 2, 3]


def test_a_database_from_before_the_archive_opens_whole(db, logs, tmp_path):
    (logs / "jobs.log").write_text(jobs(1, 2))
    expected = contents(load(db, logs, CAPTURES / "post-script/log", CAPTURES / "post-script/home"))
    older = shutil.copytree(
        schema.MIGRATIONS,
        tmp_path / "migrations",
        ignore=shutil.ignore_patterns("00[4-9]*", "0[1-9]*"),
    )
    with duckdb.connect(old := tmp_path / "old.duckdb") as connection:
        schema.migrate(connection, older)
        connection.execute(f"attach '{db}' as new (read_only)")
        for table in expected.keys() - {"raw_daemons", "raw_census"}:
            columns = ", ".join(f'"{name}"' for name in connection.table(table).columns)
            connection.execute(f"insert into {table} select {columns} from new.{table}")
    assert rows(old, "select id from events order by id") == rows(
        db, "select id from events order by id"
    )
    for view in "runs", "script_runs", "group_cycles":
        assert rows(old, f"from {view} order by all") == rows(db, f"from {view} order by all")
