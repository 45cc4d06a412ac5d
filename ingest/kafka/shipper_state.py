"""The shipper's checkpoints, in an SQLite file: it has no DuckDB, and saves must be atomic."""

import sqlite3
from collections.abc import Mapping
from pathlib import Path

from poolwatch.ingest.permissions import close_to_others
from poolwatch.ingest.statements import statements_beside
from poolwatch.parsers.errors import ExplainedError

statement = statements_beside(__file__)

FILE_NAME = "shipper.sqlite"
VERSION = 1


class ShipperState:
    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(self.path, timeout=1)
            self._connection.executescript(statement("create_shipper_state"))
            close_to_others(self.path)
        except (sqlite3.Error, OSError) as error:
            cause = "another `poolwatch ship` is using it" if "locked" in str(error) else error
            raise ExplainedError(f"cannot open the state in {folder}: {cause}") from None
        if int(self.checkpoints().get("version", VERSION)) > VERSION:
            raise ExplainedError(f"{self.path} was written by a newer poolwatch; upgrade this one")
        self.save({"version": str(VERSION)})

    def checkpoints(self) -> dict[str, str]:
        return dict(self._connection.execute(statement("checkpoints")))

    def save(self, checkpoints: Mapping[str, str | None]) -> None:
        kept = [(key, value) for key, value in checkpoints.items() if value is not None]
        dropped = [(key,) for key, value in checkpoints.items() if value is None]
        try:
            with self._connection:
                self._connection.executemany(statement("save_checkpoint"), kept)
                self._connection.executemany(statement("forget_checkpoint"), dropped)
        except sqlite3.Error as error:
            raise ExplainedError(f"cannot save {self.path}: {error}") from None

    def close(self) -> None:
        self._connection.close()
