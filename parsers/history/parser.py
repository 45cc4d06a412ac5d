"""The parsers of history and epoch history, in each form. Their damaged records are not quoted."""

import re
from collections.abc import Callable

from pydantic import ValidationError
from pydantic_core import from_json

from poolwatch.parsers.core.base import Fields, Parser
from poolwatch.parsers.core.classads import (
    Ad,
    is_string,
    json_record_ends,
    literal,
    object_ends,
    xml_ad,
)
from poolwatch.parsers.core.context import Context
from poolwatch.parsers.core.signs import Head, Identity, Signs, file_id
from poolwatch.parsers.core.state import ParserState
from poolwatch.parsers.events.base import LogKind
from poolwatch.parsers.history.fields import FIELDS, TEXTS, finished_job, finished_run

# The line that ends an ad. Epoch history has no spaces in it, and from 23.5 the ad's type.
_BANNER = (
    r"\*\*\* (?:(?:Offset = -?\d+ )?(?:ClusterId|ProcId) = |(?P<epoch>(?:[A-Z]+ )?)ClusterId=)"
)
_WHOLE_BANNER = re.compile(rf"{_BANNER}(?:[^\n]* CurrentTime=(?P<now>\d{{1,12}}))?")
_ASSIGNMENT = re.compile(r"^\ufeff?[ \t]*(\w+) = (.*)", re.MULTILINE)
_REMOVED_OR_COMPLETED = 3, 4
# A dump of chosen attributes may have none of these.
_TIMINGS = "wall_seconds", "first_started", "last_started"
_OLD_VERSION = re.compile(r"\$CondorVersion: (?:[67]\.|8\.[0-4]\.)")
# PER_JOB_HISTORY_DIR names a file after the job's id, or its GlobalJobId.
_JOB_FILE = re.compile(r"history\.(?:\d+\.\d+|.*#\d+\.\d+#\d+)(?:\.(?:gz|xz|bz2|zst))?")
_RUNS_FILE = re.compile(r"job\.(?:runs\.)?\d+\.\d+\.ads")
_DUMP = re.compile(r"\ufeff?\s*(?:(?P<json>(?:\[\s*)?\{)|(?P<xml><\?xml|<classads>)|\w+ = )")
_IS_FINISHED = re.compile(r'\b(?:JobStatus(?: = |": ?|"><i>)[34]\b|EpochWriteDate(?: = |"[:>]))')


def _identify(head: Head) -> Identity | None:
    banner = re.search(f"(?m)^{_BANNER}", head.text) if "*** " in head.text else None
    # An execute node's history has the same form, but other schedds' jobs.
    if "startd" in head.name.lower():
        return None
    if not banner:
        return _identify_dump(head)
    if head.job_event and head.job_event.start() < banner.start():
        return None
    kind: LogKind = "epoch_file" if _RUNS_FILE.match(head.name) else "history"
    return Identity(kind, file_id(head.text[: banner.end()]))


def _identify_dump(head: Head) -> Identity | None:
    """Ads without banners are history only if the first is whole, and its job or run has ended."""
    if head.job_event or not (start := _DUMP.match(head.text)):
        return None
    kind: LogKind
    if start["json"]:
        kind, ends = "history_json", object_ends(head.data)
    elif start["xml"]:
        kind, ends = "history_xml", [m.end() for m in XmlParser.RECORD_END.finditer(head.data)]
    elif _JOB_FILE.fullmatch(head.name):
        kind, ends = "history_file", [len(head.data)]
    else:
        kind, ends = "history_long", [m.end() for m in LongParser.RECORD_END.finditer(head.data)]
    first = head.data[: ends[0] if ends else 0]
    is_history = b"QDate" in first and _IS_FINISHED.search(first.decode(errors="replace"))
    return Identity(kind, file_id(kind.encode() + first.rstrip())) if is_history else None


class HistoryParser(Parser):
    """A schedd's history or epoch history, in which a banner ends each ad."""

    SIGNS = Signs(_identify, (b"\n*** ", b"QDate"))
    RECORD_END = re.compile(rf"\n{_BANNER}[^\n]*+\n".encode())

    def __init__(self, context: Context, state: ParserState) -> None:
        super().__init__(context, state)
        # With one origin for every form, a job that is in several of them is stored once.
        self._common |= {"schedd": context.site.schedd, "origin": "history"}

    def _parse(self, record: bytes, offset: int) -> None:
        if self.state.skipping or not record.strip():
            return
        if (hole_end := record.rfind(b"\0") + 1) > 0:
            self._damaged(record[:hole_end], offset, "NUL bytes")
            record, offset = record[hole_end:], offset + hole_end
        self._parse_ad(record, offset)

    def _parse_ad(self, record: bytes, offset: int) -> None:
        fields = self._assignments(record, offset)
        last_line = record.rstrip().rpartition(b"\n")[2].decode(errors="replace")
        if not (banner := _WHOLE_BANNER.match(last_line)):
            raise ValueError("not a complete job ad")
        if banner["epoch"] is None:
            self._emit_ad(finished_job, fields, offset)
        elif banner["epoch"] in ("", "EPOCH "):
            self._emit_ad(finished_run, {"epoch_ended": int(banner["now"] or 0)} | fields, offset)
        else:
            self._chatter += 1

    def _assignments(self, record: bytes, offset: int) -> Fields:
        values = [
            # In place of a string, a torn line can hold the next line, secrets and all.
            (field, literal(text) if is_string(text) or name not in TEXTS else None)
            for spelt, rest in _ASSIGNMENT.findall(record.decode(errors="replace"))
            if (field := FIELDS.get(name := spelt.lower())) and (text := rest.strip())
        ]
        if len(fields := dict(values)) == len(values) or _may_repeat(values):
            return fields
        fields = {}
        for field, value in values:
            if field in fields:
                self._damaged(record, offset, "a job's ad is cut short by the next")
                fields = {}
            fields[field] = value
        return fields

    def _emit_ad(
        self, finish: Callable[[Fields], tuple[str, int]], fields: Fields, offset: int
    ) -> None:
        key, instant = finish(fields)
        # A job or a run ends once, so an ad that was written twice is not numbered.
        self.state.ordinals.clear()
        try:
            self._emit(fields, key, instant, offset)
        except ValidationError as error:
            # A request is often an expression, and is then unknown.
            unknown = {str(problem["loc"][-1]): None for problem in error.errors()}
            self._emit(fields | unknown, key, instant, offset)
        self.state.clock.last = instant

    def _emit_dumped(self, fields: Fields, offset: int) -> None:
        """With no banner, only the ad itself says what it is."""
        is_epoch = "epoch_ended" in fields
        if is_epoch and fields.get("epoch_type", "EPOCH") == "EPOCH":
            self._emit_ad(finished_run, fields, offset)
        elif not is_epoch and fields.get("status") in _REMOVED_OR_COMPLETED:
            is_timed = any(name in fields for name in _TIMINGS)
            self._emit_ad(finished_job, fields, offset)
            if not is_timed:
                self._damaged(
                    b"", offset, "the ad lacks RemoteWallClockTime, so its usage is unknown"
                )
        elif is_epoch or "status" in fields:
            self._chatter += 1
        else:
            raise ValueError("not a complete job ad")

    def _damaged(self, record: bytes, offset: int, reason: str) -> None:
        names = re.findall(rb"^(?:ClusterId|ProcId) = \d{1,20}(?=\s)", record, re.MULTILINE)
        super()._damaged(
            b" ".join(names[:2]) or b"(not kept, as it may hold secrets)", offset, reason
        )

    def _clue(self, record: bytes) -> None:
        """Its times are Unix times, which need no clues."""


def _may_repeat(values: list[tuple[str, object]]) -> bool:
    """Up to 8.4.4 a job's ad follows its cluster's, and overrides it. Other repeats mean a tear."""
    ids = {f"{field} {value}" for field, value in values if field in ("cluster_id", "proc_id")}
    versions = [str(value) for field, value in values if field == "version"]
    return len(ids - {"proc_id -1"}) == 2 and all(map(_OLD_VERSION.match, versions))


class LongParser(HistoryParser):
    """The output of `condor_history -long`, in which a blank line ends each ad."""

    RECORD_END = re.compile(rb"\n[ \t\r]*\n")

    def _parse_ad(self, record: bytes, offset: int) -> None:
        self._emit_dumped(self._assignments(record, offset), offset)


class JobFileParser(LongParser):
    """A file of PER_JOB_HISTORY_DIR. It has one ad, and gets its name only once it is whole."""

    def _record_ends(self, data: bytes, final: bool) -> list[int]:
        return [len(data)] if data.endswith(b"\n") or (data and final) else []


class JsonParser(HistoryParser):
    """The output of `condor_history -json` or `-jsonl`, which is read an object at a time."""

    def _record_ends(self, data: bytes, final: bool) -> list[int]:
        return json_record_ends(data, final)

    def _parse_ad(self, record: bytes, offset: int) -> None:
        if not (ad := record.lstrip(b"\xef\xbb\xbf[], \t\r\n")):
            return
        values = from_json(ad.decode(errors="replace")) if ad.startswith(b"{") else {}
        self._emit_dumped(_fields_of(values), offset + len(record) - len(ad))


class XmlParser(HistoryParser):
    """The output of `condor_history -xml`."""

    RECORD_END = re.compile(rb"\n</c>[ \t\r]*\n|</classads>\s*")

    def _parse_ad(self, record: bytes, offset: int) -> None:
        if (start := record.find(b"<c>")) >= 0:
            values = xml_ad(record[start:].decode(errors="replace"))
            self._emit_dumped(_fields_of(values), offset + start)


def _fields_of(ad: Ad) -> Fields:
    return {
        field: None if str(value).startswith("/Expr(") else value
        for name, value in ad.items()
        if (field := FIELDS.get(name.lower()))
    }
