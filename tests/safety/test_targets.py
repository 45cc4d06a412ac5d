"""What a mistaken name for output leaves alone."""

import gzip
import json
import os
import re
import subprocess

import pytest

from tests.support import COMMAND, append, as_root, failure, submitted, without_privilege
from tests.support.bills import CHICAGO, TWO_DAYS, refusal


def refused_result(site, target):
    before = target.read_bytes()
    reason = refusal(site, "sql", "select 1", "--out", target)
    assert target.read_bytes() == before
    return reason


@pytest.mark.parametrize("start", [b"\0", b"\x1f\x8b"], ids=["like a hole", "like gzip"])
def test_a_database_whatever_its_checksum_starts_with(site, tmp_path, start):
    (other := tmp_path / "other.duckdb").write_bytes(start + site.db.read_bytes()[len(start) :])
    assert "is a database" in refused_result(site, other)


def test_a_compressed_backup(site, tmp_path):
    (packed := tmp_path / "old.duckdb.gz").write_bytes(gzip.compress(site.db.read_bytes(), 1))
    assert "is a database" in refused_result(site, packed)
    assert "is a database" in refusal(site, "backup", packed)


@as_root
def test_a_database_or_log_behind_another_users_link(site, logs, tmp_path):
    (other := tmp_path / "other.duckdb").write_bytes(site.db.read_bytes())
    append(log := logs / "job.log", submitted(1, 0))
    for target, reason in (other, "is a database"), (log, "HTCondor's logs"):
        (link := tmp_path / f"{target.name}.csv").symlink_to(target)
        os.lchown(link, 4242, 4242)
        assert reason in refused_result(site, link)


@pytest.mark.parametrize("part", ["other.wal", "other-wal", "other.archive/jobs/day.parquet"])
def test_the_parts_of_a_database(site, tmp_path, part):
    (tmp_path / "other").write_bytes(site.db.read_bytes())
    (target := tmp_path / part).parent.mkdir(parents=True, exist_ok=True)
    target.write_text("the only copy")
    assert "part of the database" in refused_result(site, target)
    (tmp_path / "other").unlink()
    site.run("sql", "select 1 as one", "--out", target, "--format", "csv")
    assert target.read_text().split() == ["one", "1"]


def test_a_log_with_stamps_of_the_sites_own_form(site, capture):
    log = capture / "log/NegotiatorLog"
    text, changed = re.subn(r"(?m)^(\d\d)/(\d\d)/(\d\d) ", r"\2.\1.20\3 ", log.read_text())
    log.write_text(text)
    assert changed
    assert "HTCondor's logs" in refused_result(site, log)


def test_settings_under_another_name(site, tmp_path):
    (renamed := tmp_path / "site.conf").write_text(site.config.read_text())
    (link := tmp_path / "result.csv").symlink_to(site.config)
    for target in renamed, link:
        assert "settings file" in refused_result(site, target)


def test_a_log_that_init_is_forced_on(logs):
    append(log := logs / "job.log", submitted(1, 0))
    assert "HTCondor's logs" in failure("init", "--force", "--out", log)
    assert log.read_text() == submitted(1, 0)


def test_a_loop_of_links(site, tmp_path):
    (loop := tmp_path / "loop").symlink_to("loop")
    assert "symbolic links" in failure("sql", "select 1", "--db", site.db, "--out", loop)


def test_what_standard_output_already_holds(site, tmp_path):
    (output := tmp_path / "bills").write_text("earlier\n")
    flags = "--db", site.db, "--config", site.config
    with output.open("a") as stream:
        bill = "bill", *TWO_DAYS, "--format", "json", "--out", "/dev/stdout"
        subprocess.run([*COMMAND, *bill, *flags], stdout=stream, check=True)
        backup = subprocess.run([*COMMAND, "backup", "/dev/stdout", *flags], stdout=stream)
    earlier, _, added = output.read_text().partition("\n")
    assert (earlier, json.loads(added)["closed"], backup.returncode) == ("earlier", False, 1)


def test_an_export_that_cannot_be_read(site, capture, tmp_path):
    site.run("load", capture / "log", *CHICAGO)
    site.run("export", "parquet", folder := tmp_path / "export")
    path = next(folder.rglob("*.parquet"))
    path.chmod(0o200)
    before = path.stat().st_ino
    export = [*without_privilege(), *COMMAND, "export", "parquet", folder, "--db", site.db]
    done = subprocess.run(export, capture_output=True, text=True)
    assert f"{path}: Permission denied" in done.stderr
    assert (done.returncode, path.stat().st_ino) == (1, before)
