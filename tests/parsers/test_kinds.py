"""The table of kinds agrees with what else must spell them."""

from typing import get_args

from poolwatch.parsers.events.base import LogKind
from poolwatch.parsers.kinds import KINDS


def test_every_origin_has_a_kind():
    assert set(KINDS) == set(get_args(LogKind))
