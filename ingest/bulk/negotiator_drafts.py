"""A quicker way through a NegotiatorLog, most of whose lines repeat but for their stamps.

It drafts only ordinary lines, in a second that the general parser has opened, and hands that
parser all the others.
"""

import re
from hashlib import blake2b
from io import BytesIO

from poolwatch.ingest.bulk.drafts import DraftingParser
from poolwatch.parsers.core.base import DAMAGE, MAX_KEYS_PER_SECOND, Parsed, abridged
from poolwatch.parsers.core.daemon_log import may_run_on
from poolwatch.parsers.events import Event
from poolwatch.parsers.ids import begin_record_id, finish_record_id
from poolwatch.parsers.negotiator.lines import read_message
from poolwatch.parsers.negotiator.parser import CLOSING, IN_MATCH_LOG, NegotiatorParser

_STAMP = re.compile(rb"(?:\d\d/\d\d/\d\d|\d{4}-\d\d-\d\d) \d\d:\d\d:\d\d ")
_MAX_LINE_BYTES = 4096

# A known message: its index in `Drafts.contents`, its key among the ordinals, and its id's start.
_Message = tuple[int, str, blake2b]
_CHATTER, _UNUSUAL = "chatter", "unusual"


class DraftingNegotiatorParser(DraftingParser, NegotiatorParser):
    def feed(self, data: bytes, offset: int, *, final: bool = False) -> Parsed:
        if self.context.site.time_format:
            return super().feed(data, offset, final=final)
        own, ids, add_numbers = self._own, self.drafts.ids, self.drafts.numbers.fromlist
        end = data.rfind(b"\n") + 1
        known: dict[bytes, _Message | str] = {}
        events: list[Event] = []
        counts: dict[str, int] = {}
        at, chatter, instant, stamp = offset, 0, 0, b""
        # A second is open once the general parser has dated it and set `instant` and `counts`.
        is_steady = is_open = False
        for line in BytesIO(data[:end]):
            if not (stamp and line.startswith(stamp)):
                found = _STAMP.match(line)
                stamp, is_open = (found[0] if found else b""), False
            message: _Message | str = _UNUSUAL
            if is_steady and stamp:
                rest = line[len(stamp) :]
                message = known.get(rest) or known.setdefault(rest, self._learn(rest))
            if message is _CHATTER:
                chatter += 1
            elif type(message) is tuple and is_open and len(counts) < MAX_KEYS_PER_SECOND:
                content, key, begun = message
                ordinal = counts.get(key, 0)
                counts[key] = ordinal + 1
                own.last_position = position = own.position_base + at
                ids += finish_record_id(begun, instant, ordinal)
                add_numbers([content, instant, at, position])
            else:
                origin = self._common["origin"]
                parsed = super().feed(line, at)
                events += parsed.events
                chatter += parsed.chatter
                if origin != self._common["origin"]:
                    known.clear()
                is_steady = self._is_steady()
                if is_open := is_steady and type(message) is tuple:
                    instant = self.state.clock.last or 0
                    counts = self.state.ordinals[instant]
            at += len(line)
        last = super().feed(data[end:], at, final=final)
        return Parsed(events + last.events, end + last.consumed, chatter + last.chatter)

    def _is_steady(self) -> bool:
        """Whether an ordinary line would change nothing but the ordinals and the position."""
        state, own = self.state, self._own
        is_unsettled = state.damaged_in_a_row or state.clock.year_guessed or own.new_file
        return state.open_work == 1 and own.fragment is None and not is_unsettled

    def _learn(self, rest: bytes) -> _Message | str:
        text = rest.decode(errors="replace")
        message = " ".join(text.split())
        # A leading bracket may be a tag such as (pid:1), which only the general parser strips.
        if len(rest) > _MAX_LINE_BYTES or 0 in rest or message[:1] == "(" or may_run_on(text):
            return _UNUSUAL
        try:
            fields = read_message(message)
        except DAMAGE:
            return _UNUSUAL
        if fields is None:
            return _CHATTER
        kind, own, contents = fields["kind"], self._own, self.drafts.contents
        if kind in CLOSING or not (own.saw_negotiation or kind in IN_MATCH_LOG):
            return _UNUSUAL
        fields.update(self._common, log_started=own.log_started)
        contents.append(fields)
        return len(contents) - 1, abridged(message), begin_record_id(self._scope, message)
