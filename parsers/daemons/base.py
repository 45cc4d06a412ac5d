"""What these logs share: the banner, the exit line, and a table of the lines worth reading."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ClassVar, TypeVar

from poolwatch.parsers.core.base import Fields, utc
from poolwatch.parsers.core.context import Context
from poolwatch.parsers.core.daemon_log import DaemonLogParser, wall_clock
from poolwatch.parsers.core.signs import Head, Identity, Signs, file_id
from poolwatch.parsers.core.stamps import Stamp
from poolwatch.parsers.core.state import Banner, ParserState
from poolwatch.parsers.events.base import Origin
from poolwatch.parsers.secrets import without_claim_ids, without_secrets

MAX_TEXT = 500
# The most slots, claims or processes that one log's state holds.
MAX_REMEMBERED = 2000
NOT_KEPT = b"(not kept, as it may hold secrets)"

# Pieces of patterns. A name cannot hold the signs that a claim id is made of.
NUMBER = r"\d{1,10}"
NAME = r"[\w.@+$-]{1,255}"
# Sites name their slots and users their groups, so these names may hold any other sign.
CHOSEN_NAME = r'[^\s<>#\[\]()";:,]{1,255}'
JOB = rf"(?P<cluster_id>{NUMBER})\.(?:(?P<proc_id>{NUMBER})|-{NUMBER})"
EXCEPTION = r'ERROR "(?P<text>.*)" at line \d+ in file .*'
_SOCKET = r"DaemonCore: (?:private )?[Cc]ommand [Ss]ocket at <"
_IDENTIFYING = "kind", "daemon", "pid", "host", "slot", "cluster_id", "proc_id", "reason"

Method = TypeVar("Method", bound=Callable[..., None])
T = TypeVar("T")


def reads(pattern: str, begins: str | None = None) -> Callable[[Method], Method]:
    """Call the method for each message that matches in full, with the named groups.

    A message that starts with `begins`, and that no method reads, is reported as unparsed.
    """

    def register(method: Method) -> Method:
        method.__dict__.update(pattern=pattern, begins=begins)
        return method

    return register


def remember(known: dict[str, T], key: str, value: T) -> None:
    known[key] = value
    if len(known) > MAX_REMEMBERED:
        del known[next(iter(known))]


def kept(text: str) -> str:
    """What may be stored of a log's words."""
    return without_claim_ids(without_secrets(text))[:MAX_TEXT]


def signs(
    origin: Origin,
    daemon: str,
    file_name: str,
    *starts: str,
    after_name: tuple[str, ...] = (),
) -> Signs:
    """`starts` are plain beginnings of messages that only this daemon writes.

    Those in `after_name` follow the name of a slot that the site has renamed.
    """
    # Slots of the default name are left to `starts`: saved positions name files by those lines.
    renamed = (rf"(?!slot\d){CHOSEN_NAME}: {re.escape(start)}" for start in after_name)
    own = "|".join((*map(re.escape, starts), *renamed, rf"Now in new log file \S*{file_name}"))
    banner = f"(CONDOR_{daemon.upper()}) STARTING UP"
    messages = rf"\*\* \S+ {re.escape(banner)}|{own}"
    # The banners of machines that start in the same second differ only from the address on.
    distinctive = re.compile(rf"(?:{_SOCKET}|{own}).*\n")

    def identify(head: Head) -> Identity | None:
        line = head.daemon_line_of(messages)
        if not line or not (last := distinctive.search(head.text, line.start())):
            return None
        started = wall_clock(head.text, head.time_format)
        age = None if started is None else (started, 0)
        return Identity(origin, file_id(head.text[: last.end()]), age)

    words = banner, file_name, *starts, *after_name
    return Signs(identify, tuple(word.encode() for word in words), messages)


class TableParser(DaemonLogParser):
    """Hands each message to the first method that `reads` it. A subclass's methods come first."""

    # Any line of these logs may quote what a user wrote.
    QUOTING = re.compile("")
    _readers: ClassVar[list[tuple[re.Pattern[str], Callable[..., None]]]]
    _any_of_ours: ClassVar[re.Pattern[str]]

    def __init_subclass__(cls) -> None:
        members = (member for base in cls.__mro__ for member in vars(base).values())
        methods = [member for member in members if callable(member) and hasattr(member, "pattern")]
        cls._readers = [(re.compile(method.pattern), method) for method in methods]
        unnamed = (re.sub(r"\(\?P<\w+>", "(?:", method.pattern) for method in methods)
        beginnings = (f"(?:{method.begins}).*" for method in methods if method.begins)
        cls._any_of_ours = re.compile("|".join((*unnamed, *beginnings)))

    def __init__(self, context: Context, state: ParserState) -> None:
        super().__init__(context, state)
        self._own = state.daemon
        self._line = "", "", 0

    def _message(self, stamp: str, message: str, offset: int) -> None:
        self._line, events = (stamp, message, offset), len(self._events)
        if self._own.read_since is None:
            self._own.read_since = self._now()
        # Nearly every line is chatter, and one pattern says so quicker than many.
        if self._any_of_ours.fullmatch(message):
            self._read(message)
        self._chatter += len(self._events) == events

    def _read(self, message: str) -> None:
        for pattern, method in self._readers:
            if found := pattern.fullmatch(message):
                method(self, **found.groupdict())
                return
        # Damage is dated by the last stamp that the clock was given.
        self._now()
        raise ValueError("begins like a known line, and goes on in an unknown form")

    def _now(self) -> int:
        stamp, _, offset = self._line
        return self._time(stamp, offset)[0]

    def _say(self, kind: str, offset: int | None = None, **fields: Any) -> None:
        """Emit an event at the present line's time. Its text is the line's, unless it is given.

        A released id never changes, so a field `in_id` gives values as release 0.2 read them.
        """
        in_id: Fields = fields.pop("in_id", {})
        stamp, message, own_offset = self._line
        instant, guessed = self._time(stamp, own_offset)
        event: Fields = {"kind": kind, "host": self._own.host, "text": message} | fields
        event["text"] = event["text"] and kept(event["text"])
        identifying = event | in_id
        key = " ".join(str(identifying.get(name)) for name in _IDENTIFYING)
        event |= {"schedd": self.context.site.schedd, "guessed": guessed}
        self._emit(event, key, instant, own_offset if offset is None else offset)

    def _damaged(self, record: bytes, offset: int, reason: str) -> None:
        super()._damaged(NOT_KEPT, offset, reason)

    @reads(r"\*\* \S+ \(CONDOR_(?P<daemon>[A-Z_]{1,40})\) STARTING UP", r"\*\* .* STARTING UP")
    def _banner_begins(self, daemon: str) -> None:
        self._own.banner = Banner(daemon.lower(), self._line[2])
        self._own.forget_process()

    @reads(
        rf"{_SOCKET}(?P<ip>[\d.]{{7,15}}|\[[\da-f:]{{2,39}}\])"
        r":(?P<port>\d+)(?P<options>[^<> ]*)>",
        _SOCKET,
    )
    def _banner_ends(self, ip: str, port: str, options: str) -> None:
        alias = re.search(rf"[?&]alias=({NAME})(?:&|$)", options)
        self._own.host = alias[1] if alias else ip
        banner, self._own.banner = self._own.banner, None
        if banner:
            self._own.address, self._own.pid = f"<{ip}:{port}{options}>", banner.pid
            self._started(banner, options)

    def _started(self, banner: Banner, address_options: str) -> None:
        """A process has written its banner."""


class ServiceParser(TableParser):
    """The log of a daemon that is meant to keep running, so that its starts and exits matter."""

    @reads(rf"\*\* Configuration: subsystem:\w+ local:(?P<name>{NAME}) class:\w+")
    def _local_name(self, name: str) -> None:
        if self._own.banner:
            self._own.banner.name = name.lower()

    @reads(rf"\*\* PID = (?P<pid>{NUMBER})(?: .*)?")
    def _pid(self, pid: str) -> None:
        if self._own.banner:
            self._own.banner.pid = int(pid)

    @reads(r"\*\* Log last touched (?P<when>\d\d?/\d\d? \d\d:\d\d:\d\d)")
    def _last_touched(self, when: str) -> None:
        """Daemons touch their logs each minute, so this dates a death that left no line."""
        own, now = self._own, self._now()
        month, day, hour, minute, second = map(int, re.split("[/ :]", when))
        stamp, readings = Stamp(None, month, day, hour, minute, second), [0]
        for year in range(utc(now).year - 1, utc(now).year + 2):
            with suppress(ValueError):
                readings += stamp.instants(year, self.context.site.zone)
        touched = max(reading for reading in readings if reading <= now)
        # An exit may have been logged before the first line that was read.
        if own.banner and not own.has_exited and touched >= (own.read_since or now):
            own.banner.down_since = touched

    @reads(EXCEPTION, 'ERROR "')
    def _exception(self, text: str) -> None:
        """A forked worker logs these too, so only the next banner shows that the daemon died."""
        self._own.last_error = kept(text)

    def _started(self, banner: Banner, address_options: str) -> None:
        own = self._own
        own.name = banner.name or banner.daemon
        self._say(
            "daemon_started",
            banner.offset,
            daemon=banner.daemon,
            name=own.name,
            pid=banner.pid,
            down_since=banner.down_since,
            text=own.last_error if banner.down_since else None,
        )
        own.has_exited, own.last_error = False, None

    @reads(
        rf"\*{{4}} \S+ \((?i:condor)_(?P<daemon>[A-Z_]{{1,40}})\) (?:pid (?P<pid>{NUMBER}) )?"
        r"(?P<text>EXITING WITH STATUS (?P<status>-?\d+))",
        r"\*{4} .* EXITING WITH",
    )
    def _exit(self, daemon: str, pid: str | None, text: str, status: str) -> None:
        self._own.has_exited = True
        self._say(
            "daemon_stopped",
            daemon=daemon.lower(),
            name=self._own.name,
            pid=pid,
            crashed=is_failure(status),
            text=text,
        )


def is_failure(exit_status: str | None) -> bool:
    """With 99, a daemon asks the master not to start it again."""
    return exit_status not in ("0", "99")
