"""The messages, and what goes wrong with brokers. The broker is real."""

import json
import os
import socket
import subprocess
import time
from contextlib import closing
from itertools import islice

import jsonschema
import pytest
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition

from benchmarks.synthetic import job_records
from poolwatch.database.hand_over import HandOver
from poolwatch.database.opening import open_for_writing
from poolwatch.database.refresher import Refresher
from poolwatch.ingest.batch import Batch
from poolwatch.ingest.kafka import messages
from poolwatch.ingest.store.writer import Store, StoredFile
from poolwatch.parsers.errors import QueryError
from poolwatch.parsers.events.base import SCHEMA_VERSION
from poolwatch.parsers.events.pipeline import Unparsed
from poolwatch.parsers.ids import event_id
from tests.support import (
    ANY_PORT,
    CAPTURES,
    append,
    count,
    eventually,
    failure,
    jobs,
    parse,
    poolwatch,
    require,
    rows,
)
from tests.support.generated_docs import DOCS


@pytest.fixture
def ship(logs, tmp_path, topics):
    def ship(*clusters):
        append(logs / "jobs.log", jobs(*clusters))
        variables = os.environ | {"POOLWATCH_KAFKA_PARTITIONS": "1"}
        poolwatch("ship", logs, *topics, "--state", tmp_path / "state", "--once", env=variables)

    return ship


@pytest.fixture
def consume(db, topics):
    def consume():
        poolwatch("consume", *topics, "--db", db, "--once")
        return [n for (n,) in rows(db, "select cluster_id from job_events order by 1")]

    return consume


def test_the_daemons_logs_arrive_on_their_own_topic_and_without_claim_ids(
    kafka, prefix, topics, db, tmp_path
):
    state = "--state", tmp_path / "state"
    poolwatch("ship", *CAPTURES.glob("crashes/log/[MS]*[rdtw]Log*"), *topics, *state, "--once")
    poolwatch("consume", *topics, "--db", db, "--once")
    assert (count(db, "claim_failures"), count(db, "outages where crashed")) == (19 + 17, 2)
    with closing(KafkaConsumer(bootstrap_servers=kafka.address)) as consumer:
        names = messages.topics(prefix)
        partitions = [TopicPartition(t, n) for t in names for n in consumer.partitions_for_topic(t)]
        ends = consumer.end_offsets(partitions)
        assert {each.topic for each, end in ends.items() if end} == {f"{prefix}.daemons"}
        consumer.assign(partitions)
        consumer.seek_to_beginning()
        sent = [record.value for record in islice(consumer, sum(ends.values()))]
    assert {json.loads(message)["schema_version"] for message in sent} == {SCHEMA_VERSION}
    assert b"5ec2e7" not in b"".join(sent)


@pytest.fixture
def admin(kafka):
    with closing(KafkaAdminClient(bootstrap_servers=kafka.address)) as client:
        yield client


def test_kcat_reads_keyed_compressed_json_that_fits_the_schema(
    kafka, prefix, topics, tmp_path, admin
):
    require("kcat", "kcat")
    poolwatch(
        "ship", CAPTURES / "post-script", *topics, "--state", tmp_path, "--schedd", "ap1", "--once"
    )
    validator = jsonschema.Draft202012Validator(
        json.loads((DOCS / "event.schema.json").read_text())
    )
    expected_key = {
        "jobs": "default/ap1/{cluster_id}",
        "history": "default/ap1/{cluster_id}",
        "negotiator": "default",
        "dagman": "default/ap1/{dag}",
    }
    for family, key in expected_key.items():
        command = "kcat", "-b", kafka.address, "-C", "-t", f"{prefix}.{family}", "-e", "-q", "-J"
        messages = list(map(json.loads, subprocess.check_output(command).splitlines()))
        assert messages
        last_offset = {}
        for message in messages:
            event = json.loads(message["payload"])
            validator.validate(event)
            assert message["key"] == key.format(**event)
            # What is read from a DAG's own files has the offset of the line that called for it,
            # and comes some time after that.
            if event["kind"].startswith(("script_detail", "nodes_")):
                continue
            stream = message["key"], event["source"]
            assert last_offset.get(stream, -1) <= event["source_offset"]
            last_offset[stream] = event["source_offset"]
        stored = sum(
            path.stat().st_size for path in kafka.log.parent.glob(f"data/{prefix}.{family}-*/*.log")
        )
        assert stored < sum(len(message["payload"]) for message in messages) / 3
    [topic] = admin.describe_topics([f"{prefix}.jobs"])
    assert len(topic["partitions"]) == 4
    assert "retention.ms=1209600000" in kafka.log.read_text()


def test_two_schedds_with_the_same_cluster_ids_stay_apart(db, logs, tmp_path, topics, consume):
    (logs / "jobs.log").write_text(jobs(1))
    for pool, schedd in ("a", "ap1"), ("a", "ap2"), ("b", "ap1"):
        state = tmp_path / pool / schedd
        poolwatch(
            "ship", logs, *topics, "--state", state, "--pool", pool, "--schedd", schedd, "--once"
        )
    assert consume() == [1, 1, 1]
    assert rows(db, "select pool, schedd from job_events order by all") == [
        ("a", "ap1"),
        ("a", "ap2"),
        ("b", "ap1"),
    ]


def test_lag_tools_see_the_offsets_but_the_database_decides(db, kafka, prefix, ship, consume):
    ship(1, 2, 3)
    assert consume() == [1, 2, 3]
    with closing(KafkaConsumer(bootstrap_servers=kafka.address, group_id=prefix)) as observer:
        assert observer.committed(TopicPartition(f"{prefix}.jobs", 0)) == 3
    db.unlink()
    assert consume() == [1, 2, 3]


def test_unreadable_messages_are_kept_whole_and_the_partition_moves_on(
    db, kafka, prefix, ship, consume
):
    ship(1)
    good = json.loads(parse(jobs(9))[0].model_dump_json())
    newer = json.dumps(good | {"schema_version": 99, "more": "x" * 10_000})
    absurd = json.dumps(good | {"time": "9999-01-01T00:00:00Z"})
    with closing(KafkaProducer(bootstrap_servers=kafka.address)) as producer:
        for message in b"\xff not JSON", None, b"[" * 100_000, absurd.encode(), newer.encode():
            producer.send(f"{prefix}.jobs", message, key=b"x").get(30)
    ship(2)
    assert consume() == [1, 2]
    assert count(db, "unparsed") == 5
    assert rows(
        db, "select text from unparsed where reason like 'schema version 99 is newer%'"
    ) == [(newer,)]


def test_what_an_older_release_put_aside_lands_after_an_upgrade(db, ship, consume):
    kept = Unparsed(
        id=event_id("kept"), pool="", source="kafka:x/0", source_offset=0, file_id="", reason="newer",
        text=parse(jobs(9))[0].model_dump_json(),
    )  # fmt: skip
    with open_for_writing(db) as connection:
        Store(connection, Refresher(connection)).write(Batch([kept]))
    assert consume() == [9]
    assert count(db, "unparsed") == 0


def test_expired_offsets_are_a_gap(db, prefix, ship, consume, admin):
    ship(1)
    consume()
    ship(2, 3, 4)
    admin.delete_records({TopicPartition(f"{prefix}.jobs", 0): 3})
    assert consume() == [1, 4]
    assert rows(db, "select reason from gaps") == [
        ("2 messages expired before they were consumed",)
    ]


@pytest.mark.parametrize("running", [False, True])
def test_a_topic_made_again_is_a_gap_however_far_it_has_filled(
    db, prefix, topics, ship, consume, admin, start, running
):
    ship(1)
    consume()
    service = start("consume", *topics, "--db", db, *ANY_PORT) if running else None
    if service:
        eventually(lambda: service.metric("poolwatch_consumer_lag_messages"), 0)
    admin.delete_topics([f"{prefix}.jobs"])
    eventually(lambda: f"{prefix}.jobs" in admin.list_topics(), False)
    ship(2, 3, 4)
    if service:
        eventually(
            lambda: (count(db, "job_events"), service.metric("poolwatch_stored_gaps")), (4, 1)
        )
    else:
        assert consume() == [1, 2, 3, 4]
    assert rows(db, "select reason from gaps") == [("the topic was deleted and made again",)]


def test_a_second_shipper_on_one_state_is_refused(logs, tmp_path, topics, start):
    arguments = "ship", logs, *topics, "--state", tmp_path / "state"
    assert start(*arguments, *ANY_PORT).url
    assert "another `poolwatch ship` is using it" in failure(*arguments)


def test_events_land_without_a_coordinator_and_outlast_a_broker_that_is_away(
    db, logs, tmp_path, own_kafka, start
):
    # One node cannot hold three copies of the groups' offsets, so no group gets a coordinator.
    broker = own_kafka(overrides={"offsets.topic.replication.factor": 3})
    (logs / "jobs.log").write_text(jobs(1))
    shipper = start(
        "ship", logs, "--kafka", broker.address, "--state", tmp_path / "state", *ANY_PORT
    )
    consumer = start("consume", "--kafka", broker.address, "--db", db, *ANY_PORT)
    eventually(lambda: count(db, "job_events"), 1)
    eventually(lambda: "CoordinatorNotAvailable" in consumer.output)
    broker.kill()
    append(logs / "jobs.log", "".join(islice(job_records(1), 50_000)))
    for service in shipper, consumer:
        eventually(lambda service=service: service.get("/health")[0], 503)
        assert service.metric("poolwatch_broker_up") == 0
    assert shipper.metric("poolwatch_bytes_behind") > (logs / "jobs.log").stat().st_size / 3
    # Neither a stop nor a start needs the broker, and the position has not moved.
    with shipper.down(), consumer.down():
        pass
    eventually(lambda: shipper.metric("poolwatch_broker_up"), 0)
    broker.start()
    eventually(lambda: count(db, "raw_jobs"), 50_001, seconds=120)
    assert (shipper.get("/health")[0], consumer.get("/health")[0], count(db, "gaps")) == (
        200,
        200,
        0,
    )


def test_batches_that_the_broker_compressed_anew_are_read(prefix, consume, admin, kafka):
    codecs = {"jobs": "lz4", "history": "zstd", "dagman": "snappy"}
    for family, codec in codecs.items():
        options = {"num_partitions": 1, "configs": {"compression.type": codec}}
        admin.create_topics({f"{prefix}.{family}": options}, wait_for_metadata=True)
    with closing(KafkaProducer(bootstrap_servers=kafka.address)) as producer:
        for family, event in zip(codecs, parse(jobs(1, 2, 3)), strict=True):
            producer.send(f"{prefix}.{family}", messages.encode(event)).get(30)
    assert consume() == [1, 2, 3]


def test_a_replace_beside_consume_spares_what_came_meanwhile(db, topics, ship, start):
    def forget_all(*meanwhile):
        with (service := HandOver(db)).all_or_nothing():
            service.forget([StoredFile(row["file_id"]) for row in service.files()], [])
            ship(*meanwhile)
            eventually(lambda: count(db, "jobs"), 2)

    ship(1)
    assert start("consume", *topics, "--db", db, *ANY_PORT).url
    eventually(lambda: count(db, "jobs"), 1)
    with pytest.raises(QueryError, match="would be lost"):
        forget_all(2)
    assert count(db, "jobs") == 2
    forget_all()
    assert count(db, "jobs") == 0


def test_consume_knows_when_each_shipper_was_last_alive(db, logs, tmp_path, topics, start):
    seen = "poolwatch_shipper_last_seen_timestamp_seconds"
    consumer = start("consume", *topics, "--db", db, *ANY_PORT)
    assert consumer.metric(seen) is None
    began = time.time()
    # This access point is idle: it has not one event to send.
    shipper = start("ship", logs, *topics, "--state", tmp_path / "state", "--pool", "p", *ANY_PORT)
    eventually(lambda: bool(consumer.metric(seen, pool="p", host=socket.gethostname())))
    shipper.kill()
    last = consumer.metric(seen)
    assert began < last < time.time()
    with consumer.down():
        pass
    eventually(lambda: consumer.metric(seen), last)
    assert count(db, "unparsed") == 0


def test_one_state_is_for_one_set_of_topics(kafka, logs, tmp_path, ship):
    ship(1)
    flags = "--kafka", kafka.address, "--state", tmp_path / "state", "--once"
    assert "give another --state" in failure("ship", logs, *flags, "--topic-prefix", "other")
