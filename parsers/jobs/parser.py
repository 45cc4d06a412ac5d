"""The parser of user logs, the EventLog and nodes logs."""

import re
from contextlib import suppress
from functools import partial
from itertools import pairwise
from pathlib import PurePath

from pydantic import ValidationError

from poolwatch.parsers.codes import JobCode
from poolwatch.parsers.core.base import DAMAGE, MAX_DAMAGED_IN_A_ROW, Fields, Parser, explain
from poolwatch.parsers.core.clock import Clue
from poolwatch.parsers.core.context import Context, dag_of
from poolwatch.parsers.core.signs import HEAD_BYTES, Head, Identity, Signs, file_id
from poolwatch.parsers.core.stamps import INSTANTS, YEARS, Stamp, read_stamp
from poolwatch.parsers.core.state import ParserState
from poolwatch.parsers.events.base import Guess, Origin
from poolwatch.parsers.ids import record_id
from poolwatch.parsers.jobs import records
from poolwatch.parsers.jobs.fields import attribute_of, job_fields
from poolwatch.parsers.jobs.records import JobRecord
from poolwatch.parsers.jobs.wordings import usual_fields

# How far back the start of a run is looked for, to date its end in the repeated hour.
LOOKBACK_BYTES = 2 * 1024 * 1024
GLOBAL_HEADER = (
    r"Global JobLog: ctime=(?P<ctime>\d{1,10}) id=(?P<id>\S+)(?: sequence=(?P<sequence>\d{1,9}))?"
)
# The field that enters an id, to tell apart the events of one job, code and second.
_DETAILS: dict[int, str] = {
    JobCode.POST_SCRIPT_TERMINATED: "dag_node",
    JobCode.AD_INFORMATION: "trigger_code",
    JobCode.PRE_SKIP: "dag_node",
    JobCode.FILE_TRANSFER: "transfer_type",
}
_MAY_BE_START = re.compile(rb"Job executing|ExecuteEvent")
_SCRIPT_CODES = JobCode.POST_SCRIPT_TERMINATED, JobCode.PRE_SKIP
# These events are only their content, so a part of one is of no use.
_NOT_SALVAGED = JobCode.GENERIC, JobCode.AD_INFORMATION
# How an event changes the number of jobs that have begun and not ended.
OPEN_WORK: dict[int, int] = {JobCode.SUBMIT: 1, JobCode.TERMINATED: -1, JobCode.ABORTED: -1}
# A part of a job's id, which `usual_fields` leaves as text.
_Number = int | str


def _identify(head: Head) -> Identity | None:
    if not head.job_event or head.daemon_line:
        return None
    end = records.RECORD_END.search(head.data)
    if not end and len(head.data) < HEAD_BYTES:
        return None
    first = head.data[: end.end()].rstrip() if end else head.data
    if header := re.search(GLOBAL_HEADER.encode(), first):
        age = int(header["ctime"]), int(header["sequence"] or 0)
        return Identity("event_log", file_id(header["id"]), age, len(first))
    origin: Origin = "user_log"
    if head.name.lower().startswith("eventlog"):
        origin = "event_log"
    elif ".nodes.log" in head.name.lower():
        origin = "nodes_log"
    # A node's own log can begin with the same event as its DAG's, and is another file.
    return Identity(origin, file_id(origin.encode() + first))


class JobLogParser(Parser):
    SIGNS = Signs(_identify, (b"\n...", b"EventTypeNumber"))
    RECORD_END = records.RECORD_END

    def __init__(self, context: Context, state: ParserState) -> None:
        super().__init__(context, state)
        self._common["schedd"] = context.site.schedd
        # The EventLog's owner says nothing about its jobs.
        if context.origin != "event_log":
            self._common["file_owner"] = context.file_owner
        self._dag, self._is_nodes_log = dag_of(context.source), context.origin == "nodes_log"

    def _record_ends(self, data: bytes, final: bool) -> list[int]:
        ends = super()._record_ends(data, final)
        if b"\n}" not in data and b"\n</c>" not in data:
            return ends
        return [
            end
            for start, end in pairwise([0, *ends])
            if (final and end == len(data)) or not records.is_false_end(data[start:end])
        ]

    def _parse(self, record: bytes, offset: int) -> None:
        if self.state.skipping:
            # The record's own header has been dropped, so one in mid-line may be a user's text.
            rest = re.sub(rb"\A[^\n\0]*", b"", record)
            record, offset = rest, offset + len(record) - len(rest)
        if fields := usual_fields(record):
            self._emit_job(fields, self.clock.resolve_text(fields["time"], offset), offset)
            return
        start = records.event_start(record)
        if not records.is_blank(torn := record[:start]):
            reason = "NUL bytes" if b"\0" in torn else "not a complete event"
            blank = len(torn) - len(torn.lstrip())
            self._damaged(torn[blank:], offset + blank, reason)
            self._salvage(torn, offset)
        if start is not None:
            try:
                self._emit_record(records.read_event(record[start:]), offset + start)
            except DAMAGE as error:
                self._damaged(record[start:], offset + start, explain(error))

    def _salvage(self, torn: bytes, offset: int) -> None:
        """A torn record whose header is whole still says what happened, and when."""
        if self.state.skipping or self.state.damaged_in_a_row > MAX_DAMAGED_IN_A_ROW:
            return
        for start, versions in records.remains(torn):
            for version in versions:
                with suppress(*DAMAGE):
                    self._emit_torn(records.read_event(version), offset + start)
                    break

    def _emit_torn(self, record: JobRecord, offset: int) -> None:
        """This leaves the state alone, as the ids of whole events depend on it."""
        code, job, stamp, ad = record
        fields = job_fields(code, {name: value for name, value in ad.items() if value != ""})
        if code in _NOT_SALVAGED or (code in _DETAILS and fields.get(_DETAILS[code]) is None):
            return
        instant, fields["guessed"] = self.clock.peek(stamp, offset)
        fields["cluster_id"], fields["proc_id"], fields["subproc_id"] = (
            job[0],
            job[1],
            max(0, job[2]),
        )
        if self._is_nodes_log or code in _SCRIPT_CODES:
            fields["dag"] = self._dag
        # Its id is its own, so that it can never take the place of a whole copy.
        key = f"{self._key(code, job[0], job[1], fields['subproc_id'], fields)} torn"
        digest = record_id(self._scope, key, instant, 0)
        self._add_event(fields | self._common | {"torn": True}, digest, instant, offset)

    def _emit_record(self, record: JobRecord, offset: int) -> None:
        code, job, stamp, ad = record
        is_generic = code == JobCode.GENERIC and job[0] < 0
        header = re.match(GLOBAL_HEADER, str(ad.get("Info"))) if is_generic else None
        fields = job_fields(code, {} if header else ad)
        fields["cluster_id"], fields["proc_id"], fields["subproc_id"] = job
        if header:
            self._emit_header(fields, header, offset)
        else:
            self._emit_job(fields, self.clock.resolve(stamp, offset), offset)

    def _emit_job(self, fields: Fields, time: tuple[int, Guess | None], offset: int) -> None:
        instant, fields["guessed"] = time
        code = fields["code"]
        key = self._key(code, fields["cluster_id"], fields["proc_id"], fields["subproc_id"], fields)
        if self._is_nodes_log or code in _SCRIPT_CODES:
            fields["dag"] = self._dag
        try:
            self._emit(fields, key, instant, offset)
        except ValidationError as error:
            if code != JobCode.AD_INFORMATION:
                raise
            self._emit(_untyped(fields, error), key, instant, offset)
        if code in OPEN_WORK:
            self.state.open_work = max(0, self.state.open_work + OPEN_WORK[code])

    def _key(
        self, code: int, cluster: _Number, proc: _Number, subproc: _Number, fields: Fields
    ) -> str:
        detail = fields.get(_DETAILS[code]) if code in _DETAILS else ""
        key = f"{int(cluster)}.{int(proc)}.{int(subproc)} {code} {detail}"
        # DAGMan invents these ids, and the same ones in every DAG.
        if self._is_nodes_log and int(cluster) <= 0:
            key += f" {PurePath(self._dag).name}"
        return key

    def _emit_header(self, fields: Fields, header: re.Match[str], offset: int) -> None:
        # Rotation rewrites the header's stamp and size, so its event uses only ctime and id.
        created = int(header["ctime"])
        if created not in INSTANTS:
            raise ValueError(f"ctime={created} is outside {YEARS[0]} to {YEARS[-1]}")
        self.clock.anchor(created)
        fields |= {"kind": "event_log_header", "log_id": header["id"]}
        fields["sequence"] = header["sequence"]
        self._emit(fields, f"header {header['id']}", created, offset)

    def _clue(self, record: bytes) -> Clue | None:
        start = records.event_start(record)
        if start is None or b"Global JobLog:" in record:
            return None
        if stamp := records.bare_stamp(record[start:]):
            return Clue(stamp)
        code, job, stamp, ad = records.read_event(record[start:])
        if code == JobCode.AD_INFORMATION and "EventTime" in ad:
            stamp = stamp._replace(year=read_stamp(str(ad["EventTime"])).year)
        ended = ad["ToE"].get("When") if isinstance(ad.get("ToE"), dict) else None
        run_seconds = ad.get("TimeExecuteUsage")
        return Clue(
            stamp,
            ended if isinstance(ended, int) and ended in INSTANTS else None,
            run_seconds if isinstance(run_seconds, int) else None,
            partial(self._last_start, job),
        )

    def _last_start(self, job: tuple[int, int, int], offset: int) -> Stamp | None:
        """The stamp of the job's last 001 in the bytes shortly before `offset`."""
        since, before = max(0, offset - LOOKBACK_BYTES), b""
        chunks = iter(self.context.read_from(since))
        while len(before) < offset - since and (chunk := next(chunks, None)):
            before += chunk
        ends = [found.end() for found in self.RECORD_END.finditer(before, 0, offset - since)]
        for first, end in reversed(list(pairwise([0, *ends]))):
            record = before[first:end]
            if _MAY_BE_START.search(record) and (start := records.event_start(record)) is not None:
                with suppress(*DAMAGE):
                    code, its_job, stamp, _ = records.read_event(record[start:])
                    if (code, its_job) == (JobCode.EXECUTE, job):
                        return stamp
        return None


def _untyped(fields: Fields, error: ValidationError) -> Fields:
    """Users set a job's attributes, so one of the wrong type must not cost 028 the others."""
    for problem in error.errors():
        field = str(problem["loc"][-1])
        if attribute := attribute_of(field):
            fields.setdefault("attributes", {})[attribute] = fields.pop(field)
    return fields
