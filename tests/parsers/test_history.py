"""History and epoch history in each form, against each other and the EventLog."""

import gzip
import os
import shutil

import pytest

from poolwatch.parsers.codes import JobCode
from poolwatch.parsers.core.state import ParserState
from poolwatch.parsers.kinds import make_parser
from poolwatch.parsers.recognise import recognise
from tests.support import DATA, context_for, count, history_ad, load, parse, poolwatch, rows

CASES, RECORDED = DATA / "cases", DATA / "history"
VERSIONS = "23.9", "25.14"
FORMS = "history", "long", "json", "epoch_history", "epochs-long", "epochs-json"


def content(path):
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def read(folder, pattern):
    return [e for path in folder.glob(pattern) for e in parse(content(path), name=path.name)]


def meaning(events):
    place = {"source", "source_offset", "file_id"}
    return {event.id: event.model_dump(exclude=place) for event in events}


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize(
    ("original", "number", "others"),
    [
        ("history.gz", 5, ["long.gz", "json.gz", "per-job/history.*"]),
        ("epoch_history.gz", 6, ["epochs-long.gz", "epochs-json.gz", "per-job/job.*"]),
    ],
)
def test_every_form_gives_the_same_events(version, original, number, others):
    expected = meaning(e for e in read(RECORDED / version, original) if e.owner == "cms002")
    assert len(expected) == number
    assert "hunter2" not in str(expected)
    for form in others:
        assert meaning(read(RECORDED / version, form)) == expected, form


@pytest.mark.parametrize("form", ["per-job", "long.txt", "dump.json", "."])
def test_a_job_is_charged_once_whatever_its_forms(db, form):
    load(db, CASES / "history-forms" / form)
    assert rows(db, "select cluster_id, wall_seconds from runs order by 1") == [
        (1, 3600),
        (2, 3600),
    ]
    assert (count(db, "unparsed"), count(db, "raw_history")) == (0, 2)


def test_of_repeated_attributes_the_last_counts(db):
    load(db, CASES / "history-repeated-attributes")
    assert rows(db, "select cores, wall_seconds from runs") == [(4, 3600)]
    assert (count(db, "jobs"), count(db, "unparsed")) == (1, 0)


def test_a_torn_ad_lends_nothing_to_the_next():
    version = '"$CondorVersion: 23.9.6 $"'
    whole = history_ad(1, 0, 1, 2, Args='""', CondorVersion=version)
    damage, job = parse('AcctGroup = "physics"\nClusterId = 1\n' + whole, name="history")
    assert (damage.kind, job.cluster_id, job.acct_group) == ("unparsed", 1, None)


def test_each_run_agrees_with_the_event_log():
    runs = {run.id: run for run in read(RECORDED / "shuffle", "epoch_history.gz")}.values()
    log = read(RECORDED / "shuffle", "EventLog.gz")
    assert len(runs) == sum(event.code == JobCode.EXECUTE for event in log) == 40

    def logged(run, instant, *codes):
        same_job = (e for e in log if (e.cluster_id, e.proc_id) == (run.cluster_id, run.proc_id))
        return next(
            e for e in same_job if e.code in codes and abs(e.time.timestamp() - instant) <= 1
        )

    for run in runs:
        start = logged(run, run.last_executing, JobCode.EXECUTE)
        assert (run.slot, run.cores) == (start.slot, start.cores)
        ends = JobCode.EVICTED, JobCode.TERMINATED, JobCode.ABORTED, JobCode.HELD
        end = logged(run, run.time.timestamp(), *ends)
        assert (run.exit_code is None) == bool(run.last_vacated)
        # A job that is held for how it exited gets no event with its exit code.
        if end.code != JobCode.HELD:
            assert run.exit_code == getattr(end, "exit_code", None)


def test_a_run_that_is_written_twice_is_one_event():
    events = read(RECORDED / "shuffle", "epoch_history.gz")
    assert len(events) == 44
    assert meaning(events) == meaning(events[::-1])


def test_routing_and_holds_are_kept():
    copy, source = read(CASES / "routed-twice", "history")
    assert (copy.routed_from, copy.routed_by, source.routed_to) == ("1.0", "jobrouter", "2.0")
    assert source.global_job_id == "ap1.example.org#1.0#1772442000"
    [swept] = read(CASES / "held-then-swept", "history")
    assert (swept.last_status, swept.hold_code, swept.committed_seconds) == (5, 34, 0)


@pytest.mark.parametrize("form", FORMS)
def test_the_size_of_reads_changes_nothing(form):
    data = content(RECORDED / "25.14" / f"{form}.gz")
    parser, events, offset = make_parser(context_for(data, name=form), ParserState()), [], 0
    for end in [*range(0, len(data), 397), len(data)]:
        parsed = parser.feed(data[offset:end], offset)
        events, offset = events + parsed.events, offset + parsed.consumed
    assert events == parse(data, name=form)
    assert not data[offset:].strip()


@pytest.mark.parametrize("form", FORMS)
def test_no_tear_lets_the_environment_out(form):
    data = content(RECORDED / "25.14" / f"{form}.gz")
    secret = data.rindex(b"hunter2")
    line = data.rindex(b"\n", 0, secret) + 1
    for text in b'Owner = "', b'LastHoldReason = "x', b'"Owner": "', b"\0", b"{":
        for rest in data[line:], data[line : secret + 7]:
            assert "hunter2" not in str(parse(data[:line] + text + rest, name=form))


def test_a_torn_json_ad_costs_only_itself():
    data = content(RECORDED / "25.14/json.gz")
    second, third = [event.source_offset for event in parse(data)][1:3]
    events = parse(data[: second + 500] + b"\n" + data[third:])
    assert [e.kind for e in events] == ["job_history", "unparsed", *["job_history"] * 3]


def test_a_reason_keeps_no_claim_secret_and_forges_no_banner():
    reason = '"lost <192.0.2.9:9618>#1772#7#[Encryption=YES;]5ec2e7 today *** SPAWN ClusterId="'
    [job] = parse(history_ad(1, 0, 1, 2, LastHoldReason=reason), name="history")
    assert job.hold_reason.startswith("lost <192.0.2.9:9618>#1772#7#… today")


@pytest.mark.parametrize("version", VERSIONS)
def test_the_queue_is_no_history(version):
    queue = content(RECORDED / version / "queue.gz")
    assert recognise(queue, "queue").origin == "ads_long"
    assert len(parse(content(RECORDED / version / "long.gz") + queue)) == 5


def test_per_job_files_may_be_taken_away(db, logs):
    shutil.copytree(CASES / "history-forms/per-job", logs, dirs_exist_ok=True)
    load(db, logs)
    (logs / "history.1.0").unlink()
    assert (count(load(db, logs), "gaps"), count(db, "jobs")) == (0, 2)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
def test_a_users_dump_is_passed_over(db, logs):
    os.chown(shutil.copy(CASES / "history-forms/long.txt", logs), 1, 1)
    assert count(load(db, logs), "raw_history") == 0


def test_load_tells_what_it_passed_over(logs):
    shutil.copy(CASES / "history-forms/long.txt", logs)
    (logs / "notes.txt").write_text("no log\n")
    arguments = "load", logs, "--db", logs / "pool.duckdb"
    assert "Passed over 1 other file; --list-passed-over" in poolwatch(*arguments).stdout
    listed = poolwatch(*arguments, "--list-passed-over").stdout.splitlines()
    assert listed[:-2] == [str(logs / "notes.txt")]
