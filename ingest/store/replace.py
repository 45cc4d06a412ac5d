"""Forgets what was read from some files, so that they can be read afresh."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Protocol

from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.log_file import LogFile, printable
from poolwatch.ingest.follow.positions import Position, Positions
from poolwatch.ingest.follow.sites import FLAGS, inherited
from poolwatch.ingest.store.writer import StoredFile
from poolwatch.parsers.core.context import Site
from poolwatch.parsers.core.signs import Identity
from poolwatch.parsers.errors import ExplainedError
from poolwatch.parsers.kinds import KINDS


class Forgetful(Protocol):
    def checkpoints(self) -> dict[str, str]: ...

    def files(self) -> list[dict[str, Any]]: ...

    def forget(self, files: Iterable[StoredFile], checkpoints: Iterable[str]) -> None: ...


class Replacement:
    """Make it, read the files, and `check` it, all in one transaction."""

    def __init__(
        self, store: Forgetful, sources: Sequence[Source], is_ours: Callable[[os.stat_result], bool]
    ) -> None:
        saved, stored = Positions(store.checkpoints()), defaultdict(list)
        for row in store.files():
            stored[row["file_id"]].append(row)
        # By file id: what each is now read under, a path that it has, and its last stored record.
        self.sites: dict[str, Site] = {}
        self._paths: dict[str, str] = {}
        self._last_offsets: dict[str, int] = {}
        files, positions = set(), set()
        for file, identity, source in _logs(sources, is_ours):
            file_id, alike = identity.file_id, saved.with_file_id(identity.file_id)
            others = _only_alike(alike, file)
            rows = [row for row in stored[file_id] if not _is_of(row, others)]
            own = [each for each in alike if each not in others]
            if site := _site(file.path, identity, source, own, rows):
                self.sites[file_id] = site
            self._paths[file_id] = file.path
            if offsets := [row["last_offset"] for row in rows if row["last_offset"] is not None]:
                self._last_offsets[file_id] = max(offsets)
            files |= {StoredFile(file_id, row["pool"], row["schedd"]) for row in rows}
            positions |= {each.key for each in own}
        store.forget(files, positions)

    def check(self, positions: Positions) -> None:
        """Refuse unless each file has given all that it replaces."""
        for file_id, last_offset in self._last_offsets.items():
            if not any(each.has_read(last_offset) for each in positions.with_file_id(file_id)):
                raise ExplainedError(
                    f"{printable(self._paths[file_id])} ends before the last record that is stored"
                    " of that log, or cannot be read, so nothing was replaced. Give the whole log,"
                    f" or delete its events first: poolwatch forget {file_id}"
                )


def _logs(
    sources: Sequence[Source], is_ours: Callable[[os.stat_result], bool]
) -> Iterator[tuple[LogFile, Identity, Source]]:
    for source in sources:
        for path in source.files(lambda *_: None):
            # The load that follows reports a file that cannot be read.
            with suppress(OSError):
                if not is_ours(os.stat(path)):
                    with LogFile(path) as file:
                        if identity := source.identify(file):
                            yield file, identity, source


def _only_alike(positions: list[Position], file: LogFile) -> list[Position]:
    """Those of other logs, which merely begin as this one does."""
    return [
        each
        for each in positions
        if each.path != file.path and os.path.exists(each.path) and not each.is_copied_in(file)
    ]


def _is_of(row: dict[str, Any], others: list[Position]) -> bool:
    return any(row["pool"] == each.pool and row["schedd"] in (None, each.schedd) for each in others)


def _site(
    path: str,
    identity: Identity,
    source: Source,
    positions: list[Position],
    rows: list[dict[str, Any]],
) -> Site | None:
    """The source's site, with the stored names and zone in place of those that it was not given."""
    kind = KINDS[identity.origin]
    stored = [inherited(source, each) for each in positions]
    if not positions and rows:
        if "zone" in source.defaults and kind.has_local_times:
            raise ExplainedError(
                f"the zone that {printable(path)} was read in is not on record; give --timezone"
            )
        kept = source.defaults & {"pool", "schedd"}
        stored = [replace(source.site, **{n: row[n] for n in kept if row[n]}) for row in rows]
    matters = {"pool": True, "schedd": kind.has_schedd, "zone": kind.has_local_times}
    for name in filter(matters.get, matters):
        if len(values := sorted({str(getattr(site, name)) for site in stored})) > 1:
            raise ExplainedError(
                f"{printable(path)} is stored under {' and '.join(values)}; give"
                f" {FLAGS[name]} to say which is right"
            )
    if stored and kind.numbered:
        # An EventLog's header gives its year.
        return replace(stored[0], year=source.site.year)
    return stored[0] if stored else None
