"""The weekly reports are written and handed to a site's command."""

import json
import re
import sys

import pytest

from poolwatch.answers.period import Period
from poolwatch.cli import weekly_reports
from poolwatch.database.opening import open_for_writing
from poolwatch.parsers.errors import ExplainedError
from poolwatch.settings.site import checked
from tests.support import (
    ANY_PORT,
    CAPTURES,
    count,
    eventually,
    history_ad,
    jobs,
    load,
    poolwatch,
    post_script,
    site,
    submitted,
)

# Stands where `mail` would: keeps its arguments and its input.
POSTMAN = """
import json, sys, time
box, *arguments = sys.argv[1:]
if "slow@example.org" in arguments:
    time.sleep(600)
if "nobody@example.org" in arguments:
    sys.exit("no such mailbox")
with open(box, "a") as file:
    print(json.dumps([arguments, sys.stdin.read()]), file=file)
"""


@pytest.fixture
def postman(tmp_path):
    return [sys.executable, "-S", "-c", POSTMAN, str(tmp_path / "box")]


def delivered(tmp_path):
    return [json.loads(line) for line in (tmp_path / "box").read_text().splitlines()]


def send(db, week, group=None, dry_run=False, **values):
    settings = checked({"db": db, "report_folder": db.parent / "reports"} | values)
    weekly_reports.send(settings, Period.week(week, site().zone), None, group, dry_run=dry_run)


def test_each_gets_their_own_report_and_a_failure_stops_no_other(db, tmp_path, postman):
    load(db, CAPTURES / "accounting", zone="America/Chicago")
    config = tmp_path / "poolwatch.toml"
    config.write_text(f"""
        db = "pool.duckdb"
        timezone = "America/Chicago"
        report_folder = "reports"
        report_format = "json"
        report_command = {json.dumps([*postman, "{subject}", "{to}"])}
        report_to = ["one@example.org", "two@example.org"]
        report_groups = [
            {{group = "group_cdf", to = "nobody@example.org"}},
            {{group = "group_cmss", to = "typo@example.org"}},
            {{group = "GROUP_CMS", to = "cms@example.org"}},
        ]""")
    done = poolwatch("weekly", "--config", config, "--week", "2026-W51", check=False)
    assert done.returncode == 1
    assert "no such mailbox" in done.stderr
    assert "no group is named group_cmss; the nearest are: group_cms" in done.stderr
    assert done.stderr.endswith("reports failed: group group_cdf, group group_cmss\n")
    (to_pool, whole), (to_cms, own) = delivered(tmp_path)
    assert to_pool == ["HTCondor usage of the pool, 2026-W51", "one@example.org", "two@example.org"]
    assert to_cms == ["HTCondor usage of group group_cms, 2026-W51", "cms@example.org"]
    assert json.loads(own)["totals"][0]["core_hours"] * 3600 == pytest.approx(456)
    others = "student|bio001|cdf001"
    assert re.search(others, whole)
    assert not re.search(others, own)
    folder = tmp_path / "reports/2026-W51"
    assert (folder / "group-group_cms.json").read_text() == own
    assert {"pool.json", "group-group_cdf.json", "group-group_other.json"} <= {
        file.name for file in folder.iterdir()
    }


def test_a_made_up_group_stays_text(db, logs, tmp_path, postman):
    name = "-oQ/$(id) `id`;{to}\u2028~!é" + "x" * 300 + " ~!id" * 250
    ad = history_ad(1, 0, 1, 9, AccountingGroup=f'"{name}.ana"')
    (logs / "history").write_text(ad)
    command = [*postman, "{group}", "{subject}", "{file}"]
    send(load(db, logs), "2026-W10", name, report_command=command)
    [((group, subject, file), page)] = delivered(tmp_path)
    assert re.fullmatch(r"_oQ___id___id___to_____x+\+[0-9a-f]{12}", group)
    assert subject == f"HTCondor usage of group {group}, 2026-W10"
    assert file == f"{tmp_path}/reports/2026-W10/group-{group}.html"
    assert "-oQ/$(id)" in page
    # Some versions of `mail` take such a line for a command.
    assert "\n~" not in page
    assert max(map(len, page.encode().splitlines())) <= 998


def test_plain_names_stay_apart():
    names = ["a_b", "a/b", "a b", "a\nb", "..", "-a", "_a", "x" * 300, "x" * 301, "group_cms.prod"]
    plain = [weekly_reports.plain_name(name) for name in names]
    assert len(set(plain)) == len(names)
    assert all(re.fullmatch(r"\w[\w.+-]{,120}", name) for name in plain)
    assert plain[-1] == "group_cms.prod"


def test_a_group_named_none_gets_no_findings_about_the_pool(db, logs, tmp_path):
    (logs / "history").write_text(history_ad(1, 0, 1, 9, AccountingGroup='"none.ana"'))
    (logs / "private.nodes.log").write_text(submitted(2, 0) + post_script(2, 9, "secret", 1))
    send(load(db, logs), "2026-W10", "none", report_format="json")
    assert "secret" not in (tmp_path / "reports/2026-W10/group-none.json").read_text()


def test_a_group_is_not_told_of_submitters_that_may_have_meant_it(db, tmp_path):
    send(load(db, CAPTURES / "misfiled-groups"), "2026-W52", "biology", report_format="json")
    [file] = (tmp_path / "reports/2026-W52").iterdir()
    report = json.loads(file.read_text())
    assert report["group"] == "biology"
    assert "misfiled_submitter" not in [finding["rule"] for finding in report["findings"]]


def test_a_command_that_hangs_or_is_missing_and_a_dry_run(db, logs, postman, caplog, capfd):
    load(db, logs)
    slow = dict(report_command=[*postman, "{to}"], report_to="slow@example.org")
    send(db, "2026-W10", dry_run=True, **slow)
    assert capfd.readouterr().out.endswith("box slow@example.org\n")
    for values, cause in (
        (slow | {"report_command_seconds": 0.1}, "stopped after 0.1 s"),
        ({"report_command": "no-such-program -s {subject}"}, "no-such-program"),
    ):
        with pytest.raises(ExplainedError, match="1 of 1 report failed: the pool"):
            send(db, "2026-W10", **values)
        assert cause in caplog.text


def test_recipients_are_not_ignored(db):
    with pytest.raises(ExplainedError, match=r"need a report_command with \{to\}"):
        send(db, "2026-W10", report_to="one@example.org")


def test_a_week_waits_for_the_service_to_read_past_its_end(db, logs, start):
    # The service last caught up long before the week, and has been down since.
    with open_for_writing(load(db, logs)) as connection:
        connection.execute("insert into checkpoints values ('caught_up_at', '1000000000')")
    (logs / "jobs.log").write_text(jobs(1, 2, 3))
    with pytest.raises(ExplainedError, match="has not read up to the end of 2020-W01"):
        send(db, "2020-W01", report_wait_minutes=0.001)
    assert not (db.parent / "reports").exists()
    weekly = start("weekly", "--db", db, "--week", "2020-W01", cwd=db.parent)
    eventually(lambda: "waiting for the service" in weekly.output)
    start("run", logs, "--db", db, *ANY_PORT)
    assert weekly.popen.wait(60) == 0, weekly.output
    assert count(db, "job_events") == 3
