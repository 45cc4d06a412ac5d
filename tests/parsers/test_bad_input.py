"""Files as users really have them, and as a hostile one might write them."""

import itertools
import os
import subprocess
from dataclasses import replace
from itertools import cycle, islice

import pytest
from xopen import xopen

from poolwatch.parsers.codes import JobCode
from poolwatch.parsers.core.state import ParserState
from poolwatch.parsers.jobs.records import RECORD_END
from poolwatch.parsers.kinds import make_parser
from tests.support import (
    CAPTURES,
    COMMAND,
    context_for,
    count,
    daemon_log,
    executing,
    job_event,
    jobs,
    load,
    parse,
    poolwatch,
    post_script,
    rows,
    submitted,
    terminated,
    value,
)
from tests.support.pools import load_each

SAMPLES = [
    "accounting/log/EventLog.1",
    "accounting/home/cdf001/jobs.log",
    "verbose-new-year/log/EventLog",
    "verbose-new-year/log/MatchLog",
    "starvation/log/NegotiatorLog",
    "post-script/home/cms001/outcomes.dag.dagman.out",
    "post-script/home/cms001/outcomes.dag.nodes.log",
]
HARMLESS = {
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "BOM": lambda data: b"\xef\xbb\xbf" + data,
    "blank lines": lambda data: b"\n \n" + data.replace(b"\n", b"\n\n"),
    "trailing spaces": lambda data: data.replace(b"\n", b"  \n"),
    "no last newline": lambda data: data.rstrip(),
}
PLACE = {"source_offset", "file_id", "position"}


def meaning(events):
    return [event.model_dump(exclude=PLACE) for event in events]


def outline(log):
    return [getattr(event, "cluster_id", event.kind) for event in parse(log)]


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("change", HARMLESS)
def test_harmless_changes(name, change):
    data = (CAPTURES / name).read_bytes()
    assert meaning(parse(HARMLESS[change](data), name=name)) == meaning(parse(data, name=name))


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("length", [10, 1_000_000])
def test_a_run_of_nuls_costs_no_record(name, length):
    data = (CAPTURES / name).read_bytes()
    clean = parse(data, name=name)
    at = clean[len(clean) // 2].source_offset
    events = parse(data[:at] + b"\0" * length + data[at:], name=name)
    assert [(e.reason, e.source_offset) for e in events if e.kind == "unparsed"] == [
        ("NUL bytes", at)
    ]
    assert meaning(e for e in events if e.kind != "unparsed") == meaning(clean)


@pytest.mark.parametrize("name", [SAMPLES[0], SAMPLES[1], SAMPLES[2]])
def test_an_event_torn_anywhere_costs_at_most_itself(name):
    data = (CAPTURES / name).read_bytes()
    clean = parse(data)
    lost = next(event for event in clean if event.code == JobCode.TERMINATED)
    start = lost.source_offset
    end = RECORD_END.search(data, start).end()
    before = data[: clean[2].source_offset]
    rest = data[clean[2].source_offset : clean[4].source_offset]
    others = [event.id for event in parse(before + rest)]
    salvaged = []
    for cut in range(start + 1, end - 5, 3):
        events = parse(before + data[start:cut] + rest)
        assert [e.kind for e in events].count("unparsed") == 1, data[start:cut]
        assert [e.id for e in events if e.kind != "unparsed" and not e.torn] == others
        torn = [e for e in events if e.kind != "unparsed" and e.torn]
        salvaged.append(len(torn))
        for event in torn:
            said = event.model_dump(exclude=PLACE | {"id", "torn", "attributes"}, exclude_none=True)
            assert said.items() <= lost.model_dump().items()
    # From the cut that leaves its header whole, every cut gives the event.
    assert salvaged == sorted(salvaged)
    assert salvaged[-1] == 1


def test_a_torn_end_closes_its_run(db, logs):
    log = submitted(1, 0) + executing(1, 10) + terminated(1, 70)[:45] + submitted(2, 9000)
    (logs / "EventLog").write_text(log)
    assert rows(load(db, logs), "select wall_seconds, ended_at is not null from runs") == [
        (60, True)
    ]
    assert count(db, "unparsed") == 1


def test_a_torn_record_leaves_the_id_of_its_rewrite_alone():
    whole = terminated(1, 70)
    *_, torn, rewritten = parse(jobs(1) + whole[:45] + whole)
    assert (torn.torn, torn.time) == (True, rewritten.time)
    assert torn.id != rewritten.id == parse(whole)[0].id


def test_half_a_record_at_the_end_is_not_yet_torn(db, logs):
    (logs / "jobs.log").write_text(jobs(1) + terminated(1, 70)[:60])
    assert count(load(db, logs), "raw_jobs") == 1


def test_interleaved_events():
    outer = terminated(1, 0)
    log = outer[:60] + submitted(2) + outer[60:] + submitted(3)
    assert outline(log) == ["unparsed", 1, 2, "unparsed", 3]


def test_no_last_newline_in_load(db, logs):
    log = (CAPTURES / "composed-8.2/log/NegotiatorLog").read_text()
    (logs / "NegotiatorLog").write_text(log.rstrip())
    (logs / "jobs.log").write_text(jobs(1, 2).rstrip())
    load(db, logs)
    assert (count(db, "cycles where ended_at is not null"), count(db, "job_events")) == (3, 2)


def test_a_last_line_that_grows_is_taken_back(db, logs):
    log = daemon_log(0, "Matched 7.0 ana@x <a> preempting none <b> slot1@wn10")
    for text in log[:-2], log:
        (logs / "MatchLog").write_text(text)
        assert rows(load(db, logs), "select machine from matches") == [
            (text.split("@")[-1].strip(),)
        ]


def test_bytes_that_are_not_utf_8(db, logs):
    held = job_event(12, 1, 0, "Job was held.\n\tNo caf\xe9\n}\n\tCode 3 Subcode 0").encode(
        "latin-1"
    )
    (logs / os.fsdecode(b"caf\xe9.log")).write_bytes(held)
    for _ in range(2):
        assert rows(load(db, logs), "select reason, reason_code from job_events") == [
            ("No caf\ufffd\n}", 3)
        ]
    assert count(db, "files") == 1


@pytest.mark.parametrize(
    "record",
    [
        job_event(
            12,
            1,
            0,
            "Job was held.\n\t009 (002.000.000) 03/02 09:00:00 Job was aborted.\n\tCode 1 Subcode 0",
        ),
        job_event(
            9,
            1,
            0,
            "Job was aborted.\n\t009 (002.000.000) 03/02 09:00:00 Job was aborted. (by user eve)",
        ),
        job_event(
            28,
            1,
            0,
            'Job ad information event triggered.\nX = "009 (002.000.000) 03/02 09:00:00 x"',
        ),
        job_event(28, 1, 0, 'Job ad information event triggered.\nOwner = 5\nRequestCpus = "many"'),
    ],
)
def test_a_users_text_neither_forges_an_event_nor_loses_one(record):
    assert outline(record) == [1]


XML = '<c>\n    <a n="EventTypeNumber"><i>8</i></a>\n    <a n="EventTime"><s>2026-03-02T09:00:00</s></a>\n    <a n="X">{}</a>\n</c>\n'
JSON = '{{\n  "EventTypeNumber": 8,\n  "EventTime": "2026-03-02T09:00:00",\n  "X": {}\n}}\n'
ENTITIES = '<!DOCTYPE c [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;"><!ENTITY f SYSTEM "file:///etc/passwd">]>\n'


HOSTILE = [
    ENTITIES + XML.format("<s>&b;&f;</s>"),
    XML.format("<l>" * 20_000 + "</l>" * 20_000),
    JSON.format("[" * 50_000 + "]" * 50_000),
    JSON.format("[" * 50 + "]" * 50),
    JSON.format('"\\ud800"'),
    JSON.format("NaN"),
    JSON.replace(": 8", ': "eight"').format(1),
    job_event(28, 5, 0, "Job ad information event triggered.\nX = " + "{" * 50_000 + "}" * 50_000),
    submitted(5, "9999-01-01 00:00:00"),
    submitted(5, "2026-02-30 00:00:00"),
    submitted(5, "2026-03-02 25:61:00"),
    submitted(5, "13/45 00:00:00"),
    submitted(10**30, 0),
    executing(5, 0).replace(">", ">\n\tCpus = 999999999999"),
    terminated(
        5, 0, "\n\t\tUsr 99999999999999999999 00:00:00, Sys 0 00:00:00  -  Run Remote Usage"
    ),
    terminated(5, 0, "\n\t1e999  -  Run Bytes Sent By Job"),
    "008 (-01.-01.-01) 03/02 09:00:00 Global JobLog: ctime=9999999999 id=x\n...\n",
    "x" * 3_000_000 + "\n",
]


@pytest.fixture(scope="module")
def spoilt(tmp_path_factory):
    logs = [{"jobs.log": jobs(1) + hostile + jobs(2)} for hostile in HOSTILE]
    return load_each(tmp_path_factory.mktemp("hostile"), logs)


@pytest.mark.parametrize(
    "hostile",
    HOSTILE,
    ids=lambda text: ascii(text[-40:]),
)
def test_a_hostile_record_spoils_only_itself(spoilt, hostile):
    own = f"where pool = '{HOSTILE.index(hostile)}'"
    found = rows(spoilt, f"select cluster_id, year(time) from job_events {own} order by 1")
    assert found == [(1, 2026), (2, 2026)]
    assert count(spoilt, f"unparsed {own}") in (1, 2)


def test_a_flood_of_junk_is_not_all_listed():
    events = parse(jobs(1) + "junk\n...\n" * 5000 + jobs(2))
    assert len(events) == 102
    assert "further damage" in events[-2].reason


def test_a_line_of_a_gigabyte_takes_little_memory(db, logs):
    with (logs / "jobs.log").open("wb") as file:
        file.write(jobs(1).encode())
        file.seek(2**30)
        file.write(jobs(2).encode())
    loading = subprocess.Popen([*COMMAND, "load", logs, "--db", db])
    _, status, usage = os.wait4(loading.pid, 0)
    assert (status, count(db, "job_events"), count(db, "unparsed")) == (0, 2, 1)
    assert usage.ru_maxrss < 600 * 1024


@pytest.mark.parametrize("size", [2**21 + 5, 2**40])
def test_a_hole_is_not_read_to_its_end(db, logs, size):
    with (logs / "jobs.log").open("wb") as file:
        file.write(jobs(1).encode())
        file.seek(size)
        file.write(jobs(2).encode())
        file.truncate(2 * size)
    poolwatch("load", logs, "--db", db)
    assert rows(db, "select cluster_id, source_offset from job_events order by 1") == [
        (1, 0),
        (2, size),
    ]
    assert rows(db, "select reason from unparsed") == [("NUL bytes",)] * 2


def pack(path, data):
    with xopen(path, "wb", threads=0) as file:
        file.write(data)


def test_archives(db, logs, tmp_path):
    endings = cycle(["gz", "xz", "bz2", "zst"])
    for path in sorted((CAPTURES / "accounting/log").iterdir()):
        for ending in islice(endings, 2):
            pack(logs / f"{path.name}.1.{ending}", path.read_bytes())
    plain = load(tmp_path / "plain", CAPTURES / "accounting/log")
    assert rows(load(db, logs), "select id from events order by 1") == rows(
        plain, "select id from events order by 1"
    )
    assert count(db, "files") == 2 * count(plain, "files")


@pytest.mark.parametrize("ending", ["gz", "xz", "bz2", "zst"])
def test_a_cut_archive_gives_what_it_holds_and_a_gap(db, logs, ending):
    pack(file := logs / f"jobs.log.{ending}", jobs(*range(1, 3000)).encode())
    whole = file.read_bytes()
    # Archives that are joined read as one. This one's second part is cut short.
    pack(file, jobs(*range(3000, 3100)).encode())
    file.write_bytes(whole + file.read_bytes()[:-100])
    # The zstd reader's buffer takes up to 64 KiB with it.
    assert (2400 if ending == "zst" else 2999) <= count(load(db, logs), "job_events") < 3099
    assert value(db, "select reason from gaps").startswith("damaged compressed file")
    assert count(db, "unparsed") == 0


def test_a_writer_that_keeps_its_offset_in_an_emptied_file(db, logs):
    with (logs / "jobs.log").open("wb") as file:
        file.seek(5_000_000)
        file.write(jobs(1, 2).encode())
    assert count(load(db, logs), "job_events") == 2
    assert rows(db, "select reason from unparsed") == [("NUL bytes",)]


def test_the_search_for_a_year_gives_up():
    log = submitted(1, "03/02 09:00:00").encode()
    context = replace(context_for(log), read_from=lambda _: itertools.repeat(b"x" * 65536))
    [event] = make_parser(context, ParserState()).feed(log, 0).events
    assert event.guessed == "year"


def test_long_names_do_not_swell_the_saved_state():
    log = "".join(post_script(1, 0, f"{n}{'x' * 100_000}", 1) for n in range(20)).encode()
    parser = make_parser(context_for(log), ParserState())
    assert len(parser.feed(log, 0).events) == 20
    assert len(repr(parser.state)) < 5000


def test_globs_survive_loops_and_depth(db, logs):
    (logs / "a.log").write_text(jobs(1))
    for name in "xy":
        (logs / name).symlink_to(".")
    deep = logs
    for _ in range(1100):
        (deep := deep / "d").mkdir()
    (deep / "b.log").write_text(jobs(2))
    try:
        assert count(load(db, logs / "**/*.log"), "job_events") == count(db, "files") == 2
    finally:
        subprocess.run(["rm", "-r", logs / "d"], check=True)
