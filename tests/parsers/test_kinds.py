"""The table of kinds and the id formula agree with what else must spell them."""

from typing import get_args

from poolwatch.parsers.events.base import LogKind
from poolwatch.parsers.ids import begin_record_id, finish_record_id, record_id
from poolwatch.parsers.kinds import KINDS


def test_every_origin_has_a_kind():
    assert set(KINDS) == set(get_args(LogKind))


def test_an_id_made_in_halves_is_the_same():
    begun = begin_record_id("pool", "Matched é")
    for ordinal in 0, 1:
        assert finish_record_id(begun, 99, ordinal) == record_id("pool", "Matched é", 99, ordinal)
