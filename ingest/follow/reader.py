"""Reads one file on from its position."""

import logging
import math
import time
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from enum import Enum, auto
from functools import partial

from poolwatch.ingest.follow.log_file import LogFile, printable, user_name
from poolwatch.ingest.follow.positions import TAIL_BYTES, Position, signature, tail_hash
from poolwatch.parsers.core.base import MAX_RECORD_BYTES, Parsed, Parser, utc
from poolwatch.parsers.core.clock import DAY
from poolwatch.parsers.core.context import Context, Site, dag_of
from poolwatch.parsers.core.state import ParserState
from poolwatch.parsers.events import Event
from poolwatch.parsers.events.base import LogKind
from poolwatch.parsers.events.job import JobEvent
from poolwatch.parsers.events.pipeline import Gap, Retraction, Unparsed
from poolwatch.parsers.ids import event_id
from poolwatch.parsers.kinds import make_parser

CHUNK_BYTES = 2 * 1024 * 1024
# On NFS, fresh data can read as NUL bytes at first. They count as damage only after this long.
HOLE_SECONDS = 10.0
# A writer may still finish its record in a file that was just rotated, so wait this long.
LATE_WRITER_SECONDS = 3.0

log = logging.getLogger(__name__)


class Progress(Enum):
    MORE = auto()
    WAITING = auto()
    AT_END = auto()
    REWRITTEN = auto()
    FAILED = auto()


class Reader:
    def __init__(
        self,
        file: LogFile,
        position: Position,
        site: Site,
        *,
        live: bool,
        new_parser: Callable[[Context, ParserState], Parser] = make_parser,
    ) -> None:
        self.file, self.position, self._live, self._new_parser = file, position, live, new_parser
        self.site = site = position.site(site)
        self.progress = Progress.MORE
        self.leftover = 0
        # The file's signature just before the last read.
        self.seen = signature(file.opened)
        self._context = Context(
            site=site,
            origin=position.origin,
            source=printable(file.path),
            file_id=position.file_id,
            file_owner=user_name(file.opened.st_uid),
            written_at=partial(_written_at, file, position.origin, site),
            read_from=file.chunks_from,
        )
        self._parser = self._new_parser(self._context, position.state)
        self._holes_noticed, self._holes_before = 0.0, 0

    def next_batch(self, *, ended: bool = False, up_to: int | None = None) -> Parsed:
        """Parse one chunk and move the position past it. `ended` says the file will not grow."""
        position, before = self.position, self.file.stat()
        ended |= self.file.is_archive
        # One read takes the bytes last seen and the new ones, so a rewrite cannot slip between.
        start, known = position.tail_start, position.offset - position.tail_start
        wanted = CHUNK_BYTES if up_to is None else up_to - position.offset
        block = self.file.read(start, known + wanted)
        if tail_hash(block[:known]) != position.tail_hash:
            self.progress = Progress.REWRITTEN
            return Parsed([], 0, 0)

        data = block[known:]
        self.progress = Progress.MORE if len(data) == wanted else Progress.AT_END
        age = abs(time.time() - before.st_mtime) if self._live else math.inf
        hole = data.find(b"\0") if age < HOLE_SECONDS else -1
        if hole >= 0 and self._may_fill(hole, before.st_size):
            data, self.progress = data[:hole], Progress.WAITING
        # An archive that is cut short may still be being written.
        damage = self.file.damage if self.progress is Progress.AT_END else None
        final = (
            ended and self.progress is Progress.AT_END and age > LATE_WRITER_SECONDS and not damage
        )
        parsed = self._parser.feed(data, position.offset, final=final)
        position.offset += parsed.consumed
        position.tail_hash = tail_hash(block[position.tail_start - start : position.offset - start])

        rest = b"" if damage else data[parsed.consumed :]
        self.leftover = len(rest.strip()) if self.progress is Progress.AT_END else 0
        if (self.leftover and ended) or (damage and age < HOLE_SECONDS):
            self.progress = Progress.WAITING
        elif damage:
            parsed.events.append(gap_after(position, damage))
        at_end = self.progress is Progress.AT_END
        position.behind, position.sealed = not at_end, at_end and (ended or position.sealed)
        self.seen = signature(before)
        position.caught_up_at = self.seen if at_end and not self.leftover else None
        if position.tentative or (self.leftover and not self._live):
            parsed.events.extend(self._revise(parsed.events, rest if at_end else b""))
        if position.state.skipping and self.progress is Progress.MORE and up_to is None:
            self._leap_hole()
        return parsed

    def skip_to(self, reached: Position) -> None:
        """Go on from where another reader of the file has got."""
        position = self.position
        position.offset, position.tail_hash = reached.offset, reached.tail_hash
        position.state = reached.state
        self._parser = self._new_parser(self._context, position.state)

    def _leap_hole(self) -> None:
        """A hole of terabytes costs its maker nothing. The parser would keep only its end."""
        position = self.position
        landing = self.file.next_data(position.offset) - MAX_RECORD_BYTES
        if landing > position.offset + TAIL_BYTES:
            position.offset = landing
            position.tail_hash = tail_hash(bytes(landing - position.tail_start))

    def _may_fill(self, hole: int, size: int) -> bool:
        if self.position.offset + hole >= self._holes_before:
            self._holes_noticed, self._holes_before = time.monotonic(), size
        return time.monotonic() - self._holes_noticed < HOLE_SECONDS

    def _revise(self, read: list[Event], rest: bytes) -> list[Event]:
        """Emit the event of a last line without a newline, and retract it if the line grows."""
        position = self.position
        guesses: list[Event] = []
        if rest and not self._live:
            parser = make_parser(self._context, deepcopy(position.state))
            parsed = parser.feed(rest, position.offset, final=True)
            guesses = [event for event in parsed.events if not _is_damaged(event)]
            self.leftover = 0 if guesses or parsed.chatter else self.leftover
        confirmed = {event.id for event in read}
        guessed = {event.id: event.source_offset for event in guesses}
        retractions: list[Event] = []
        for earlier, offset in position.tentative.items():
            if earlier in confirmed or earlier in guessed:
                continue
            if offset < position.offset or offset in guessed.values():
                retractions.append(
                    Retraction(
                        id=event_id(f"retraction {earlier}"),
                        retracted_id=earlier,
                        pool=position.pool,
                        schedd=position.schedd,
                        source=self._context.source,
                        source_offset=offset,
                        file_id=position.file_id,
                    )
                )
            else:
                guessed[earlier] = offset
        position.tentative = guessed
        return retractions + guesses


def _is_damaged(event: Event) -> bool:
    return isinstance(event, Unparsed) or (isinstance(event, JobEvent) and bool(event.torn))


def _written_at(file: LogFile, origin: LogKind, site: Site) -> float:
    """When the log was last written. If a copy reset a nodes log's time, dagman.out tells."""
    modified = file.stat().st_mtime
    if origin != "nodes_log":
        return modified
    with suppress(OSError), LogFile(dag_of(file.path) + ".dagman.out", file.guard) as out:
        last = out.last_wall_clock(site.time_format)
        if last and modified - last > 2 * DAY:
            return utc(last).replace(tzinfo=site.zone).timestamp()
    return modified


def gap_after(position: Position, reason: str) -> Gap:
    log.warning("%s: %s", position.path, reason)
    last = position.state.clock.last
    return Gap(
        id=event_id(f"gap {position.pool} {position.schedd} {position.file_id} {position.offset}"),
        time=None if last is None else utc(last),
        pool=position.pool,
        schedd=None if position.kind.only_explains else position.schedd,
        source=printable(position.path),
        source_offset=position.offset,
        file_id=position.file_id,
        reason=reason,
    )
