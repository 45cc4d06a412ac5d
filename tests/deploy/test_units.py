"""The systemd units: systemd's verdict on them, and their commands under their limits."""

import os
import pwd
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from poolwatch.cli import DEPLOY
from tests.support import (
    CAPTURES,
    as_root,
    event_log_header,
    eventually,
    load,
    naming,
    poolwatch,
    require,
    rows,
    unit_limits,
)

UNITS = DEPLOY / "systemd"
PROGRAM = "/opt/poolwatch/bin/poolwatch"
PRIVATE_DAGS = UNITS / "private-dags.conf"
FAILED_NODES = "select node from script_runs where failed"


@pytest.fixture(autouse=True)
def _systemd():
    require("systemd-analyze", "systemd")


def test_systemd_accepts_the_units_and_their_drop_ins(tmp_path):
    installed = str(Path(sys.executable).with_name("poolwatch"))
    for unit in UNITS.glob("poolwatch-*"):
        (tmp_path / unit.name).write_text(unit.read_text().replace(PROGRAM, installed))
    units = sorted(tmp_path.iterdir())
    (drop_ins := tmp_path / "poolwatch-ship.service.d").mkdir()
    for drop_in in UNITS.glob("*.conf"):
        shutil.copy(drop_in, drop_ins)
    done = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True)
    assert (len(units), done.returncode) == (6, 0), done.stderr
    # An unknown directive or value is only a warning.
    assert "poolwatch" not in done.stderr


@as_root
def test_the_account_is_made(tmp_path):
    (tmp_path / "etc").mkdir()
    subprocess.run(
        ["systemd-sysusers", "--root", tmp_path, UNITS / "poolwatch.sysusers"], check=True
    )
    name, _, uid, *_, shell = (tmp_path / "etc/passwd").read_text().strip().split(":")
    assert uid != "0"
    assert shell.endswith("nologin")
    for file in UNITS.glob("*.service"):
        assert unit_limits.directives(file)["User"] == [name]


@pytest.mark.parametrize("command", ["run", "ship"])
def test_nothing_hides_homes_from_a_follower(command):
    unit = unit_limits.directives(UNITS / f"poolwatch-{command}.service", PRIVATE_DAGS)
    assert unit["ProtectHome"] == ["read-only"]
    assert not {"PrivateUsers", "DynamicUser", "TemporaryFileSystem"} & set(unit)


@pytest.fixture
def host(tmp_path):
    """A folder that stands for /, with the shipped settings and a DAG in a private home."""
    require("setpriv", "util-linux")
    root = tmp_path / "root"
    for folder in "etc/poolwatch", "var/log/condor", "var/lib/poolwatch":
        (root / folder).mkdir(parents=True)
    settings = (DEPLOY / "poolwatch.toml").read_text().replace('"/', f'"{root}/')
    (root / "etc/poolwatch/poolwatch.toml").write_text(settings)
    home = shutil.copytree(CAPTURES / "post-script/home/cms001", root / "home/ana")
    for path in home, *home.iterdir():
        os.chown(path, pwd.getpwnam("nobody").pw_uid, -1)
        path.chmod(0o700)
    named = naming(home / "inner.dag.nodes.log", "nobody")
    (root / "var/log/condor/EventLog").write_text(event_log_header(1) + named)
    load(database(root))
    return root


def database(host):
    return host / "var/lib/poolwatch/pool.duckdb"


def arguments(command, host):
    [line] = unit_limits.directives(UNITS / f"poolwatch-{command}.service")["ExecStart"]
    program, *rest = shlex.split(line)
    assert program == PROGRAM
    return [f"{host}{word}" if word.startswith("/") else word for word in rest]


@pytest.fixture
def service(start, host):
    def service(command, *drop_ins, flags=()):
        files = UNITS / f"poolwatch-{command}.service", *drop_ins
        variables = dict(each.split("=") for each in unit_limits.directives(*files)["Environment"])
        return start(
            *arguments(command, host), *flags, "--listen", "127.0.0.1:0",
            wrapper=unit_limits.wrapper(*files), env=os.environ | variables, cwd="/",
        )  # fmt: skip

    return service


@as_root
def test_run_reads_a_private_dag_only_with_the_drop_in_and_serves_the_other_units(service, host):
    db = database(host)
    plain = service("run")
    assert plain.url
    eventually(
        lambda: rows(db, "select reason from unreadable_dags"),
        [("inner.dag.nodes.log: Permission denied",)],
    )
    plain.stop()
    able = service("run", PRIVATE_DAGS)
    assert able.url
    eventually(lambda: rows(db, FAILED_NODES), [("leaf",)])
    poolwatch(*arguments("weekly", host), "--week", "2020-W01")
    assert (db.parent / "reports/2020-W01/pool.html").exists()
    pages = service("web")
    status, page = pages.get("/dags/inner.dag")
    assert (status, "leaf" in page) == (200, True)
    pages.stop()
    able.stop()


@as_root
def test_ship_and_consume_carry_a_private_dag(service, host, topics):
    ship = service("ship", PRIVATE_DAGS, flags=topics)
    eventually(lambda: bool(ship.metric("poolwatch_events_total", family="dagman")))
    consume = service("consume", flags=topics)
    assert consume.url
    eventually(lambda: rows(database(host), FAILED_NODES), [("leaf",)])
    ship.stop()
    consume.stop()


@as_root
def test_the_limits_bite(tmp_path):
    limits = unit_limits.wrapper(UNITS / "poolwatch-run.service", PRIVATE_DAGS)
    done = subprocess.run([*limits, "chroot", "/", "true"], cwd=tmp_path)
    assert done.returncode == -signal.SIGSYS
