"""`poolwatch init`, the commented poolwatch.toml, and mistakes in settings."""

import json
import os
import re
import subprocess
import sys
import tomllib

import pytest

from poolwatch.cli import DEPLOY, configuring
from poolwatch.parsers.errors import ExplainedError
from poolwatch.settings import condor_host
from poolwatch.settings.site import Settings, load_settings
from tests.support import CAPTURES, TRUTH, count, poolwatch

# What condor_config_val of Debian's HTCondor 23.9.6 says on a central manager with a schedd.
STOCK = {
    "DAEMON_LIST": "MASTER COLLECTOR NEGOTIATOR SCHEDD",
    "FULL_HOSTNAME": "cm.example.org",
    "LOG": "/var/log/condor",
    "NEGOTIATOR_LOG": "/var/log/condor/NegotiatorLog",
    "NEGOTIATOR_MATCH_LOG": "/var/log/condor/MatchLog",
    "MASTER_LOG": "/var/log/condor/MasterLog",
    "SCHEDD_LOG": "/var/log/condor/SchedLog",
    "SHADOW_LOG": "/var/log/condor/ShadowLog",
    "STARTD_LOG": "/var/log/condor/StartLog",
    "STARTER_LOG": "/var/log/condor/StarterLog",
    "HISTORY": "/var/spool/condor/history",
    "EVENT_LOG_MAX_SIZE": "1000000",
    "EVENT_LOG_MAX_ROTATIONS": "1",
    "DEBUG_TIME_FORMAT": "%m/%d/%y %H:%M:%S",
}


@pytest.fixture
def condor(tmp_path, monkeypatch):
    """Puts a condor_config_val on the PATH, which answers in the real one's words."""
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(folder))

    def install(values, otherwise='echo "Not defined: $3" >&2; exit 1'):
        cases = "".join(f"{name}) echo '{value}';;\n" for name, value in values.items())
        program = folder / "condor_config_val"
        program.write_text(f"#!/bin/sh\ncase $3 in\n{cases}*) {otherwise};;\nesac\n")
        program.chmod(0o755)

    return install


def init(tmp_path, **flags):
    configuring.init(flags, tmp_path / "poolwatch.toml", force=True)
    return load_settings(tmp_path / "poolwatch.toml", {})


def test_init_writes_a_file_that_loads_this_hosts_logs_and_never_overwrites(condor, db, tmp_path):
    capture = CAPTURES / "accounting"
    moved = {
        name: value.replace("/var/log/condor", f"{capture}/log") for name, value in STOCK.items()
    }
    condor(moved | {"HISTORY": capture / "spool/history"})
    config = tmp_path / "etc/poolwatch.toml"
    flags = "--db", db.name, "--pool", 'a "b"\\', "--timezone", "America/Chicago"
    said = poolwatch("init", "--out", config, *flags, cwd=tmp_path).stderr
    assert "there is no EventLog" in said
    assert os.path.isfile(re.search(r"copy (\S+) to", said)[1])
    written = config.read_text()
    with pytest.raises(ExplainedError, match="exists; give --force"):
        configuring.init({}, config, force=False)
    assert config.read_text() == written
    poolwatch("load", "--config", config)
    jobs = len((TRUTH / capture.name / "history.jsonl").read_text().splitlines())
    assert count(db, """jobs where schedd = 'cm.example.org' and pool = 'a "b"\\'""") == jobs
    assert count(db, "cycles") > 0


def test_init_names_what_an_event_log_lacks(condor, tmp_path, caplog):
    condor(STOCK | {"EVENT_LOG": "/a[1]/Events", "EVENT_LOG_JOB_AD_INFORMATION_ATTRS": "owner,X"})
    assert "/a[[]1]/Events*" in init(tmp_path).paths
    for lack in "lacks AccountingGroup AcctGroup", "not ISO_DATE UTC", "only 1 MB of old events":
        assert lack in caplog.text


def test_the_htcondor_file_leaves_nothing_lacking(condor, tmp_path):
    pytest.importorskip("htcondor2")
    base = tmp_path / "condor_config"
    base.write_text(
        "LOG = /logs\nEVENT_LOG_JOB_AD_INFORMATION_ATTRS = SiteAttribute\n"
        f"LOCAL_CONFIG_FILE = {DEPLOY / 'htcondor/10-poolwatch.conf'}\n"
    )
    dump = "import json, htcondor2 as h; print(json.dumps({n: str(h.param[n]) for n in h.param if n.startswith('EVENT_LOG')}))"
    values = json.loads(
        subprocess.check_output([sys.executable, "-c", dump], env={"CONDOR_CONFIG": base})
    )
    assert values["EVENT_LOG_JOB_AD_INFORMATION_ATTRS"].startswith("SiteAttribute Owner")
    condor(STOCK | values)
    host = condor_host.survey()
    assert host.lacks == []
    assert "/logs/EventLog*" in host.paths


def test_init_on_a_central_manager_alone(condor, tmp_path, caplog):
    (private := tmp_path / "private").mkdir(0o700)
    differences = {
        "DAEMON_LIST": "MASTER, Collector, Negotiator",
        "NEGOTIATOR_LOG": private / "NegotiatorLog",
        "NEGOTIATOR_MATCH_LOG": "/dev/null",
        "DEBUG_TIME_FORMAT": '"%d.%m.%Y %H:%M:%S "',
    }
    condor(STOCK | differences)
    settings = init(tmp_path, kafka="kafka1:9093")
    assert settings.paths == [f"{private}/NegotiatorLog*", "/var/log/condor/MasterLog*"]
    assert settings.dag_roots == []
    assert (settings.time_format, settings.kafka) == ("%d.%m.%Y %H:%M:%S", "kafka1:9093")
    for warning in "no schedd runs here", "MATCH_LOG names no file", "is not open to all":
        assert warning in caplog.text


@pytest.mark.parametrize(
    ("daemon", "names"),
    [
        ("STARTD", "MasterLog StartLog StarterLog"),
        ("SCHEDD", "EventLog history MasterLog SchedLog ShadowLog"),
    ],
)
def test_init_finds_the_logs_of_the_daemons_that_run_here(condor, tmp_path, daemon, names):
    condor(STOCK | {"DAEMON_LIST": f"MASTER {daemon}"})
    found = [os.path.basename(path) for path in init(tmp_path).paths]
    assert found == [f"{name}*" for name in names.split()]


def test_init_without_htcondor_or_with_a_broken_one(condor, tmp_path, caplog):
    assert "/var/log/condor/EventLog*" in init(tmp_path).paths
    assert "`paths` is a guess" in caplog.text
    condor({}, "echo 'Configuration Error Line 3' >&2; exit 1")
    with pytest.raises(ExplainedError, match="condor_config_val failed: Configuration Error"):
        init(tmp_path)


def test_every_line_of_the_commented_file_is_accepted(tmp_path):
    text = re.sub(r"(?m)^#(?=\w|\[\[)", "", (DEPLOY / "poolwatch.toml").read_text())
    (tmp_path / "all.toml").write_text(text)
    load_settings(tmp_path / "all.toml", {})
    rare = {"year", "kafka_group", "kafka_password"}
    assert set(tomllib.loads(text)) == set(Settings.model_fields) - rare


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[sources]]\n[[sources]]\npath = []", "path in [[sources]] number 2; did you mean paths?"),
        ('[[group_rules]]\nowners = "a"\ngroup = "b"', "owners in [[group_rules]] number 1; did you mean owner?"),
        ('[[reservations]]\nmachine = "a"', "machine in [[reservations]] number 1; did you mean machines?"),
        ('[[report_groups]]\ngroup = "a"\nTo = "b"', "To in [[report_groups]] number 1; did you mean to?"),
        ('[[sources]]\ndb = "a"', "db in [[sources]] number 1; move it above the first [[table]]"),
        ("[[source]]", "unknown setting source; did you mean sources?"),
        ('year = 1\nlisen = "a"', "unknown setting lisen; did you mean listen?"),
        ('[report_groups]\na = "b"', "double brackets, [[report_groups]]"),
        ('report_command = ["mail", "{subjet}"]', "report_command: unknown placeholder {subjet}"),
        ('report_to = "a@example.org, b@example.org"', "is not one address"),
    ],
)  # fmt: skip
def test_a_mistake_is_named(tmp_path, text, message):
    (tmp_path / "poolwatch.toml").write_text(text)
    with pytest.raises(ExplainedError, match=re.escape(message)):
        load_settings(tmp_path / "poolwatch.toml", {})
