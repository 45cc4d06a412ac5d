"""No command destroys what it was not asked to, and a service outlasts its archive's absence."""

import socket
import threading

import pyarrow.parquet

from poolwatch.database import wire
from tests.support import (
    ANY_PORT,
    CAPTURES,
    ad,
    append,
    count,
    event_log_header,
    eventually,
    executing,
    failure,
    load,
    poolwatch,
    rows,
    submitted,
    terminated,
)
from tests.support.bills import BY_THE_SECOND, CHICAGO, Site, by_group, refusal, total


def other_site(folder, *logs):
    folder.mkdir()
    other = Site(folder / "other.duckdb", folder)
    other.run("load", *logs, *CHICAGO)
    return other


def test_a_backup_replaces_only_an_earlier_backup(site, capture, tmp_path):
    site.run("load", capture / "log", *CHICAGO)
    site.run("backup", nightly := tmp_path / "nightly.duckdb")
    total(site, "--close")
    site.run("backup", nightly)
    other = other_site(tmp_path / "other", capture / "log")
    before = other.db.read_bytes(), nightly.read_bytes()
    assert "no backup of this one" in refusal(site, "backup", other.db)
    assert "the closed bill for 2026-12-20" in refusal(other, "backup", nightly)
    assert "is a database" in refusal(site, "report", "--out", other.db, "--format", "csv")
    assert "HTCondor's logs" in refusal(site, "backup", capture / "log/EventLog")
    assert "settings file" in refusal(site, "backup", site.config)
    site.run("forget", capture / "log/EventLog", "--yes")
    assert "events of" in refusal(site, "backup", nightly)
    assert (other.db.read_bytes(), nightly.read_bytes()) == before


def test_an_export_leaves_another_databases_folder_alone(site, capture, tmp_path):
    site.run("load", capture / "log", *CHICAGO)
    site.run("export", "parquet", folder := tmp_path / "export")
    other = other_site(tmp_path / "other", CAPTURES / "starvation/log")
    for is_of_release_0_2 in False, True:
        for path in folder.rglob("*.parquet") if is_of_release_0_2 else ():
            table = pyarrow.parquet.ParquetFile(path).read()
            pyarrow.parquet.write_table(
                table.replace_schema_metadata({"poolwatch.fingerprint": "0"}), path
            )
        before = {path: path.read_bytes() for path in folder.rglob("*.parquet")}
        assert "another database" in refusal(other, "export", "parquet", folder)
        assert {path: path.read_bytes() for path in folder.rglob("*.parquet")} == before
        assert "0 removed" in site.run("export", "parquet", folder).stdout


def test_an_earlier_copy_replaces_nothing(site, capture, logs):
    site.run("load", capture / "log", *CHICAGO)
    (logs / "EventLog").write_bytes((capture / "log/EventLog.1").read_bytes()[:9000])
    assert "nothing was replaced" in refusal(site, "load", "--replace", logs)
    assert total(site) == 898


def test_a_settings_file_is_the_whole_truth_and_only_loading_saves_it(site, logs):
    (logs / "EventLog").write_text(
        event_log_header(1)
        + submitted(1, 0)
        + ad(1, 0, Owner='"ana"')
        + executing(1, 10)
        + terminated(1, 70)
    )
    groups = "select acct_group from jobs"
    site.run("load", logs, "--timezone", "UTC")
    site.set(f'default_group = "rest"\n{BY_THE_SECOND}').run("forget", logs)
    assert rows(site.db, groups) == [("<none>",)]
    site.run("load", logs)
    assert rows(site.db, groups) == [("rest",)]
    assert by_group(site.set(BY_THE_SECOND).bill("--month", "2026-03")) == {"<none>": 60}
    site.run("load", logs)
    assert rows(site.db, groups) == [("<none>",)]


def test_a_service_lives_while_the_archive_is_away_and_catches_up(db, logs, start, tmp_path):
    day = 86_400
    (log := logs / "EventLog").write_text(
        event_log_header(1) + submitted(1, 0) + executing(1, 10) + submitted(2, 3 * day)
    )
    poolwatch("archive", "--db", load(db, logs), "--before", "2026-03-04", "--timezone", "UTC")
    service = start("run", logs, "--db", db, "--timezone", "UTC", *ANY_PORT)
    eventually(lambda: service.get("/health")[0], 200)
    folder = db.with_name("pool.duckdb.archive").rename(tmp_path / "away")
    append(log, terminated(1, 3 * day + 10) + submitted(3, 3 * day + 20))
    eventually(lambda: "is away" in service.get("/health")[1])
    # Other jobs go on counting.
    eventually(lambda: count(db, "jobs"), 3)
    assert service.metric("poolwatch_archive_failing") == 1
    # A copy of archived events holds up nothing, and is not stored twice.
    (logs / "EventLog.copy").write_bytes(log.read_bytes() + submitted(4, 3 * day + 30).encode())
    eventually(lambda: count(db, "jobs"), 4)
    folder.rename(db.with_name("pool.duckdb.archive"))
    eventually(lambda: rows(db, "select wall_seconds, outcome from runs"), [(3 * day, "completed")])
    eventually(lambda: service.get("/health")[0], 200)
    assert count(db, "stored_jobs") == 7
    service.stop()


def test_a_command_beside_a_service_of_another_release_says_to_restart_it(db, logs):
    """The answer is the one that releases 0.1 and 0.2 give to a line that they cannot read."""
    load(db, logs)
    with socket.socket(socket.AF_UNIX) as old, wire.address(db) as address:
        old.bind(address)
        old.listen()

        def answer():
            with old.accept()[0] as client:
                client.makefile("rb").readline()
                client.sendall(
                    wire.frame(wire.ERROR, b"the service does not know this request: Invalid JSON")
                )

        threading.Thread(target=answer, daemon=True).start()
        assert failure("doctor", "--db", db).endswith("restart the service")
