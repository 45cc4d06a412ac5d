"""What poolwatch says when its sources contradict each other."""

import json
import shutil
import tomllib

import pytest

from tests.support import (
    CAPTURES,
    FINISHED,
    NO_MATCH,
    STARTED,
    as_root,
    cycle,
    daemon_log,
    event_log_header,
    executing,
    history_ad,
    job_event,
    load,
    load_pools,
    metric,
    metrics,
    poolwatch,
    rows,
    stamp,
    submitted,
    utc,
)
from tests.support.findings import findings, subjects

TWO = CAPTURES / "two-schedds"
KINDS = CAPTURES / "job-kinds"
# The records of job 4.3, which ran three times, that each pool lacks.
REMOVED = {
    "nothing": [],
    "a whole run": ["001", "004"],
    "an end": ["004"],
    "its last end": ["005"],
    "the time between two runs": ["004", None, "001"],
    "everything": ["000", "001", "004", "001", "004", "001", "005", *["040", "006"] * 20],
}


def without(codes):
    """None keeps the first start."""
    records = (KINDS / "log/EventLog").read_text().split("...\n")
    skipped = 0
    for code in codes:
        own = [n for n, record in enumerate(records) if record.startswith(f"{code} (004.003")]
        if own:
            del records[own[skipped if code == "001" else 0]]
        skipped += code is None
    return "...\n".join(records)


@pytest.mark.parametrize("books", ["history", "epoch_history"])
def test_books_disagree_when_events_are_missing(db, logs, books):
    for pool, codes in REMOVED.items():
        (logs / pool).mkdir()
        (logs / pool / "EventLog").write_text(without(codes))
    spool = {KINDS / "spool/history", KINDS / "spool" / books}
    load_pools(db, {pool: [logs / pool, *spool] for pool in REMOVED})
    found = [(f["pool"], f["subject"]) for f in findings(db) if f["rule"] == "books_disagree"]
    assert sorted(found) == sorted((pool, "4.3") for pool in REMOVED if pool != "nothing")


def test_a_report_says_what_its_usage_rests_on(db):
    load_pools(
        db,
        {
            "confirmed": [KINDS / "log/EventLog", KINDS / "spool/history"],
            "users": [CAPTURES / "preempt-limits/home"],
        },
    )

    def report(pool):
        flags = "--week", "2026-W52", "--timezone", "UTC", "--format", "json", "--pool", pool
        return json.loads(poolwatch("report", "--db", db, *flags).stdout)

    confirmed, users = report("confirmed"), report("users")
    assert "HTCondor's own records (history) confirm 100% of the usage." in confirmed["caveats"]
    assert confirmed["completeness"]["users_logs_core_hours"] == 0
    assert users["completeness"]["confirmed_share"] == 0
    assert users["completeness"]["users_logs_core_hours"] == users["totals"][0]["core_hours"] > 0


def test_schedds_that_share_a_folder_are_told_apart_by_file_or_not_at_all(db, logs):
    def submission(number):
        host = f"<192.0.2.{number}:9618?alias=ap{number}>"
        return (
            f"000 (00{number}.000.000) 2026-03-02 09:00:00 Job submitted from host: {host}\n...\n"
        )

    (logs / "a.log").write_text(submission(1))
    (logs / "b.log").write_text(submission(2) + submission(3))
    [finding] = [each for each in findings(load(db, logs)) if each["rule"] == "mixed_schedds"]
    sources = tomllib.loads("\n".join(finding["example"]))["sources"]
    assert sources == [{"paths": [str(logs / "a.log")], "schedd": "ap1"}]
    assert "No loaded file has only the jobs of ap2 or ap3" in finding["fix"]


def test_schedds_under_one_name_get_the_settings_that_part_them(db, tmp_path):
    flags = "--timezone", "UTC", "--schedd", "cm.example.org"
    done = poolwatch("load", TWO / "log", TWO / "ap2", "--db", db, *flags)
    assert "several submit hosts (ap2@cm.example.org, cm.example.org)" in done.stderr
    [finding] = [each for each in findings(db) if each["rule"] == "mixed_schedds"]
    (settings := tmp_path / "poolwatch.toml").write_text("\n".join(finding["example"]))
    assert len(tomllib.loads(settings.read_text())["sources"]) == 2

    flags = "--config", settings, "--timezone", "UTC", "--db", db
    assert poolwatch("load", *flags, "--replace").stderr == ""
    found = findings(db)
    assert subjects(found, "mixed_schedds") == subjects(found, "books_disagree") == []


@pytest.mark.parametrize("is_last", [False, True])
def test_a_cycle_stamped_ahead_is_not_the_latest(db, logs, is_last, monkeypatch):
    cycles = [cycle(60 * n, {"a": (50, n, 99)}, *NO_MATCH) for n in range(4)]
    cycles.insert(4 if is_last else 2, cycle(6 * 3600, {"a": (50, 50, 99)}))
    (logs / "NegotiatorLog").write_text("".join(cycles))
    load(db, logs)
    now = utc(stamp(240)).timestamp()
    monkeypatch.setattr("time.time", lambda: now)
    page = metrics(db)
    assert metric(page, "htcondor_negotiator_last_cycle_timestamp_seconds") == now - 60
    assert metric(page, "htcondor_group_starvation_seconds", group="a") == 180


@as_root
def test_a_log_that_is_another_users_changes_no_figure_of_the_owners(db, logs):
    def ad(cluster, when, owner):
        return job_event(
            28, cluster, when, f'Job ad information event triggered.\nOwner = "{owner}"'
        )

    (logs / "EventLog").write_text(event_log_header(1, when=9) + submitted(5, 9) + submitted(6, 99))
    (logs / "history").write_text(history_ad(1, -900, -800, -700, Owner='"daemon"'))
    forged = executing(1, -899) + submitted(2, -500) + ad(2, -500, "daemon") + executing(2, -500)
    (logs / "theirs.log").write_text(forged)
    shutil.chown(logs / "theirs.log", "nobody")
    usage = "select owner, sum(cores * wall_seconds) from runs group by all order by all"
    assert rows(load(db, logs), usage) == [("daemon", 100), ("nobody", 501)]


def test_a_login_with_a_dot_is_not_taken_for_a_user_in_a_group(db, logs):
    ads = history_ad(1, 0, 5, 9, Owner='"john.smith"') + history_ad(
        2, 0, 5, 9, Owner='"smith"', AccountingGroup='"bio.smith"'
    )
    (logs / "history").write_text(ads)
    requests = (
        f"Rejected {job} {who}@example.org <192.0.2.5:9618>: no match found"
        for job, who in (("1.0", "john.smith"), ("2.0", "bio.smith"))
    )
    (logs / "NegotiatorLog").write_text(daemon_log(2, STARTED, *requests, FINISHED))
    told = poolwatch("explain", "user", "smith", "--db", load(db, logs)).stdout
    assert ("Rejected 2.0" in told, "Rejected 1.0" in told) == (True, False)
