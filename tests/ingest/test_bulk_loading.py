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
from pydantic import ValidationError

from benchmarks.synthetic import daemon_line, job_records, negotiator_messages
from poolwatch.database.opening import drop_cache, open_for_writing
from poolwatch.database.refresher import Refresher
from poolwatch.ingest.batch import Batch
from poolwatch.ingest.bulk import parallel
from poolwatch.ingest.bulk.drafting import drafting_parser
from poolwatch.ingest.bulk.drafts import Drafts
from poolwatch.ingest.bulk.tables import drafts_to_tables
from poolwatch.ingest.follow.follower import Options
from poolwatch.ingest.store.arrow import to_tables
from poolwatch.ingest.store.writer import Store
from poolwatch.parsers.core.state import ParserState
from poolwatch.parsers.jobs import parser as job_log
from tests.support import (
    CAPTURES,
    DATA,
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


def outcome(data, drafts, **settings):
    parser = drafting_parser(drafts, context_for(data, **settings), ParserState())
    parsed = parser.feed(data, 0)
    tables = to_tables(parsed.events) + (drafts_to_tables(drafts) if drafts else [])
    stored = {row["id"]: row for _, table in tables for row in table.to_pylist()}
    return stored, parsed.consumed, parsed.chatter, parser.state


@pytest.mark.parametrize("capture", ZONES)
def test_drafts_of_recorded_logs_give_the_rows_of_events(capture):
    for path in (CAPTURES / capture).glob("log/*Log*"):
        data, drafts = path.read_bytes(), Drafts()
        settings = {"name": path.name, "zone": ZONES[capture]}
        assert outcome(data, drafts, **settings) == outcome(data, None, **settings)
        assert drafts.ids or drafts.blocks


@pytest.mark.parametrize("name", ["jobs.log", "EventLog", "flow.dag.nodes.log"])
def test_blocks_of_a_damaged_job_log_give_the_rows_of_events(name):
    rng, texts = random.Random(name), list(islice(job_records(1, with_ads=True), 1200))
    harms = (
        lambda text: text[: rng.randrange(len(text))],
        lambda text: text * 2,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("2026-03-02", "2026-13-02", 1),
        lambda text: text.replace("2026-03-02", "03/02", 1),
        lambda text: re.sub(r"\(\d+", "(000", text, count=1),
        lambda text: text.replace("Proc = 0", 'DAGManNodesLog = "/a"\nLab = 3\nProc = 0', 1),
        lambda text: text.replace("\t   Memory", f"\t   Gpus {':':>17} {1:17} {1:9}\n\t   Memory"),
    )
    for at in rng.sample(range(1, len(texts)), 200):
        texts[at] = rng.choice(harms)(texts[at])
    data, drafts = "".join(texts).encode(), Drafts()
    assert outcome(data, drafts, name=name) == outcome(data, None, name=name)
    assert sum(len(block.files) for block in drafts.blocks.values()) > 1000


@pytest.mark.parametrize("date", ["2026-10-25", "10/25"])
def test_remembered_minutes_give_the_times_of_the_general_reader(monkeypatch, date):
    """Berlin has the hour from 02:00 twice on that day."""
    clock = [*range(3500, 10_800, 23), *range(7200, 11_000, 23)]
    stamps = (f"{date} {at // 3600:02}:{at // 60 % 60:02}:{at % 60:02}" for at in clock)
    text, settings = "".join(submitted(1, stamp) for stamp in stamps), {"zone": "Europe/Berlin"}
    quick = parse(text, **settings)
    assert len({event.time for event in quick}) == len(clock)
    monkeypatch.setattr(job_log, "usual_fields", lambda _: None)
    assert parse(text, **settings) == quick


def test_drafts_of_every_code_give_the_rows_of_events():
    data = (DATA / "every-code.log").read_bytes()
    assert outcome(data, Drafts()) == outcome(data, None)


@pytest.mark.parametrize("seed", range(10))
def test_drafts_of_a_damaged_negotiator_log_give_the_rows_of_events(seed):
    rng = random.Random(seed)
    lines = [daemon_line(*message).encode() for message in islice(negotiator_messages(seed), 600)]
    harms = (
        lambda line: line[: rng.randrange(len(line))],
        lambda line: line[: rng.randrange(len(line))] + b"\n",
        lambda line: line[:-1] + b" \r\n",
        lambda line: b"\0\0" + line,
        lambda line: line[:18] + b"(pid:7) " + line[18:],
        lambda line: line.replace(b"group", b"gr\xffup"),
        lambda line: b"13" + line[2:],
        lambda line: line[18:],
        lambda line: line[:18] + b"Saving log file to NegotiatorLog.old\n",
        lambda line: line[:30] + line[:18] + b"MaxLog = 1 bytes, length = 2\n" + line[30:],
        lambda line: line[:-1] + b"x" * 300_000 + b"\n",
    )
    for at in rng.sample(range(5, len(lines)), 40):
        lines[at] = rng.choice(harms)(lines[at])
    data, drafts = b"".join(lines), Drafts()
    assert outcome(data, drafts) == outcome(data, None)
    assert len(drafts.ids) > 200 * 16


@pytest.mark.parametrize(
    "record",
    [WRONG_TYPE, job_event(6, 2**60, 1, "Image size of job updated: 1")],
    ids=["type", "bound"],
)
@pytest.mark.parametrize("newline", ["\r\n", "\n"], ids=["row", "block"])
def test_drafts_are_held_to_the_rules_of_their_models(record, newline):
    with pytest.raises(ValidationError):
        outcome(record.replace("\n", newline).encode(), Drafts())


def load_with_workers(db, logs):
    handed_out = []

    def read_small(files):
        for read in workers.read_small(files):
            handed_out.extend(read.batch.checkpoints)
            yield read

    with closing(parallel.Workers()) as workers:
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
    # All but the two unfinished, the gzipped and the large log, and dagman.out.
    assert load_with_workers(several, logs) == 44
    assert contents(several) == contents(one)
    assert positions(several) == positions(one)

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
