"""The run command."""

from contextlib import closing
from functools import partial

from poolwatch.cli.settings import Settings
from poolwatch.cli.wiring import checked_sources, follower_for, is_file, name_schedds
from poolwatch.cli.writing import ONE_WRITER, database, warn_of_shared_schedds
from poolwatch.database.refresher import Refresher
from poolwatch.ingest.follow.follower import Options
from poolwatch.ingest.store.writer import Store
from poolwatch.queries.statements import rows
from poolwatch.service import pipeline_metrics
from poolwatch.service.catching_up import noting_catch_ups
from poolwatch.service.loop import Service
from poolwatch.service.settings import DEFAULT_ADDRESS
from poolwatch.service.storing import storing


def run(settings: Settings) -> None:
    service = Service()
    sources = checked_sources(settings, live=True)
    with database(settings, ONE_WRITER) as connection:
        store = Store(connection, Refresher(connection))
        sources = name_schedds(sources, store.checkpoints(), store)
        schedds = sorted({(source.site.pool, source.site.schedd) for source in sources})
        follower = follower_for(
            settings,
            sources,
            store.checkpoints(),
            Options(live=True, with_rotated=True, is_ours=is_file(settings.db)),
        )
        service.metrics.append(partial(pipeline_metrics.of_following, follower))
        warn_of_shared_schedds(partial(rows, connection))
        with (
            closing(follower),
            storing(settings, service, connection, store, schedds) as tally,
            service.listening(settings.listen or DEFAULT_ADDRESS),
        ):
            poll = noting_catch_ups(follower.poll, lambda: not follower.pause(), tally.sink)
            service.pump(poll, tally, follower.pause)
