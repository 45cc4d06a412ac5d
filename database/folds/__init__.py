"""The steps of deriving that walk events in order, and so are Python.

Each reads the temporary tables that the SQL before it has made, and fills one for the SQL after it.
"""

import os
from functools import cache
from importlib import import_module
from types import ModuleType

import duckdb


def run(name: str, session: duckdb.DuckDBPyConnection) -> None:
    import_with_htcondor(f"{__name__}.{name}").fold(session)


@cache
def import_with_htcondor(module: str) -> ModuleType:
    """HTCondor's library reads the host's configuration as it loads, and exits if that is bad."""
    given = os.environ.get("CONDOR_CONFIG")
    os.environ["CONDOR_CONFIG"] = "ONLY_ENV"
    try:
        return import_module(module)
    finally:
        del os.environ["CONDOR_CONFIG"]
        os.environ.update({"CONDOR_CONFIG": given} if given else {})
