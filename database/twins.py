"""Refuses a batch whose jobs are stored under another pool or schedd, and would count twice."""

import shlex

import duckdb

from poolwatch.parsers.errors import ExplainedError, StoredOtherwise
from poolwatch.parsers.events import Family
from poolwatch.queries.statements import Row, rows


class Twins:
    """With `users_logs`, those count too, under names that have no administrator's log.

    A service leaves that off, or a user could stop it with a file.
    """

    def __init__(self, connection: duckdb.DuckDBPyConnection, *, users_logs: bool = False) -> None:
        self._connection, self._users_logs = connection, users_logs
        # Each pool and schedd, and whether an EventLog or history is stored under it.
        self._names: dict[tuple[str, str], bool] = {}
        self._note_names("stored_names")

    def check(self, family: Family, *, with_archive: bool) -> None:
        """Of the rows in `changed_events`, once they have landed and before they are committed."""
        if family not in ("jobs", "history"):
            return
        self._note_names("landed_names")
        if family == "jobs" and len(self._names) == 1:
            return
        [span] = self._rows("landed_span", {})
        if not span["since"]:
            return
        for clash in self._rows("landed_clash", span) if family == "history" else ():
            raise _clash(clash)
        kept = "stored" if with_archive else "raw"
        of_users = [list(name) for name, is_admins in self._names.items() if not is_admins]
        span |= {"events": f"{kept}_jobs", "ads": f"{kept}_history"}
        span |= {"users_names": of_users if self._users_logs else []}
        for twin in self._rows("landed_twin", span) if len(self._names) > 1 else ():
            raise _twin(twin["landed"], twin["stored"])

    def _note_names(self, lookup: str) -> None:
        for row in self._rows(lookup, {}):
            name = row["pool"], row["schedd"]
            self._names[name] = self._names.get(name) or row["is_admins"]

    def _rows(self, name: str, parameters: Row) -> list[Row]:
        return rows(self._connection, f"lookups/{name}", **parameters)


def _twin(new: Row, old: Row) -> StoredOtherwise:
    flags = shlex.join(["--pool", old["pool"], "--schedd", old["schedd"]])
    return StoredOtherwise(
        f"job {new['cluster_id']}.{new['proc_id']} of {new['source']} is stored under {flags},"
        f" from {old['source']}, and would count twice.",
        f"Give all that schedd's logs the same names: poolwatch load --replace PATH... {flags}",
        (old["pool"], old["schedd"]),
    )


def _clash(clash: Row) -> ExplainedError:
    return ExplainedError(
        f"the schedds {clash['one']} and {clash['other']} both have a job"
        f" {clash['cluster_id']}.{clash['proc_id']}, which would be one under the name"
        f" {clash['schedd']}. Give each schedd's logs their own --schedd"
    )
