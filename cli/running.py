"""The run command."""

from contextlib import closing
from functools import partial

from poolwatch.cli.censuses import folder_beside, keep_taking
from poolwatch.cli.wiring import checked_sources, follower_for, is_file, name_schedds
from poolwatch.cli.writing import ONE_WRITER, database, saved_settings, sightings
from poolwatch.database.refresher import Refresher
from poolwatch.database.twins import Twins
from poolwatch.ingest.follow.follower import Options
from poolwatch.ingest.store.writer import Store
from poolwatch.queries.statements import rows
from poolwatch.service import pipeline_metrics
from poolwatch.service.catching_up import noting_catch_ups
from poolwatch.service.loop import Service
from poolwatch.service.storing import storing
from poolwatch.settings.service import DEFAULT_ADDRESS
from poolwatch.settings.site import Settings


def run(settings: Settings) -> None:
    service = Service()
    sources = checked_sources(settings, live=True)
    with database(settings, ONE_WRITER) as connection:
        store = Store(connection, Refresher(connection), Twins(connection).check)
        store.write(saved_settings(settings))
        sources = name_schedds(sources, store.checkpoints(), store)
        seen = sightings(partial(rows, connection))
        # Their counters start at zero. Where the logs have named a schedd, its default is not used.
        named_pools = {each.pool for each in seen}
        schedds = sorted(
            {
                (source.site.pool, source.site.schedd)
                for source in sources
                if "schedd" not in source.defaults or source.site.pool not in named_pools
            }
        )
        options = Options(
            live=True, with_rotated=True, is_ours=is_file(settings.db), sightings=seen
        )
        sources += keep_taking(settings, folder_beside(settings.db), service)
        follower = follower_for(settings, sources, store.checkpoints(), options)
        service.metrics.append(partial(pipeline_metrics.of_following, follower))
        with (
            closing(follower),
            storing(settings, service, connection, store, schedds, follows_logs=True) as tally,
            service.listening(settings.listen or DEFAULT_ADDRESS),
        ):
            poll = noting_catch_ups(follower.poll, lambda: not follower.pause(), tally.sink)
            service.pump(poll, tally, follower.pause)
