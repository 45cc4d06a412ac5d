"""Warnings for whoever is about to send figures on: what would make them wrong unnoticed."""

import logging
from collections.abc import Collection
from fnmatch import fnmatchcase
from functools import partial

from poolwatch.cli.settings import Settings
from poolwatch.cli.writing import warn_of_shared_schedds
from poolwatch.database.client import ask_for_rows
from poolwatch.queries.doctor import is_within

log = logging.getLogger(__name__)


def warn_of_doubts(
    settings: Settings, table: str, groups: Collection[str], machines: Collection[str] = ()
) -> None:
    """`groups` and `machines` are those that the settings' [[table]] names."""
    rows = partial(ask_for_rows, settings.db, variables=settings.for_views)
    warn_of_shared_schedds(rows)
    known = [row["name"] for row in rows("stories/group_names")] if groups else []
    for group in sorted(groups):
        if not any(is_within(name, group) for name in known):
            log.warning("[[%s]] names the group %s, which no log knows", table, group)
    known = [row["name"].lower() for row in rows("stories/machine_names")] if machines else []
    for pattern in sorted(machines):
        if not any(fnmatchcase(name, pattern.lower()) for name in known):
            log.warning("[[%s]] has machines = %r, which fits no whole host name", table, pattern)
