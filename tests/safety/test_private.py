"""Files and pages are not for every account of the host."""

import os
import pwd
import stat
import subprocess

from tests.support import (
    ANY_PORT,
    FINISHED,
    STARTED,
    as_root,
    daemon_log,
    history_ad,
    load,
    poolwatch,
    rows,
    submitted,
)
from tests.support.bills import CHICAGO, TWO_DAYS, Site
from tests.support.pages import client_of


def test_nothing_that_is_written_is_open_to_others_or_wider_than_before(capture, tmp_path):
    (folder := tmp_path / "out").mkdir()
    site = Site(folder / "pool.duckdb", tmp_path)
    site.set(f'report_folder = "out/reports"\napel_site = "X"\n{site.config.read_text()}')
    modes = {"backup.duckdb": 0o600, "report.html": 0o644, "bill.csv": 0o600}
    for name, mode in modes.items():
        (folder / name).touch(mode)
    before = os.umask(0o022)
    try:
        site.run("load", capture / "log", *CHICAGO)
        site.run("backup", folder / "backup.duckdb")
        site.run("report", *TWO_DAYS, "--out", folder / "report.html")
        site.run("bill", *TWO_DAYS, "--out", folder / "bill.csv")
        site.run("sql", "from jobs", "--out", folder / "jobs.json")
        site.run("weekly", "--week", "2026-W51", "--group", "group_cms", *CHICAGO)
        site.run("export", "parquet", folder / "export")
        site.run("export", "apel", "--month", "2026-12", "--out", folder / "apel")
        site.run("archive", "--before", "2027-01-01")
        poolwatch("init", "--out", tmp_path / "settings.toml")
    finally:
        os.umask(before)
    assert [path for path in folder.rglob("*") if path.stat().st_mode & 0o007] == []
    found = [stat.S_IMODE((folder / name).stat().st_mode) for name in modes]
    assert found == [0o600, 0o640, 0o600]
    assert (tmp_path / "settings.toml").stat().st_mode & stat.S_IROTH


# Bash can open a connection by itself, whoever runs it.
GET = r'exec 3<>/dev/tcp/127.0.0.1/$0; printf "GET $1 HTTP/1.0\r\nHost: localhost\r\n\r\n" >&3; cat <&3'


@as_root
def test_another_account_of_the_host_sees_only_its_own_jobs(db, logs, start):
    nobody = pwd.getpwnam("nobody").pw_uid
    (logs / "history").write_text(history_ad(1, 0, 5, 9) + history_ad(2, 0, 5, 9, Owner='"nobody"'))
    port = start("web", "--db", load(db, logs), *ANY_PORT).url.rpartition(":")[2]

    def status(uid, route):
        page = subprocess.check_output(["bash", "-c", GET, port, route], user=uid, cwd="/")
        return int(page.split()[1])

    routes = "/jobs/1.0", "/users/ana", "/jobs/2.0"
    assert [status(0, route) for route in routes] == [200, 200, 200]
    assert [status(nobody, route) for route in routes] == [404, 404, 200]


def test_smith_is_not_shown_the_lines_or_given_the_jobs_of_jane_smith(db, logs):
    (logs / "EventLog").write_text(submitted(1, 2) + submitted(2, 2))
    requests = (
        f"Rejected {job} {who}@example.org <192.0.2.5:9618>: no match found"
        for job, who in (("1.0", "jane.smith"), ("2.0", "smith"), ("3.0", "jane.smith"))
    )
    (logs / "NegotiatorLog").write_text(daemon_log(2, STARTED, *requests, FINISHED))
    client = client_of(load(db, logs), web_user_header="X-Remote-User")
    page = client.get("/users/smith", headers={"X-Remote-User": "smith"}).text
    assert [job for job in ("1.0", "2.0", "3.0") if f"Rejected {job}" in page] == ["2.0"]
    assert rows(db, "select cluster_id, owner from jobs order by 1") == [(1, None), (2, "smith")]
