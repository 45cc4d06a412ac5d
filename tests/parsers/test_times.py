"""Stamps in every form, missing years, and the hour that autumn repeats."""

import os
import re
import shutil

import pytest

from poolwatch.parsers.core.stamps import StampReader
from tests.support import (
    CAPTURES,
    DATA,
    count,
    executing,
    job_event,
    load,
    parse,
    rows,
    submitted,
    terminated,
    utc,
)

STARTED = "---------- Started Negotiation Cycle ----------\n"


def times(log, **settings):
    return [f"{event.time:%Y-%m-%d %H:%M:%S}" for event in parse(log, **settings)]


def ended(cluster, when, ticket, seconds=None):
    table = (
        f"\n\tPartitionable Resources :    Usage  Request Allocated\n\t   TimeExecute (s)      : {seconds:8}"
        if seconds
        else ""
    )
    return terminated(cluster, when, f"{table}\n\n\tJob terminated of its own accord at {ticket}Z.")


@pytest.mark.parametrize(
    "prefix",
    [
        "03/04/25 09:05:07 ",
        " 03/04/25 09:05:07  ",
        "03/04/25 09:05:07",
        "03/04/2025 09:05:07 ",
        "03/04 09:05:07 ",
        "3/4 09:05:07 ",
        "03/04/25 09:05:07.123 ",
        "1741075507 ",
        "1741075507.123 ",
        "(1741075507) ",
        "2025-03-04 09:05:07 ",
        "2025-03-04T10:05:07+0200 ",
        "2025-03-04T08:05:07Z ",
        "Tue Mar  4 09:05:07 2025 ",
        "Mar 04 09:05:07 ",
        "03/04/25 09:05:07 (fd:7) (pid:4121) (tid:2) (cid:0) (bt:1a2b:9) (D_ALWAYS:2) ",
        "03/04/25 09:05:07 (D_SECURITY|D_FAILURE) ",
    ],
)
def test_daemon_prefixes(prefix):
    assert times(prefix + STARTED, zone="Europe/Berlin", written_at="2025-06-01") == [
        "2025-03-04 08:05:07"
    ]


@pytest.mark.parametrize(
    ("time_format", "prefix"),
    [
        ("%d/%m/%y %H:%M:%S ", "04/03/25 21:05:07 "),
        ('"[%d.%b.%Y %I:%M:%S %p] "', "[04.Mar.2025 09:05:07 PM] "),
    ],
)
def test_a_time_format_of_the_sites_own(time_format, prefix):
    assert times(prefix + STARTED, time_format=time_format) == ["2025-03-04 21:05:07"]


def test_days_first_is_not_misread_in_silence():
    [damage] = parse("25/03/25 09:05:07 " + STARTED)
    assert "set the time format" in damage.reason


@pytest.mark.parametrize("time_format", ["%H:%M", "%Y %j %H:%M", "%m %b %d %H:%M"])
def test_unusable_time_formats(time_format):
    with pytest.raises(ValueError, match="time format"):
        StampReader(time_format)


@pytest.mark.parametrize(
    "stamp",
    [
        "03/04 09:15:02",
        "2025-03-04 09:15:02.417",
        "2025-03-04T09:15:02",
        "03/04 15:15:02Z",
        "2025-03-04 15:15:02.417Z",
    ],
)
def test_a_job_event_is_the_same_whatever_its_stamp(stamp):
    settings = {"zone": "America/Chicago", "written_at": "2025-06-01"}
    [event], [plain] = (
        parse(submitted(1, when), **settings) for when in (stamp, "2025-03-04 09:15:02")
    )
    assert (event.time, event.id) == (utc("2025-03-04 15:15:02"), plain.id)


NEW_YEAR = submitted(1, "12/31 23:59:59") + executing(1, "01/01 00:00:01")


@pytest.mark.parametrize(
    "evidence",
    [
        ended(1, "01/01 00:10:00", "2019-01-01T00:10:00"),
        job_event(
            28,
            1,
            "01/01 00:00:01",
            'Job ad information event triggered.\nEventTime = "2019-01-01T00:00:01"',
        ),
        submitted(2, "2019-01-02 00:00:00"),
    ],
)
def test_evidence_further_on_gives_the_year(evidence):
    events = parse(NEW_YEAR + evidence)
    assert [(event.time.year, event.guessed) for event in events] == [
        (2018, None),
        (2019, None),
        (2019, None),
    ]


def test_the_header_gives_the_year_although_its_stamp_was_rewritten():
    header = "008 (-01.-01.-01) 03/01 00:00:00 Global JobLog: ctime=1546300000 id=x sequence=1 size=9\n...\n"
    assert times(header + NEW_YEAR) == [
        "2018-12-31 23:46:40",
        "2018-12-31 23:59:59",
        "2019-01-01 00:00:01",
    ]


def test_the_files_time_is_the_last_resort_and_is_flagged():
    events = parse(NEW_YEAR, written_at="2024-07-01")
    assert [(event.time.year, event.guessed) for event in events] == [
        (2023, "year"),
        (2024, "year"),
    ]
    assert [event.guessed for event in parse(NEW_YEAR, written_at="2024-01-01 00:00:02")] == [
        None,
        None,
    ]


def test_the_year_setting_overrides_evidence():
    log = NEW_YEAR + ended(1, "01/01 00:10:00", "2019-01-01T00:10:00")
    assert [event.time.year for event in parse(log, year=2010)] == [2010, 2011, 2011]


def test_disorder_is_no_new_year():
    log = (
        NEW_YEAR
        + submitted(2, "12/31 23:59:59")
        + submitted(3, "12/20 10:00:00")
        + submitted(4, "01/02 00:00:00")
    )
    assert [event.time.year for event in parse(log, written_at="2024-07-01")] == [
        2023,
        2024,
        2023,
        2023,
        2024,
    ]


def test_a_log_used_again_years_later():
    log = submitted(1, "03/01 10:00:00") + ended(1, "03/01 11:00:00", "2019-03-01T11:00:00")
    log += submitted(2, "05/01 10:00:00") + ended(2, "05/01 11:00:00", "2022-05-01T11:00:00")
    assert [event.time.year for event in parse(log)] == [2019, 2019, 2022, 2022]


def test_a_leap_day_needs_a_leap_year():
    log = (
        submitted(1, "02/28 10:00:00")
        + submitted(2, "02/29 10:00:00")
        + submitted(3, "03/01 10:00:00")
    )
    assert [event.time.year for event in parse(log, written_at="2026-06-01")] == [2024] * 3


def test_file_times_do_not_matter_where_there_is_evidence(db, logs):
    shutil.copytree(CAPTURES / "verbose-new-year", logs / "copy")
    for path in logs.rglob("*"):
        os.utime(path, (2e9, 2e9))
    load(db, logs / "copy/home", zone="Europe/Berlin")
    assert rows(db, "select distinct time::date::varchar, guessed from job_events") == [
        ("2025-12-31", None)
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_a_dated_copy_overrules_a_guess(db, logs, order):
    (logs / "jobs.log").write_text(submitted(1, "03/04 09:00:00") + executing(1, "03/04 09:01:00"))
    (logs / "EventLog").write_text(
        submitted(1, "2019-03-04 09:00:00") + executing(1, "2019-03-04 09:01:00")
    )
    for name in ("jobs.log", "EventLog")[::order]:
        load(db, logs / name)
    assert rows(db, "select year(time), code from job_events order by code") == [
        (2019, 0),
        (2019, 1),
    ]


def test_dagman_out_dates_its_yearless_nodes_log(db, logs):
    for suffix in "nodes.log", "dagman.out":
        text = (CAPTURES / f"post-script/home/cms001/outcomes.dag.{suffix}").read_text()
        text = re.sub(r"\n\tJob terminated of its own.*\n", "", text).replace(
            " 2026-12-25 ", " 12/25 "
        )
        (logs / f"outcomes.dag.{suffix}").write_text(text.replace("12/25/26", "12/25/17"))
    load(db, logs)
    assert rows(db, "select distinct year(time) from events") == [(2017,)]
    assert count(db, "script_runs where failed and script = 'post'") == 7


def chicago(*local_times):
    """Clocks there went back from 02:00 to 01:00 at 07:00 UTC that day."""
    return "".join(submitted(n, f"2025-11-02 {time}") for n, time in enumerate(local_times, 1))


def hours(log, **settings):
    return [time[11:16] for time in times(log, zone="America/Chicago", **settings)]


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (chicago("00:50:00", "01:10:00", "01:50:00", "01:05:00", "01:55:00", "02:10:00"),
         ["05:50", "06:10", "06:50", "07:05", "07:55", "08:10"]),
        (chicago("01:30:30", "01:30:00", "01:31:00"), ["06:30", "06:30", "06:31"]),
        (chicago("01:58:00", "01:59:00", "02:00:00"), ["07:58", "07:59", "08:00"]),
        (executing(1, "2025-11-02 01:10:00") + ended(1, "2025-11-02 01:20:00", "2025-11-02T07:20:00", 600),
         ["07:10", "07:20"]),
        (executing(1, "2025-11-02 01:10:00") + ended(1, "2025-11-02 01:20:00", "2025-11-02T07:20:00", 4200),
         ["06:10", "07:20"]),
    ],
    ids=["stamps jump back", "mere disorder", "runs on into the next hour", "short run", "long run"],
)  # fmt: skip
def test_the_repeated_hour(log, expected):
    assert hours(log) == expected


def lasting(local_time, seconds):
    """A 005 as from 24.8, without the line that has its time in UTC."""
    table = "\n\tPartitionable Resources :    Usage  Request Allocated\n\t   TimeExecute (s)      :"
    return terminated(1, f"2025-11-02 {local_time}", f"{table} {seconds:8}")


OUTPUT = job_event(40, 1, "2025-11-02 01:29:58", "Started transferring output files")


@pytest.mark.parametrize(
    ("started", "rest", "expected"),
    [
        ("00:30:00", lasting("01:30:00", 3600), ["05:30", "06:30"]),
        ("00:30:00", lasting("01:30:00", 7200), ["05:30", "07:30"]),
        ("00:30:00", OUTPUT + lasting("01:30:00", 7198), ["05:30", "07:29", "07:30"]),
        ("00:30:00", lasting("01:30:00", 7200) + chicago("01:30:05", "01:45:00", "02:20:00"),
         ["05:30", "07:30", "07:30", "07:45", "08:20"]),
        ("01:10:00", lasting("01:20:00", 4200), ["06:10", "07:20"]),
        ("01:10:00", lasting("01:20:00", 600), ["06:10", "06:20"]),
        ("00:30:00", chicago("01:10:00") + lasting("01:30:00", 7200), ["05:30", "06:10", "07:30"]),
    ],
    ids=["first", "second", "after a transfer", "and what follows", "across", "either", "after a pause"],
)  # fmt: skip
def test_a_runs_length_tells_the_pass(started, rest, expected):
    assert hours(executing(1, f"2025-11-02 {started}") + rest) == expected


def test_a_run_across_the_change_without_a_utc_line(db):
    load(db, DATA / "cases/no-utc-line", zone="America/Chicago")
    assert rows(db, "select wall_seconds from runs") == [(7200,)]
    # Release 0.1.0 dated the 005 an hour early, and gave it this id.
    assert rows(db, "select id::text from raw_jobs where kind = 'job_usage'") == [
        ("a111eb99-1729-8c5c-e7b5-933876cfe408",)
    ]


def test_a_live_log_takes_the_pass_from_its_file_time():
    assert hours(chicago("01:10:00"), written_at="2025-11-02 07:10:01") == ["07:10"]


def test_the_event_log_overrules_a_guessed_pass(db, logs):
    (logs / "EventLog").write_text(submitted(9, "2025-11-02 01:50:00") + chicago("01:10:00"))
    (logs / "jobs.log").write_text(chicago("01:10:00"))
    load(db, logs, zone="America/Chicago")
    assert rows(db, "select time from job_events where cluster_id = 1") == [
        (utc("2025-11-02 07:10"),)
    ]


def test_a_users_date_does_not_overrule_the_event_logs_guess(db, logs):
    (logs / "EventLog").write_text(submitted(1, "03/04 09:00:00"))
    (logs / "jobs.log").write_text(submitted(1, "2019-03-04 09:00:00"))
    assert rows(load(db, logs), "select origin from job_events") == [("event_log",)]
