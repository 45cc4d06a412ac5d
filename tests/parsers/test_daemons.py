"""The parsers of the optional logs: claim ids, resuming, and lines that must give no event."""

import gzip
import random
import re
from contextlib import closing

import pytest

from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.follower import Follower, Options
from poolwatch.ingest.kafka import messages
from poolwatch.parsers.errors import ExplainedError
from poolwatch.parsers.recognise import recognise
from poolwatch.parsers.secrets import without_claim_ids
from tests.support import (
    CAPTURES,
    DATA,
    append,
    count,
    daemon_log,
    jobs,
    load,
    parse,
    rows,
    site,
)

CRASHES = CAPTURES / "crashes/log"
CASES = DATA / "cases"
SECRET = "5ec2e7"
[CLAIM_LINE, *_] = re.findall(r".*5ec2e7.*\n", (CRASHES / "ShadowLog").read_text())
CLAIM_ID = re.search(r"ClaimId \((\S+)\)", CLAIM_LINE)[1]
MATCH = "slot1@wn01 <192.0.2.7:9618> for ana"
BEHIND_CCB = "<10.0.0.7:4080?CCBID=192.0.2.1:9618#12%20192.0.2.2:9618#7&alias=wn01>"
STARTED = 'Started DaemonCore process "/usr/sbin/condor_startd", pid and pgroup = 9'
BEGINNINGS = {
    "MasterLog": "Preen pid is 7",
    "SchedLog": "Negotiating for owner: ana",
    "ShadowLog": "Initializing a VANILLA shadow for job 1.0",
    "StartLog": "slot1: Remote job ID is 1.0",
    "StarterLog": "Communicating with shadow <192.0.2.5:9618>",
}
# Each place in which a line's own words are kept.
QUOTING = {
    "MasterLog": ["The SCHEDD (pid 1) died due to {}"],
    "SchedLog": [
        f"Failed to send REQUEST_CLAIM to startd {MATCH}: {{}}",
        f"Match record ({MATCH}, 1.0) deleted",
        'ERROR "{}" at line 1 in file a.cpp',
        "Request was NOT accepted for claim slot1@wn01 <192.0.2.7:9618?CCBID=a#1#2#5ec2e7> for a",
    ],
    "ShadowLog": [
        '(1.0) (7): ERROR "{}" at line 1 in file a.cpp',
        "(1.0) (7): Job 1.0 going into Hold state (code 3,0): {}",
        "(1.0) (7): Request to run on slot1@wn01 <192.0.2.7:9618> was REFUSED {}",
    ],
    "StartLog": [
        "slot1: State change: PREEMPT is TRUE{}",
        "slot1: Changing state and activity: Claimed/Busy -> Preempting/Vacating",
        "slot2: State change: PREEMPT is TRUE{}",
    ],
    "StarterLog": ["Got vacate code=21 subcode=0 reason={}", "Cannot find/execute {}"],
}
EVICTING = "slot1: Changing state and activity: Claimed/Retiring -> Preempting/Vacating"
BY_RANK = "slot1: State change: preempting claim based on machine rank"


def text_of(path):
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode()


def said(name, *lines):
    return parse(daemon_log(0, BEGINNINGS[name], *lines), name=name)


def with_claim_ids(name):
    """The claim id is whole, or has lost any of its beginning, or any of its end."""
    pieces = [CLAIM_ID[:cut] for cut in range(len(CLAIM_ID) + 1)]
    pieces += [f"{CLAIM_ID[cut:]}) and GlobalJobId" for cut in range(len(CLAIM_ID))]
    lines = (line.format(piece) for piece in pieces for line in QUOTING[name])
    return daemon_log(0, BEGINNINGS[name], *lines)


def damaged(text, dice):
    """Lines run into the line with the claim id, or it into them, with or without a hole."""
    lines = text.splitlines(keepends=True)
    for _ in range(len(lines) // 2):
        place = dice.randrange(20, len(lines))
        first, second = dice.sample([lines[place], CLAIM_LINE], 2)
        joint = dice.choice(["", "", "\0\0", "\n", "\xff"])
        lines[place] = (
            first[: dice.randrange(len(first))]
            + joint
            + dice.choice([second, second[dice.randrange(len(second)) :]])
        )
    return "".join(lines)


def test_no_claim_id_or_environment_reaches_an_event_a_message_or_a_table(db, logs):
    dice = random.Random(1)
    for name in QUOTING:
        (logs / name).write_text(with_claim_ids(name))
    for path in CRASHES.glob("[MS]*"):
        (logs / f"torn-{path.name}").write_text(damaged(path.read_text(), dice))
    (logs / "jobs.log").write_text(jobs(1) + CLAIM_LINE + jobs(2))
    epochs = text_of(DATA / "history/23.9/epoch_history.gz").replace("hunter2", SECRET)
    (logs / "epoch_history").write_text(epochs + epochs.replace(f'{SECRET}"\n', f"{SECRET}\0"))
    sources = [Source(str(path), site()) for path in (logs, CRASHES)]

    with closing(Follower(sources, {}, Options())) as follower:
        events = [event for batch in follower.to_end() for event in batch.events]
    assert {"unparsed", "job_epoch", "claim_failed", "job_stopped"} <= {e.kind for e in events}
    assert [each for each in map(messages.encode, events) if SECRET.encode() in each] == []

    tables = rows(load(db, logs, CRASHES), "select table_name from duckdb_tables()")
    every_row = " union all ".join(f"select t::varchar as text from {t} as t" for (t,) in tables)
    assert count(db, "raw_daemons") > 1000
    assert rows(db, f"from ({every_row}) where contains(text, '{SECRET}')") == []


@pytest.mark.parametrize(
    "text", ["/home/cdf001/out.20261226", "SECMAN:2007:Failed", "dir_1234567", "[ab]face"]
)
def test_ordinary_words_are_not_taken_for_claim_ids(text):
    assert without_claim_ids(text) == text


@pytest.mark.parametrize(
    "path",
    [
        "crashes/log/MasterLog",
        "crashes/log/SchedLog",
        "preempt-limits/log/StartLog.wn01",
        "cannot-start/log/StarterLog.wn02.slot1_1.gz",
    ],
)
def test_a_log_read_in_pieces_gives_the_same_events(path, logs):
    text, dice = text_of(CAPTURES / path), random.Random(1)
    cuts = sorted(dice.sample(range(len(text)), 40))
    saved, events = {}, {}
    for start, end in zip([0, *cuts], [*cuts, None], strict=True):
        append(logs / "Log", text[start:end])
        with closing(Follower([Source(str(logs), site())], saved, Options())) as follower:
            for batch in follower.to_end():
                saved = {key: value for key, value in (saved | batch.checkpoints).items() if value}
                for event in batch.events:
                    events.pop(getattr(event, "retracted_id", None), None)
                    events |= {event.id: event.kind} if event.kind != "retraction" else {}
    assert events == {event.id: event.kind for event in parse(text, name="Log")} != {}


def test_machines_that_start_in_the_same_second_have_different_logs():
    logs = [(CAPTURES / f"preempt-limits/log/StartLog.wn0{n}").read_bytes() for n in (1, 2)]
    assert len({recognise(log, "StartLog").file_id for log in logs}) == 2
    ids = {found.file_id for n in range(3000) if (found := recognise(logs[0][:n], "StartLog"))}
    assert len(ids) == 1


@pytest.mark.parametrize(
    ("name", "origin"),
    [("MasterLog", "master_log"), ("SchedLog", "sched_log"), ("ShadowLog", "shadow_log"),
     ("StartLog", "start_log"), ("StarterLog.slot1", "starter_log")],
)  # fmt: skip
def test_a_rotated_log_is_known_without_its_banner(name, origin):
    first = daemon_log(0, f"Now in new log file /var/log/condor/{name}")
    assert recognise(first.encode(), "any").origin == origin


@pytest.mark.parametrize(
    ("name", "lines", "reasons"),
    [
        ("StartLog", [BY_RANK, EVICTING], ["rank"]),
        ("StartLog", ["slot1: State change: received VACATE_CLAIM_FAST command", EVICTING], ["vacate_command"]),
        ("StartLog", ["slot1: State change: claim lease expired (condor_schedd gone?), evicting claim", EVICTING], ["lease_expired"]),
        # The job ended by itself while it retired, was reprieved, was removed, or is another.
        ("StartLog", [BY_RANK, "slot1: State change: starter exited", EVICTING.replace("Retiring", "Idle")], []),
        ("StartLog", [BY_RANK, "slot1: State change: unretiring because no preempting claim exists.", EVICTING], []),
        ("StartLog", [BY_RANK, "slot1: State change: received RELEASE_CLAIM command", EVICTING], []),
        ("StartLog", [BY_RANK, "slot1: Remote job ID is 2.0", EVICTING], []),
        ("StartLog", [BY_RANK.replace("slot1", "slot2"), EVICTING], []),
        ("StartLog", ["Initiating graceful draining.", "slot1: Changing activity: Retiring -> Busy", EVICTING], []),
        ("StarterLog", ["Got vacate code=1017 subcode=0 reason=Schedd released the claim"], []),
        ("StarterLog", ["Job was held due to OOM event: Job has gone over cgroup memory limit"], ["out_of_memory"]),
        ("StarterLog", ["Create_Process succeeded, pid=8", 'ERROR "bad" at line 1 in file a.cpp'], ["exception"]),
        ("SchedLog", [f"Match record ({MATCH}, 1.0) deleted"], []),
        ("SchedLog", [f"Failed to send RELEASE_CLAIM to startd {MATCH}: x", f"Match record ({MATCH}, 1.0) deleted"], []),
        ("SchedLog", [f"Failed to send REQUEST_CLAIM to startd {MATCH}: CEDAR:6007:operation was canceled", f"Match record ({MATCH}, 1.0) deleted"], []),
        ("SchedLog", [f"Failed to send REQUEST_CLAIM to startd {MATCH}: SECMAN:2010:Received \"DENIED\" from server", f"Match record ({MATCH}, 1.0) deleted"], ["refused"]),
        ("SchedLog", [f"Timed out requesting claim {MATCH} after REQUEST_CLAIM_TIMEOUT=1800 seconds.", f"Match record ({MATCH}, 1.0) deleted"], ["unreachable"]),
        ("SchedLog", [f"Response problem from startd when requesting claim {MATCH} 1.0.", f"Failed to send REQUEST_CLAIM to startd {MATCH}: x", f"Match record ({MATCH}, 1.0) deleted"], ["unreachable"]),
        ("SchedLog", ["Request was NOT accepted for claim slot1@wn01 <192.0.2.7:9618>#17#1#... for ana 1.0"], ["refused"]),
        ("SchedLog", [f"Job 1.0 put on hold: 03/02/26 09:00:00 Request was NOT accepted for claim {MATCH} 2.0"], []),
        ("SchedLog", [f"Request was NOT accepted for claim slot1@wn01 {BEHIND_CCB}#17#1#... for o'neil 1.0"], ["refused"]),
        ("SchedLog", ["Request was NOT accepted for claim slot1@wn01 <192.0.2.7:9618> for DedicatedScheduler -1.-1"], ["refused"]),
        ("SchedLog", [f"Failed to send REQUEST_CLAIM to startd {BEHIND_CCB} for ana: x", f"Match record ({BEHIND_CCB} for ana, 1.0) deleted"], ["unreachable"]),
        ("ShadowLog", [f"(1.0) (7): Request to run on gpu=1@wn01 {BEHIND_CCB} was REFUSED"], ["refused"]),
        ("ShadowLog", [f"(1.0) (7): Request to run on slot1@wn01 {BEHIND_CCB} was ACCEPTED"], []),
        ("ShadowLog", ["(1.0) (7): Request to run on slot1@wn01 <192.0.2.7:9618> was DELAYED (previous job still being vacated)"], []),
        ("ShadowLog", ["(1.0) (7): slot1@wn01: DCStartd::activateClaim: Failed to send command ACTIVATE_CLAIM to the startd"], ["unreachable"]),
    ],
)  # fmt: skip
def test_wordings_from_htcondors_source(name, lines, reasons):
    assert [event.reason for event in said(name, *lines)] == reasons


def test_a_schedd_at_max_jobs_running_says_so_in_each_submitters_turn(db):
    """condor_q showed idle jobs of these two at 07:01:35, and 4 of at most 4 running."""
    load(db, DATA / "daemons/SchedLog.max-jobs-running.gz")
    limits = """select distinct reason, submitter from derived_daemon_lines
        where kind = 'schedd_limited' and time = '2026-12-31 07:01:29+00' order by all"""
    assert rows(db, limits) == [
        ("max_jobs_running", "bio.bio002@example.org"),
        ("max_jobs_running", "cms.cms001@example.org"),
    ]
    assert [count(db, view) for view in ("unparsed", "claim_failures", "stop_notices")] == [0, 0, 0]


@pytest.mark.parametrize(
    ("line", "limits"),
    [
        ("Reached MAX_JOBS_RUNNING: no more can run", [("max_jobs_running", "ana", None)]),
        ("Preempting 1 jobs due to MAX_JOBS_RUNNING change", [("max_jobs_running", None, None)]),
        ("Swap space estimate reached! No more jobs can be run!", [("swap", "ana", None)]),
        ("Matchmaking curb limits evaluated to true; not offering jobs to matchmaker this round.", [("curbed", "ana", None)]),
        ("Submitter bo@x.org has 100 jobs in the transfer queue, will not request matches this cycle.", [("transfer_queue", "bo@x.org", None)]),
        ("Skipping idle scheduler universe job 7.0 because bo@x.org already has 200 Scheduler jobs running", [("scheduler_jobs", None, 7)]),
        # These are written while jobs still start.
        ("Offering 2 jobs instead of 9 to the negotiator for this cluster; nearing internal limits (MAX_JOBS_RUNNING, etc).", []),
        ("TransferQueueManager stats: active up=9/9 down=0/9; waiting up=3 down=0; wait time up=5s down=0s", []),
    ],
)  # fmt: skip
def test_the_schedds_limits(line, limits):
    assert [(e.reason, e.submitter, e.cluster_id) for e in said("SchedLog", line)] == limits


def test_a_limit_reached_after_a_turn_names_no_submitter():
    text = daemon_log(0, BEGINNINGS["SchedLog"]) + daemon_log(9, "Reached MAX_JOBS_RUNNING: no")
    assert [event.submitter for event in parse(text, name="SchedLog")] == [None]


def test_claims_that_a_machine_behind_ccb_refuses(db):
    load(db, CASES / "ccb-claims")
    refusals = "select machine, count(*) from claim_failures group by all order by all"
    assert rows(db, refusals) == [("wn01.example.org", 8), ("wn02.example.org", 8)]
    assert count(db, "unparsed") == 0


@pytest.mark.parametrize("prefix", ["gpu_slot", "A100-", "8core.slot"])
def test_evictions_from_slots_of_any_name(prefix):
    """condor_q showed 1.0 to 1.8 running on these slots just before condor_vacate."""
    text = text_of(CASES / "slot-prefix/StartLog.wn01.gz").replace("gpu_slot", prefix)
    slots_lines = "".join(re.findall(rf".{{17}} {prefix}.*\n", text))
    assert recognise(slots_lines.encode(), "any").origin == "start_log"
    stops = [event for event in parse(text) if event.kind == "job_stopped"]
    assert {(e.slot, e.cluster_id, e.proc_id, e.reason) for e in stops} == {
        (f"{prefix}1_{proc + 1}", 1, proc, "vacate_command") for proc in range(9)
    }


def test_a_starter_names_a_slot_of_any_name_and_keeps_the_released_id():
    [event] = parse(text_of(DATA / "daemons/StarterLog.gpu_slot1_1.gz"))
    assert (event.slot, event.id) == ("gpu_slot1_1", "83f97b44-cc85-fae9-394b-590af3630449")


def test_a_daemon_whose_arguments_hold_a_path_starts_and_keeps_the_released_ids():
    events = parse(text_of(CASES / "master-exit-0/MasterLog"))
    assert [(e.kind, e.daemon) for e in events if e.pid == 20] == [
        ("daemon_started", "schedd"),
        ("daemon_stopped", "schedd"),
    ]
    assert [e.id for e in events if e.kind == "daemon_stopped"] == [
        "d2f39fa3-0a9d-49fd-517e-e47ca026c015",
        "7b033b94-7551-3768-0965-c92aefaf7570",
    ]


@pytest.mark.parametrize(
    ("before", "reason"),
    [
        ([STARTED], "unasked"),
        ([STARTED, "Handling DAEMON_OFF command for SCHEDD", "Sent SIGTERM to SCHEDD (pid 8)"], "unasked"),
        ([STARTED, "Sent SIGHUP to STARTD (pid 9)"], "unasked"),
        ([STARTED, "Sent SIGTERM to STARTD (pid 9)"], None),
        ([STARTED, "Got SIGTERM. Performing graceful shutdown."], None),
        ([STARTED, "Handling DAEMONS_OFF_FLEX : DAEMONS_OFF_PEACEFUL Drain=STARTDS"], None),
        # The request may have come before the first line that was read.
        ([], None),
    ],
)  # fmt: skip
def test_an_exit_with_0_that_the_master_did_not_ask_for(before, reason):
    *_, stop = said("MasterLog", *before, "The STARTD (pid 9) exited with status 0")
    assert stop.reason == reason


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("MasterLog", 'Started DaemonCore process "/opt/wrapper hunter2", pid and pgroup = 9'),
        ("MasterLog", "The SCHEDD (pid 9) met hunter2"),
        ("SchedLog", "Request was NOT accepted for claim slot1@wn01 <192.0.2.7 hunter2"),
        ("SchedLog", "Failed to send REQUEST_CLAIM to hunter2"),
        ("SchedLog", "Match record (hunter2) deleted"),
        ("ShadowLog", "(1.0) (7): Request to run on hunter2 was REFUSED"),
        ("ShadowLog", '(1.0) (7): ERROR "hunter2'),
        ("StartLog", "hunter2 1: State change: PREEMPT is TRUE"),
        ("StartLog", "slot1: Remote job ID is hunter2"),
        ("StarterLog", "Got vacate code=hunter2"),
    ],
)
def test_a_line_that_only_begins_as_ours_is_unparsed_without_its_text(name, line):
    [event] = parse(daemon_log(0, BEGINNINGS[name]) + daemon_log(60, line), name=name)
    assert (event.kind, event.time.minute) == ("unparsed", 1)
    assert "hunter2" not in event.model_dump_json()


def test_a_daemon_that_exits_unasked_and_stays_down_has_crashed(db):
    load(db, CASES / "master-exit-0")
    outages = rows(db, "select daemon, crashed from outages order by all")
    assert outages == [("negotiator", True), ("schedd", True)]


def test_no_recorded_line_is_unparsed():
    logs = [*CAPTURES.glob("*/log/[MS]*Log*"), *DATA.glob("daemons/*")]
    logs = [path for path in logs if not path.name.startswith("MatchLog")]
    assert len(logs) > 10
    assert [path for path in logs for e in parse(text_of(path)) if e.kind == "unparsed"] == []


def test_a_starter_whose_shadow_left_on_purpose_does_not_blame_the_schedd():
    text = text_of(DATA / "daemons/StarterLog.dismissed.gz")
    assert "No reconnect from shadow" in text
    assert parse(text) == []


def test_a_glob_for_an_optional_log_may_match_nothing_in_a_folder_that_exists(logs):
    Source(f"{logs}/ShadowLog*", site()).check(may_be_empty=False)
    for pattern in f"{logs}/EventLog*", f"{logs}/absent/ShadowLog*":
        with pytest.raises(ExplainedError, match="no file matches"):
            Source(pattern, site()).check(may_be_empty=False)


def test_a_jobs_arguments_are_not_kept():
    text = text_of(CAPTURES / "cannot-start/log/StarterLog.wn01.slot1_1.gz")
    [event] = parse(text.replace("/opt/absent,10", "/opt/absent,--token hunter2"))
    assert event.text == "Create_Process failed: (errno=2: 'No such file or directory')"


def test_a_fatal_error_is_kept_for_the_outage_that_it_began():
    crash = "12/26/26 01:37:49 (pid:259) Setting maximum"
    error = '12/26/26 01:37:32 (pid:18) ERROR "disk full" at line 1 in file a.cpp\n'
    events = parse((CRASHES / "SchedLog").read_text().replace(crash, error + crash))
    assert [e.text for e in events if e.kind == "daemon_started"] == [None, "disk full", None]
