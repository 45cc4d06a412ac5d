"""The events that a follower reads under a path."""

from contextlib import closing

from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.follower import Follower, Options
from tests.support import site


def events_of(path, **where):
    with closing(Follower([Source(str(path), site(**where))], {}, Options())) as follower:
        return [event for batch in follower.to_end() for event in batch.events]
