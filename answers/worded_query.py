"""A rule or a story is a query and its wording: NAME.sql and NAME.toml, side by side."""

import shlex
import tomllib
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache
from typing import Any

import duckdb
from jinja2 import Environment, StrictUndefined, Template, pass_context

from poolwatch.answers import holds, waiting, wording
from poolwatch.answers.wording import ADMIN, Reader
from poolwatch.queries.statements import ROOT, Row, names_in, rows

_WORDS = Environment(undefined=StrictUndefined)
_WORDS.globals |= {
    "causes": wording.CAUSES,
    "waits": waiting.WAITS,
    "quoted_stops": waiting.QUOTED_STOPS,
    "see": pass_context(lambda context, kind, name: _see(kind, name, context["reader"])),
}
_WORDS.filters |= {
    "amount": wording.amount,
    "duration": wording.duration,
    "counted": wording.counted,
    "listed": wording.listed,
    "some": wording.some,
    "size": wording.size,
    "percent": wording.percent,
    "file_name": lambda path: path.rpartition("/")[2],
    "first_step": pass_context(lambda context, hold: holds.first_step(hold, context["reader"])),
    "times": wording.times,
    "clipped": wording.clipped,
    "sentence": wording.sentence,
    "group_in_words": wording.group_in_words,
    "starved_because": wording.starved_because,
    "wasted_of": wording.wasted_of,
    "quoted": shlex.quote,
    "command": shlex.join,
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

    def say(self, part: str, row: Row, reader: Reader = ADMIN) -> str:
        text = _template(self.words.get(part, "")).render(row, reader=reader)
        return " ".join(text.split())

    def show(self, part: str, row: Row, reader: Reader = ADMIN) -> list[str]:
        """The lines of a part that is meant to be copied, if there is one."""
        text = _template(self.words.get(part, "")).render(row, reader=reader)
        return [line for line in text.splitlines() if line.strip()]


def worded_queries(folder: str) -> list[WordedQuery]:
    return [WordedQuery(path) for path in names_in(folder)]


def evidence_of(row: Row) -> list[Row]:
    lines = (line for line in row["evidence"] or () if line and line["source"])
    return [line | {"time": iso(line["time"])} for line in lines]


def iso(time: datetime | None) -> str | None:
    return f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if time else None


def _see(kind: str, name: object, reader: Reader) -> str:
    """On a page, the name becomes a link."""
    if reader.is_on_page:
        return f"{'DAG' if kind == 'dag' else kind} {name}"
    return f"poolwatch explain {kind} {shlex.quote(str(name))}"


@cache
def _template(text: str) -> Template:
    return _WORDS.from_string(text)
