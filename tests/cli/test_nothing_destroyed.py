"""A command that fails or is killed leaves what was there."""

import os
import resource
import signal
import subprocess
import sys

import pytest

from poolwatch.cli.outputs import replacing, write_text
from tests.support import CAPTURES, contents, count, failure, jobs, load, poolwatch, rows, value

# Runs poolwatch, and kills it when it calls the function that the first two arguments name.
KILLED_AT = """
import importlib, os, sys
from poolwatch.cli.main import main
setattr(importlib.import_module(sys.argv.pop(1)), sys.argv.pop(1), lambda *_: os.kill(os.getpid(), 9))
main()
"""


def killed_at(module, function, *arguments):
    command = sys.executable, "-P", "-c", KILLED_AT, module, function, *arguments
    assert subprocess.run(command).returncode == -signal.SIGKILL


def room_for(size):
    """Writes past this size fail, as they do on a full disk."""
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["sql", "from range(9999)", "--out"], "q.csv"),
        (["sql", "from range(9999)", "--format", "parquet", "--out"], "q"),
        (["report", "--out"], "report.html"),
        (["init", "--force", "--out"], "poolwatch.toml"),
        (["weekly", "--week", "2020-W01"], "reports/2020-W01/pool.html"),
    ],
)
def test_a_full_disk_leaves_the_previous_output(db, logs, tmp_path, command, name):
    (file := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    file.write_text("previous")
    arguments = *command, *[file] * (command[-1] == "--out"), "--db", load(db, logs)
    done = poolwatch(*arguments, check=False, cwd=tmp_path, **room_for(2048))
    assert done.returncode == 1
    assert f"{file}: File too large" in done.stderr
    assert file.read_text() == "previous"
    assert list(file.parent.glob(".*")) == []


def test_output_keeps_a_files_mode_and_link_and_goes_into_a_pipe(tmp_path):
    (file := tmp_path / "file").touch(0o600)
    (link := tmp_path / "link").symlink_to(file)
    write_text(link, "new")
    assert (link.is_symlink(), file.read_text(), file.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text(pipe, "through")
        assert reader.read() == "through"


def test_the_next_backup_clears_away_a_killed_one_but_not_one_under_way(db, logs, tmp_path):
    (folder := tmp_path / "backups").mkdir()
    killed_at("os", "fsync", "backup", folder / "monday", "--db", load(db, logs))
    assert [path.is_dir() for path in folder.iterdir()] == [True]
    with replacing(folder / "slow") as stream:
        poolwatch("backup", folder / "tuesday", "--db", db)
        stream.write(b"whole")
    assert sorted(path.name for path in folder.iterdir()) == ["slow", "tuesday"]


def test_a_killed_replace_leaves_the_old_rows(db):
    logs = CAPTURES / "accounting/log"
    before = contents(load(db, logs)), rows(db, "from runs order by all"), count(db, "files")
    killed_at("poolwatch.cli.loading", "follower_for", "load", logs, "--replace", "--db", db)
    assert (contents(db), rows(db, "from runs order by all"), count(db, "files")) == before


def test_a_load_that_is_killed_in_a_fold_is_finished_by_the_next_reader(db, tmp_path):
    logs, runs = CAPTURES / "accounting/log", "from runs order by all"
    flags = "--timezone", "UTC", "--schedd", "ap1"
    killed_at("poolwatch.database.folds.jobs", "folded", "load", logs, "--db", db, *flags)
    poolwatch("load", logs, "--db", (whole := tmp_path / "whole"), *flags)
    assert rows(db, runs) == rows(whole, runs) != []


@pytest.mark.parametrize("room", [0, 4096, 12288])
def test_a_full_disk_at_the_first_start_does_not_spoil_the_next(db, logs, room):
    (logs / "jobs.log").write_text(jobs(1))
    assert "File too large" in failure("load", logs, "--db", db, **room_for(room))
    assert count(load(db, logs), "jobs") == 1


def test_a_short_file_of_someone_elses_is_not_taken_for_half_a_database(db, logs):
    db.write_text("notes")
    (logs / "jobs.log").write_text(jobs(1))
    assert "cannot open the database" in failure("load", logs, "--db", db)
    assert db.read_text() == "notes"


def test_forget_takes_out_a_file_that_is_gone(db, logs, tmp_path):
    (logs / "good.log").write_text(jobs(1))
    (bad := logs / "good.log.bad").write_text(jobs(2, 3) + "junk\n...\n")
    load(db, logs)
    bad.unlink()
    assert "no rows came from" in failure("forget", logs / "good", "--db", db)
    assert "delete these 3 events of 1 log" in poolwatch("forget", bad, "--db", db).stdout
    assert count(db, "jobs") == 3
    poolwatch("forget", bad.name, "--yes", "--db", db, cwd=logs)
    assert contents(db) == contents(load(tmp_path / "clean", logs))
    assert (count(db, "jobs"), count(db, "files")) == (1, 1)
    poolwatch("forget", value(db, "select file_id from files"), "--yes", "--db", db)
    assert count(db, "jobs") == 0
    assert count(load(db, logs), "jobs") == 1
