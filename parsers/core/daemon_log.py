"""The lines that HTCondor's daemons write: a stamp, optional tags, and a message."""

import re
from abc import abstractmethod
from calendar import timegm
from contextlib import suppress
from functools import lru_cache
from typing import ClassVar

from poolwatch.parsers.core.base import DAMAGE, Parser, explain
from poolwatch.parsers.core.clock import Clue
from poolwatch.parsers.core.context import Context
from poolwatch.parsers.core.stamps import stamp_reader
from poolwatch.parsers.core.state import ParserState
from poolwatch.parsers.events.base import Guess

TAGS = r"(?:\((?:fd:|pid:|tid:|cid:|bt:|D_)[^)\s]*\) *)*"
# Cheap signs that a second record starts inside a line.
_CLOCK, _ROTATION, _ACCOUNTANT = re.compile(r":\d\d:\d\d"), "MaxLog = ", "in the accountant"
RUN_ON = f"{_CLOCK.pattern}|{_ROTATION}|{_ACCOUNTANT}"


def prefix_pattern(time_format: str | None) -> str:
    """Matches up to the message. Its one group is the stamp."""
    return rf"[ \t\ufeff]*+({stamp_reader(time_format).pattern}) *{TAGS}+"


@lru_cache
def line_start(time_format: str | None) -> re.Pattern[str]:
    """Finds that prefix in a text of many lines."""
    return re.compile(r"(?:^|(?<=\0))" + prefix_pattern(time_format), re.MULTILINE)


def wall_clock(text: str, time_format: str | None, *, last: bool = False) -> int | None:
    """The text's first or last stamp, read as if it were in UTC. None if it has no year."""
    stamps = line_start(time_format).findall(text)
    with suppress(ValueError, IndexError):
        stamp = stamp_reader(time_format).read(stamps[-1 if last else 0])
        if stamp.year:
            return timegm((stamp.year, *stamp[1:6]))
    return None


def _may_run_on(line: str, start: int) -> bool:
    # Runs on every line, and one search for RUN_ON is slower.
    rest = line[start:]
    return bool(_CLOCK.search(rest)) or _ROTATION in rest or _ACCOUNTANT in rest


class DaemonLogParser(Parser):
    RECORD_END = re.compile(rb"\n")
    # In the lines that begin so, a stamp may be a user's text. In others it is taken for the start
    # of a record that follows a torn one.
    QUOTING: ClassVar[re.Pattern[str] | None] = None

    def __init__(self, context: Context, state: ParserState) -> None:
        super().__init__(context, state)
        stamps = stamp_reader(context.site.time_format)
        self._read_stamp = lru_cache(maxsize=8)(stamps.read)
        self._prefix = re.compile(prefix_pattern(context.site.time_format))
        self._inner_stamp = re.compile(rf"(?:{stamps.pattern}) ")

    @abstractmethod
    def _message(self, stamp: str, message: str, offset: int) -> None:
        """Emit the event of a stripped message, or count it as chatter."""

    def _unstamped(self, line: str, offset: int) -> None:
        self._chatter += 1

    def _cut_short(self, stamp: str, piece: str, following: str, offset: int) -> None:
        """Take a message that the next record follows without a newline."""
        self._message(stamp, piece.strip(), offset)

    def _time(self, stamp: str, offset: int) -> tuple[int, Guess | None]:
        return self.clock.resolve(self._read_stamp(stamp), offset)

    def _parse(self, record: bytes, offset: int) -> None:
        if (hole_end := record.rfind(b"\0") + 1) > 0:
            self._damaged(record[:hole_end], offset, "NUL bytes")
            record, offset = record[hole_end:], offset + hole_end
        line = record.decode(errors="replace")
        if prefix := self._prefix.match(line):
            stamp, start = prefix[1], prefix.end()
        elif line.strip():
            stamp, start = None, 0
        else:
            return
        while _may_run_on(line, start) and not (self.QUOTING and self.QUOTING.match(line, start)):
            inner = self._inner_stamp.search(line, start)
            if not inner or not (prefix := self._prefix.match(line, inner.start())):
                break
            piece = line[start : inner.start()]
            try:
                if stamp:
                    self._cut_short(stamp, piece, line[prefix.end() : prefix.end() + 20], offset)
            except DAMAGE as error:
                self._damaged(piece.encode(), offset, explain(error))
            stamp, start = prefix[1], prefix.end()
        if stamp:
            self._message(stamp, line[start:].strip(), offset)
        else:
            self._unstamped(line, offset)

    def _clue(self, record: bytes) -> Clue | None:
        prefix = self._prefix.match(record.decode(errors="replace"))
        # A signal handler stamps its line by another route, and it can be far out of order.
        if not prefix or b"Caught SIG" in record:
            return None
        return Clue(self._read_stamp(prefix[1]))
