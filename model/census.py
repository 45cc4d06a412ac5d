"""What the pool was like at each census, from its events in order."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import Any

Row = dict[str, Any]
# Daemons report to the collector every five minutes. After its restart, one report may be lost.
REFILL_SECONDS = 600
# An older census of one part is not set beside a newer one of another.
FRESH_SECONDS = 900


@dataclass
class Listing:
    """One part of the pool, such as one schedd's queue, as its latest census has it."""

    time: int = 0
    # Of the census before, unless that was long ago.
    time_before: int = 0
    records: dict[str, Row] = field(default_factory=dict)
    definitions: dict[str, Row] = field(default_factory=dict)
    # If not, it keeps what was there before, and may lack what has come since.
    is_whole: bool = False

    is_refilling: bool = False
    _whole_at: int = 0
    _listed_at: dict[str, int] = field(default_factory=dict)
    # What the daemon itself last listed, which the next changes apply to.
    _listed: dict[str, Row] = field(default_factory=dict)

    def take(self, time: int, events: Sequence[Row]) -> Row | None:
        """Gives the `census_taken` event, unless this census failed or cannot be completed."""
        kinds = {event["kind"]: event for event in events}
        said = [event for event in events if not event["kind"].startswith("census_")]
        taken = kinds.get("census_taken")
        if not taken or taken["changes_since"] not in (None, self.time):
            return None
        if taken["records"] not in (None, len(said)):
            return None
        if taken["changes_since"] is None:
            self._listed = {}
        for event in said:
            if event["kind"] == "ad_defined":
                self.definitions[event["digest"]] = event
            elif event["kind"] == "record_gone":
                self._listed.pop(event["name"], None)
            else:
                self._listed[event["name"]] = event
        usable = {
            name: record
            for name, record in self._listed.items()
            if not record["digest"] or record["digest"] in self.definitions
        }
        self.time_before = self.time if time - self.time <= FRESH_SECONDS else 0
        former = {
            name: record
            for name, record in self.records.items()
            if time - self._listed_at[name] <= FRESH_SECONDS
        }
        are_all_back = time - self._whole_at <= FRESH_SECONDS and former.keys() <= usable.keys()
        self.is_refilling = not (former and are_all_back) and self._has_restarted(taken)
        self.is_whole = not (
            self.is_refilling or "census_failed" in kinds or len(usable) < len(self._listed)
        )
        self._whole_at = time if self.is_whole else self._whole_at
        self._listed_at |= dict.fromkeys(usable, time)
        self.time, self.records = time, usable if self.is_whole else former | usable
        return taken

    def _has_restarted(self, taken: Row) -> bool:
        """Whether the collector has just been restarted, in a pool that was already running."""
        started = taken["collector_started"]
        if taken["part"] != "machines" or not started or taken["time"] - started > REFILL_SECONDS:
            return False
        starts = (slot["daemon_started"] or 0 for slot in (self.records | self._listed).values())
        # Daemons that one master starts together come up within seconds.
        return bool(min(starts, default=0) < started - 5)


@dataclass
class Pool:
    time: int = 0
    listings: dict[tuple[str, str | None], Listing] = field(default_factory=dict)
    # A digest of all the events that it rests on.
    version: int = 0

    def fresh(self, part: str, schedd: str | None = None) -> Listing | None:
        listing = self.listings.get((part, schedd))
        return listing if listing and self.time - listing.time <= FRESH_SECONDS else None

    def queues(self) -> Iterator[Listing]:
        for part, schedd in self.listings:
            if part == "queue" and (queue := self.fresh(part, schedd)):
                yield queue


def censuses(events_in_order: Iterable[Row]) -> Iterator[tuple[Pool, list[Row]]]:
    """The pool after each time at which any part was taken, with those `census_taken` events."""
    pool = Pool()
    for time, at_once in groupby(events_in_order, itemgetter("time")):
        taken = []
        for key, of_part in groupby(at_once, itemgetter("part", "schedd")):
            events = list(of_part)
            pool.version = hash((pool.version, *(tuple(event.values()) for event in events)))
            if header := pool.listings.setdefault(key, Listing()).take(time, events):
                taken.append(header)
        if taken:
            pool.time = time
            yield pool, taken
