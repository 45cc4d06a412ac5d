"""Job events against HTCondor's own reader, field by field."""

import json
import re
import time

import pytest

from poolwatch.parsers.codes import JobCode
from poolwatch.parsers.core.signs import HEAD_BYTES
from poolwatch.parsers.events.pipeline import Unparsed
from poolwatch.parsers.jobs.records import RECORD_END
from poolwatch.parsers.recognise import recognise
from tests.support import CAPTURES, DATA, PUBLIC, count, load, parse

htcondor2 = pytest.importorskip("htcondor2")
classad2 = pytest.importorskip("classad2")

# Written out afresh, so that a slip in the parser's own table shows.
FIELDS = dict(
    pair.split(":")
    for pair in """
    cluster:cluster_id proc:proc_id subproc:subproc_id eventtypenumber:code
    submithost:submit_host lognotes:log_notes usernotes:user_notes dagnodename:dag_node
    executehost:execute_host slotname:slot cpus:cores gpus:gpus memory:memory_mb disk:disk_kb
    requestcpus:request_cores requestgpus:request_gpus requestmemory:request_memory_mb
    requestdisk:request_disk_kb cpususage:used_cores memoryusage:used_memory_mb
    diskusage:used_disk_kb size:image_kb residentsetsize:resident_kb
    timeexecuteusage:execute_seconds timeslotbusyusage:slot_seconds
    terminatednormally:normal_exit returnvalue:exit_code terminatedbysignal:signal
    terminatedandrequeued:requeued checkpointed:checkpointed sentbytes:sent_bytes
    receivedbytes:received_bytes totalsentbytes:total_sent_bytes reason:reason holdreason:reason
    totalreceivedbytes:total_received_bytes disconnectreason:reason message:reason
    errormsg:reason reasoncode:reason_code holdreasoncode:reason_code
    reasonsubcode:reason_subcode type:transfer_type holdreasonsubcode:reason_subcode
    triggereventtypenumber:trigger_code owner:owner acctgroup:acct_group
    accountinggroup:accounting_group globaljobid:global_job_id jobuniverse:universe
    dagmannodeslog:nodes_log
    """.split()
)
CPU_TIMES = {
    "runremoteusage": "run", "totalremoteusage": "total",
    "runlocalusage": "run_local", "totallocalusage": "total_local",
}  # fmt: skip
# The reader's own wording of what the code says.
DESCRIPTIONS = {"eventtime", "mytype", "triggereventtypename", "eventdescription"}
# It makes these up where the text has nothing.
PLACEHOLDERS = (0, -1, "")


def job_logs(folder):
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    kinds = {path: recognise(path.read_bytes()[:HEAD_BYTES], path.name) for path in paths}
    job_origins = "event_log", "nodes_log", "user_log"
    return [path for path, identity in kinds.items() if identity and identity.origin in job_origins]


def plain(value):
    if isinstance(value, classad2.ClassAd):
        return {name: plain(item) for name, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    if value is classad2.Value.Undefined:
        return None
    return str(value) if isinstance(value, classad2.ExprTree) else value


def their_events(path):
    events, log = [], htcondor2.JobEventLog(str(path))
    try:
        events.extend({name.lower(): plain(v) for name, v in e.items()} for e in log.events(0))
    except htcondor2.HTCondorException:
        return events
    return events


def compare(theirs, event):
    ours = event.model_dump()
    attributes = {name.lower(): value for name, value in (ours["attributes"] or {}).items()}
    if event.kind == "event_log_header":
        assert f"id={event.log_id} sequence={event.sequence} " in theirs["info"]
        return
    # A yearless stamp gets the current year from the reader, which is no authority on that.
    assert f"{event.time:%m-%dT%H:%M:%S}" == theirs["eventtime"][5:19]
    if event.code != JobCode.AD_INFORMATION and theirs["mytype"] != "FutureEvent":
        assert f"{event.name}Event" == theirs["mytype"]
    if event.code != JobCode.AD_INFORMATION:
        theirs |= {name.lower(): value for name, value in theirs.pop("executeprops", {}).items()}
    for name, expected in theirs.items():
        if name in DESCRIPTIONS or (name == "eventhead" and event.name != "Future"):
            continue
        if name in attributes:
            found = attributes[name]
        elif name in CPU_TIMES:
            found = [ours[f"{CPU_TIMES[name]}_{mode}_seconds"] for mode in ("user", "system")]
            times = re.findall(r"(\d+) (\d+):(\d+):(\d+)", expected)
            expected = [
                int(d) * 86400 + int(h) * 3600 + int(m) * 60 + int(s) for d, h, m, s in times
            ]
        elif name == "toe":
            found = event.toe_who, event.toe_how, event.toe_time
            expected = expected["Who"], expected["How"], expected["When"]
        elif name == "structurednotes":
            found, expected = event.dag_node, expected.get("DAGNodeName")
        else:
            found = ours.get(FIELDS.get(name))
        if found is None and expected in PLACEHOLDERS:
            continue
        if name.endswith("bytes") or (name.endswith("usage") and isinstance(expected, float)):
            # It passes these through 32-bit floats.
            expected = pytest.approx(expected, rel=1e-6)
        assert found == expected, (name, event)


@pytest.fixture(autouse=True)
def _reader_in_utc(monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    "path", job_logs(CAPTURES), ids=lambda path: str(path.relative_to(CAPTURES))
)
def test_captures(path):
    events = parse(path.read_bytes(), name=path.name)
    for theirs, event in zip(their_events(path), events, strict=True):
        compare(theirs, event)


def records(path):
    data = path.read_bytes()
    ends = [found.end() for found in RECORD_END.finditer(data)]
    return [data[start:end] for start, end in zip([0, *ends], ends, strict=False)]


@pytest.mark.parametrize(
    "record", records(DATA / "every-code.log"), ids=lambda text: text[:3].decode()
)
def test_every_code(tmp_path, record):
    (tmp_path / "log").write_bytes(record)
    [event] = parse(record)
    if 41 <= event.code <= 45:
        # The reader refuses these.
        assert len(event.attributes) == record.count(b"\n\t")
    elif b"Setting job attribute" in record:
        # It loses both parts of this form.
        assert event.attributes == {"Attribute": "Phase", "Value": "2"}
    else:
        [theirs] = their_events(tmp_path / "log")
        compare(theirs, event)


EXPECTED = json.loads((PUBLIC / "expected.json").read_text()) if PUBLIC.exists() else {}


@pytest.mark.parametrize("name", [name for name in EXPECTED if "events" in EXPECTED[name]])
def test_public_job_logs(tmp_path, name):
    path = PUBLIC / name
    events = parse(path.read_bytes(), name=path.name)
    good = [event for event in events if not isinstance(event, Unparsed)]
    assert len(good) == EXPECTED[name]["events"]
    assert len(events) - len(good) == name.endswith("starts-mid-event.log")
    theirs = their_events(path)
    assert len(theirs) == len(good) or "note" in EXPECTED[name]
    for their_event, event in zip(theirs, good, strict=False):
        compare(their_event, event)
    assert count(load(tmp_path / "db", path), "job_events") == len(good)


@pytest.mark.parametrize("name", [name for name in EXPECTED if "post_failures" in EXPECTED[name]])
def test_public_post_failures(db, name):
    failed = "script_runs where script = 'post' and failed"
    assert count(load(db, PUBLIC / name), failed) == EXPECTED[name]["post_failures"]
    assert count(db, "unparsed") == 0
    if name.endswith(".nodes.log"):
        load(db, PUBLIC / name.replace(".nodes.log", ".dagman.out"))
        assert count(db, failed) == EXPECTED[name]["post_failures"]
