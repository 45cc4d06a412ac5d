"""Lets users' SQL read the database and do nothing else."""

import glob
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from poolwatch.ingest.statements import statements_beside
from poolwatch.parsers.errors import QueryError
from poolwatch.queries.statements import set_variables

statement = statements_beside(__file__)

# The others read files, run further SQL or change the database's state, all from within a SELECT.
HARMLESS_TABLE_FUNCTIONS = frozenset(
    {
        "duckdb_columns",
        "duckdb_functions",
        "duckdb_tables",
        "duckdb_views",
        "generate_series",
        "json_each",
        "json_tree",
        "pg_timezone_names",
        "pragma_database_size",
        "pragma_table_info",
        "range",
        "repeat",
        "unnest",
    }
)


def lock_down(connection: duckdb.DuckDBPyConnection, *folders: Path) -> None:
    """Holds for the whole process. Only `folders` are left open."""
    # DuckDB also checks the pattern that a file is read by.
    names = [str(folder) for folder in folders]
    connection.execute(statement("allow_folders"), {"folders": [*names, *map(glob.escape, names)]})
    connection.execute(statement("lock_down"))


@contextmanager
def reading(
    connection: duckdb.DuckDBPyConnection, variables: Mapping[str, str]
) -> Iterator[duckdb.DuckDBPyConnection]:
    """A session of its own, which sees one state of the database throughout."""
    with connection.cursor() as session:
        set_variables(session, variables)
        session.execute(statement("begin_reading"))
        yield session


def check(session: duckdb.DuckDBPyConnection, query: str) -> None:
    statements = session.extract_statements(query)
    if [each.type for each in statements] != [duckdb.StatementType.SELECT]:
        raise QueryError("the database is read-only here: give exactly one SELECT statement")
    called: set[str] = set()

    def note_table_function(node: dict[str, Any]) -> dict[str, Any]:
        if node.get("type") == "TABLE_FUNCTION":
            called.add(str(node["function"].get("function_name")).lower())
        return node

    [(serialised,)] = session.execute(statement("syntax_tree"), {"query": query}).fetchall()
    try:
        tree = json.loads(serialised, object_hook=note_table_function)
    except RecursionError:
        raise QueryError("the query is nested too deeply") from None
    if tree["error"]:
        raise QueryError(f"the query cannot be checked: {tree['error_message']}")
    if called := called - HARMLESS_TABLE_FUNCTIONS:
        called -= {name for (name,) in session.execute(statement("table_macros")).fetchall()}
    if called:
        raise QueryError(
            f"the table function {min(called)}() is not available: only the database can be read"
        )
