"""The parser of user logs, the EventLog and nodes logs."""

import re
from pathlib import PurePath

from pydantic import ValidationError

from poolwatch.parsers import job_records
from poolwatch.parsers.base import DAMAGE, MAX_RECORD_BYTES, Fields, Parser, explain
from poolwatch.parsers.clock import Clue
from poolwatch.parsers.context import Context, dag_of
from poolwatch.parsers.job_fields import attribute_of, job_fields
from poolwatch.parsers.job_records import JobRecord
from poolwatch.parsers.stamps import YEARS
from poolwatch.parsers.state import ParserState

GLOBAL_HEADER = (
    r"Global JobLog: ctime=(?P<ctime>\d{1,10}) id=(?P<id>\S+)(?: sequence=(?P<sequence>\d{1,9}))?"
)
_OPEN_WORK = {0: 1, 5: -1, 9: -1}
_INSTANTS = range((YEARS.start - 1970) * 31_556_952, (YEARS.stop - 1970) * 31_556_952)


class JobLogParser(Parser):
    RECORD_END = job_records.RECORD_END

    def __init__(self, context: Context, state: ParserState) -> None:
        super().__init__(context, state)
        self._common["schedd"] = context.site.schedd
        # The EventLog's owner says nothing about its jobs.
        if context.origin != "event_log":
            self._common["file_owner"] = context.file_owner
        self._dag = dag_of(context.source)

    def _record_ends(self, data: bytes, final: bool) -> list[int]:
        ends, start = [], 0
        for end in super()._record_ends(data, final):
            last = data[max(start, end - MAX_RECORD_BYTES) : end] if data[end - 2] != 46 else b"..."
            if not job_records.is_false_end(last) or (final and end == len(data)):
                ends.append(end)
            start = end
        return ends

    def _parse(self, record: bytes, offset: int) -> None:
        start = job_records.event_start(record)
        if start != 0:
            torn = record[:start]
            if not job_records.is_blank(torn):
                reason = "NUL bytes" if b"\0" in torn else "not a complete event"
                blank = len(torn) - len(torn.lstrip())
                self._damaged(torn[blank:], offset + blank, reason)
            if start is None:
                return
            record, offset = record[start:], offset + start
        try:
            self._emit_record(job_records.read_event(record), offset)
        except DAMAGE as error:
            self._damaged(record, offset, explain(error))

    def _emit_record(self, record: JobRecord, offset: int) -> None:
        code, (cluster, proc, subproc), stamp, ad = record
        header = re.match(GLOBAL_HEADER, str(ad.get("Info"))) if code == 8 and cluster < 0 else None
        fields = job_fields(code, {} if header else ad)
        fields["cluster_id"], fields["proc_id"], fields["subproc_id"] = cluster, proc, subproc
        if header:
            self._emit_header(fields, header, offset)
            return
        instant, fields["guessed"] = self.clock.resolve(stamp, offset)
        if fields["kind"] == "job_script" or self.context.origin == "nodes_log":
            fields["dag"] = self._dag
        key = f"{cluster}.{proc}.{subproc} {code} {self._detail(fields)}"
        try:
            self._emit(fields, key, instant, offset)
        except ValidationError as error:
            if code != 28:
                raise
            self._emit(_untyped(fields, error), key, instant, offset)
        if code in _OPEN_WORK:
            self.state.open_work = max(0, self.state.open_work + _OPEN_WORK[code])

    def _emit_header(self, fields: Fields, header: re.Match[str], offset: int) -> None:
        # Rotation rewrites the header's stamp and size, but not these.
        created = int(header["ctime"])
        if created not in _INSTANTS:
            raise ValueError(f"ctime={created} is outside {YEARS[0]} to {YEARS[-1]}")
        self.clock.anchor(created)
        fields |= {"kind": "event_log_header", "log_id": header["id"]}
        fields["sequence"] = header["sequence"]
        self._emit(fields, f"header {header['id']}", created, offset)

    def _detail(self, fields: Fields) -> str:
        """What tells apart events of one job, code and second."""
        match fields["code"]:
            case 28:
                detail = fields.get("trigger_code")
            case 40:
                detail = fields.get("transfer_type")
            case 16 | 34:
                detail = fields.get("dag_node")
            case _:
                detail = ""
        # DAGMan invents these ids, and the same ones in every DAG.
        if fields["cluster_id"] <= 0 and self.context.origin == "nodes_log":
            return f"{detail} {PurePath(self._dag).name}"
        return str(detail)

    def _clue(self, record: bytes) -> Clue | None:
        start = job_records.event_start(record)
        if start is None or b"Global JobLog:" in record:
            return None
        if stamp := job_records.bare_stamp(record[start:]):
            return Clue(stamp)
        code, _, stamp, ad = job_records.read_event(record[start:])
        if code == 28 and "EventTime" in ad:
            stamp = stamp._replace(year=job_records.read_stamp(str(ad["EventTime"])).year)
        ended = ad["ToE"].get("When") if isinstance(ad.get("ToE"), dict) else None
        run_seconds = ad.get("TimeExecuteUsage")
        return Clue(
            stamp,
            ended if isinstance(ended, int) and ended in _INSTANTS else None,
            run_seconds if isinstance(run_seconds, int) else None,
        )


def _untyped(fields: Fields, error: ValidationError) -> Fields:
    """Users set a job's attributes, so one of the wrong type must not cost 028 the others."""
    for problem in error.errors():
        field = str(problem["loc"][-1])
        if attribute := attribute_of(field):
            fields.setdefault("attributes", {})[attribute] = fields.pop(field)
    return fields
