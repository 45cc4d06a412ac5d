"""Metrics and reports read little of history, and are right however late events arrive."""

import os
import random

import pytest

from benchmarks import pool
from benchmarks.synthetic import START
from poolwatch.answers.period import Period
from poolwatch.cli.reporting import figures
from poolwatch.settings.site import Settings
from tests.support import (
    NO_MATCH,
    append,
    asks,
    count,
    cycle,
    event_log_header,
    executing,
    load,
    metric,
    metrics,
    post_script,
    rows,
    submitted,
    terminated,
    utc,
)

HOUR, DAY = 3600, 86_400


@pytest.fixture
def scrape(db, logs):
    """Lands what is new in the logs, and gives the metrics."""
    return lambda: metrics(load(db, logs))


def test_an_episode_of_days_is_measured_from_its_start(scrape, logs):
    starving, full = {"a": (50, 0, 9), "b": (50, 0, 0)}, {"a": (50, 0, 9), "b": (50, 100, 100)}
    log = logs / "NegotiatorLog"
    log.write_text("".join(cycle(600 * n, starving, *NO_MATCH) for n in range(500, 525)))
    append(log, "".join(cycle(600 * n, full, *asks("a")) for n in range(525, 550)))
    page = scrape()
    assert metric(page, "htcondor_group_starvation_seconds", group="a") == 600 * 49
    # Of two causes that are as common, the later counts.
    assert metric(page, "htcondor_group_starvation_cause", group="a", cause="pool_full") == 1

    limited = asks("a", "concurrency limit licence reached")
    (logs / "NegotiatorLog.old").write_text(
        "".join(cycle(600 * n, starving, *limited) for n in range(500))
    )
    page = scrape()
    assert metric(page, "htcondor_group_starvation_seconds", group="a") == 600 * 549
    assert metric(page, "htcondor_group_starvation_cause", cause="concurrency_limit") == 1


def test_failures_count_once_whenever_they_arrive(scrape, logs):
    hours = [*range(0, 120, 50), *random.Random(1).sample(range(1, 120, 2), 2)]
    for failures, hour in enumerate(hours, 1):
        (logs / f"{hour}.nodes.log").write_text(post_script(hour + 1, hour * HOUR, "a", 1))
        assert metric(scrape(), "htcondor_dag_script_failures_total") == failures


def test_a_failure_dated_to_the_wrong_year_gives_way_to_its_later_copy(scrape, logs):
    events = submitted(5, 0) + post_script(5, 60, "a", 1)
    (guessed := logs / "x.dag.nodes.log").write_text(events.replace("2026-03-02", "03/02"))
    os.utime(guessed, (written := utc("2025-06-01").timestamp(), written))
    (logs / "other.log").write_text(submitted(6, 0))
    scrape()
    (logs / "jobs.log").write_text(events)
    assert metric(scrape(), "htcondor_dag_script_failures_total") == 1


def test_gaps_open_and_close(db, logs):
    for name, sequence, gaps in (".4", 1, 0), (".2", 3, 1), ("", 5, 2), (".1", 4, 1), (".3", 2, 0):
        at = sequence * DAY
        (logs / f"EventLog{name}").write_text(
            event_log_header(sequence, when=at) + submitted(sequence, at)
        )
        assert count(load(db, logs), "gaps") == gaps


def test_a_report_has_every_run_that_the_view_has(db, logs):
    pool.write(logs, 300, logs=["EventLog"], jobs_a_day=20)
    # Jobs that have no event near the period: one ends long after it, and one never.
    (logs / "long.log").write_text(
        submitted(1, 0)
        + executing(1, 9)
        + submitted(2, 10)
        + executing(2, 19)
        + terminated(1, 12 * DAY)
    )
    load(load(db, logs / "EventLog"), logs / "long.log", schedd="ap2")
    since, until = START + 6 * DAY, START + 8 * DAY
    period = Period(label="", zone="UTC", before=since - 2 * DAY, since=since, until=until)
    users = figures(Settings(db=db), period, None, None, False)["users"]
    in_view = rows(
        db,
        f"select owner, sum(cores * overlap(started_at, counted_until, to_timestamp({since}),"
        f" to_timestamp({until}))) / 3600 as hours from runs group by all having hours > 0",
    )
    reported = {user["owner"]: user["core_hours"] for user in users if user["core_hours"]}
    assert reported == pytest.approx(dict(in_view))
    assert len(reported) > 3
    assert (
        sum(hours for owner, hours in reported.items() if not str(owner).startswith("user")) == 96
    )
