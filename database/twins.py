"""Refuses a batch whose jobs are stored under another pool or schedd, and would count twice."""

import shlex

import duckdb

from poolwatch.parsers.errors import StoredOtherwise
from poolwatch.parsers.events import Family
from poolwatch.queries.statements import Row, rows


class Twins:
    """Only the EventLog and history are checked, so that no user's file can stop a service."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection
        self._names = self._names_in("stored")

    def check(self, family: Family, *, with_archive: bool) -> None:
        """Of the rows in `changed_events`, once they have landed and before they are committed."""
        if family not in ("jobs", "history"):
            return
        self._names |= self._names_in("landed")
        if family == "jobs" and len(self._names) == 1:
            return
        [span] = self._rows("landed_span", {})
        if not span["since"]:
            return
        for clash in self._rows("landed_clash", span) if family == "history" else ():
            raise StoredOtherwise(_clash_words(clash))
        kept = "stored" if with_archive else "raw"
        tables = {"events": f"{kept}_jobs", "ads": f"{kept}_history"}
        for twin in self._rows("landed_twin", span | tables) if len(self._names) > 1 else ():
            raise StoredOtherwise(_twin_words(twin))

    def _names_in(self, what: str) -> set[tuple[str, str]]:
        return {(row["pool"], row["schedd"]) for row in self._rows(f"{what}_names", {})}

    def _rows(self, name: str, parameters: Row) -> list[Row]:
        return rows(self._connection, f"lookups/{name}", **parameters)


def _twin_words(new: Row) -> str:
    old = new["stored"]
    return (
        f"job {new['cluster_id']}.{new['proc_id']} of {new['source']} is stored under"
        f" {_flags(old)}, from {old['source']}, and would count twice. Give both logs those names:"
        f" poolwatch load --replace {shlex.quote(new['source'])} {_flags(old)}"
    )


def _clash_words(clash: Row) -> str:
    return (
        f"the schedds {clash['one']} and {clash['other']} both have a job"
        f" {clash['cluster_id']}.{clash['proc_id']}, which would be one under the name"
        f" {clash['schedd']}. Give each schedd's logs their own --schedd"
    )


def _flags(row: Row) -> str:
    return shlex.join(["--pool", row["pool"], "--schedd", row["schedd"]])
