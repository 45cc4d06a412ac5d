"""The times here are given, not measured."""

import pytest

from poolwatch.ingest.batch import Batch
from poolwatch.service.pace import BACKLOG_BYTES, BACKLOG_EVENTS, Pace


def rests(batches, seconds_each=0.5):
    pace, now = Pace(), 0
    for batch in batches:
        pace.note(batch, now, now := now + seconds_each)
        yield (rest := pace.rest(now))
        now += rest


def test_a_trickle_is_landed_at_once_at_first_and_then_in_a_tenth_of_the_time():
    taken = list(rests([Batch([None])] * 100))
    assert taken[:40] == [0] * 40
    assert taken[-20:] == pytest.approx([4.5] * 20)


@pytest.mark.parametrize(
    "backlog", [Batch([None] * BACKLOG_EVENTS), Batch(log_bytes=BACKLOG_BYTES)]
)
def test_a_backlog_does_not_wait(backlog):
    assert list(rests([Batch([None])] * 100 + [backlog]))[-1] == 0


def test_what_a_million_jobs_a_day_write_during_a_rest_is_no_backlog():
    """They write 130 events a second, of 300 bytes each."""
    trickle = Batch([None] * 130 * 25, log_bytes=130 * 25 * 300)
    assert list(rests([trickle] * 50, seconds_each=2))[-1] == pytest.approx(18)
