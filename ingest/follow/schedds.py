"""Names the schedd of a log that was given no name, so that all its logs get the same one."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from poolwatch.parsers.core.context import Site
from poolwatch.parsers.schedd_names import OwnName


class Sighting(NamedTuple):
    """A log is stored under this pool and schedd."""

    pool: str
    schedd: str
    own: OwnName | None
    # Users can write any name in their own logs.
    is_admins: bool
    path: str | None = None
    # Whether the log is among those that are being read now.
    is_at_hand: bool = False


@dataclass
class _Schedd:
    names: set[OwnName] = field(default_factory=set)
    folders: set[str] = field(default_factory=set)
    is_at_hand: bool = False

    def may_be(self, own: OwnName) -> bool:
        """One whose logs give no name is taken for another only if they are read together."""
        return all(map(own.may_be, self.names)) and (bool(self.names) or self.is_at_hand)

    def nearness(self, path: str) -> int:
        return max((len(os.path.commonpath((path, each))) for each in self.folders), default=0)


class Schedds:
    def __init__(self, sightings: Iterable[Sighting] = ()) -> None:
        # By pool and whether an administrator's logs show it, and then by the name it is under.
        self._known: dict[tuple[str, bool], dict[str, _Schedd]] = defaultdict(dict)
        for sighting in sightings:
            self.add(sighting)

    def add(self, sighting: Sighting) -> None:
        pool, name, own, is_admins, path, is_at_hand = sighting
        schedd = self._known[pool, is_admins].setdefault(name, _Schedd())
        schedd.is_at_hand |= is_at_hand
        schedd.names.update([own] if own else ())
        schedd.folders.update([os.path.dirname(path)] if path else ())

    def name_for(self, own: OwnName | None, path: str, default: Site, *, is_admins: bool) -> str:
        """The first of these. Among several, it is the one whose logs lie nearest.

        1. A known schedd whose logs give the same name.
        2. One whose logs do not contradict it.
        3. For a user's log, any that an administrator's log shows.
        4. The log's own name, or else the default.
        """
        trusted = self._known[default.pool, True]
        known = self._known[default.pool, False] | trusted
        same = [
            name
            for name, schedd in known.items()
            if own and own.name in (name, *(each.name for each in schedd.names))
        ]
        possible = [
            name for name, schedd in (trusted or known).items() if not own or schedd.may_be(own)
        ]
        usual = own.name if own else default.schedd
        # A user's log must not make up a schedd, where no EventLog could contradict it.
        if fitting := same or possible or ([] if is_admins else list(trusted)):
            return max(sorted(fitting), key=lambda one: (known[one].nearness(path), one == usual))
        return usual
