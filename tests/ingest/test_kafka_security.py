"""Logging in to a real broker, which enforces the ACLs that docs/kafka.md lists."""

import logging
import os
import re
import threading
from contextlib import closing
from importlib.util import find_spec

import pytest
from kafka import KafkaAdminClient, TopicPartition
from kafka.admin import (
    ACL,
    ACLOperation,
    ACLPermissionType,
    ACLResourcePatternType,
    ResourcePattern,
    ResourceType,
)
from kafka.errors import KafkaConnectionError, KafkaTimeoutError, RequestTimedOutError

from poolwatch.cli.shipping import broker_of
from poolwatch.ingest.kafka.broker import Retrier
from poolwatch.parsers.errors import ExplainedError
from poolwatch.settings.site import Settings
from tests.support import ANY_PORT, ROOT, count, eventually, failure, jobs, poolwatch

USER_OF = {"ship": "shipper", "consume": "consumer"}
LISTED = re.findall(
    r"(?m)^\| `(ship|consume)` \| `(\w+)` \| (?:the )?(topic|group)",
    (ROOT / "docs/kafka.md").read_text(),
)


@pytest.fixture
def admin(secure_kafka):
    with closing(KafkaAdminClient(bootstrap_servers=secure_kafka.address)) as client:
        yield client


@pytest.fixture
def allow(admin, prefix):
    def allow(*rights):
        for command, operation, kind in rights:
            name, match = (f"{prefix}.", "PREFIXED") if kind == "topic" else (prefix, "LITERAL")
            pattern = ResourcePattern(
                ResourceType[kind.upper()], name, ACLResourcePatternType[match]
            )
            user, action = f"User:{USER_OF[command]}", ACLOperation[operation.upper()]
            acl = ACL(user, "*", action, ACLPermissionType.ALLOW, pattern)
            assert admin.create_acls([acl])["failed"] == []

    return allow


@pytest.fixture
def login(secure_kafka, prefix, db, logs, tmp_path):
    """The environment of a command that logs in. A setting of None is left out."""
    (logs / "jobs.log").write_text(jobs(1))

    def login(command, **changes):
        folder = secure_kafka.log.parent
        settings = dict(
            kafka=f"127.0.0.1:{secure_kafka.secure_port}", kafka_username=USER_OF[command],
            kafka_password_file=folder / "password", kafka_ca_file=folder / "ca.pem",
            topic_prefix=prefix, kafka_partitions=1, paths=logs, state=tmp_path / "state", db=db,
        ) | changes  # fmt: skip
        return os.environ | {f"POOLWATCH_{k.upper()}": str(v) for k, v in settings.items() if v}

    return login


def test_the_listed_acls_are_enough_and_each_is_needed(db, prefix, admin, allow, login, start):
    write, create, read, read_group = LISTED
    assert "an ACL is missing" in failure("ship", "--once", env=login("ship"))
    allow(write)
    assert "we may not create it" in failure("ship", "--once", env=login("ship"))
    allow(create)
    shipper = start("ship", *ANY_PORT, env=login("ship", kafka_sasl_mechanism="PLAIN"))
    eventually(lambda: shipper.metric("poolwatch_events_total"), 1)

    allow(("consume", "Describe", "topic"))
    assert "an ACL is missing" in failure("consume", "--once", env=login("consume"))
    allow(read)
    consumer = start("consume", *ANY_PORT, env=login("consume"))
    eventually(lambda: count(db, "job_events"), 1)
    eventually(lambda: "lag tools will not find the offsets" in consumer.output)
    eventually(lambda: bool(consumer.metric("poolwatch_shipper_last_seen_timestamp_seconds")))
    consumer.stop()

    allow(read_group)
    assert poolwatch("consume", "--once", env=login("consume")).stderr == ""
    committed = admin.list_group_offsets(prefix)[prefix]
    assert committed[TopicPartition(f"{prefix}.jobs", 0)].offset == 1
    assert "warning" not in shipper.output
    assert "horse" not in shipper.output + consumer.output


def test_a_topic_that_is_missing_and_may_not_be_made_is_named(prefix, admin, allow, login):
    older = "jobs", "history", "negotiator", "dagman", "pipeline"
    topics = {f"{prefix}.{family}": {"num_partitions": 1} for family in older}
    admin.create_topics(topics, wait_for_metadata=True)
    allow(*(right for right in LISTED if right[1] != "Create"))
    assert f"{prefix}.daemons is missing" in failure("ship", "--once", env=login("ship"))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (dict(kafka_password_file=None, kafka_password="wrong-horse"), "authentication"),
        (dict(kafka_ca_file=None, kafka_tls=True), "certificate"),
        (dict(kafka_ca_file=None, kafka_sasl_mechanism="plain"), "in the clear"),
        pytest.param(
            dict(kafka_sasl_mechanism="GSSAPI"),
            "extra, kerberos",
            marks=pytest.mark.skipif(bool(find_spec("gssapi")), reason="the extra is installed"),
        ),
    ],
)
def test_a_login_that_fails_names_the_cause_and_not_the_password(login, changes, cause):
    message = failure("ship", "--once", env=login("ship", **changes))
    assert cause in message.lower()
    assert "horse" not in message


def test_a_last_try_that_the_deadline_cuts_short_does_not_hide_the_cause():
    def attempt():
        for cause in KafkaConnectionError("socket disconnected"), RequestTimedOutError("32 ms"):
            logging.getLogger("kafka.net").warning("Bootstrap connection to %s: %s", "0", cause)
        raise KafkaTimeoutError

    broker = broker_of(Settings(kafka="127.0.0.1:9092"))
    retrier = Retrier(broker, threading.Event(), may_wait=False, was_reached=False)
    with pytest.raises(ExplainedError, match="TLS and authentication"):
        retrier.call(attempt, lambda: None)
