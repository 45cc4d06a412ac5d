"""Where a text event holds what a user wrote.

The text form has no escaping, so a note or a reason can look like the header of another event. So
does a real header after a torn write. If the record is one well-formed event with that header in a
place for free text, it is text.
"""

import re

from poolwatch.parsers.codes import JobCode

# Stands for each header within the record.
HEADER_MARK = "\x01"
# The rest of a line: in HTCondor's own words, or in anyone's.
_OWN, _ANY = r"[^\n\x01]*+", r"[^\n]*+"
# An attribute. Only a string, which is quoted, can hold a header.
_ATTRIBUTE = rf'\t?\w+(?: =|:) (?>{_OWN}$|[^\n\x01"]*+"[^\n]*"[^\n\x01"]*+$)'

_NOTES = rf"{_OWN}(?:\n    WARNING: Committed{_ANY}(?:\n[^\t\x01]{_ANY})*+|\n    {_ANY})*+"
_AD = rf"(?:Job executing on host: \w{_ANY}|{_OWN})(?:\n{_ATTRIBUTE})*+"
_REASON = rf"{_OWN}\n\t{_ANY}(?:\n\t(?:Job terminated |PauseCode |HoldCode ){_OWN})*+"
_CORE_FILE = rf"\n\t\(1\) Corefile in: {_ANY}"
_EVICTION = (
    rf"{_OWN}(?:\n\t{_OWN})*?\n\t\d+  -  Run Bytes Received By Job"
    rf"(?:{_CORE_FILE}|\n\t\(\d\) {_OWN}$){{0,2}}"
    rf"(?:\n\t{_ANY})?(?:\n\tPartitionable Resources{_OWN}(?:\n\t   {_OWN})*+)?"
)
_GRID_CODES = (*range(JobCode.GLOBUS_SUBMIT, JobCode.GLOBUS_RESOURCE_DOWN + 1),
               *range(JobCode.GRID_RESOURCE_UP, JobCode.GRID_SUBMIT + 1))  # fmt: skip
_CODES_BY_SHAPE = {
    _NOTES: (JobCode.SUBMIT, JobCode.CLUSTER_SUBMIT, JobCode.PRE_SKIP),
    _AD: (JobCode.EXECUTE, JobCode.NODE_EXECUTE, JobCode.AD_INFORMATION),
    _ANY: (JobCode.GENERIC, JobCode.ATTRIBUTE_UPDATE),
    _REASON: (
        JobCode.ABORTED, JobCode.RELEASED, JobCode.FACTORY_PAUSED, JobCode.FACTORY_RESUMED,
        JobCode.DATAFLOW_JOB_SKIPPED,
    ),
    rf"{_OWN}\n\t{_ANY}\n\tCode {_OWN}": (JobCode.HELD,),
    rf"{_OWN}(?:\n\t{_ANY})++": (JobCode.REMOTE_ERROR,),
    _EVICTION: (JobCode.EVICTED,),
    rf"{_OWN}\n\t{_ANY}(?:\n\t\d+  -  Run Bytes {_OWN}){{0,2}}": (JobCode.SHADOW_EXCEPTION,),
    rf"{_OWN}\n\t{_OWN}{_CORE_FILE}\n\t\tUsr {_OWN}(?:\n\t{_OWN})*+": (
        JobCode.TERMINATED, JobCode.NODE_TERMINATED,
    ),
    rf"{_OWN}(?:\n    {_ANY})++": (JobCode.DISCONNECTED, JobCode.RECONNECT_FAILED, *_GRID_CODES),
    rf"{_OWN}\n\t{_OWN}\n\t{_ANY}": (JobCode.CLUSTER_REMOVE,),
    rf"{_OWN}(?:\n\t{_OWN}$)*\n\tTag: {_ANY}":
        range(JobCode.RESERVE_SPACE, JobCode.FILE_REMOVED + 1),
}  # fmt: skip
_SHAPES: dict[int, re.Pattern[str]] = {
    code: re.compile(shape, re.MULTILINE)
    for shape, codes in _CODES_BY_SHAPE.items()
    for code in codes
}


def is_one_event(code: int, body: str) -> bool:
    """`body` is what follows the stamp, with HEADER_MARK in place of each further header."""
    lines = (line.rstrip() for line in body.strip().removesuffix("\n...").split("\n"))
    shape = _SHAPES.get(code)
    return bool(shape and shape.fullmatch("\n".join(filter(None, lines))))
