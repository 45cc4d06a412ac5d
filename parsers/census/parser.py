"""Reads the file that `poolwatch census` writes: a line of JSON for each event."""

import re

from pydantic_core import from_json

from poolwatch.parsers.core.base import Fields, Parser
from poolwatch.parsers.core.context import Context
from poolwatch.parsers.core.signs import Head, Identity, Signs, file_id
from poolwatch.parsers.core.state import ParserState
from poolwatch.parsers.ids import record_id

_KINDS = re.compile(r"census_\w+|ad_defined|record_gone|\w+_seen")
_FIRST_LINE = re.compile(r'\ufeff?\s*(\{"time":(\d{1,12}),"part":.*\})\s*\n')


def _identify(head: Head) -> Identity | None:
    first = _FIRST_LINE.match(head.text)
    return first and Identity("census", file_id(first[1]), age=(int(first[2]), 0))


class CensusParser(Parser):
    SIGNS = Signs(_identify, (b'{"time":',))
    RECORD_END = re.compile(rb"\n")

    def __init__(self, context: Context, state: ParserState) -> None:
        super().__init__(context, state)
        self._common["origin"] = "census"

    def _parse(self, record: bytes, offset: int) -> None:
        if self.state.skipping or not record.strip():
            return
        match from_json(record.decode("utf-8-sig")):
            case {"time": int(instant), "kind": str(kind)} as fields if _KINDS.fullmatch(kind):
                self._say(fields, instant, offset)
            case _:
                raise ValueError("not a record of a census")

    def _say(self, fields: Fields, instant: int, offset: int) -> None:
        """A census says each thing once, so a repeat is not numbered."""
        subject = fields.get("name") or fields.get("digest")
        key = f"census {fields['kind']} {fields.get('part')} {fields.get('schedd')} {subject}"
        digest = record_id(self.context.site.pool, key, instant, 0)
        self._add_event(fields | self._common, digest, instant, offset)
        self.state.clock.last, self.state.damaged_in_a_row = instant, 0

    def _clue(self, record: bytes) -> None:
        """Its times are Unix times, which need no clues."""
