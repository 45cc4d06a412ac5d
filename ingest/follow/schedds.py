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


@dataclass
class _Schedd:
    names: set[OwnName] = field(default_factory=set)
    folders: set[str] = field(default_factory=set)

    def nearness(self, path: str) -> int:
        return max((len(os.path.commonpath((path, each))) for each in self.folders), default=0)


class Schedds:
    def __init__(self, sightings: Iterable[Sighting] = ()) -> None:
        # By pool and whether an administrator's logs show it, and then by the name it is under.
        self._known: dict[tuple[str, bool], dict[str, _Schedd]] = defaultdict(dict)
        for sighting in sightings:
            self.add(sighting)

    def add(self, sighting: Sighting) -> None:
        pool, name, own, is_admins, path = sighting
        schedd = self._known[pool, is_admins].setdefault(name, _Schedd())
        schedd.names.update([own] if own else ())
        schedd.folders.update([os.path.dirname(path)] if path else ())

    def name_for(self, own: OwnName | None, path: str, default: Site, *, is_admins: bool) -> str:
        """A known schedd that it is or may be, the nearest by folder. Failing that, its own."""
        trusted = self._known[default.pool, True]
        known = self._known[default.pool, False] | trusted
        same = [
            name
            for name, schedd in known.items()
            if own and own.name in (name, *(each.name for each in schedd.names))
        ]
        possible = [
            name
            for name, schedd in (trusted or known).items()
            if not own or all(map(own.may_be, schedd.names))
        ]
        usual = own.name if own else default.schedd
        # A user's log must not make up a schedd, where no EventLog could contradict it.
        if fitting := same or possible or ([] if is_admins else list(trusted)):
            return max(sorted(fitting), key=lambda one: (known[one].nearness(path), one == usual))
        return usual
