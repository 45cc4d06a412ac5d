"""A rule or a story is a query and its wording: NAME.sql and NAME.toml, side by side."""

import shlex
import tomllib
from collections.abc import Mapping
from datetime import UTC
from functools import cache
from pathlib import Path
from typing import Any

import duckdb
from jinja2 import Environment, StrictUndefined, Template

from poolwatch.queries import wording
from poolwatch.queries.statements import Row, select, statement

_WORDS = Environment(undefined=StrictUndefined)
_WORDS.globals["causes"] = wording.CAUSES
_WORDS.filters |= {
    "amount": wording.amount,
    "duration": wording.duration,
    "counted": wording.counted,
    "quoted": shlex.quote,
}


class Unit:
    def __init__(self, folder: str, name: str) -> None:
        self.name, self._query = name, statement(name, folder)
        self.words = tomllib.loads(
            (Path(__file__).parent / folder / f"{name}.toml").read_text(encoding="utf-8")
        )

    def rows(self, session: duckdb.DuckDBPyConnection, parameters: Mapping[str, Any]) -> list[Row]:
        return select(session, self._query, parameters)

    def say(self, part: str, row: Row) -> str:
        return " ".join(_template(self.words[part]).render(row).split())


def units(folder: str) -> list[Unit]:
    return [
        Unit(folder, path.stem) for path in sorted((Path(__file__).parent / folder).glob("*.toml"))
    ]


def evidence_of(row: Row) -> list[Row]:
    lines = (line for line in row["evidence"] or () if line and line["source"])
    return [
        line | {"time": line["time"] and f"{line['time'].astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"}
        for line in lines
    ]


@cache
def _template(text: str) -> Template:
    return _WORDS.from_string(text)
