"""One pattern for each of the commonest text events, which goes straight to its fields.

They accept only the usual wording, and give what the general reader would, several times faster.
The plain parser and the one by columns both use them.
"""

import re
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache, partial
from typing import Any, NamedTuple

from poolwatch.parsers.codes import JobCode
from poolwatch.parsers.core.base import Fields
from poolwatch.parsers.core.classads import literal
from poolwatch.parsers.jobs.fields import add_fields, field_of, job_fields, seconds_in
from poolwatch.parsers.jobs.figures import read_figures
from poolwatch.parsers.jobs.records import STAMP

_HEADER = (
    rf"\d{{3}} \((?P<cluster_id>\d+)\.(?P<proc_id>\d+)\.(?P<subproc_id>\d+)\) (?P<time>{STAMP}) "
)
_NO_USAGE = "Usr 0 00:00:00, Sys 0 00:00:00"
_USAGE = r"Usr (?P<{0}_user>\d+ \d+:\d+:\d+), Sys (?P<{0}_system>\d+ \d+:\d+:\d+)"

_SUBMITTED = (
    r"Job submitted from host: (?P<submit_host>\S+)\n"
    r"(?:    (?P<log_notes>DAG Node: (?P<dag_node>\S+))\n)?"
)
_STARTED = (
    r"Job executing on host: (?P<execute_host>\S+)\n"
    r"(?:\tSlotName: (?P<slot>\S+)\n"
    r'(?:\tCondorScratchDir = "(?P<scratch>[^"\s\\]*)"\n)?'
    r"\tCpus = (?P<cores>\d+)\n\tDisk = (?P<disk_kb>\d+)\n(?:\tGPUs = (?P<gpus>\d+)\n)?"
    r"\tMemory = (?P<memory_mb>\d+)\n)?"
)
_IMAGE_SIZE = (
    r"Image size of job updated: (?P<image_kb>\d+)\n"
    r"(?:\t(?P<used_memory_mb>\d+)  -  MemoryUsage of job \(MB\)\n"
    r"\t(?P<resident_kb>\d+)  -  ResidentSetSize of job \(KB\)\n)?"
)
# Cpus, Disk and Memory always have a request and an allocation, so only their usage can be blank.
_ROW = r" +: +(?:(?P<used_{0}>[\d.]+) +)?(?P<request_{0}>\d+) +(?P<{0}>\d+) *\n"
_TERMINATED = (
    r"Job terminated\.\n\t\(1\) Normal termination \(return value (?P<exit_code>\d+)\)\n"
    rf"\t\t{_USAGE.format('run')}  -  Run Remote Usage\n\t\t{_NO_USAGE}  -  Run Local Usage\n"
    rf"\t\t{_USAGE.format('total')}  -  Total Remote Usage\n\t\t{_NO_USAGE}  -  Total Local Usage\n"
    r"\t(?P<sent_bytes>\d+)  -  Run Bytes Sent By Job\n"
    r"\t(?P<received_bytes>\d+)  -  Run Bytes Received By Job\n"
    r"\t(?P<total_sent_bytes>\d+)  -  Total Bytes Sent By Job\n"
    r"\t(?P<total_received_bytes>\d+)  -  Total Bytes Received By Job\n"
    r"(?:(?P<heading>\tPartitionable Resources : +Usage +Request +Allocated(?: Assigned)? *)\n"
    rf"\t   Cpus{_ROW.format('cores')}\t   Disk \(KB\){_ROW.format('disk_kb')}"
    r"(?:\t   G[Pp][Uu]s +: {26,}(?P<gpus>0) *\n)?"
    r"(?P<rows>(?:\t   [E-L][^\n:]*:[^\n(]*\n)+)?"
    rf"\t   Memory \(MB\){_ROW.format('memory_mb')}"
    r"(?:\t   TimeExecute \(s\) +: {1,8}(?P<execute_seconds>\d+) *\n"
    r"\t   TimeSlotBusy \(s\) +: {1,8}(?P<slot_seconds>\d+) *\n)?)?"
    r"(?:\n\tJob terminated of its own accord at (?P<ended>[\dT:-]+Z)"
    r"(?: with exit-code \d+)?\.\n)?"
)
_TRANSFER = (
    r"(?P<stage>Entered queue to transfer|Started transferring|Finished transferring)"
    r" (?P<way>in|out)put files\n(?:\tTransferring to host: (?P<host>\S+)\n)?"
)
_AD = r"Job ad information event triggered\.\n(?P<ad>(?s:.*))\n"
# A torn line runs on into the next header, whose spaces no value here allows.
_AD_LINE = re.compile(r'(\w+) = (?:"([^"]*)"|(\d{1,18})|([\w.+-]+))', re.ASCII)
_MAX_CACHED_AD = 8192

# Gives the fields that take some working out, or None to leave the event to the general reader.
Derive = Callable[[re.Match[str]], Fields | None]


class Wording(NamedTuple):
    pattern: re.Pattern[str]
    # The names of the pattern's groups, which begin with the job's id and the stamp.
    names: list[str]
    constants: Fields
    derive: Derive


def _started(found: re.Match[str]) -> Fields:
    scratch = found["scratch"]
    return {} if scratch is None else {"attributes": {"CondorScratchDir": scratch}}


def _terminated(found: re.Match[str]) -> Fields:
    fields: Fields = {
        "run_user_seconds": seconds_in(found["run_user"]),
        "run_system_seconds": seconds_in(found["run_system"]),
        "total_user_seconds": seconds_in(found["total_user"]),
        "total_system_seconds": seconds_in(found["total_system"]),
    }
    if ended := found["ended"]:
        fields["toe_time"] = int(datetime.fromisoformat(ended).timestamp())
        fields["toe_who"], fields["toe_how"] = "itself", "OF_ITS_OWN_ACCORD"
    if rows := found["rows"]:
        figures, _ = read_figures([found["heading"], *rows.split("\n")])
        add_fields(fields, JobCode.TERMINATED, figures.items())
    return fields


def _transfer(found: re.Match[str]) -> Fields:
    stage, way, host = found.group("stage", "way", "host")
    fields: Fields = {"transfer_type": "ESF".index(stage[0]) + (1 if way == "in" else 4)}
    if host:
        fields["attributes"] = {"Host": host}
    return fields


def _ad(found: re.Match[str]) -> Fields | None:
    read = _cached_ad_line if len(found["ad"]) <= _MAX_CACHED_AD else _ad_line
    fields: Fields = {}
    for line in map(read, found["ad"].split("\n")):
        if not line:
            return None
        field, name, value = line
        if field:
            fields[field] = value
        elif field is None:
            fields.setdefault("attributes", {})[name] = value
    return fields


def _ad_line(line: str) -> tuple[str | None, str, Any] | None:
    if not (found := _AD_LINE.fullmatch(line)):
        return None
    name, text, number, other = found.groups()
    return _ad_field(name), name, int(number) if number else literal(other) if other else text


_ad_field = lru_cache(256)(partial(field_of, JobCode.AD_INFORMATION))
_cached_ad_line = lru_cache(4096)(_ad_line)


def _wording(code: int, body: str, derive: Derive = lambda _: {}, **constants: Any) -> Wording:
    pattern = re.compile(rf"{_HEADER}{body}\.\.\.\n", re.ASCII)
    return Wording(pattern, list(pattern.groupindex), job_fields(int(code), {}) | constants, derive)


_NO_LOCAL_USAGE = {
    f"{span}_local_{mode}_seconds": 0 for span in ("run", "total") for mode in ("user", "system")
}
_ALL = (
    _wording(JobCode.SUBMIT, _SUBMITTED),
    _wording(JobCode.EXECUTE, _STARTED, _started),
    _wording(JobCode.TERMINATED, _TERMINATED, _terminated, normal_exit=True, **_NO_LOCAL_USAGE),
    _wording(JobCode.IMAGE_SIZE, _IMAGE_SIZE),
    _wording(JobCode.AD_INFORMATION, _AD, _ad),
    _wording(JobCode.FILE_TRANSFER, _TRANSFER, _transfer),
)
WORDINGS = {b"%03d" % wording.constants["code"]: wording for wording in _ALL}


def usual_fields(record: bytes) -> Fields | None:
    """`time` is still the stamp's text. Numbers are text too, which validation converts."""
    if (wording := WORDINGS.get(record[:3])) is None or 0 in record:
        return None
    pattern, names, constants, derive = wording
    found = pattern.fullmatch(record.decode(errors="replace"))
    if not found or (derived := derive(found)) is None:
        return None
    return dict(zip(names, found.groups()), **constants) | derived  # noqa: B905
