"""A quicker way through a NegotiatorLog, most of whose lines repeat but for their stamps.

It drafts only ordinary lines, in a second that the general parser has opened, and hands that
parser all the others.
"""

import re
from enum import Enum, auto
from hashlib import blake2b

from poolwatch.parsers.base import DAMAGE, MAX_KEYS_A_SECOND, Parsed, abridged
from poolwatch.parsers.context import Context
from poolwatch.parsers.daemon_log import may_run_on
from poolwatch.parsers.drafts import Drafts
from poolwatch.parsers.events import Event, id_hash
from poolwatch.parsers.negotiator import CLOSING, IN_MATCH_LOG, NegotiatorParser
from poolwatch.parsers.negotiator_lines import read_message
from poolwatch.parsers.state import ParserState

_LINE = re.compile(rb"((?:\d\d/\d\d/\d\d|\d{4}-\d\d-\d\d) \d\d:\d\d:\d\d |)(.*\n)")
_MAX_LINE_BYTES = 4096

# The index of its content, its key among the ordinals, and the hash of its ids so far.
_Message = tuple[int, str, blake2b]


class _Other(Enum):
    CHATTER = auto()
    UNUSUAL = auto()


class DraftingNegotiatorParser(NegotiatorParser):
    def __init__(self, context: Context, state: ParserState, drafts: Drafts) -> None:
        super().__init__(context, state)
        self._drafts = drafts

    def feed(self, data: bytes, offset: int, *, final: bool = False) -> Parsed:
        own, add_row, end = self._own, self._drafts.rows.append, data.rfind(b"\n") + 1
        known: dict[bytes, _Message | _Other] = {}
        events: list[Event] = []
        counts: dict[str, int] = {}
        at, chatter, instant = offset, 0, 0
        is_steady, open_stamp, chatter_line, unusual = False, None, _Other.CHATTER, _Other.UNUSUAL
        for stamp, rest in _LINE.findall(data, 0, end):
            message: _Message | _Other = unusual
            if is_steady and stamp:
                message = known.get(rest) or known.setdefault(rest, self._learn(rest))
            if message is chatter_line:
                chatter += 1
            elif type(message) is tuple and stamp == open_stamp and len(counts) < MAX_KEYS_A_SECOND:
                content, key, begun = message
                ordinal = counts.get(key, 0)
                counts[key] = ordinal + 1
                digest = begun.copy()
                digest.update(b"%d\n%d" % (instant, ordinal))
                own.last_position = position = own.position_base + at
                add_row((content, digest.digest(), instant, at, position))
            else:
                origin = self._common["origin"]
                parsed = super().feed(stamp + rest, at)
                events += parsed.events
                chatter += parsed.chatter
                if origin != self._common["origin"]:
                    known.clear()
                is_steady, open_stamp = self._is_steady(), None
                if is_steady and type(message) is tuple:
                    open_stamp, instant = stamp, self.state.clock.last or 0
                    counts = self.state.ordinals[instant]
            at += len(stamp) + len(rest)
        last = super().feed(data[end:], at, final=final)
        return Parsed(events + last.events, end + last.consumed, chatter + last.chatter)

    def _is_steady(self) -> bool:
        """Whether an ordinary line would change nothing but the ordinals and the position."""
        state, own = self.state, self._own
        is_unsettled = state.damaged_in_a_row or state.clock.year_guessed or own.new_file
        return state.open_work == 1 and own.fragment is None and not is_unsettled

    def _learn(self, rest: bytes) -> _Message | _Other:
        text = rest.decode(errors="replace")
        message = " ".join(text.split())
        # A bracket may open a tag, such as (pid:1).
        if len(rest) > _MAX_LINE_BYTES or 0 in rest or message[:1] == "(" or may_run_on(text):
            return _Other.UNUSUAL
        try:
            fields = read_message(message)
        except DAMAGE:
            return _Other.UNUSUAL
        if fields is None:
            return _Other.CHATTER
        kind, own, contents = fields["kind"], self._own, self._drafts.contents
        if kind in CLOSING or not (own.saw_negotiation or kind in IN_MATCH_LOG):
            return _Other.UNUSUAL
        fields.update(self._common, log_started=own.log_started)
        contents.append(fields)
        return len(contents) - 1, abridged(message), id_hash(f"{self._scope}\n{message}\n")
