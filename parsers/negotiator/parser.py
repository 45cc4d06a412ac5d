"""The parser of NegotiatorLog and MatchLog."""

import re

from poolwatch.parsers.core.base import Fields
from poolwatch.parsers.core.context import Context
from poolwatch.parsers.core.daemon_log import DaemonLogParser, wall_clock
from poolwatch.parsers.core.signs import Head, Identity, Signs, file_id
from poolwatch.parsers.core.state import ParserState
from poolwatch.parsers.events.base import Origin
from poolwatch.parsers.negotiator.lines import read_message

IN_MATCH_LOG = {"match", "rejection", "log_saved", "log_opened", "negotiator_warning"}
# A file that ends with one of these events is complete, so its removal leaves no gap.
CLOSING = ("log_saved", "negotiator_stopped")
# The rotation lines end a file and begin the next within this many seconds.
_ROTATION_SECONDS = 5
_MESSAGES = (
    r"\*\* \S+ \(CONDOR_NEGOTIATOR\) STARTING UP|-{10} (?:Started|Finished) Negotiation Cycle"
    r"|(?:Matched|Rejected) \d+\.\d+ \S+ <|Negotiating with \S+ at <|group quotas?: "
    r"|Group \S+ - (?:BEGIN|skipping)|Now in new log file .*(?:Negotiator|Match)Log"
)
_WORDS = (
    b"NEGOTIATOR", b"Negotiat", b"Matched ", b"Rejected ", b"Group ", b"group quota", b"MatchLog"
)  # fmt: skip


def _identify(head: Head) -> Identity | None:
    if not (line := head.daemon_line_of(_MESSAGES)):
        return None
    started = wall_clock(head.text, head.time_format)
    age = None if started is None else (started, 0)
    # The parser corrects `match_log` at the first line that a MatchLog never has.
    named = "negotiator" in f"{line[0]} {head.name}".lower() and "matchlog" not in line[0].lower()
    origin: Origin = "negotiator_log" if named else "match_log"
    return Identity(origin, file_id(head.text[: line.end()]), age)


class NegotiatorParser(DaemonLogParser):
    SIGNS = Signs(_identify, _WORDS, _MESSAGES)
    # A submitter's name can hold spaces only where it is refused for that.
    QUOTING = re.compile("(?:group quotas: )?WARNING: ignoring submitter ")

    def __init__(self, context: Context, state: ParserState) -> None:
        super().__init__(context, state)
        self._own, self._scope = state.negotiator, context.site.pool
        if self._own.saw_negotiation:
            self._common["origin"] = "negotiator_log"

    def _message(self, stamp: str, message: str, offset: int) -> None:
        own = self._own
        if own.new_file:
            self._begin_file(self._time(stamp, offset)[0], offset)
        message = " ".join(message.split())
        if own.fragment is not None and not message.startswith(("MaxLog", "Saving", "Now in new")):
            self._abandon_fragment(offset)
        if fields := read_message(message):
            instant, fields["guessed"] = self._time(stamp, offset)
            self._emit_line(fields, message, instant, offset)
        else:
            self._chatter += 1

    def _begin_file(self, started: int, offset: int) -> None:
        own = self._own
        own.position_base = own.last_position + 1 if started == own.log_started else 0
        own.log_started, own.new_file = started, False
        if own.fragment is not None and abs(started - own.fragment_time) > _ROTATION_SECONDS:
            self._abandon_fragment(offset)

    def _emit_line(self, fields: Fields, message: str, instant: int, offset: int) -> None:
        own = self._own
        if not own.saw_negotiation and fields["kind"] not in IN_MATCH_LOG:
            own.saw_negotiation = True
            self._common["origin"] = "negotiator_log"
        own.last_position = own.position_base + offset
        fields["log_started"], fields["position"] = own.log_started, own.last_position
        self._emit(fields, message, instant, offset)
        self.state.open_work = int(fields["kind"] not in CLOSING)

    def _cut_short(self, stamp: str, piece: str, following: str, offset: int) -> None:
        if following.startswith("MaxLog = "):
            if _lacks_only_its_newline(piece):
                self._message(stamp, piece, offset)
            else:
                self._own.fragment = piece
                self._own.fragment_time = self._time(stamp, offset)[0]
        elif re.match(r"(?:Matched|Rejected) \d", piece):
            raise ValueError("the line is cut short by the next")
        else:
            super()._cut_short(stamp, piece, following, offset)

    def _unstamped(self, line: str, offset: int) -> None:
        own = self._own
        if own.fragment is None:
            super()._unstamped(line, offset)
            return
        message, own.fragment = " ".join((own.fragment + line).split()), None
        if fields := read_message(message):
            self._emit_line(fields, message, own.fragment_time, offset)

    def _abandon_fragment(self, offset: int) -> None:
        fragment, self._own.fragment = self._own.fragment or "", None
        self._damaged(
            fragment.encode(), offset, "rotation split this line, and its rest is missing"
        )


def _lacks_only_its_newline(piece: str) -> bool:
    try:
        return read_message(" ".join(piece.split())) is not None
    except ValueError:
        return False
