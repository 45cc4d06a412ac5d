"""The quick ways of `load` give what the plain way gives."""

import gzip
import json
import random
import re
import shutil
from contextlib import closing
from itertools import islice

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.synthetic import daemon_line, job_records, negotiator_messages
from poolwatch.database.opening import drop_cache, open_for_writing
from poolwatch.database.refresher import Refresher
from poolwatch.ingest.batch import Batch
from poolwatch.ingest.bulk import columns, parallel
from poolwatch.ingest.bulk.reading import column_parser
from poolwatch.ingest.follow.follower import Options, annotators_for
from poolwatch.ingest.store.arrow import to_tables
from poolwatch.ingest.store.writer import Store
from poolwatch.parsers.core.state import ParserState
from poolwatch.parsers.jobs import parser as job_log
from poolwatch.parsers.kinds import make_parser
from tests.support import (
    CAPTURES,
    ZONES,
    contents,
    context_for,
    count,
    job_event,
    jobs,
    load,
    parse,
    rows,
    submitted,
)

WRONG_TYPE = job_event(28, 1, 1, 'Job ad information event triggered.\nRequestCpus = "many"')


def outcome(data, by_columns, **settings):
    tables, context, state = [], context_for(data, **settings), ParserState()
    parser = column_parser(tables, context, state) if by_columns else make_parser(context, state)
    # As in `load`, the first few records show which log it is.
    first = parser.feed(data[: min(len(data) // 5, 3000)], 0)
    parsed = parser.feed(data[first.consumed :], first.consumed)
    stored = [
        {name: value for name, value in row.items() if value is not None}
        for _, table in to_tables(first.events + parsed.events) + tables
        for row in table.to_pylist()
    ]
    stored.sort(key=lambda row: (row["source_offset"], row["id"]))
    return sum(len(table) for _, table in tables), (stored, parsed.consumed, parsed.chatter, state)


def rows_by_columns(data, **settings):
    """How many events the columns gave. All must be as the plain parser has them."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(columns, "MIN_BLOCK_BYTES", 1)
        made, quick = outcome(data, True, **settings)
    assert quick == outcome(data, False, **settings)[1]
    return made


@pytest.mark.parametrize("capture", ZONES)
def test_columns_of_recorded_logs_give_the_rows_of_events(capture):
    made = 0
    for path in (CAPTURES / capture).glob("log/*Log*"):
        own = rows_by_columns(path.read_bytes(), name=path.name, zone=ZONES[capture])
        made += own * path.name.startswith("Negotiator")
    assert made > 20


@pytest.mark.parametrize("name", ["jobs.log", "EventLog", "flow.dag.nodes.log"])
def test_columns_of_a_damaged_job_log_give_the_rows_of_events(name):
    rng, texts = random.Random(name), list(islice(job_records(1, with_ads=True), 1200))
    harms = (
        lambda text: text[: rng.randrange(len(text))],
        lambda text: text * 2,
        lambda text: re.sub(r"(TriggerEventTypeNumber = \d+)", r"\1.0", text),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("2026-03-02", "2026-13-02", 1),
        lambda text: text.replace("2026-03-02", "03/02", 1),
        lambda text: re.sub(r"\(\d+", "(000", text, count=1),
        lambda text: text.replace("Proc = 0", 'DAGManNodesLog = "/a"\nLab = 3\nProc = 0', 1),
        lambda text: text.replace("\t   Memory", f"\t   Gpus {':':>17} {1:17} {1:9}\n\t   Memory"),
    )
    for at in rng.sample(range(1, len(texts)), 200):
        texts[at] = rng.choice(harms)(texts[at])
    assert rows_by_columns("".join(texts).encode(), name=name) > 900


@pytest.mark.parametrize("date", ["2026-10-25", "10/25"])
def test_remembered_minutes_give_the_times_of_the_general_reader(monkeypatch, date):
    """Berlin has the hour from 02:00 twice on that day."""
    clock = [*range(3500, 10_800, 23), *range(7200, 11_000, 23)]
    stamps = (f"{date} {at // 3600:02}:{at // 60 % 60:02}:{at % 60:02}" for at in clock)
    text, settings = "".join(submitted(1, stamp) for stamp in stamps), {"zone": "Europe/Berlin"}
    quick = parse(text, **settings)
    assert len({event.time for event in quick}) == len(clock)
    assert rows_by_columns(text.encode(), **settings) > 0.9 * len(clock)
    monkeypatch.setattr(job_log, "usual_fields", lambda _: None)
    assert parse(text, **settings) == quick


@pytest.mark.parametrize("seed", range(10))
def test_columns_of_a_damaged_negotiator_log_give_the_rows_of_events(seed):
    rng = random.Random(seed)
    lines = [daemon_line(*message).encode() for message in islice(negotiator_messages(seed), 600)]
    harms = (
        lambda line: line[: rng.randrange(len(line))],
        lambda line: line[: rng.randrange(len(line))] + b"\n",
        lambda line: line[:-1] + b" \r\n",
        lambda line: b"\0\0" + line,
        lambda line: line[:18] + b"(pid:7) " + line[18:],
        lambda line: line.replace(b"group", "gr\N{NO-BREAK SPACE}üp".encode()),
        lambda line: line[:18] + b"\n",
        lambda line: line.replace(b" 100", b" -nan"),
        lambda line: b"13" + line[2:],
        lambda line: line[18:],
        lambda line: line[:18] + b"Saving log file to NegotiatorLog.old\n",
        lambda line: line[:30] + line[:18] + b"MaxLog = 1 bytes, length = 2\n" + line[30:],
        lambda line: line[:-1] + b"x" * 300_000 + b"\n",
    )
    for at in rng.sample(range(5, len(lines)), 40):
        lines[at] = rng.choice(harms)(lines[at])
    assert rows_by_columns(b"".join(lines)) > 200


RECORDED = [
    b"".join(path.read_bytes() for path in sorted(CAPTURES.glob(pattern)))[:30_000]
    for pattern in ("starvation/log/NegotiatorLog*", "endings/log/EventLog")
]
EDITS = st.tuples(
    st.integers(2000, 29_000),
    st.sampled_from([0, 1, 5, 200]),
    st.sampled_from([b"", b"0", b"9" * 20, b"-", b".", b" ", b"\n", b"\r", b"\t", b"\0", b"\xff", b'"', b"\n...\n"]),
)  # fmt: skip


@pytest.mark.parametrize("log", [0, 1], ids=["negotiator", "jobs"])
@given(edits=st.lists(EDITS, max_size=8))
def test_columns_give_the_rows_of_events_however_a_log_is_edited(log, edits):
    text = RECORDED[log]
    for at, cut, added in edits:
        text = text[:at] + added + text[at + cut :]
    assert rows_by_columns(text) or edits


@pytest.mark.parametrize(
    "record",
    [WRONG_TYPE, job_event(6, 2**60, 1, "Image size of job updated: 1")],
    ids=["type", "bound"],
)
def test_a_block_that_breaks_the_rules_of_a_model_is_parsed_plainly(record):
    before = "".join(map(submitted, range(1, 5)))
    assert rows_by_columns(before.encode())
    assert not rows_by_columns((before + record).encode())


def load_with_workers(db, logs):
    handed_out = []

    def read_small(files, sites):
        for read in workers.read_small(files, sites):
            handed_out.extend(read.batch.checkpoints)
            yield read

    with closing(parallel.Workers(annotators_for([]))) as workers:
        load(db, logs, options=Options(read_most=workers.read_most, read_small=read_small))
    return len(handed_out)


def positions(db):
    saved = rows(db, "select value from checkpoints where key like 'file:%'")
    return sorted((json.loads(text) | {"key": ""} for (text,) in saved), key=lambda p: p["path"])


def test_many_small_logs_give_the_rows_and_positions_of_the_plain_way(tmp_path, logs, monkeypatch):
    monkeypatch.setattr(parallel, "SEGMENT_BYTES", 20_000)
    records = job_records(1, with_ads=True)
    for number in range(40):
        (logs / f"job{number}.log").write_text("".join(islice(records, 8)))
    (logs / "job1.out").write_text("no log")
    (logs / "job2.wrong.log").write_text(WRONG_TYPE)
    (logs / "job3.torn.log").write_text(jobs(2)[:-20] + jobs(3, 4))
    (logs / "job4.unfinished.log").write_text(jobs(5, 6)[:-20])
    (logs / "job5.no-newline.log").write_text(jobs(7, 8)[:-1])
    (logs / "job6.log.gz").write_bytes(gzip.compress(jobs(9).encode()))
    (logs / "large.log").write_text("".join(islice(records, 800)) + WRONG_TYPE + jobs(10) * 700)
    shutil.copytree(CAPTURES / "post-script" / "home" / "bio001", logs / "dag")
    several, one = tmp_path / "several", load(tmp_path / "one", logs)
    # All but the unfinished, the gzipped and the large logs.
    assert load_with_workers(several, logs) == 45
    assert contents(several) == contents(one)
    for quick, plain in zip(positions(several), positions(one), strict=True):
        assert quick == plain

    moved = logs.rename(tmp_path / "moved")
    load_with_workers(several, moved)
    assert count(several, "raw_pipeline") == count(one, "raw_pipeline")
    assert positions(several) == positions(load(one, moved))


def test_a_write_follows_one_whose_rollback_failed(tmp_path, logs):
    with open_for_writing(db := load(tmp_path / "db", logs)) as connection:
        connection.begin()
        with pytest.raises(duckdb.Error):
            connection.execute("insert into checkpoints values (null, null)")
        Store(connection, Refresher(connection)).write(Batch(parse(jobs(1))))
    assert count(db, "job_events") == 1


def test_dropping_the_cache_restores_the_memory_limit(tmp_path, logs):
    with open_for_writing(load(tmp_path / "db", logs), "1GiB") as connection:
        drop_cache(connection, "1GiB")
        assert connection.sql("select current_setting('memory_limit')").fetchall() == [("1.0 GiB",)]
