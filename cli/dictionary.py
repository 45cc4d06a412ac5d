"""The views, their columns and the named queries, as `poolwatch sql` lists them."""

import textwrap
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from typing import NamedTuple

import duckdb

from poolwatch.database import catalogue
from poolwatch.ingest.store import schema
from poolwatch.queries.named_queries import named_queries
from poolwatch.queries.statements import rows


class View(NamedTuple):
    name: str
    row: str
    # Each column's name, type and meaning.
    columns: list[tuple[str, str, str]]
    # Columns that are fields of events, and that the JSON Schema describes.
    typed_fields: list[str]


def views() -> Iterator[View]:
    meanings = tomllib.loads(
        (files("poolwatch.queries") / "dictionary.toml").read_text(encoding="utf-8")
    )
    with duckdb.connect() as connection:
        schema.migrate(connection)
        catalogue.install_tables(connection)
        catalogue.install_views(connection)
        columns = rows(connection, "lookups/columns")
    for name, own in meanings["views"].items():
        view = View(name, own["row"], [], [])
        known = meanings["everywhere"] | own
        for column in (column for column in columns if column["view"] == name):
            if own.get("has_typed_fields") and column["name"] not in known:
                view.typed_fields.append(column["name"])
            else:
                kind = column["type"].lower().replace("timestamp with time zone", "timestamptz")
                view.columns.append((column["name"], kind, known[column["name"]]))
        yield view


def listing() -> str:
    lines = ["Views. Times are UTC, and NULL means unknown.", ""]
    for view in views():
        lines.append(f"{view.name}: one row per {view.row}")
        lines += (f"  {name:22}{kind:13}{meaning}" for name, kind, meaning in view.columns)
        if view.typed_fields:
            fields = f"Fields of some kinds of event: {', '.join(view.typed_fields)}"
            lines += textwrap.wrap(fields, 98, initial_indent="  ", subsequent_indent="    ")
        lines.append("")
    lines += "Named queries. Run one as: poolwatch sql NAME --param since=2026-03-01", ""
    for name, query in named_queries().items():
        lines.append(f"  {name:19}{query.question} ({', '.join(query.defaults)})")
    return "\n".join(lines) + "\n"
