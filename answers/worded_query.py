"""A rule or a story is a query and its wording: NAME.sql and NAME.toml, side by side."""

import shlex
import tomllib
from collections.abc import Mapping
from datetime import UTC
from functools import cache
from typing import Any

import duckdb
from jinja2 import Environment, StrictUndefined, Template

from poolwatch.answers import waiting, wording
from poolwatch.queries.statements import ROOT, Row, names_in, rows

_WORDS = Environment(undefined=StrictUndefined)
_WORDS.globals |= {
    "causes": wording.CAUSES,
    "quoted_stops": waiting.QUOTED_STOPS,
}
_WORDS.filters |= {
    "amount": wording.amount,
    "duration": wording.duration,
    "counted": wording.counted,
    "listed": wording.listed,
    "times": wording.times,
    "clipped": wording.clipped,
    "sentence": wording.sentence,
    "group_in_words": wording.group_in_words,
    "starved_because": wording.starved_because,
    "wasted_of": wording.wasted_of,
    "quoted": shlex.quote,
    "because": waiting.because,
    "advice": waiting.advice,
    "proof": waiting.proof,
    "stopped": waiting.stopped,
    "hint": waiting.hint,
}


class WordedQuery:
    def __init__(self, path: str) -> None:
        self._path, self.name = path, path.rpartition("/")[2]
        self.words = tomllib.loads((ROOT / f"{path}.toml").read_text(encoding="utf-8"))

    def rows(self, session: duckdb.DuckDBPyConnection, parameters: Mapping[str, Any]) -> list[Row]:
        return rows(session, self._path, **parameters)

    def say(self, part: str, row: Row) -> str:
        return " ".join(_template(self.words[part]).render(row).split())

    def show(self, part: str, row: Row) -> list[str]:
        """The lines of a part that is meant to be copied, if there is one."""
        return _template(self.words.get(part, "")).render(row).splitlines()


def worded_queries(folder: str) -> list[WordedQuery]:
    return [WordedQuery(path) for path in names_in(folder)]


def evidence_of(row: Row) -> list[Row]:
    lines = (line for line in row["evidence"] or () if line and line["source"])
    return [
        line | {"time": line["time"] and f"{line['time'].astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"}
        for line in lines
    ]


@cache
def _template(text: str) -> Template:
    return _WORDS.from_string(text)
