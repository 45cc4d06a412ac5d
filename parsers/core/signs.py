"""How a family of logs is recognised by a file's first bytes."""

import re
from collections.abc import Callable
from hashlib import blake2b
from typing import NamedTuple

from poolwatch.parsers.events.base import LogKind

HEAD_BYTES = 64 * 1024


class Identity(NamedTuple):
    origin: LogKind
    file_id: str
    # Orders the files of a rotated set, where their content tells.
    age: tuple[int, int] | None = None
    # The bytes before this are an EventLog header, which rotation rewrites.
    stable_from: int = 0


class Head(NamedTuple):
    """A file's first HEAD_BYTES, and the first records in them."""

    data: bytes
    text: str
    name: str
    time_format: str | None
    job_event: re.Match[str] | None
    # The first line with any family's `Signs.messages`, unless a job event comes before it.
    daemon_line: re.Match[str] | None

    def daemon_line_of(self, messages: str) -> re.Match[str] | None:
        line = self.daemon_line
        return line if line and re.fullmatch(messages, line["message"]) else None


class Signs(NamedTuple):
    identify: Callable[[Head], Identity | None]
    # Every such log has one of these words, which are far quicker to look for than patterns.
    words: tuple[bytes, ...]
    # For a daemon's log, a pattern for the starts of messages that no other daemon writes.
    messages: str | None = None


def file_id(content: bytes | str) -> str:
    """Names a file by how it begins, so that the name survives rotation and copying."""
    if isinstance(content, str):
        content = content.encode(errors="surrogateescape")
    return blake2b(content, digest_size=10).hexdigest()
