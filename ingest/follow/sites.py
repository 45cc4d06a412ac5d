"""Decides under which pool, schedd and zone each file is read. They enter its events' ids.

What is given counts. What is not comes from an earlier reading of the same log, then from what the
log says of itself, and only then from the defaults.
"""

import os
import re
import shlex
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.log_file import LogFile, printable
from poolwatch.ingest.follow.positions import Position
from poolwatch.ingest.follow.rotation import Member, live_name
from poolwatch.ingest.follow.schedds import Schedds, Sighting
from poolwatch.parsers.core.context import Site, dag_of
from poolwatch.parsers.core.signs import HEAD_BYTES
from poolwatch.parsers.errors import StoredOtherwise
from poolwatch.parsers.schedd_names import OwnName, addressed_names, own_name

FLAGS = {"pool": "--pool", "schedd": "--schedd", "zone": "--timezone", "year": "--year"}


class Sites:
    def __init__(self, schedds: Schedds, replaced: Mapping[str, Site]) -> None:
        """`replaced` has the sites that `load --replace` has settled on, by file id."""
        self._schedds, self._replaced = schedds, replaced
        # The files of administrators' logs that have told their schedd's name, by file id.
        self._told: set[str] = set()

    def survey(
        self, new: Mapping[str, Source], positions: Iterable[Position], patterns: Container[str]
    ) -> None:
        """Learn the schedds' names first, so that none depends on the order of the files.

        `patterns` are those of the sources that are being read.
        """
        if not any("schedd" in source.defaults for source in new.values()):
            return
        read = [each for each in positions if each.kind.names_its_schedd]
        for known in read:
            if known.file_id not in self._told:
                own, is_at_hand = _name_of(known), known.pattern in patterns
                self._schedds.add(
                    Sighting(known.pool, known.schedd, own, True, known.path, is_at_hand)
                )
                self._told.update([known.file_id] if own else ())
        # A further file of a known log, or a copy, takes that log's names.
        sets, file_ids = {live_name(each.path) for each in read}, {each.file_id for each in read}
        unknown = {path: source for path, source in new.items() if live_name(path) not in sets}
        for told in sorted(_heads(unknown), key=_Head.turn):
            if told.member.identity.file_id not in file_ids:
                site = self._site_named(told.own, told.member, told.source)
                for own in {told.own, *told.addressed}:
                    path = told.member.file.path
                    self._schedds.add(Sighting(site.pool, site.schedd, own, True, path, True))

    def site_for(self, member: Member, source: Source, earlier: Position | None = None) -> Site:
        """`earlier` is the position of a copy of the file, or of another file of its set."""
        file, identity = member
        if earlier and identity.file_id not in self._replaced:
            return inherited(source, earlier)
        own = None
        if "schedd" in source.defaults and identity.origin == "dagman_out":
            own = _name_beside(file)
        elif "schedd" in source.defaults and member.kind.has_jobs:
            own = own_name(file.head(HEAD_BYTES))
        return self._site_named(own, member, source)

    def _site_named(self, own: OwnName | None, member: Member, source: Source) -> Site:
        if replaced := self._replaced.get(member.identity.file_id):
            return replaced
        if "schedd" not in source.defaults or not member.kind.has_schedd:
            return source.site
        is_admins = member.kind.names_its_schedd
        name = self._schedds.name_for(own, member.file.path, source.site, is_admins=is_admins)
        return replace(source.site, schedd=name)


def inherited(source: Source, earlier: Position) -> Site:
    """The source's site, with what it was not given from the earlier reading."""
    stored = earlier.site(source.site)
    return replace(source.site, **{name: getattr(stored, name) for name in source.defaults})


def differences(source: Source, position: Position) -> set[str]:
    """What the source is given that would give the file's events other ids."""
    given, stored, kind = source.site, position.site(source.site), position.kind
    clock = position.state.clock
    when = datetime.fromtimestamp(clock.last or 0, given.zone)
    differs = {
        "pool": given.pool != stored.pool,
        "schedd": kind.has_schedd and given.schedd != stored.schedd,
        "zone": kind.has_local_times
        and when.utcoffset() != when.astimezone(stored.zone).utcoffset(),
        "year": given.year not in (None, stored.year) and (stored.year or clock.year_guessed),
    }
    return {name for name in differs.keys() - source.defaults if differs[name]}


def refusal(path: str, source: Source, position: Position) -> StoredOtherwise:
    def flags(site: Site) -> str:
        names = (name for name in FLAGS if name in differences(source, position))
        values = ((FLAGS[name], getattr(site, name)) for name in names)
        return " ".join(f"{flag} {shlex.quote(str(value))}" for flag, value in values if value)

    copy = "" if path == position.path else f", as {printable(position.path)},"
    return StoredOtherwise(
        f"{printable(path)} has been read{copy} with"
        f" {flags(position.site(source.site)) or 'a guessed year'}, and would count twice.",
        "Keep to that, or correct it: poolwatch load --replace"
        f" {shlex.quote(printable(source.pattern))} {flags(source.site)}",
    )


class _Head(NamedTuple):
    """What the first bytes of an administrator's log say of its schedd."""

    member: Member
    source: Source
    own: OwnName | None
    addressed: set[OwnName]

    def turn(self) -> tuple[bool, bool, bool, bool]:
        """Given names come first, then logs that several schedds share, then exact names."""
        is_exact = bool(self.own and self.own.is_exact)
        return "schedd" in self.source.defaults, len(self.addressed) < 2, not is_exact, not self.own


def _heads(files: Mapping[str, Source]) -> Iterator[_Head]:
    """Users' logs can be very many, so only the files with a likely name are opened."""
    for path, source in files.items():
        if re.search("(?i)history|eventlog", os.path.basename(path)):
            with suppress(OSError), LogFile(path, source.guard) as file:
                identity, head = source.identify(file), file.head(HEAD_BYTES)
                if identity and (member := Member(file, identity)).kind.names_its_schedd:
                    yield _Head(member, source, own_name(head), set(addressed_names(head)))


def _name_of(position: Position) -> OwnName | None:
    with suppress(OSError), LogFile(position.path) as file:
        # Another file may have taken its path.
        return own_name(file.head(HEAD_BYTES)) if position.continues_in(file) else None
    return None


def _name_beside(dagman_out: LogFile) -> OwnName | None:
    nodes_log = f"{dag_of(dagman_out.path)}.nodes.log"
    with suppress(OSError), LogFile(nodes_log, dagman_out.guard) as log:
        return own_name(log.head(HEAD_BYTES))
    return None
