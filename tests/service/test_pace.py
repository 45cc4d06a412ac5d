"""The times here are given, not measured."""

import pytest

from poolwatch.ingest.batch import Batch
from poolwatch.service.pace import BACKLOG_EVENTS, Pace


def rests(batches, seconds_each=0.5):
    pace, now = Pace(), 0
    for batch in batches:
        pace.note(batch, now, now := now + seconds_each)
        yield (rest := pace.rest(now))
        now += rest


def test_a_trickle_is_landed_at_once_at_first_and_then_in_a_fifth_of_the_time():
    taken = list(rests([Batch([None])] * 100))
    assert taken[:20] == [0] * 20
    assert taken[-20:] == pytest.approx([2] * 20)


def test_a_backlog_does_not_wait():
    assert list(rests([Batch([None])] * 100 + [Batch([None] * BACKLOG_EVENTS)]))[-1] == 0
