"""The stored totals of waiting are those of the view `waits`, however events arrive."""

import random
from datetime import UTC, datetime

import pytest

from benchmarks.pool import GROUPS, Pool, Shape
from benchmarks.synthetic import START
from poolwatch.answers.doctor import prepare_period
from poolwatch.database.opening import open_for_writing
from poolwatch.database.refresher import Refresher
from poolwatch.ingest.batch import Batch
from poolwatch.ingest.store.writer import Store, StoredFile
from poolwatch.queries.statements import rows
from tests.support import event_log_header, job_event, submitted
from tests.support.log_events import events_of

HOUR = 3600
BY_CAUSE = """
select acct_group, cause, sum(seconds) / 3600 as hours from waits_between($since, $until)
group by all having hours > 0
"""


@pytest.fixture(scope="module")
def events(tmp_path_factory):
    """A day of a crowded pool, in which some jobs wait for many hours."""
    folder = tmp_path_factory.mktemp("day")
    shape = Shape(150, GROUPS[:2], users=4, machines=2, cycle_seconds=600)
    pool = Pool(folder, ["EventLog", "NegotiatorLog"], shape)
    pool.run_until(lambda: pool.now > START + 24 * HOUR)
    return events_of(folder)


def between(events, first_hour, last_hour):
    return [e for e in events if first_hour <= (e.time.timestamp() - START) / HOUR < last_hour]


def assert_agrees(session, first_hour=1.5, last_hour=30):
    since, until = (datetime.fromtimestamp(START + h * HOUR, UTC) for h in (first_hour, last_hour))
    period = {"since": since, "until": until}
    prepare_period(session, period | {"before": since, "pool": None})
    totals = rows(session, "report/waiting", **period, only_group=None)
    expected = {(g, cause): h for g, cause, h in session.execute(BY_CAUSE, period).fetchall()}
    assert {(t["acct_group"], t["cause"]): t["job_hours"] for t in totals} == pytest.approx(
        expected
    )


def test_as_the_logs_grow_and_when_a_part_comes_late_or_is_forgotten(events, db):
    late = random.Random(1).sample(between(events, 3, 12), 200)
    steps = [between(events, *hours) for hours in ((0, 9.5), (9.5, 10.2), (10.2, 23), (23, 25))]
    with open_for_writing(db) as session:
        store = Store(session, Refresher(session))
        for step in steps:
            store.write(Batch([event for event in step if event not in late]))
            assert_agrees(session)
        for origin in "event_log", "negotiator_log":
            store.write(Batch([event for event in late if event.origin == origin]))
            assert_agrees(session)
        assert_agrees(session, 4, 7)
        assert_agrees(session, 4.1, 4.6)
        [(hours, causes)] = session.sql(
            "select count(distinct hour), count(distinct cause) from derived_waiting"
        ).fetchall()
        assert (hours > 10, causes > 3) == (True, True)
        store.forget({StoredFile(e.file_id) for e in events if e.origin == "negotiator_log"}, [])
        assert_agrees(session)


def test_a_late_record_changes_the_hours_after_its_own(events, db, logs):
    records = (
        submitted(7, "2026-03-02 02:10:00"),
        job_event(12, 7, "2026-03-02 06:20:00", "Job was held.\n\tno input\n\tCode 13 Subcode 2"),
    )
    with open_for_writing(db) as session:
        store = Store(session, Refresher(session))
        store.write(Batch(events))
        for number, record in enumerate(records):
            (log := logs / f"EventLog.{number}").write_text(event_log_header(number + 1) + record)
            store.write(
                Batch([event for event in events_of(log) if getattr(event, "cluster_id", 0) == 7])
            )
            assert_agrees(session)
        held = "select sum(seconds) / 3600 from waits where cluster_id = 7 and cause = 'held'"
        assert session.sql(held).fetchall() == [(pytest.approx(24 - 6 - 1 / 3, abs=0.2),)]
