"""The files that rotation makes of one log, and their order."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from poolwatch.ingest.follow.log_file import LogFile
from poolwatch.parsers.core.signs import Identity
from poolwatch.parsers.kinds import KINDS, Kind

_SUFFIX = re.compile(
    r"(?:\.(?P<old>old)|[.-](?P<date>\d{8}(?:T\d{6})?)|\.(?P<number>\d{1,7}))?"
    r"(?P<packed>\.(?:gz|xz|bz2|zst))?$",
    re.IGNORECASE,
)


class Member(NamedTuple):
    file: LogFile
    identity: Identity

    @property
    def kind(self) -> Kind:
        return KINDS[self.identity.origin]


def live_name(path: str) -> str:
    """The path that the file had while it was being written."""
    return _SUFFIX.sub("", path, count=1)


class Neighbours:
    """Lists each folder once, to find the files that are named as rotations of one another."""

    def __init__(self) -> None:
        self._folders: dict[str, dict[str, list[str]]] = {}

    def of(self, path: str) -> list[str]:
        folder = os.path.dirname(path)
        if folder not in self._folders:
            sets = self._folders[folder] = defaultdict(list)
            try:
                names = os.listdir(folder)
            except OSError:
                # A folder may let its files be opened but not listed.
                names = [os.path.basename(path)] if os.path.exists(path) else []
            for name in names:
                neighbour = os.path.join(folder, name)
                sets[live_name(neighbour)].append(neighbour)
        return self._folders[folder].get(live_name(path), [])


def oldest_first(members: Sequence[Member], time_format: str | None) -> list[Member]:
    by_name = sorted(members, key=lambda member: _name_order(member.file.path))
    if any(member.identity.age is None for member in members):
        return by_name
    ordered = sorted(by_name, key=lambda member: member.identity.age or ())
    if any(member.kind.numbered for member in members):
        return ordered
    return _undo_repeated_hour(ordered, time_format)


def _name_order(path: str) -> tuple[int, int, str]:
    suffix = _SUFFIX.search(path)
    assert suffix  # Every part of it is optional.
    if suffix["old"]:
        return 0, 0, ""
    if suffix["date"] or suffix["number"]:
        return 1, -int(suffix["number"] or 0), suffix["date"] or ""
    return (2, 0, "") if suffix["packed"] else (3, 0, "")


def _undo_repeated_hour(ordered: list[Member], time_format: str | None) -> list[Member]:
    """Daemon logs are named and stamped in local time, but each begins as the one before ends."""
    starts = {member.file.path: (member.identity.age or (0,))[0] for member in ordered}
    ends = {member.file.path: member.file.last_wall_clock(time_format) for member in ordered}
    for stepped_back in list(ordered):
        started, end = starts[stepped_back.file.path], ends[stepped_back.file.path]
        previous = stepped_back
        while end is not None and end < started:
            earlier = ordered[: ordered.index(stepped_back)]
            following = next((m for m in earlier if 0 <= starts[m.file.path] - end <= 1), None)
            if following is None:
                break
            ordered.remove(following)
            ordered.insert(ordered.index(previous) + 1, following)
            previous, end = following, ends[following.file.path]
    return ordered
