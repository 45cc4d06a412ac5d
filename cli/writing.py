"""What every command that writes the database does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import duckdb

from poolwatch.database.client import is_served
from poolwatch.database.hand_over import HandOver
from poolwatch.database.opening import one_line, open_for_writing
from poolwatch.database.refresher import Refresher
from poolwatch.ingest.batch import Batch
from poolwatch.ingest.follow.schedds import Sighting
from poolwatch.ingest.store.writer import Store
from poolwatch.parsers.errors import ExplainedError
from poolwatch.parsers.schedd_names import OwnName, name_at
from poolwatch.queries.statements import Row
from poolwatch.settings.site import Settings

ONE_WRITER = "a database has one writer, so stop that one or give another --db"
# Runs a statement of `queries`, by its name.
Rows = Callable[[str], list[Row]]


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


def saved_settings(settings: Settings) -> Batch:
    """What `load`, `run` and `consume` leave for the commands that are given no settings file."""
    return Batch(checkpoints={f"setting:{name}": v for name, v in settings.for_views.items()})


def save_checkpoints(settings: Settings, checkpoints: dict[str, str | None]) -> None:
    """Through the service, if one holds the database."""
    batch = Batch(checkpoints=checkpoints)
    if is_served(settings.db):
        HandOver(settings.db).write(batch)
        return
    with database(settings, ONE_WRITER) as connection:
        Store(connection, Refresher(connection)).write(batch)


def sightings(rows: Rows) -> list[Sighting]:
    """What the stored jobs say their schedds are called."""
    found = set()
    for row in rows("lookups/schedd_sightings"):
        exact = OwnName(row["own_schedd"], is_exact=True) if row["own_schedd"] else None
        for own in exact, name_at(row["submit_host"] or ""):
            found.add(Sighting(row["pool"], row["schedd"], own, row["is_admins"]))
    return list(found)
