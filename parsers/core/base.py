"""What every parser does: cut bytes into records, give events their ids, and report damage."""

import re
import weakref
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache, partial
from typing import Any, ClassVar, NamedTuple

from pydantic import ValidationError

from poolwatch.parsers.core.clock import Clock, Clue
from poolwatch.parsers.core.context import Context
from poolwatch.parsers.core.signs import Signs
from poolwatch.parsers.core.state import ParserState
from poolwatch.parsers.events import EVENT, Event
from poolwatch.parsers.events.pipeline import Unparsed
from poolwatch.parsers.ids import as_uuid, event_id, record_id
from poolwatch.parsers.secrets import without_claim_ids, without_secrets

MAX_RECORD_BYTES = 256 * 1024
MAX_DAMAGE_TEXT = 2000
MAX_DAMAGED_IN_A_ROW = 100
# Equal events of one second are numbered. Stamps step back, so the counts are kept this long.
ORDINAL_SECONDS = 5
MAX_KEYS_PER_SECOND = 50_000
LOOKAHEAD_BYTES = 8192
MAX_LOOKAHEAD_BYTES = 32 * 1024 * 1024

Fields = dict[str, Any]
DAMAGE = (ValueError, OverflowError, RecursionError)


class Parsed(NamedTuple):
    events: list[Event]
    # The bytes after this many are an unfinished record, to be fed again with what follows.
    consumed: int
    # How many lines were sound, but not worth an event.
    chatter: int


class Parser(ABC):
    """Reads one file. To resume, make a new one from `state` and feed it what is left."""

    SIGNS: ClassVar[Signs]
    RECORD_END: ClassVar[re.Pattern[bytes]]

    def __init__(self, context: Context, state: ParserState) -> None:
        self.context, self.state = context, state
        # A cycle of references would keep the parser and its events until the next collection.
        clues_from = partial(Parser._clues_from, weakref.proxy(self))
        self.clock = Clock(context, state.clock, clues_from)
        self._common: Fields = {
            "pool": context.site.pool,
            "origin": context.origin,
            "source": context.source,
            "file_id": context.file_id,
        }
        # An event's key need be unique only within this scope, which enters its id.
        self._scope = f"{context.site.pool}\n{context.site.schedd}"
        self._events: list[Event] = []
        self._chatter = 0
        self._data, self._offset = b"", 0
        self._validate = EVENT.validator.validate_python

    def feed(self, data: bytes, offset: int, *, final: bool = False) -> Parsed:
        """Parse the bytes found at `offset`. `final` says that none will follow."""
        self._events, self._chatter = [], 0
        self._data, self._offset = data, offset
        start, state = 0, self.state
        for end in self._record_ends(data, final):
            if end - start > MAX_RECORD_BYTES or state.skipping:
                start = self._skip(start, end)
            try:
                self._parse(data[start:end], offset + start)
            except DAMAGE as error:
                self._damaged(data[start:end], offset + start, explain(error))
            start, state.skipping = end, False
        if len(data) - start > MAX_RECORD_BYTES:
            start = self._skip(start, len(data))
        self._data = b""
        return Parsed(self._events, start, self._chatter)

    @abstractmethod
    def _parse(self, record: bytes, offset: int) -> None:
        """Emit the record's events, or raise ValueError."""

    @abstractmethod
    def _clue(self, record: bytes) -> Clue | None: ...

    def _record_ends(self, data: bytes, final: bool) -> list[int]:
        ends = [found.end() for found in self.RECORD_END.finditer(data)]
        if final and data and len(data) not in ends[-1:]:
            ends.append(len(data))
        return ends

    def _skip(self, start: int, end: int) -> int:
        """Drop all but the end of an overlong record, where a good one may begin."""
        sample = self._data[start : start + MAX_DAMAGE_TEXT]
        reason = "NUL bytes" if b"\0" in sample else f"record over {MAX_RECORD_BYTES >> 10} KiB"
        self._damaged(sample, self._offset + start, reason)
        self.state.skipping = True
        return max(start, end - MAX_RECORD_BYTES)

    def _emit(self, fields: Fields, key: str, instant: int, offset: int) -> None:
        """Make an event whose id comes from `key`, its second, and how often both have come up."""
        counts, short = self._counts_at(instant), abridged(key)
        ordinal = counts.get(short, 0)
        fields.update(self._common)
        correction = self.clock.correction if fields.get("guessed") == "hour" else 0
        digest = record_id(self._scope, key, instant, ordinal)
        self._add_event(fields, digest, instant + correction, offset)
        counts[short] = ordinal + 1
        self.state.damaged_in_a_row = 0

    def _add_event(self, fields: Fields, digest: bytes, instant: int, offset: int) -> None:
        fields["id"], fields["time"] = as_uuid(digest), utc(instant)
        fields["source_offset"] = offset
        self._events.append(self._validate(fields))

    def _counts_at(self, instant: int) -> dict[str, int]:
        ordinals = self.state.ordinals
        counts = ordinals.get(instant)
        if counts is None:
            for known in list(ordinals):
                if abs(known - instant) > ORDINAL_SECONDS:
                    del ordinals[known]
            counts = ordinals[instant] = {}
        elif len(counts) >= MAX_KEYS_PER_SECOND:
            counts.clear()
        return counts

    def _damaged(self, record: bytes, offset: int, reason: str) -> None:
        state, context = self.state, self.context
        if state.skipping:
            return
        state.damaged_in_a_row += 1
        if state.damaged_in_a_row > MAX_DAMAGED_IN_A_ROW:
            return
        if state.damaged_in_a_row == MAX_DAMAGED_IN_A_ROW:
            reason += "; further damage before the next good record is not listed"
        text = record[:MAX_DAMAGE_TEXT].decode(errors="replace").strip()
        text = re.sub("\0+", "\N{SYMBOL FOR NULL}", text)
        last = state.clock.last
        self._events.append(
            Unparsed(
                id=event_id(f"{self._scope}\nunparsed\n{text}\n{last}\n{offset}"),
                time=None if last is None else utc(last),
                pool=context.site.pool,
                schedd=context.site.schedd,
                source=context.source,
                source_offset=offset,
                file_id=context.file_id,
                reason=reason,
                text=without_claim_ids(without_secrets(text)),
            )
        )

    def _clues_from(self, offset: int) -> Iterator[Clue]:
        for record in self._records_from(offset):
            with suppress(*DAMAGE):
                if clue := self._clue(record):
                    # A date that exists in no year would derail the count of New Years.
                    date(2000, clue.stamp.month, clue.stamp.day)
                    yield clue

    def _records_from(self, offset: int) -> Iterator[bytes]:
        pending = b""
        for chunk in self._chunks_from(offset):
            data, start = pending + chunk, 0
            for found in self.RECORD_END.finditer(data):
                yield data[start : found.end()]
                start = found.end()
            pending = data[start:][-MAX_RECORD_BYTES:]
        yield pending

    def _chunks_from(self, offset: int) -> Iterator[bytes]:
        for start in range(offset - self._offset, len(self._data), LOOKAHEAD_BYTES):
            yield self._data[start : start + LOOKAHEAD_BYTES]
        remaining = MAX_LOOKAHEAD_BYTES
        for chunk in self.context.read_from(self._offset + len(self._data)):
            yield chunk
            if (remaining := remaining - len(chunk)) <= 0:
                return


@lru_cache(maxsize=64)
def utc(instant: int) -> datetime:
    return datetime.fromtimestamp(instant, UTC)


def abridged(key: str) -> str:
    """Shorten a key for the saved state, which a user's long names must not swell."""
    return key if len(key) <= 64 else event_id(key)


def explain(error: Exception) -> str:
    """An error as one short line."""
    if isinstance(error, ValidationError):
        first = error.errors(include_input=False)[0]
        return f"{first['loc'][-1]}: {first['msg']}"[:200] if first["loc"] else first["msg"][:200]
    return "nested too deeply" if isinstance(error, RecursionError) else str(error)[:200]
