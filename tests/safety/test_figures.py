"""Impossible figures, cleared jobs, dumps, flocking, comparisons, and months sent again."""

import pytest

from tests.support import (
    DATA,
    ad,
    event_log_header,
    executing,
    history_ad,
    load,
    load_pools,
    rows,
    submitted,
    terminated,
)
from tests.support.bills import BY_THE_SECOND, ran

CASES = DATA / "cases"
APEL = 'apel_site = "X"\napel_score = 10\n'


def apel(site, *flags):
    text = site.run("export", "apel", "--month", "2026-03", *flags).stdout.partition("\n")[2]
    return [
        dict(line.split(": ") for line in record.strip().splitlines())
        for record in text.split("%%")[:-1]
    ]


def test_the_composed_cases(db):
    files = [
        *(CASES / "impossible-cpu-time").iterdir(),
        CASES / "completed-then-removed/history",
        *(CASES / "history-dump-forms").iterdir(),
    ]
    load_pools(db, {f"{path.parent.name}/{path.name}": [path] for path in files})
    found = {
        pool: tuple(rest)
        for pool, *rest in rows(
            db,
            """
        select pool, sum(cores * wall_seconds), sum(cpu_seconds), sum(wasted_seconds), min(outcome)
        from runs group by pool
    """,
        )
    }
    assert found.pop("impossible-cpu-time/history") == (7200, 3240, 0, "completed")
    assert found.pop("impossible-cpu-time/EventLog") == (3600, None, 0, "completed")
    assert found.pop("completed-then-removed/history") == (3600, 3240, 0, "completed")
    assert [seconds for seconds, *_ in found.values()] == [7200] * 4
    assert rows(db, "select distinct status, exit_code from jobs") == [("completed", 0)]
    assert rows(db, "from unparsed") == rows(db, "from runs where confirmed") == []


def test_a_job_may_use_many_more_cores_than_it_asked_for(db, logs):
    (logs / "history").write_text(
        history_ad(1, 0, 0, 3600, RemoteUserCpu=128 * 3600, RemoteSysCpu=0)
    )
    assert rows(load(db, logs), "select cpu_seconds from runs") == [(128 * 3600,)]


def test_a_dump_that_lacks_all_times_of_running_names_the_attribute(db, logs):
    (logs / "dump").write_text(
        "ClusterId = 1\nProcId = 0\nQDate = 1772442000\nJobStatus = 4\nCompletionDate = 1772445700\n\n"
    )
    [(reason,)] = rows(load(db, logs), "select reason from unparsed")
    assert "RemoteWallClockTime" in reason


def test_work_in_another_pool_is_shown_apart(site):
    load(site.db, CASES / "flocked-usage")
    site.set(APEL + BY_THE_SECOND)
    [record] = apel(site)
    assert (record["WallDuration"], record["NumberOfJobs"]) == ("3600", "1")
    bill = site.bill("--month", "2026-03")
    assert (bill["total"], bill["groups"][0]["core_hours"]["flocked"]) == ("3600.00", 10)
    [used] = site.json("report", "--month", "2026-03")["totals"]
    assert (used["core_hours"], used["flocked_core_hours"]) == (1, 10)
    site.set(f"charge_flocked_work = true\n{BY_THE_SECOND}")
    assert site.bill("--month", "2026-03")["total"] == "39600.00"


def test_the_event_log_alone_shows_flocking_if_it_logs_the_pool(db, logs):
    life = (
        submitted(1, 0)
        + executing(1, 10)
        + ad(1, 10, RemotePool='"far.example.org"')
        + terminated(1, 70)
    )
    (logs / "EventLog").write_text(event_log_header(1) + life)
    assert rows(load(db, logs), "select flocked_to from runs") == [("far.example.org",)]


def test_a_report_compares_only_periods_that_the_logs_cover(site, logs):
    """Each day has an hour, from a Sunday evening to the Wednesday three weeks on."""
    days = range(1, 26)
    (logs / "history").write_text(
        "".join(ran(day, f"2026-03-{day:02} 20:00", f"2026-03-{day:02} 21:00") for day in days)
    )
    load(site.db, logs)
    reports = [
        site.json("report", "--week", f"2026-W{week}", "--timezone", "UTC") for week in (10, 12, 13)
    ]
    assert [report["totals"][0]["change"] for report in reports] == [None, pytest.approx(0), None]
    assert ["period before" in str(report["summary"]) for report in reports] == [False, True, False]
    assert reports[1]["completeness"]["confirmed_share"] == 0


def test_a_month_that_is_sent_again_cancels_the_records_that_no_longer_hold(site, logs):
    (logs / "history").write_text(ran(1, "2026-03-10 10:00", "2026-03-10 11:00"))
    load(site.db, logs)
    stored = {}
    for settings, schedd in (
        (APEL, "ap1"),
        (APEL.replace("10", "12.5"), "ap1"),
        (f'{APEL}apel_vos = [{{group = "physics", vo = "cms"}}]', "ap2"),
    ):
        site.set(settings).run("load", "--replace", logs, "--schedd", schedd)
        for record in apel(site):
            # As in the primary key of APEL's table of summaries.
            key = (
                "Site",
                "VO",
                "SubmitHost",
                "ServiceLevelType",
                "ServiceLevel",
                "NodeCount",
                "Processors",
            )
            stored[tuple(record[name] for name in key)] = int(record["WallDuration"])
        assert sum(stored.values()) == 3600
    assert len(stored) == 3
