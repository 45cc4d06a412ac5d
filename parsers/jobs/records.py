"""Where a job event begins and ends, in text, XML and JSON, also when writers collided."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from poolwatch.parsers.core.classads import Ad, json_ad, xml_ad
from poolwatch.parsers.core.stamps import Stamp, read_stamp
from poolwatch.parsers.jobs.free_text import HEADER_MARK, is_one_event
from poolwatch.parsers.jobs.text import text_ad

RECORD_END = re.compile(rb"\n(?:\.\.\.|\}|</c>)[ \t\r]*(?:\n|\Z)")

STAMP = r"(?:\d{4}-\d\d-\d\d|\d\d/\d\d(?:/\d\d(?:\d\d)?)?)[ T]\d\d:\d\d:\d\d(?:\.\d+)?Z?"
_AFTER_CODE = rf" \((-?\d+)\.(-?\d+)\.(-?\d+)\) ({STAMP})"
HEADER = r"(\d{3})" + _AFTER_CODE
_HEADER = re.compile(HEADER + " ?")
_ANY_HEADER = re.compile(rf"\d{{3}} \(-?\d+\.-?\d+\.-?\d+\) {STAMP}", re.ASCII)
EVENT_START = re.compile(
    rf'(?:^|\0|\ufeff){HEADER}|^[ \t]*(?:"EventTypeNumber": ?\d|<a n="EventTypeNumber">)',
    re.MULTILINE,
)
# A header anywhere in a line. It matches from " (", which is quick to find, and looks back.
_INNER_HEADER = re.compile(rf" \((?<=\d{{3}} \(){_AFTER_CODE[3:]}".encode())
# A record is searched for the start of its last event from this many of its first headers.
_MAX_TEARS = 20
# Only a top-level ad has its first attribute at this depth.
_JSON_START = re.compile(rb'^\{|\{(?=\s*\n  ")', re.MULTILINE)
_XML_START = re.compile(rb"^<c>|<c>(?=\s*\n    <a )", re.MULTILINE)
# The space shows that the stamp is not cut short.
_WHOLE_HEADER = re.compile(f"{HEADER} ".encode())
# The lines of a torn ad that hold a whole attribute of the event itself.
_JSON_LINE = re.compile(rb'^  ("\w+": (?:"(?:[^"\\\n]|\\.)*+"|[\w.+-]+)),[ \r]*$', re.MULTILINE)
_XML_LINE = re.compile(rb'^    (<a n="\w+">(?:<\w>[^<\n]*</\w>|<b v="."/>)</a>)', re.MULTILINE)
_NOTHING = re.compile(
    rb"(?:\s|\xef\xbb\xbf|\.\.\.|<\?xml[^<>]*>|<!DOCTYPE[^<>]*>|</?(?:eventlog|classads)>)*+"
)


class JobRecord(NamedTuple):
    code: int
    job: tuple[int, int, int]
    stamp: Stamp
    ad: Ad


def is_false_end(record: bytes) -> bool:
    """A reason with raw newlines can hold a line that would end a JSON or XML event."""
    return not record.rstrip().endswith(b"...") and b'"EventTypeNumber"' not in record


def is_blank(text: bytes) -> bool:
    return _NOTHING.fullmatch(text) is not None


def event_start(record: bytes) -> int | None:
    """Where the event that ends the record begins. Whatever precedes it was torn."""
    last = record.rstrip()[-4:]
    if last == b"\n...":
        start = _last_text_event(record)
    elif last.endswith((b"\n}", b"</c>")):
        opening = _XML_START if last == b"</c>" else _JSON_START
        start = max((found.start() for found in opening.finditer(record)), default=None)
    else:
        return None
    return None if start is None or record.find(b"\0", start) >= 0 else start


def _last_text_event(record: bytes) -> int | None:
    starts = _header_starts(record)
    whole = (at for at in starts[:-1][:_MAX_TEARS] if _is_one_event(record[at:]))
    return next(whole, starts[-1] if starts else None)


def _header_starts(record: bytes) -> list[int]:
    """Of all that looks like a text header."""
    return [found.start() - 3 for found in _INNER_HEADER.finditer(record)]


def _is_one_event(record: bytes) -> bool:
    text = record.decode(errors="replace")
    _, *bodies = _ANY_HEADER.split(text)
    # In a torn stamp, the next header's code passes for the last digits.
    is_whole = _WHOLE_HEADER.match(record) and b"\0" not in record
    return bool(is_whole) and is_one_event(int(text[:3]), HEADER_MARK.join(bodies))


def _torn_starts(damaged: bytes) -> list[int]:
    """The headers, less those that are free text of the event before."""
    starts: list[int] = []
    for at in _header_starts(damaged)[:_MAX_TEARS]:
        line_end = damaged.find(b"\n", at)
        if not starts or line_end < 0 or not _is_one_event(damaged[starts[-1] : line_end]):
            starts.append(at)
    return starts


def read_event(event: bytes) -> JobRecord:
    """Read exactly one event."""
    text = event.decode(errors="replace")
    if header := _HEADER.match(text):
        code, cluster, proc, subproc, stamp = header.groups()
        head, *body, _end = text[header.end() :].rstrip().split("\n")
        ad = text_ad(int(code), head.rstrip(), body)
        return JobRecord(int(code), (int(cluster), int(proc), int(subproc)), read_stamp(stamp), ad)
    ad = json_ad(text) if text[0] == "{" else xml_ad(text)
    numbers = [ad.get("EventTypeNumber"), *(ad.get(n, -1) for n in ("Cluster", "Proc", "Subproc"))]
    match numbers, ad.get("EventTime"):
        case [int(number), int(cluster_id), int(proc_id), int(subproc_id)], str(time):
            return JobRecord(number, (cluster_id, proc_id, subproc_id), read_stamp(time), ad)
    raise ValueError("an ad without a valid EventTypeNumber, EventTime and job id")


def remains(damaged: bytes) -> Iterator[tuple[int, list[bytes]]]:
    """Where each torn event begins, and what is left of it as a whole record, best first."""
    if (opening := _XML_START.search(damaged) or _JSON_START.search(damaged)) and is_blank(
        damaged[: opening.start()]
    ):
        ad = damaged[opening.start() :].partition(b"\0")[0]
        is_json = ad.startswith(b"{")
        whole = (_JSON_LINE if is_json else _XML_LINE).findall(ad)
        mended = b"{%s}" % b",".join(whole) if is_json else b"<c>%s</c>" % b"".join(whole)
        # With a name missing or repeated, the lines may not be of one known job.
        if all(mended.count(name) == 1 for name in (b'"Cluster"', b'"Proc"', b'"EventTime"')):
            yield opening.start(), [mended]
        return
    for start, end in pairwise([*_torn_starts(damaged), len(damaged)]):
        text = damaged[start:end].partition(b"\0")[0]
        if header := _WHOLE_HEADER.match(text):
            lines = text.rpartition(b"\n")[0]
            yield start, [kept + b"\n..." for kept in (lines, header[0]) if kept]


def bare_stamp(event: bytes) -> Stamp | None:
    """The stamp of a text event whose body says nothing about time, without reading that body."""
    if b"Time" in event or b"Job terminated " in event:
        return None
    header = _HEADER.match(event[:100].decode(errors="replace"))
    return read_stamp(header[5]) if header else None
