"""Puts the derived tables and the views into the database, where any DuckDB client finds them.

Each layer carries a fingerprint of its SQL, and is made again when that differs from ours.
"""

import re
from functools import cache
from hashlib import blake2b
from pathlib import Path

import duckdb

from poolwatch import model
from poolwatch.answers.waiting import WAITS
from poolwatch.database import folds
from poolwatch.ingest.statements import statements_beside
from poolwatch.parsers import census
from poolwatch.parsers.codes import JobCode
from poolwatch.queries import statements as queries
from poolwatch.queries.statements import names_in

statement = statements_beside(__file__)

# The parts of the derived layer. Each may read, and mark, only as this order allows: it reads
# those before it, and marks those after it.
PARTS = (
    "retractions",
    "hours",
    "daemons",
    "cycles",
    "census",
    "jobs",
    "queue",
    "slots",
    "scripts",
    "dags",
    "blockers",
    "waiting",
)
# A macro must be made after those that it uses.
MACRO_TOPICS = (
    "shared",
    "groups",
    "jobs",
    "daemons",
    "dags",
    "waits",
    "starvation",
    "bills",
)
# Binding each view as it is made would take time, and would make their order matter.
_VIEW, _UNBOUND = re.compile(r"create or replace view \w+"), r"\g<0> with (defer_binding)"
_COMMENTS = re.compile(r'^ *(?:--.*|#.*|"""(?s:.*?)""")?\n', re.MULTILINE)


def has_current_tables(connection: duckdb.DuckDBPyConnection) -> bool:
    return _fingerprints(connection).get("derived_marks") == _tables_fingerprint()


def has_current_views(connection: duckdb.DuckDBPyConnection) -> bool:
    return _fingerprints(connection).get("events") == _digest(_views())


def install_tables(connection: duckdb.DuckDBPyConnection) -> None:
    """They begin empty."""
    for (name,) in connection.execute(statement("derived_tables")).fetchall():
        connection.execute(statement("drop_table").format(name=name))
    connection.execute(_tables())
    _stamp(connection, "table derived_marks", _tables_fingerprint())


def install_views(connection: duckdb.DuckDBPyConnection) -> None:
    connection.execute(_views())
    _stamp(connection, "view events", _digest(_views()))


def disown_tables(connection: duckdb.DuckDBPyConnection) -> None:
    """Have them rebuilt, at the latest when the database is next opened."""
    if has_current_tables(connection):
        _stamp(connection, "table derived_marks", "")


def _stamp(connection: duckdb.DuckDBPyConnection, what: str, fingerprint: str) -> None:
    connection.execute(statement("stamp").format(what=what, fingerprint=fingerprint))


def _fingerprints(connection: duckdb.DuckDBPyConnection) -> dict[str, str]:
    return dict(connection.execute(statement("fingerprints")).fetchall())


def _tables() -> str:
    codes = (statement("name_code").format(name=c.name.lower(), code=c.value) for c in JobCode)
    macros = *names_in("staging"), "derived/marks", *names_in("witnesses")
    return "".join(codes) + _text("derived/tables", *macros)


def _views() -> str:
    macros = (name for topic in MACRO_TOPICS for name in names_in(f"macros/{topic}"))
    return _causes() + _text(*names_in("views"), *macros)


def _causes() -> str:
    ranks = ((cause, wait.rank, wait.is_standing) for cause, wait in WAITS.items() if wait.rank)
    return statement("causes").format(rows=", ".join(map(repr, ranks)))


@cache
def _tables_fingerprint() -> str:
    steps = (name for part in ("marks", "folds", *PARTS) for name in names_in(f"derived/{part}"))
    folders = (Path(package.__path__[0]) for package in (model, folds, census))
    paths = (path for each in folders for path in sorted(each.rglob("*.py")))
    python = (path.read_text("utf-8") for path in paths if path.parent.name != "replay")
    # The totals of waiting rest on these.
    waits = _causes() + _text(*names_in("macros/waits"))
    # A rebuild can take many minutes, and a reworded comment is no reason for one.
    return _digest(_COMMENTS.sub("", _tables() + _text(*steps) + waits + "".join(python)))


def _text(*names: str) -> str:
    return _VIEW.sub(_UNBOUND, "".join(map(queries.statement, names)))


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=8).hexdigest()
