"""A release's messages land, and its shipper's state is carried on. The broker is real."""

import json
from contextlib import closing
from datetime import datetime

from kafka import KafkaProducer

from poolwatch.api import sql
from poolwatch.ingest.kafka import messages
from poolwatch.parsers.events import FAMILIES, MODELS
from poolwatch.parsers.events.base import SCHEMA_VERSION
from tests.golden.release import without_secrets
from tests.support import append, count, poolwatch, rows

TABLES = [f"raw_{family}" for family in FAMILIES]


def test_the_json_of_each_event_is_as_released(release):
    for message in release.messages:
        assert messages.encode(messages.decode(message)).decode() == without_secrets(
            message.decode()
        )


def test_a_new_kind_or_field_comes_with_a_new_schema_version(release):
    """By that number, the release's consumer knows to put the message aside."""
    # The last message of each kind has every field.
    released = {fields["kind"]: fields for fields in map(json.loads, release.messages)}
    newest = max(fields["schema_version"] for fields in released.values())
    is_same = all(
        released.get(kind, {}).keys() == model.model_fields.keys() for kind, model in MODELS.items()
    )
    assert is_same or newest < SCHEMA_VERSION


def test_messages_land_with_every_field(release, db, kafka, prefix, topics):
    with closing(KafkaProducer(bootstrap_servers=kafka.address)) as producer:
        for message in release.messages:
            # A message's kind chooses its table, whatever its topic.
            producer.send(f"{prefix}.jobs", message, key=b"one partition")
        producer.flush()
    poolwatch("consume", *topics, "--db", db, "--once")
    # No view shows every field, so this looks in the tables.
    stored = {
        (str(row["id"]), row.get("origin")): row
        for table in TABLES
        for row in sql(f"from {table}", db=db).to_pylist()
    }
    sent = {}
    for message in release.messages:
        fields = json.loads(without_secrets(message.decode()))
        sent.setdefault((fields["id"], fields.get("origin")), fields)
    assert stored.keys() == sent.keys()
    for key, fields in sent.items():
        del fields["schema_version"]
        assert {name: as_sent(name, stored[key][name]) for name in fields} == fields


def as_sent(name, value):
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%dT%H:%M:%SZ}"
    if name == "attributes":
        return json.loads(value)
    return value if isinstance(value, int | float) else str(value)


def test_a_shipper_sends_only_what_is_new(release, db, logs, kafka, tmp_path):
    topics = "--kafka", kafka.address, "--topic-prefix", f"golden-{release.version}"
    state = release.unpack("shipper", tmp_path)
    # The last record once more. Only the saved state of the parser gives it an id of its own.
    log = logs / "starvation/home/bio001/jobs.log"
    append(log, log.read_text().split("...\n")[-2] + "...\n")
    poolwatch("ship", "--config", logs / "pool.toml", *topics, "--state", state, "--once")
    poolwatch("consume", *topics, "--db", db, "--once")
    [(new_id, source)] = rows(db, "select id::varchar, source from events")
    assert source == str(log)
    assert new_id not in release.read("ids")["user_log"]
    assert (count(db, "unparsed"), count(db, "gaps")) == (0, 0)
