"""The steps of deriving that walk events in order, and so are Python.

Each reads the temporary tables that the SQL before it has made, and fills one for the SQL after it.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

# The workers import this package, and start quicker without DuckDB.
if TYPE_CHECKING:
    import duckdb

_ONE_CHANGE_AT_A_TIME = threading.RLock()


def run(name: str, session: "duckdb.DuckDBPyConnection") -> None:
    import_with_htcondor(f"{__name__}.{name}").fold(session)


@cache
def import_with_htcondor(module: str) -> ModuleType:
    """HTCondor's library reads the host's configuration as it loads, and exits if that is bad."""
    with environment("CONDOR_CONFIG", "ONLY_ENV"):
        return import_module(module)


@contextmanager
def environment(name: str, value: str) -> Iterator[None]:
    with _ONE_CHANGE_AT_A_TIME:
        given = os.environ.get(name)
        os.environ[name] = value
        try:
            yield
        finally:
            del os.environ[name]
            os.environ.update({} if given is None else {name: given})
