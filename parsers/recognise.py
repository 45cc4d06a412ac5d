"""Which kind of log some bytes begin, and what identifies it however it is renamed."""

import re
from functools import lru_cache

from poolwatch.parsers.core.daemon_log import line_start
from poolwatch.parsers.core.signs import Head, Identity
from poolwatch.parsers.jobs.records import EVENT_START, RECORD_END
from poolwatch.parsers.kinds import KINDS

_SIGNS = list(dict.fromkeys(kind.parser.SIGNS for kind in KINDS.values()))
_WORDS = [word for signs in reversed(_SIGNS) for word in signs.words]
_MESSAGES = "|".join(signs.messages for signs in _SIGNS if signs.messages)
_UNSTAMPED = re.compile(rf"^.{{4,60}}?\d.{{0,40}}? (?:{_MESSAGES})", re.MULTILINE)
_BEGINNING = re.compile(
    rb"[\s\0]*+(?:\Z|\d{3} \(|\{\s*?(?:\n|\Z)|<c>|(?:\d.{8,60} \*+\s+)?(?:\d.{0,200})?\Z)"
)


def recognise(data: bytes, path: str, time_format: str | None = None) -> Identity | None:
    """Judge a file by its first HEAD_BYTES. None may mean that too little is written yet."""
    if not any(word in data for word in _WORDS):
        return None
    text = data.decode(errors="surrogateescape")
    job = EVENT_START.search(text)
    daemon = _daemon_line(time_format).search(text, 0, job.start() + 1 if job else len(text))
    head = Head(data, text, path.rpartition("/")[2], time_format, job, daemon)
    return next(filter(None, (signs.identify(head) for signs in _SIGNS)), None)


@lru_cache
def _daemon_line(time_format: str | None) -> re.Pattern[str]:
    return re.compile(
        rf"{line_start(time_format).pattern}[ \t]*(?P<message>{_MESSAGES})", re.MULTILINE
    )


def may_be_unfinished(head: bytes) -> bool:
    """Whether an unrecognised file could be a log whose first record is still being written."""
    return (
        not re.search(rb"\r[^\n]", head)
        and not RECORD_END.search(head)
        and _BEGINNING.match(head) is not None
    )


def is_log_with_unknown_stamps(head: bytes, name: str) -> bool:
    """Other files may quote a daemon's messages, so the name must be a log's too."""
    return re.search("Log|dagman", name) is not None and has_unknown_stamps(head)


def has_unknown_stamps(head: bytes) -> bool:
    """Whether an unrecognised file has a daemon log's messages, behind stamps of another form."""
    return _UNSTAMPED.search(head.decode(errors="replace")) is not None
