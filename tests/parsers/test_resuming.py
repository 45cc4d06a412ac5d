"""However a log is cut, stopped and resumed, the same events come out."""

import gzip
from contextlib import closing
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from benchmarks.synthetic import daemon_line, job_records, negotiator_messages
from poolwatch.ingest.bulk import parallel
from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.follower import Follower, Options, annotators_for
from poolwatch.parsers.core.state import ParserState
from poolwatch.parsers.events.pipeline import Retraction
from poolwatch.parsers.jobs import parser as job_log
from poolwatch.parsers.kinds import make_parser
from tests.support import CAPTURES, DATA, ZONES, append, contents, context_for, load, parse, site

STATE = TypeAdapter(ParserState)
LOGS = [
    "accounting/log/EventLog.1",
    "accounting/home/cdf001/jobs.log",
    "verbose-new-year/log/EventLog",
    "verbose-new-year/home/cms001/jobs.log",
    "verbose-new-year/log/MatchLog",
    "misfiled-groups/log/NegotiatorLog",
    "post-script/home/cms001/outcomes.dag.dagman.out",
    "post-script/home/cms001/outcomes.dag.nodes.log",
    "autumn-recovery/log/EventLog",
    "autumn-recovery/log/NegotiatorLog.20261025T020014",
    "autumn-recovery/home/cms001/flow.dag.dagman.out",
]


def cuts_of(data):
    anywhere = st.integers(0, len(data))
    near_a_line_end = anywhere.map(lambda at: max(0, data.find(b"\n", at)))
    return st.lists(
        anywhere | near_a_line_end | near_a_line_end.map(lambda at: at + 1), max_size=30
    )


def in_pieces(data, cuts, **settings):
    context, saved = context_for(data, **settings), STATE.dump_json(ParserState())
    events, offset = [], 0
    for cut in [*sorted(cuts), None]:
        parser = make_parser(context, STATE.validate_json(saved))
        parsed = parser.feed(data[offset:cut], offset, final=cut is None)
        events += parsed.events
        offset, saved = offset + parsed.consumed, STATE.dump_json(parser.state)
    return events


@pytest.mark.parametrize("name", LOGS)
@given(st.data())
def test_cut_at_any_byte(name, draws):
    data, settings = (
        (CAPTURES / name).read_bytes(),
        {"name": name, "zone": ZONES[name.split("/")[0]]},
    )
    whole = parse(data, **settings)
    assert whole
    assert in_pieces(data, draws.draw(cuts_of(data)), **settings) == whole


@pytest.mark.parametrize("name", [LOGS[0], LOGS[1], LOGS[2], LOGS[5], LOGS[6]])
@given(st.data())
def test_damage_does_not_depend_on_the_cuts_either(name, draws):
    data, settings = (
        (CAPTURES / name).read_bytes(),
        {"name": name, "zone": ZONES[name.split("/")[0]]},
    )
    junk = st.sampled_from([b"", b"\0" * 40, b"\xff\xfe", b"\n\n", b"x" * 300_000, b"\0" * 300_000])
    for _ in range(3):
        at = draws.draw(st.integers(2000, len(data)))
        data = data[:at] + draws.draw(junk) + data[at + draws.draw(st.integers(0, 200)) :]
    assert in_pieces(data, draws.draw(cuts_of(data)), **settings) == parse(data, **settings)


def test_every_single_cut_of_a_failed_pre_script():
    data = (CAPTURES / LOGS[6]).read_bytes()
    data = data[: data.index(b"Submitting HTCondor Node")]
    whole = parse(data)
    assert [e.skipped_node for e in whole if e.kind == "script_ended"] == [False, True]
    for cut in range(data.index(b"PRE Script of"), len(data)):
        assert in_pieces(data, [cut]) == whole


@pytest.mark.parametrize("name", [LOGS[0], LOGS[4], LOGS[5], LOGS[6]])
@given(st.data())
def test_loading_a_file_again_and_again_as_it_grows(tmp_path_factory, name, draws):
    data, path = (
        (CAPTURES / name).read_bytes(),
        tmp_path_factory.mktemp("log") / name.split("/")[-1],
    )
    sources, saved, ids, retracted = [Source(str(path), site())], {}, set(), set()
    cuts = sorted(draws.draw(cuts_of(data)))[:8]
    for start, end in zip([0, *cuts], [*cuts, None], strict=True):
        append(path, data[start:end])
        for batch in Follower(sources, saved, Options()).to_end():
            saved = {key: value for key, value in (saved | batch.checkpoints).items() if value}
            retracted |= {e.retracted_id for e in batch.events if isinstance(e, Retraction)}
            ids |= {event.id for event in batch.events if not isinstance(event, Retraction)}
    assert ids - retracted == {event.id for event in parse(data, name=str(path))}


def test_the_usual_wordings_give_what_the_general_reader_gives(monkeypatch):
    texts = [
        path.read_bytes()
        for path in CAPTURES.glob("*/*/**/*[lL]og")
        if b"\n...\n" in path.read_bytes()
    ]
    texts += (
        (DATA / "every-code.log").read_bytes(),
        "".join(islice(job_records(1, with_ads=True), 3000)),
    )
    quick = [parse(text) for text in texts]
    monkeypatch.setattr(job_log, "usual_fields", lambda _: None)
    assert [parse(text) for text in texts] == quick


def busy_second():
    """More events in one second than a worker's run-up sees, so its first guesses are wrong."""
    return (
        f"006 ({n % 900:03}.000.000) 2026-03-02 00:00:00 Image size of job updated: 1\n...\n"
        for n in range(9000)
    )


def with_ads():
    return islice(job_records(2, with_ads=True), 6000)


def long_dag():
    """A recorded run's lines of work, again and again on later days."""
    text = (CAPTURES / "post-script/home/bio001/cleanup.dag.dagman.out").read_text()
    cut = text.rindex("\n", 0, text.index("Submitting")) + 1
    work = text[cut : text.rindex("\n", 0, text.index("EXITING")) + 1]
    yield text[:cut]
    for year in range(27, 57):
        yield work.replace("12/25/26", f"12/25/{year}")


@pytest.mark.parametrize(
    "records",
    [
        with_ads,
        lambda: (
            record.replace(" 2026-03-02 ", " 03/02 ", 1) for record in islice(job_records(3), 5000)
        ),
        lambda: (
            record[: -9 * (n % 700 == 5) or None]
            for n, record in enumerate(islice(job_records(4), 5000))
        ),
        lambda: (daemon_line(*message) for message in islice(negotiator_messages(5), 12_000)),
        busy_second,
        long_dag,
    ],
    ids=["with 028", "yearless", "torn", "negotiator", "one second", "dagman"],
)
def test_several_cores_give_the_rows_of_one(tmp_path, logs, monkeypatch, records):
    text = "".join(records()).encode()
    (logs / "big.log").write_bytes(text)
    if is_packed := records is with_ads:
        (logs / "packed.log.gz").write_bytes(gzip.compress(text.replace(b"2026-", b"2027-"), 1))
    monkeypatch.setattr(parallel, "SEGMENT_BYTES", 100_000)
    monkeypatch.setattr(parallel, "FIRST_WARM_UP_BYTES", 20_000)
    shared = set()

    def read_most(reader, source):
        for batch in workers.read_most(reader, source):
            shared.add(reader.file.is_archive if batch.tables else None)
            yield batch

    with closing(parallel.Workers(annotators_for([]))) as workers:
        several = load(tmp_path / "several", logs, options=Options(read_most=read_most))
    assert shared >= {False, is_packed}
    assert contents(several) == contents(load(tmp_path / "one", logs))
