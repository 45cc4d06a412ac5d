"""Reads what condor_status and condor_q print with -long or -json: one census, or several."""

import re
from collections.abc import Iterator
from contextlib import suppress

from pydantic_core import from_json

from poolwatch.parsers.census import records
from poolwatch.parsers.census.ad import Ad
from poolwatch.parsers.census.parser import CensusParser
from poolwatch.parsers.core.base import DAMAGE, Fields, explain
from poolwatch.parsers.core.classads import json_record_ends
from poolwatch.parsers.core.signs import Head, Identity, Signs, file_id
from poolwatch.parsers.core.state import DumpState

_PARTS = {"machine": "machines", "accounting": "priorities", "scheduler": "schedds", "job": "queue"}
_START = re.compile(r"\ufeff?\s*(?:-- Schedd: .*\s*)?(?:(?P<json>(?:\[\s*)?\{)|\w+ = )")
_EMPTY = re.compile(r"\ufeff?\s*(?:All queues are empty|\[\s*\])\s*")
_IS = r'(?m)^\s*"?(?i:{})(?: = |": ?)'
_OF_COLLECTOR = re.compile(_IS.format("LastHeardFrom|TotalSlotCpus|PriorityFactor|State|Cpus"))
_OF_QUEUE = re.compile(_IS.format("JobStatus") + r"[125]\b")
_OF_HISTORY = re.compile(_IS.format("EpochWriteDate") + r"|^\*\*\* ")
_OF_JOB = re.compile(_IS.format("ClusterId"))


def _identify(head: Head) -> Identity | None:
    # Its first ads may be those of the dump before, so all its head names it.
    name = file_id(head.data)
    if _EMPTY.fullmatch(head.text):
        return Identity("ads_long", name)
    if head.job_event or not (start := _START.match(head.text)) or _OF_HISTORY.search(head.text):
        return None
    is_dump = (_OF_QUEUE if _OF_JOB.search(head.text) else _OF_COLLECTOR).search(head.text)
    return is_dump and Identity("ads_json" if start["json"] else "ads_long", name)


class LongDumpParser(CensusParser):
    SIGNS = Signs(_identify, (b"LastHeardFrom", b"Cpus", b"JobStatus", b"are empty", b"[\n]"))
    RECORD_END = re.compile(rb"\n[ \t\r]*\n")

    def _ad(self, record: bytes) -> Ad:
        return Ad.from_long(record.decode(errors="replace"))

    def _parse(self, record: bytes, offset: int) -> None:
        if self.state.skipping or not (ad := self._ad(record)).names:
            return
        if _identity(ad) == self.state.dump.first_ad or not self.state.dump.first_ad:
            self.state.dump = self._survey(offset)
        if not (part := _part(ad)):
            self._chatter += 1
            return
        try:
            self._read(part, ad, offset)
        except DAMAGE as error:
            # What this ad stood for must not be taken to have gone.
            if instant := self._time(part, ad):
                failure = {"kind": "census_failed", "reason": explain(error)}
                self._say(failure | _place(part, ad), instant, offset)
            raise

    def _read(self, part: str, ad: Ad, offset: int) -> None:
        dump, place = self.state.dump, _place(part, ad)
        if not (instant := self._time(part, ad)) or (part == "queue" and not place["schedd"]):
            ad.require(*(("ServerTime", "GlobalJobId") if part == "queue" else ("LastHeardFrom",)))
            raise ValueError("the ad's time is no number")
        found = _records(part, ad)
        if (begun := f"{part} {place['schedd']}") not in dump.begun:
            dump.begun[begun], dump.last_digest = instant, ""
            taken = {"kind": "census_taken", "collector_started": dump.collector_started}
            self._say(taken | place, instant, offset)
        for fields in found:
            if fields["kind"] != "ad_defined" or fields["digest"] != dump.last_digest:
                self._say(fields | place, instant, offset)
        dump.last_digest = found[-1].get("digest", "") if found else dump.last_digest
        # The dump of an empty queue has no time, but its schedd's ad has.
        if part == "schedds" and ad.value("TotalJobAds") == 0:
            empty = {"kind": "census_taken", "part": "queue", "schedd": ad.value("Name")}
            self._say(empty, ad.value("LastHeardFrom"), offset)

    def _time(self, part: str, ad: Ad) -> int | None:
        """A long answer takes some seconds, so a queue has the time of its first ad."""
        dump = self.state.dump
        if part != "queue":
            return dump.heard_at
        own = ad.value("ServerTime")
        begun = dump.begun.get(f"queue {_place(part, ad)['schedd']}")
        return None if not isinstance(own, int) else begun if begun and own - begun < 60 else own

    def _survey(self, offset: int) -> DumpState:
        """The collector's ads are up to some minutes old, so the newest dates the dump."""
        dump = DumpState()
        for ad in self._ads_from(offset):
            if _identity(ad) == dump.first_ad:
                break
            dump.first_ad = dump.first_ad or _identity(ad)
            if _part(ad) == "queue":
                break
            if isinstance(heard_at := ad.value("LastHeardFrom"), int):
                dump.heard_at = max(dump.heard_at or 0, heard_at)
            if ad.value("MyType") == "Collector":
                started = records.collector_started(ad)
                dump.collector_started = max(started or 0, dump.collector_started or 0) or None
        return dump

    def _ads_from(self, offset: int) -> Iterator[Ad]:
        for record in self._records_from(offset):
            with suppress(*DAMAGE):
                if (ad := self._ad(record)).names:
                    yield ad

    def _damaged(self, record: bytes, offset: int, reason: str) -> None:
        super()._damaged(b"(not kept, as it may hold secrets)", offset, reason)


class JsonDumpParser(LongDumpParser):
    # The tools close each ad at the start of a line. This serves only to look ahead.
    RECORD_END = re.compile(rb"\n\}")

    def _record_ends(self, data: bytes, final: bool) -> list[int]:
        return json_record_ends(data, final)

    def _ad(self, record: bytes) -> Ad:
        text = record.lstrip(b"\xef\xbb\xbf[], \t\r\n").decode(errors="replace")
        return Ad.from_json(from_json(text) if text.startswith("{") else {})


def _identity(ad: Ad) -> str:
    return " ".join(str(ad.value(name)) for name in ("MyType", "Name", "GlobalJobId"))[:300]


def _part(ad: Ad) -> str | None:
    """A dump of chosen attributes may lack the type."""
    apparent = "job" if "ClusterId" in ad else "accounting" if "Priority" in ad else "machine"
    return _PARTS.get(str(ad.value("MyType") or apparent).lower().replace("slot", "machine"))


def _place(part: str, ad: Ad) -> Fields:
    name = str(ad.value("GlobalJobId") or "").partition("#")[0]
    return {"part": part, "schedd": name or None if part == "queue" else None}


def _records(part: str, ad: Ad) -> list[Fields]:
    match part:
        case "machines" if not ad.value("DynamicSlot"):
            return [*records.slot(ad)]
        case "priorities" if not ad.value("IsAccountingGroup"):
            return [records.priority(ad)]
        case "schedds":
            return [records.schedd(ad)]
        case "queue":
            ad.require("JobStatus", "ProcId")
            proc = int(str(ad.value("ProcId")))
            if str(ad.value("JobStatus")) in map(str, records.JOB_STATES):
                return [*records.jobs(ad, range(proc, proc + 1))]
    return []
