"""The text of a job event, as the ClassAd that XML and JSON logs would hold."""

import re
from collections.abc import Callable
from typing import Any

from poolwatch.parsers.codes import JobCode
from poolwatch.parsers.core.classads import Ad, literal
from poolwatch.parsers.jobs.caching import cached_by_line
from poolwatch.parsers.jobs.figures import read_figures, read_ticket

_CODES = re.compile(r"Code (-?\d+) Subcode (-?\d+)")
_TRANSFERS = {
    "Entered queue to transfer input files": 1,
    "Started transferring input files": 2,
    "Finished transferring input files": 3,
    "Entered queue to transfer output files": 4,
    "Started transferring output files": 5,
    "Finished transferring output files": 6,
}
_COMPLETIONS = {"Incomplete": 0, "Complete": 1, "Paused": 2}

# For the simpler events, a pattern for each line. A group that starts with _ holds a number.
_GRID = ("GridResource: (?P<GridResource>.*)", "GridJobId: (?P<GridJobId>.*)")
_GLOBUS = ("RM-Contact: (?P<RMContact>.*)", "JM-Contact: (?P<JMContact>.*)")
_FILES = (
    r"Bytes reserved: (?P<_ReservedSpace>\d+)",
    r"Reservation Expiration: (?P<_ExpirationTime>\d+)",
    r"Bytes: (?P<_Size>\d+)",
    "(?:Reservation )?UUID: (?P<UUID>.*)",
    "Checksum Value: (?P<Checksum>.*)",
    "Checksum Type: (?P<ChecksumType>.*)",
    "Tag: (?P<Tag>.*)",
)
_LINE_PATTERNS = {
    JobCode.EXECUTABLE_ERROR: (r"\((?P<_ExecuteErrorType>-?\d+)\).*",),
    JobCode.SUSPENDED: (r"Number of processes actually suspended: (?P<_NumberOfPIDs>-?\d+)",),
    JobCode.GLOBUS_SUBMIT: (*_GLOBUS, r"Can-Restart-JM: (?P<_RestartableJM>\d+)"),
    JobCode.GLOBUS_SUBMIT_FAILED: ("Reason: (?P<Reason>.*)",),
    JobCode.GLOBUS_RESOURCE_UP: _GLOBUS,
    JobCode.GLOBUS_RESOURCE_DOWN: _GLOBUS,
    JobCode.DISCONNECTED: (
        "(?P<EventDescription>Job disconnected, (?:attempting to|can not) reconnect)",
        r"(?:Trying to|Can not) reconnect to (?P<StartdName>\S+) (?P<StartdAddr>\S+)",
        "(?P<DisconnectReason>.+)",
    ),
    JobCode.RECONNECTED: (
        "Job reconnected to (?P<StartdName>.*)",
        "startd address: (?P<StartdAddr>.*)",
        "starter address: (?P<StarterAddr>.*)",
    ),
    JobCode.RECONNECT_FAILED: (
        "Job reconnection failed",
        "Can not reconnect to (?P<StartdName>.*), rescheduling job",
        "(?P<Reason>.+)",
    ),
    JobCode.GRID_RESOURCE_UP: _GRID,
    JobCode.GRID_RESOURCE_DOWN: _GRID,
    JobCode.GRID_SUBMIT: _GRID,
    JobCode.ATTRIBUTE_UPDATE: (
        r"Changing job attribute (?P<Attribute>\S+) from (?P<PriorValue>.*?) to (?P<Value>.*)",
        r"Setting job attribute (?P<Attribute>\S+) to (?P<Value>.*)",
    ),
    JobCode.PRE_SKIP: ("(?P<SkipEventLogNotes>DAG Node: .*)",),
    JobCode.FACTORY_PAUSED: (
        "Job Materialization Paused",
        r"PauseCode (?P<_PauseCode>-?\d+)",
        r"HoldCode (?P<_HoldCode>-?\d+)",
        "(?P<Reason>.+)",
    ),
    JobCode.FILE_TRANSFER: (
        r"Seconds spent in queue: (?P<_QueueingDelay>\d+)",
        "Transferring to host: (?P<Host>.*)",
    ),
    **dict.fromkeys(range(JobCode.RESERVE_SPACE, JobCode.FILE_REMOVED + 1), _FILES),
    JobCode.COMMON_FILES: (r"Common files event: (?P<Type>\w+)",),
}
_COMPILED = {code: [re.compile(line) for line in lines] for code, lines in _LINE_PATTERNS.items()}


def text_ad(code: int, head: str, body: list[str]) -> Ad:
    """`head` is what follows the stamp, and `body` the lines before `...`."""
    if read := _READERS.get(code):
        return read(head, body)
    lines = _stripped(body)
    if code not in _COMPILED:
        return {"EventHead": head} | ({"EventPayloadLines": "\n".join(lines)} if lines else {})
    ad = _match_lines(_COMPILED[code], [head, *lines])
    if code == JobCode.FILE_TRANSFER and head in _TRANSFERS:
        ad["Type"] = _TRANSFERS[head]
    return ad


def _stripped(body: list[str]) -> list[str]:
    return [text for line in body if (text := line.strip())]


def _match_lines(patterns: list[re.Pattern[str]], lines: list[str]) -> Ad:
    ad: Ad = {}
    for line in lines:
        for pattern in patterns:
            if found := pattern.fullmatch(line):
                for name, text in found.groupdict().items():
                    ad.setdefault(name.lstrip("_"), int(text) if name[0] == "_" else text)
                break
    return ad


def _submitted(head: str, body: list[str]) -> Ad:
    ad: Ad = {"SubmitHost": head.partition(":")[2].strip()}
    notes = _stripped(body)
    for index, note in enumerate(notes):
        if note.startswith("WARNING: Committed job submission"):
            ad["Warnings"], notes = "\n".join(notes[index:]), notes[:index]
            break
    if notes and notes[0][0] + notes[0][-1] == "[]":
        ad["StructuredNotes"] = literal(notes[0])
    return ad | dict(zip(("LogNotes", "UserNotes", "Warnings"), notes, strict=False))


def _started(head: str, body: list[str]) -> Ad:
    ad: Ad = {"ExecuteHost": head.partition(":")[2].strip(), **_node(head)}
    if (first := "".join(_stripped(body)[:1])).startswith("SlotName:"):
        ad["SlotName"] = first.removeprefix("SlotName:").strip()
    if properties := _assignments(head, body):
        ad["ExecuteProps"] = properties
    return ad


def _node(head: str) -> Ad:
    found = re.match(r"Node (-?\d+) ", head) if head.startswith("Node") else None
    return {"Node": int(found[1])} if found else {}


def _assignments(_head: str, body: list[str]) -> Ad:
    return dict(filter(None, map(_assignment, body)))


@cached_by_line
def _assignment(line: str) -> tuple[str, Any] | None:
    name, equals, value = line.partition("=")
    name = name.strip()
    return (name, literal(value.strip())) if equals and name.isidentifier() else None


def _terminated(head: str, body: list[str]) -> Ad:
    return read_figures(body)[0] | _node(head)


def _evicted(head: str, body: list[str]) -> Ad:
    ad, reason = read_figures(body)
    ad.setdefault("TerminatedNormally", False)
    if reason:
        ad["Reason"] = reason.removeprefix("Reason: ")
    if codes := _CODES.search(head):
        ad["ReasonCode"], ad["ReasonSubCode"] = int(codes[1]), int(codes[2])
    return ad


def _image_size(head: str, body: list[str]) -> Ad:
    return read_figures(body)[0] | {"Size": int(head.rpartition(":")[2])}


def _shadow_exception(_head: str, body: list[str]) -> Ad:
    ad, message = read_figures(body)
    return ad | {"Message": message}


def _with_reason(_head: str, body: list[str]) -> Ad:
    ad: Ad = {}
    lines = _stripped(body)
    # A reason alone is never a ticket, which follows an empty line.
    if len(body) > 1 and lines and (ticket := read_ticket(lines[-1])):
        ad["ToE"], lines = ticket, lines[:-1]
    return ad | {"Reason": "\n".join(lines)} if lines else ad


def _text_and_codes(name: str, body: list[str]) -> Ad:
    ad: Ad = {}
    lines = _stripped(body)
    if lines and (codes := _CODES.fullmatch(lines[-1])):
        ad["HoldReasonCode"], ad["HoldReasonSubCode"] = int(codes[1]), int(codes[2])
        lines.pop()
    if lines and lines != ["Reason unspecified"]:
        ad[name] = "\n".join(lines)
    return ad


def _remote_error(head: str, body: list[str]) -> Ad:
    ad = _text_and_codes("ErrorMsg", body)
    if found := re.fullmatch(r"(\w+) from (\S+) on (.*):", head):
        ad |= {"Daemon": found[2], "ExecuteHost": found[3]}
        if found[1] != "Error":
            ad["CriticalError"] = False
    return ad


def _post_script(_head: str, body: list[str]) -> Ad:
    ad, text = read_figures(body)
    if node := re.search(r"^DAG Node: (.+)", text, re.MULTILINE):
        ad["DAGNodeName"] = node[1]
    return ad


def _cluster_removed(_head: str, body: list[str]) -> Ad:
    summary, _, notes = "\n".join(_stripped(body)).partition("\n")
    ad: Ad = {"Notes": notes} if notes else {}
    if found := re.match(r"Materialized (\d+) jobs from (\d+) items\.\s*(\w+) ?(-?\d+)?", summary):
        ad |= {"NextProcId": int(found[1]), "NextRow": int(found[2])}
        ad["Completion"] = _COMPLETIONS.get(found[3], int(found[4] or -1))
    return ad


_READERS: dict[int, Callable[[str, list[str]], Ad]] = {
    JobCode.SUBMIT: _submitted,
    JobCode.EXECUTE: _started,
    JobCode.CHECKPOINTED: _terminated,
    JobCode.EVICTED: _evicted,
    JobCode.TERMINATED: _terminated,
    JobCode.IMAGE_SIZE: _image_size,
    JobCode.SHADOW_EXCEPTION: _shadow_exception,
    JobCode.GENERIC: lambda head, _: {"Info": head},
    JobCode.ABORTED: _with_reason,
    JobCode.UNSUSPENDED: lambda *_: {},
    JobCode.HELD: lambda _, body: _text_and_codes("HoldReason", body),
    JobCode.RELEASED: _with_reason,
    JobCode.NODE_EXECUTE: _started,
    JobCode.NODE_TERMINATED: _terminated,
    JobCode.POST_SCRIPT_TERMINATED: _post_script,
    JobCode.REMOTE_ERROR: _remote_error,
    JobCode.AD_INFORMATION: _assignments,
    JobCode.STATUS_UNKNOWN: lambda *_: {},
    JobCode.STATUS_KNOWN: lambda *_: {},
    JobCode.CLUSTER_SUBMIT: _submitted,
    JobCode.CLUSTER_REMOVE: _cluster_removed,
    JobCode.FACTORY_RESUMED: _with_reason,
    JobCode.DATAFLOW_JOB_SKIPPED: _with_reason,
}
