"""Brings the derived tables and the views up to date, outside any transaction."""

import logging
import time
from collections import Counter
from collections.abc import Callable

import duckdb

from poolwatch.database import catalogue
from poolwatch.database.refresher import Refresher
from poolwatch.ingest.store import schema

PROGRESS_SECONDS = 5

log = logging.getLogger(__name__)


def is_derived(connection: duckdb.DuckDBPyConnection) -> bool:
    return (
        catalogue.has_current_tables(connection)
        and catalogue.has_current_views(connection)
        and not Refresher(connection).is_behind()
    )


def derive(
    connection: duckdb.DuckDBPyConnection, between_chunks: Callable[[], None] = lambda: None
) -> None:
    """If this fails or is cut short, close the database. The next call goes on from there."""
    refresher = Refresher(connection)
    has_tables = catalogue.has_current_tables(connection)
    if not (has_tables and catalogue.has_current_views(connection)):
        with schema.transaction(connection):
            if not has_tables:
                refresher.start_over()
            catalogue.install_views(connection)
    refresher.take_back()
    if refresher.is_behind():
        connection.execute(catalogue.statement("rare_checkpoints"))
        _catch_up(refresher, between_chunks)
        connection.execute(catalogue.statement("usual_checkpoints"))


def _catch_up(refresher: Refresher, between_chunks: Callable[[], None]) -> None:
    most, shown_at = Counter[str](), time.monotonic()
    for part, left, _ in refresher.catch_up():
        between_chunks()
        # A part is marked only by those before it, so its marks are all there when it begins.
        most[part] = max(most[part], left)
        if time.monotonic() - shown_at > PROGRESS_SECONDS:
            shown_at, step = time.monotonic(), catalogue.PARTS.index(part) + 1
            done = 100 - 100 * left // most[part]
            log.info(
                "deriving: step %d of %d (%s) is %d%% done", step, len(catalogue.PARTS), part, done
            )
