"""Which kind of log some bytes begin, and what identifies it however it is renamed."""

import re
from calendar import timegm
from contextlib import suppress
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from poolwatch.parsers.base import Parser
from poolwatch.parsers.context import Context, dag_of
from poolwatch.parsers.daemon_log import prefix_pattern
from poolwatch.parsers.dagman import DagmanParser
from poolwatch.parsers.events.base import POOL_WIDE, Origin
from poolwatch.parsers.history import BANNER, HistoryParser
from poolwatch.parsers.job_log import GLOBAL_HEADER, JobLogParser
from poolwatch.parsers.job_records import HEADER, RECORD_END
from poolwatch.parsers.negotiator import NegotiatorParser
from poolwatch.parsers.stamps import stamp_reader
from poolwatch.parsers.state import ParserState

HEAD_BYTES = 64 * 1024

_JOB = re.compile(
    rf'(?:^|\0|\ufeff){HEADER}|^[ \t]*(?:"EventTypeNumber": ?\d|<a n="EventTypeNumber">)',
    re.MULTILINE,
)
_HISTORY = re.compile(rf"^{BANNER}", re.MULTILINE)
_NEGOTIATOR = (
    r"\*\* \S+ \(CONDOR_NEGOTIATOR\) STARTING UP|-{10} (?:Started|Finished) Negotiation Cycle"
    r"|(?:Matched|Rejected) \d+\.\d+ \S+ <|Negotiating with \S+ at <|group quotas?: "
    r"|Group \S+ - (?:BEGIN|skipping)|Now in new log file .*(?:Negotiator|Match)Log"
)
_DAGMAN = (
    r"\*\* \S+ \(CONDOR_DAGMAN\) STARTING UP|DAGMAN_\w+ setting:|Event: ULOG_\w+ for |DAG status: "
    r"|Submitting (?:HT)?Condor Node |(?:PRE|POST) Script of "
)
# Every log has one of these, and looking for them is far quicker than the patterns.
_TELLTALES = (
    b"\n...", b"EventTypeNumber", b"NEGOTIATOR", b"Negotiat", b"Matched ", b"Rejected ", b"Group ",
    b"group quota", b"MatchLog", b"DAG", b"ULOG_", b"Condor Node ", b" Script of ", b"\n*** ",
)  # fmt: skip
_UNSTAMPED = re.compile(rf"^.{{4,60}}?\d.{{0,40}}? (?:{_NEGOTIATOR}|{_DAGMAN})", re.MULTILINE)
_BEGINNING = re.compile(
    rb"[\s\0]*+(?:\Z|\d{3} \(|\{\s*?(?:\n|\Z)|<c>|(?:\d.{8,60} \*+\s+)?(?:\d.{0,200})?\Z)"
)


class Identity(NamedTuple):
    origin: Origin
    file_id: str
    # Orders the files of a rotated set, where their content tells.
    age: tuple[int, int] | None = None
    # The bytes before this are an EventLog header, which rotation rewrites.
    stable_from: int = 0

    @property
    def rotates(self) -> bool:
        return self.origin in POOL_WIDE


def recognise(head: bytes, path: str, time_format: str | None = None) -> Identity | None:
    """Judge a file by its first HEAD_BYTES. None may mean that too little is written yet."""
    if not any(word in head for word in _TELLTALES):
        return None
    text, name = head.decode(errors="surrogateescape"), path.rpartition("/")[2]
    # An execute node's history has the same form, but other schedds' jobs.
    banner = _HISTORY.search(text) if "*** " in text else None
    if banner and "startd" not in name.lower() and not _JOB.search(text, 0, banner.start()):
        return Identity("history", _digest(text[: banner.end()]))
    daemon_line, any_stamp = _daemon_patterns(time_format)
    job = _JOB.search(text)
    daemon = daemon_line.search(text, 0, job.start() + 1 if job else len(text))
    if not daemon:
        return _job_log(head, name) if job else None
    first_lines = text[: daemon.end()]
    if daemon["dagman"]:
        # From 25.11, DAGs begun in the same second have the same first lines.
        return Identity("dagman_out", _digest(first_lines + dag_of(name)))
    first = any_stamp.search(text)
    started = _wall_clock(first[1], time_format) if first else None
    age = None if started is None else (started, 0)
    # The parser corrects `match_log` at the first line that a MatchLog never has.
    named = "negotiator" in f"{daemon[0]} {name}".lower() and "matchlog" not in daemon[0].lower()
    return Identity("negotiator_log" if named else "match_log", _digest(first_lines), age)


def last_wall_clock(tail: bytes, time_format: str | None = None) -> int | None:
    """A daemon log's last stamp, on the scale of `Identity.age`."""
    stamps = _daemon_patterns(time_format)[1].findall(tail.decode(errors="replace"))
    return _wall_clock(stamps[-1], time_format) if stamps else None


def _wall_clock(text: str, time_format: str | None) -> int | None:
    with suppress(ValueError):
        stamp = stamp_reader(time_format).read(text)
        if stamp.year:
            return timegm((stamp.year, *stamp[1:6]))
    return None


def may_be_unfinished(head: bytes) -> bool:
    """Whether an unrecognised file could be a log whose first record is still being written."""
    return (
        not re.search(rb"\r[^\n]", head)
        and not RECORD_END.search(head)
        and _BEGINNING.match(head) is not None
    )


def has_unknown_stamps(head: bytes) -> bool:
    """Whether an unrecognised file has a daemon log's messages, behind stamps of another form."""
    return _UNSTAMPED.search(head.decode(errors="replace")) is not None


def parser_of(origin: Origin) -> type[Parser]:
    match origin:
        case "dagman_out":
            return DagmanParser
        case "history":
            return HistoryParser
        case "negotiator_log" | "match_log":
            return NegotiatorParser
    return JobLogParser


@lru_cache
def _daemon_patterns(time_format: str | None) -> tuple[re.Pattern[str], re.Pattern[str]]:
    prefix = r"(?:^|(?<=\0))" + prefix_pattern(time_format)
    line = rf"{prefix}[ \t]*(?:{_NEGOTIATOR}|(?P<dagman>{_DAGMAN}))"
    return re.compile(line, re.MULTILINE), re.compile(prefix, re.MULTILINE)


def _job_log(head: bytes, name: str) -> Identity | None:
    end = RECORD_END.search(head)
    if not end and len(head) < HEAD_BYTES:
        return None
    first = head[: end.end()].rstrip() if end else head
    if header := re.search(GLOBAL_HEADER.encode(), first):
        age = int(header["ctime"]), int(header["sequence"] or 0)
        return Identity("event_log", _digest(header["id"]), age, len(first))
    origin: Origin = "user_log"
    if name.lower().startswith("eventlog"):
        origin = "event_log"
    elif ".nodes.log" in name.lower():
        origin = "nodes_log"
    # A node's own log can begin with the same event as its DAG's, and is another file.
    return Identity(origin, _digest(origin.encode() + first))


def _digest(content: bytes | str) -> str:
    if isinstance(content, str):
        content = content.encode(errors="surrogateescape")
    return blake2b(content, digest_size=10).hexdigest()


def make_parser(context: Context, state: ParserState) -> Parser:
    return parser_of(context.origin)(context, state)
