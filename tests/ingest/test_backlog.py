"""The workers of `consume` give what its own loop gives. The broker is real."""

import json
import re
from contextlib import closing
from itertools import islice
from threading import Event as Flag
from types import SimpleNamespace

import pytest
from kafka import KafkaConsumer, KafkaProducer, TopicPartition
from kafka.partitioner import murmur2

from benchmarks.synthetic import job_records
from poolwatch.cli.shipping import broker_of
from poolwatch.database.opening import open_for_writing
from poolwatch.database.refresher import Refresher
from poolwatch.ingest import batch
from poolwatch.ingest.bulk import backlog
from poolwatch.ingest.bulk.workers import WorkerPool
from poolwatch.ingest.kafka import messages, records
from poolwatch.ingest.kafka.consumer import Consumer
from poolwatch.ingest.store.writer import Store
from poolwatch.parsers.events.base import SCHEMA_VERSION
from poolwatch.settings.site import Settings
from tests.support import CAPTURES, contents, count, jobs, load, parse, poolwatch, rows

GOOD = json.loads(messages.encode(parse(jobs(9))[0]))


@pytest.mark.parametrize(
    "message",
    [
        b"",
        b"[1]",
        b"\xff",
        b"null",
        b"%b,%b" % ((json.dumps(GOOD).encode(),) * 2),
        *(
            json.dumps(GOOD | change).encode()
            for change in (
                {"schema_version": SCHEMA_VERSION + 1},
                {"novel": "field"},
                {"kind": "novel"},
                {"kind": []},
                {"id": "not an id"},
                {"pool": None},
                {"pool": 1},
                {"cluster_id": 2**60},
                {"time": "2026-03-02T09:00:00"},
                {"time": "9999-01-01T00:00:00Z"},
                {"origin": "rumour"},
                {"attributes": [1]},
            )
        ),
    ],
)
def test_a_fetch_puts_aside_only_what_is_no_event(message):
    fetched = [
        SimpleNamespace(topic="jobs", partition=0, offset=offset, value=value)
        for offset, value in enumerate([json.dumps(GOOD).encode(), message])
    ]
    good, aside = records.batch_of(fetched, "id").events
    assert (good.kind, aside.kind) == ("job_submitted", "unparsed")
    assert records.batch_of(fetched[:1], "id").events == [good]
    with pytest.raises(ValueError, match=re.escape(aside.reason)):
        messages.decode(message)


def consume(db, broker):
    """Returns how many rows the workers made."""
    made = 0
    with closing(WorkerPool()) as workers, open_for_writing(db) as connection:
        store = Store(connection, Refresher(connection))
        with closing(Consumer(broker, {}, Flag(), workers, may_wait=False)) as consumer:
            for each in consumer.to_end():
                store.write(each)
                made += sum(len(table) for _, table in each.tables)
    return made


def test_a_backlog_gives_the_rows_and_offsets_of_the_plain_way(
    kafka, prefix, topics, logs, tmp_path, monkeypatch
):
    plain, quick = load(tmp_path / "plain", logs), load(tmp_path / "quick", logs)
    text = "".join(islice(job_records(1, with_ads=True), 2000))
    (logs / "big.log").write_text(text + jobs(1)[:-20] + jobs(2))
    (logs / "yearless.log").write_text(jobs(3, 4).replace("2026-03-02", "03/02"))
    state = "--state", tmp_path / "state"
    poolwatch("ship", logs, CAPTURES / "post-script", *topics, *state, "--once")
    with closing(KafkaProducer(bootstrap_servers=kafka.address)) as producer:
        producer.send(f"{prefix}.negotiator", b"not JSON", key=b"default").get(30)
    broker = broker_of(Settings(kafka=kafka.address, topic_prefix=prefix))

    assert consume(plain, broker) == 0
    monkeypatch.setattr(backlog, "MESSAGES_PER_FETCH", 200)
    monkeypatch.setattr(batch, "FULL_ROWS", 1000)
    assert consume(quick, broker) > 2000
    assert contents(quick) == contents(plain)
    assert count(quick, "unparsed") == 2
    offsets = "from checkpoints order by key"
    assert rows(quick, offsets) == rows(plain, offsets)

    # Our partitioner agrees with that of other clients.
    with closing(KafkaConsumer(bootstrap_servers=kafka.address)) as reader:
        reader.assign([TopicPartition(f"{prefix}.jobs", 3)])
        reader.seek_to_beginning()
        assert {(murmur2(m.key) & 0x7FFFFFFF) % 4 for m in islice(reader, 200)} == {3}
