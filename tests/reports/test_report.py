"""The report in each format, and the named queries."""

import csv
import io
import itertools
import json
import os
import re
import subprocess
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from poolwatch.answers.period import Period
from poolwatch.cli.reporting import figures
from poolwatch.queries.named_queries import named_queries
from poolwatch.settings.site import Settings
from tests.support import (
    ANY_PORT,
    CAPTURES,
    TRUTH,
    ZONES,
    event_log_header,
    executing,
    failure,
    history_ad,
    job_event,
    large_pool,
    load,
    poolwatch,
    post_script,
    require,
    stamp,
    submitted,
    terminated,
    utc,
)

CHICAGO = ZoneInfo("America/Chicago")
HOSTILE = "=cmd|'<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def captures(tmp_path_factory):
    db = tmp_path_factory.mktemp("captures") / "pool.duckdb"
    for name in "accounting", "starvation", "post-script", "verbose-new-year":
        load(db, CAPTURES / name, zone=ZONES[name], pool=name)
    return db


def report(db, *flags, zone="UTC"):
    return json.loads(
        poolwatch("report", "--db", db, "--format", "json", "--timezone", zone, *flags).stdout
    )


def by_group(document, field="core_hours", scale=3600):
    return {
        group["acct_group"]: group[field] * scale for group in document["groups"] if group[field]
    }


def test_weeks_are_split_at_local_midnight(captures):
    first, second = (
        report(captures, "--week", week, "--pool", "accounting", zone=CHICAGO)
        for week in ("2026-W51", "2026-w52")
    )
    assert by_group(first) == pytest.approx(
        {"group_cms": 456, "group_cdf": 108, "group_other": 100, "<none>": 18}
    )
    assert by_group(second) == pytest.approx({"group_cms": 196, "group_other": 11, "<none>": 9})
    assert by_group(second, "previous_core_hours") == pytest.approx(by_group(first))
    assert sum(user["core_hours"] for user in first["users"]) * 3600 == pytest.approx(682)
    month = report(captures, "--month", "2026-12", "--pool", "accounting", zone=CHICAGO)
    assert by_group(month)["group_cms"] == pytest.approx(652)


def test_figures_agree_with_condor_history(captures):
    lines = (TRUTH / "accounting/history.jsonl").read_text().splitlines()
    ads = list(map(json.loads, lines))
    document = report(captures, "--month", "2026-12", "--pool", "accounting")
    [total] = document["totals"]
    completed = [ad for ad in ads if ad["JobStatus"] == 4]
    good = [ad for ad in completed if not ad["ExitBySignal"] and ad["ExitCode"] == 0]
    assert [total[f"jobs_{outcome}"] for outcome in ("succeeded", "failed", "removed")] == [
        len(good), len(completed) - len(good), len(ads) - len(completed),
    ]  # fmt: skip
    assert total["cpu_hours"] * 3600 == pytest.approx(
        sum(ad["CumulativeRemoteUserCpu"] + ad["CumulativeRemoteSysCpu"] for ad in ads)
    )
    waits = sorted(ad["JobStartDate"] - ad["QDate"] for ad in ads if ad["NumJobStarts"])
    assert total["median_wait_seconds"] == pytest.approx(waits[len(waits) // 2], abs=1)
    assert total["wasted_core_hours"] == pytest.approx(sum(total["wasted_on"].values()))
    assert total["wasted_on"]["removed_by_policy"] * 3600 == pytest.approx(34)
    assert {hold["reason_code"] for hold in document["holds"]} == {1, 13}


def test_subgroups_roll_up_and_starvation_is_told(captures):
    document = report(captures, "--week", "2026-W52", "--pool", "starvation")
    assert by_group(document) == pytest.approx(
        {"group_cms": 928, "group_cms.prod": 928, "group_cdf": 80}
    )
    starved = by_group(document, "starved_hours")
    assert {
        name: starved[name] for name in ("group_cdf", "group_other", "group_bio")
    } == pytest.approx({"group_cdf": 100, "group_other": 205, "group_bio": 80})
    [bio] = (group for group in document["groups"] if group["acct_group"] == "group_bio")
    assert (bio["starvation_cause"], bio["quota_share"], bio["pool_share"]) == ("no_match", 0.25, 0)
    assert bio["core_hours_below_entitlement"] * 3600 == pytest.approx(2 * 80)
    assert (
        "group_other starved for 3.4\xa0min, mainly because it has no quota." in document["summary"]
    )


@pytest.mark.parametrize("form", ["html", "csv", "json"])
def test_one_groups_report_has_no_other_groups_users(captures, form):
    flags = "--month", "2026-12", "--group", "GROUP_CMS", "--format", form, "--timezone", "UTC"
    text = poolwatch("report", "--db", captures, *flags).stdout
    assert "cms002" in text
    assert not re.search("student|bio00|cdf|group_other|cleanup.dag", text)


def test_failing_scripts(captures):
    scripts = report(captures, "--week", "2026-W52")["failed_scripts"]
    assert [(s["dag"].split("/")[-1], s["script"], s["owner"], s["failures"]) for s in scripts] == [
        ("outcomes.dag", "post", "cms001", 7), ("cleanup.dag", "post", "bio001", 2),
        ("inner.dag", "post", "cms001", 1), ("outcomes.dag", "pre", "cms001", 1),
    ]  # fmt: skip


def test_an_empty_period_names_those_with_data(captures):
    done = poolwatch(
        "report", "--db", captures, "--week", "2020-W01", "--timezone", "America/Chicago"
    )
    for text in done.stdout, done.stderr:
        assert (
            "There is no data in 2020-W01. Weeks with data: 2026-W01, 2026-W51, 2026-W52." in text
        )


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--week", "2025-W53"], "2025 has no week 53"),
        (["--week", "51"], "not an ISO week"),
        (["--month", "2026-13"], "not a month"),
        (["--week", "2026-W01", "--month", "2026-01"], "only one of"),
        (["--from", "03/04/2026"], "not an ISO time"),
        (["--from", "2026-03-04", "--to", "2026-03-04"], "later than"),
        (["--group", "group_cmz"], "nearest are: group_cms"),
    ],
)
def test_mistakes(captures, flags, cause):
    assert cause in failure("report", "--db", captures, *flags)


def test_the_default_is_the_last_complete_week_in_the_reports_zone():
    now = utc("2026-01-05 03:00").timestamp()
    assert [Period.last_week(now, zone).label for zone in (ZoneInfo("UTC"), CHICAGO)] == [
        "2026-W01",
        "2025-W52",
    ]
    assert (spring := Period.week("2026-W10", CHICAGO)).until - spring.since == 167 * 3600


def test_completeness_and_the_administrators_logs_alone(db, logs, start):
    day = 86_400
    (logs / "EventLog.2").write_text(event_log_header(1) + submitted(1, 2) + executing(1, 10))
    (logs / "EventLog").write_text(event_log_header(3) + terminated(1, 3610))
    (logs / "eve.log").write_text(submitted(2, 0) + executing(2, 0) + terminated(2, 7200))
    load(db, logs, schedd="quiet")
    (logs / "history").write_text(history_ad(1, 0, 6 * day, 6 * day + 3600))
    load(db, logs / "history", schedd="busy")
    document = report(db, "--week", "2026-W10")
    caveats = " ".join(document["caveats"])
    assert "Data from quiet stops on Mon 2 Mar 2026 11:00." in caveats
    assert "busy" not in caveats
    for expected in (
        "1 rotated file",
        "3.00 core-hours have no known owner",
        "Estimated: 3 of 3 runs",
    ):
        assert expected in caveats
    assert report(db, "--week", "2026-W10", "--admin-logs-only")["totals"][0]["core_hours"] == 2
    assert start("run", logs / "history", "--db", db, "--schedd", "busy", *ANY_PORT).url
    assert report(db, "--week", "2026-W10") == document


@pytest.fixture(scope="module")
def across_clock_changes(tmp_path_factory):
    """Runs of all lengths around 8 March and 1 November, when Chicago's clocks change."""
    folder, events = tmp_path_factory.mktemp("changes"), []
    for cluster, (day, hours) in enumerate(
        [(0, 1), (4, 90), (5.9, 3), (6, 0), (243, 60), (243.9, 2), (3, 5900)], 1
    ):
        start, end = int(day * 86_400), int(day * 86_400 + hours * 3600)
        cpu = "\n\t\tUsr 0 01:00:00, Sys 0 00:00:00  -  Run Remote Usage"
        events += (start, executing(cluster, start)), (end + 0.5, terminated(cluster, end, cpu))
    events.append((240 * 86_400, executing(99, 240 * 86_400)))
    (folder / "EventLog").write_text("".join(text for _, text in sorted(events)))
    return load(folder / "pool.duckdb", folder / "EventLog")


def near(*times):
    return st.one_of(
        st.builds(
            datetime.__add__,
            st.just(datetime.fromisoformat(t)),
            st.timedeltas(timedelta(), timedelta(hours=5)),
        )
        for t in times
    )


@settings(max_examples=4)
@given(
    st.lists(
        near("2026-03-08 00:00", "2026-11-01 00:00", "2026-06-01 00:00"), min_size=1, max_size=3
    )
)
def test_any_split_of_a_period_sums_to_the_whole(across_clock_changes, cuts):
    instants = {cut.replace(tzinfo=CHICAGO, microsecond=0).timestamp() for cut in cuts}
    edges = [
        "2026-03-01",
        *(datetime.fromtimestamp(at, CHICAGO).isoformat() for at in sorted(instants)),
        "2026-12-01",
    ]
    sums = dict.fromkeys(("core_hours", "cpu_hours", "jobs_succeeded"), 0)
    for start, end in itertools.pairwise(edges):
        period = Period.between(start, end, 0, CHICAGO)
        for total in figures(Settings(db=across_clock_changes), period, None, None, False)[
            "totals"
        ]:
            sums = {name: value + (total[name] or 0) for name, value in sums.items()}
    # The run that is still going counts up to the last event, 5,900 hours after day 3.
    still_going = 3 * 24 + 5900 - 240 * 24
    assert sums == pytest.approx(
        {"core_hours": 6056 + still_going, "cpu_hours": 7, "jobs_succeeded": 7}, rel=1e-12
    )


@pytest.fixture
def hostile(db, logs):
    (logs / "history").write_text(
        history_ad(1, 0, 1, 9, Owner=f'"{HOSTILE}"', AccountingGroup=f'"{HOSTILE}.x"')
    )
    held = job_event(12, 1, 5, f"Job was held.\n\t</td><script>alert(1)</script>{'W' * 300}")
    (logs / "x.nodes.log").write_text(submitted(1, 0) + held + post_script(1, 9, "<b>node</b>", 1))
    return load(db, logs)


def test_names_stay_text_in_a_spreadsheet(hostile, tmp_path):
    poolwatch("report", "--db", hostile, "--week", "2026-W10", "--out", tmp_path / "report.csv")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "report.csv").read_text())))
    assert [(row["level"], row["acct_group"], row["owner"]) for row in rows] == [
        ("group", f"'{HOSTILE}", ""), ("user", f"'{HOSTILE}", f"'{HOSTILE}"),
    ]  # fmt: skip


PROBE = """<script>addEventListener("load", () => document.title = JSON.stringify({
    overflow: Math.max(...[document.documentElement, ...document.querySelectorAll(".scroll")].map(e => e.scrollWidth - e.clientWidth)),
    active: document.querySelectorAll("script, img, link, iframe, a").length - 1,
    bars: [...document.querySelectorAll("svg rect")].filter(bar => bar.getBoundingClientRect().height > 1).length,
    rows: document.querySelectorAll("tbody tr").length, text: document.body.textContent.includes("<b>node</b>"),
}))</script>"""


def chromium(page, *flags):
    require("chromium", "chromium")
    quiet = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
    options = [f"--{flag}" for flag in quiet.split() + ["no-sandbox"] * (os.geteuid() == 0)]
    command = [
        "chromium",
        *options,
        f"--user-data-dir={page.parent}/profile",
        "--window-size=1280,800",
        *flags,
        page.as_uri(),
    ]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout


def as_rendered(db, page, *flags):
    poolwatch("report", "--db", db, "--timezone", "UTC", "--out", page, *flags)
    html = page.read_text()
    assert not re.search(r"https?:|url\(|@import", html)
    # The page forbids scripts, so the copy that is measured must lift that.
    (probed := page.with_name("probed.html")).write_text(re.sub("<meta http-equiv.*", PROBE, html))
    return json.loads(re.search("<title>(.*?)</title>", chromium(probed, "--dump-dom"))[1])


def test_names_stay_text_in_a_browser(hostile, tmp_path):
    found = as_rendered(hostile, tmp_path / "report.html", "--week", "2026-W10")
    assert found == {"overflow": 0, "active": 0, "bars": 1, "rows": 5, "text": True}


def test_a_large_pool_fits_a_laptop_and_a_few_pages(db, logs, tmp_path):
    runs = large_pool.write(logs)
    found = as_rendered(load(db, logs), tmp_path / "report.html", "--week", "2026-W11")
    assert (found["overflow"], found["active"]) == (0, 0)
    assert found["bars"] > 1000
    assert found["rows"] > 1800
    chromium(tmp_path / "report.html", f"--print-to-pdf={tmp_path}/report.pdf")
    assert 2 <= len(re.findall(rb"/Type /Page\b", (tmp_path / "report.pdf").read_bytes())) <= 10

    since, until = (large_pool.START + days * 86_400 for days in (7, 14))
    assert stamp(since) == "2026-03-09 00:00:00"
    used = sum(
        cores * max(0, min(ended, until) - max(started, since)) for _, cores, started, ended in runs
    )
    document = report(db, "--week", "2026-W11")
    assert document["totals"][0]["core_hours"] * 3600 == pytest.approx(used, rel=1e-12)
    assert sum(point["cores"] for point in document["timeline"]["points"]) * 3600 == pytest.approx(
        used
    )
    assert len(document["groups"]) == 50


FIRST_ROWS = {
    "top_users": {"owner": "cms001", "acct_group": "group_cms.prod"},
    "top_wasters": {"owner": "cms001", "wasted_on": "removed"},
    "idle_cores": {"owner": "cms001", "cpu_efficiency": 0},
    "request_advice": {"owner": "cms001"},
    "unused_memory": {"median_asked_mb": 64},
    "failing_machines": {"pool": "accounting"},
    "hold_reasons": {"holds": 1},
    "longest_waits": {"acct_group": "group_cdf"},
    "preemptions": {"victim": "group_cms.cms001@example.org"},
    "rejection_reasons": {"reason": "no match found"},
    "starved_groups": {"acct_group": "group_bio", "seconds": 80},
    "failed_scripts": {"node": "finish"},
    "labs_by_machine": {"machine": "wn01.example.org", "lab": "<none>"},
    "user_jobs": {"status": "completed"},
    "billed_runs": {"owner": "bio001", "rate": None, "line_quantity": 27 / 3600},
}


@pytest.mark.parametrize("name", named_queries())
def test_named_queries(captures, name):
    def run(*parameters):
        flags = (flag for parameter in parameters for flag in ("--param", parameter))
        return json.loads(
            poolwatch("sql", name, "--db", captures, "--format", "json", *flags).stdout
        )

    [first] = run("since=2025-01-01", "limit=1")
    assert first.items() >= FIRST_ROWS[name].items()
    assert run("until=2020-01-01") == []


def test_sql_without_a_query_lists_views_and_names(tmp_path, captures):
    listing = poolwatch("sql", cwd=tmp_path).stdout
    assert re.search(
        r"runs: one row per execution on a slot\n(.*\n)*  cores +double +Cores allocated", listing
    )
    assert "Who preempts whom?" in listing
    assert "no query is named top_waster" in failure("sql", "top_waster", "--db", captures)
    assert "no parameter user" in failure("sql", "user_jobs", "--param", "user=x", "--db", captures)
    jobs = poolwatch(
        "sql", "user_jobs", "--param", "owner=' or 1=1 --", "--db", captures, "--format", "json"
    )
    assert json.loads(jobs.stdout) == []
