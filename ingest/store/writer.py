"""The one writer of the DuckDB tables."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from datetime import datetime, timedelta
from itertools import chain
from typing import Any, NamedTuple, Protocol

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from poolwatch.ingest.batch import Batch
from poolwatch.ingest.statements import statements_beside
from poolwatch.ingest.store.arrow import to_tables
from poolwatch.ingest.store.schema import transaction
from poolwatch.parsers.errors import ExplainedError
from poolwatch.parsers.events import FAMILIES, Family

statement = statements_beside(__file__)

# A batch is searched for repeats in at most this many spans of time.
MAX_SPANS = 8


class StoredFile(NamedTuple):
    """Names a file's rows. Without a pool or schedd, it means those under any."""

    file_id: str
    pool: str | None = None
    schedd: str | None = None


class Derived(Protocol):
    """The tables that are worked out from the events."""

    def mark(self, family: Family) -> None:
        """Note that the rows in `changed_events` have been added, or are about to be deleted."""

    def refresh(self) -> None: ...


class Check(Protocol):
    def __call__(self, family: Family, *, with_archive: bool) -> None:
        """Raise to refuse the batch, whose rows of that family are in `changed_events`."""


class Store:
    """With `defer`, the caller must refresh what is derived before anything reads it."""

    def __init__(
        self,
        connection: duckdb.DuckDBPyConnection,
        derived: Derived,
        check: Check | None = None,
        *,
        defer: bool = False,
    ) -> None:
        self._connection, self._derived, self._defer = connection, derived, defer
        self._check = check
        # A service also writes, from another thread, what `load` hands over.
        self._writing = threading.Lock()
        self._is_in_transaction = False

    def checkpoints(self) -> dict[str, str]:
        return dict(self._connection.execute(statement("checkpoints")).fetchall())

    def unreadable_messages(self) -> list[tuple[str, str]]:
        """The id and the whole text of each Kafka message that could not be read."""
        return self._connection.execute(statement("unreadable_messages")).fetchall()

    def files(self) -> list[dict[str, Any]]:
        """The logs that have rows here."""
        table: pa.Table = self._connection.sql(statement("stored_files")).to_arrow_table()
        return table.to_pylist()

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """The writes within this share one transaction."""
        was_in_transaction, self._is_in_transaction = self._is_in_transaction, True
        try:
            with nullcontext() if was_in_transaction else transaction(self._connection):
                yield
        finally:
            self._is_in_transaction = was_in_transaction

    def write(self, batch: Batch, *, with_archive: bool = True) -> None:
        """Land the new events, what they outdate, and the checkpoints, in one transaction.

        Without the archive, the caller must refresh, and have repeats of archived events dropped.
        """
        tables = _merge([*to_tables(batch.events), *batch.tables])
        with self._writing, self.all_or_nothing():
            for family, table in tables.items():
                with self._registered("changed_events", distinct := _distinct(table)):
                    if self._land(family, distinct, with_archive):
                        self._derived.mark(family)
            for family, table in tables.items():
                if self._check:
                    with self._registered("changed_events", table):
                        self._check(family, with_archive=with_archive)
            self._save(batch.checkpoints)
            if tables and with_archive and not self._defer:
                self._derived.refresh()

    def forget(self, files: Iterable[StoredFile], checkpoints: Iterable[str]) -> None:
        schema = pa.schema(dict.fromkeys(StoredFile._fields, pa.string()))
        table = pa.Table.from_pylist([file._asdict() for file in files], schema)
        with self._writing, self.all_or_nothing(), self._registered("forgotten", table):
            for family in FAMILIES:
                self._connection.execute(statement("find_forgotten").format(family=family))
                self._derived.mark(family)
                self._connection.execute(statement("delete_forgotten").format(family=family))
            [(source,)] = self._connection.execute(statement("forgotten_in_archive")).fetchall()
            if source:
                raise ExplainedError(
                    f"events of {source} are archived, and cannot be deleted there;"
                    " restore a fresh backup, move the archive away, and try again"
                )
            self._save(dict.fromkeys(checkpoints))
            if not self._defer:
                self._derived.refresh()

    def _land(self, family: Family, table: pa.Table, with_archive: bool) -> int:
        """Insert the rows that are new, and say how many there were."""
        if family == "pipeline":
            return int(self._connection.execute(statement("land_pipeline_events")).fetchall()[0][0])
        landed = 0
        for since, until in _spans(table):
            # New events land even while the archive's storage is away.
            [(is_old,)] = self._connection.execute(
                statement("reaches_archive"), {"family": family, "since": since}
            ).fetchall()
            known = "stored" if is_old and with_archive else "raw"
            insert = statement("land_events").format(family=family, known=known)
            [(rows,)] = self._connection.execute(
                insert, {"since": since, "until": until}
            ).fetchall()
            landed += rows
        return landed

    def _save(self, checkpoints: Mapping[str, str | None]) -> None:
        if checkpoints:
            values = pa.array(checkpoints.values(), pa.string())
            with self._registered(
                "new_checkpoints", pa.table({"key": list(checkpoints), "value": values})
            ):
                self._connection.execute(statement("save_checkpoints"))

    @contextmanager
    def _registered(self, name: str, table: pa.Table) -> Iterator[None]:
        self._connection.register(name, table)
        yield
        self._connection.unregister(name)


def _merge(narrow: list[tuple[Family, pa.Table]]) -> dict[Family, pa.Table]:
    by_family: dict[Family, list[pa.Table]] = defaultdict(list)
    # Rows of one kind side by side compress better.
    for family, table in sorted(narrow, key=lambda pair: pair[1].column_names):
        by_family[family].append(table)
    return {
        family: pa.concat_tables(tables, promote_options="default")
        for family, tables in by_family.items()
    }


def _distinct(table: pa.Table) -> pa.Table:
    """Keep the first row of each id and origin."""
    if len(pc.unique(table["id"])) == len(table):
        return table
    names = [name for name in ("id", "origin") if name in table.column_names]
    parts = [table[name].cast(pa.binary()) for name in names]
    keys = pc.binary_join_element_wise(*parts, b"")
    return table.take(pc.index_in(pc.unique(keys), keys))


def _spans(table: pa.Table) -> list[tuple[datetime, datetime]]:
    """Cover the table's times, leaving out the longest stretches of a day or more without any."""
    times: Any = pc.unique(table["time"]).sort()
    is_pause = pc.greater(pc.subtract(times[1:], times[:-1]), pa.scalar(timedelta(days=1)))
    before, after = times[:-1].filter(is_pause), times[1:].filter(is_pause)
    pauses = zip(before.to_pylist(), after.to_pylist(), strict=True)
    longest = sorted(pauses, key=lambda pause: pause[0] - pause[1])[: MAX_SPANS - 1]
    edges = [times[0].as_py(), *chain.from_iterable(sorted(longest)), times[-1].as_py()]
    return list(zip(edges[::2], edges[1::2], strict=True))
