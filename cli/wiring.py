"""Turns settings into the parts that ingest needs."""

import os
import socket
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

from poolwatch.ingest.batch import Batch, Sink
from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.follower import Follower, Options
from poolwatch.parsers.core.context import Site
from poolwatch.parsers.errors import ExplainedError
from poolwatch.settings.site import Settings, SourceSettings

DEFAULT_POOL = "default"
# The checkpoint that holds the name of a schedd whose logs give none.
HOST = "host"


def checked_sources(settings: Settings, *, live: bool) -> list[Source]:
    """A source's schedd is "" until `name_schedds` gives it the default."""
    sources = []
    for table in (settings, *settings.sources):
        given = {
            "pool": table.pool or settings.pool,
            "schedd": table.schedd or settings.schedd,
            "zone": table.timezone or settings.timezone,
            "year": table.year or settings.year,
        }
        defaults = frozenset(name for name, value in given.items() if not value)
        for path in table.paths:
            site = site_of(table, settings)
            sources.append(Source(os.path.abspath(path), site, defaults=defaults))
    if not sources and not (live and settings.census_minutes):
        raise ExplainedError("no logs are named: give a PATH, or `paths` in the configuration")
    for source in sources:
        source.check(may_be_empty=live)
    for root in settings.dag_roots:
        if not os.path.isdir(root):
            raise ExplainedError(f"dag_roots: {root} is not a folder")
    return sources


def site_of(table: SourceSettings, settings: Settings) -> Site:
    return Site(
        pool=table.pool or settings.pool or DEFAULT_POOL,
        schedd=table.schedd or settings.schedd or "",
        zone=table.timezone or zone_of(settings),
        year=table.year or settings.year,
        time_format=table.time_format or settings.time_format,
    )


def name_schedds(
    sources: list[Source], checkpoints: Mapping[str, str], sink: Sink | None
) -> list[Source]:
    """The host's name is saved at first use, because it enters ids and hosts get renamed."""
    host = checkpoints.get(HOST) or socket.gethostname()
    if sink and HOST not in checkpoints:
        sink.write(Batch(checkpoints={HOST: host}))
    return [
        replace(each, site=replace(each.site, schedd=each.site.schedd or host)) for each in sources
    ]


def follower_for(
    settings: Settings, sources: list[Source], checkpoints: Mapping[str, str], options: Options
) -> Follower:
    roots = [Path(root) for root in settings.dag_roots]
    return Follower(sources, checkpoints, replace(options, dag_roots=roots))


def is_file(path: Path) -> Callable[[os.stat_result], bool]:
    """Tells our database from the logs, under whatever name it turns up among them."""
    return partial(os.path.samestat, path.stat())


def zone_of(settings: Settings) -> ZoneInfo:
    if settings.timezone:
        return settings.timezone
    from tzlocal import get_localzone

    try:
        return get_localzone()
    except (LookupError, ValueError) as error:
        raise ExplainedError(
            f"cannot tell this machine's time zone, so give --timezone: {error}"
        ) from None


def require_logs(follower: Follower) -> None:
    """Fail if a file named outright could not be read to its end, or nothing was a log."""
    patterns = [source.pattern for source in follower.sources]
    if failed := [pattern for pattern in patterns if pattern in follower.scanner.unreadable]:
        raise ExplainedError(f"{failed[0]} could not be read to its end")
    if not follower.positions() and not any(map(os.path.isfile, patterns)):
        raise ExplainedError(f"no HTCondor logs found in {', '.join(patterns[:3])}")
