"""What every command that writes the database does."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import duckdb

from poolwatch.cli.settings import Settings
from poolwatch.database.client import is_served
from poolwatch.database.opening import one_line, open_for_writing
from poolwatch.database.refresher import Refresher
from poolwatch.ingest.batch import Batch
from poolwatch.ingest.store.writer import Store
from poolwatch.parsers.errors import ExplainedError
from poolwatch.queries.statements import Row

ONE_WRITER = "a database has one writer, so stop that one or give another --db"
# Runs a statement of `queries`, by its name.
Rows = Callable[[str], list[Row]]

log = logging.getLogger(__name__)


@contextmanager
def database(
    settings: Settings, advice: str, *, forget_missing_archive: bool = False
) -> Iterator[duckdb.DuckDBPyConnection]:
    """`advice` says what to do if a service holds it."""
    if is_served(settings.db):
        raise ExplainedError(f"{settings.db} is in use by a running poolwatch service; {advice}")
    try:
        with open_for_writing(
            settings.db, settings.memory_limit, forget_missing_archive=forget_missing_archive
        ) as connection:
            saved = {f"setting:{name}": value for name, value in settings.for_views.items()}
            Store(connection, Refresher(connection)).write(Batch(checkpoints=dict(saved)))
            yield connection
    except (duckdb.OperationalError, duckdb.InvalidInputException) as error:
        raise ExplainedError(f"cannot write to {settings.db}: {one_line(error)}") from None
    except duckdb.FatalException as error:
        raise ExplainedError(
            f"{settings.db} failed and must be opened again: {one_line(error)}"
        ) from None


def damaged_records(rows: Rows) -> int:
    """Copies of a log repeat its damage, so only the view can count it."""
    return int(rows("lookups/losses")[0]["unparsed"])


def warn_of_shared_schedds(rows: Rows) -> None:
    for row in rows("lookups/mixed_schedds"):
        log.warning(
            "the name %s covers several schedds, whose job ids may collide: it has jobs from"
            " several submit hosts (%s); give each its own --schedd or [[sources]], with"
            " `load --replace`; `doctor` shows how",
            row["schedd"],
            ", ".join(row["names"][:5]),
        )
    for row in rows("lookups/twin_schedds"):
        log.warning(
            "%d jobs in the history of %s were also submitted, in that second, under %s; if that"
            " is one schedd they count twice, until `load --replace` gives both one name",
            row["jobs"], row["in_history"], row["in_events"],
        )  # fmt: skip
