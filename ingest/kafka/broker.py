"""How to reach Kafka, and the topics there."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event as Flag
from typing import Any, NamedTuple, TypeVar

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka.errors import (
    AuthorizationError,
    KafkaConnectionError,
    KafkaError,
    KafkaTimeoutError,
    PolicyViolationError,
    RequestTimedOutError,
    TopicAlreadyExistsError,
    TopicAuthorizationFailedError,
)

from poolwatch.ingest.kafka import messages
from poolwatch.parsers.errors import ExplainedError

TIMEOUT_MS = 5000
RETRY_SECONDS = 1.0
# The checkpoint that names the broker last reached.
REACHED = "kafka"

log = logging.getLogger(__name__)
T = TypeVar("T")


class Stopped(Exception):
    """The service was told to stop while it waited for the broker."""


class Topic(NamedTuple):
    id: str
    partitions: list[int]


@dataclass(frozen=True)
class Broker:
    servers: str
    topic_prefix: str
    partitions: int
    retention_days: float
    group: str
    tls: bool
    ca_file: Path | None
    cert_file: Path | None
    key_file: Path | None
    # None without SASL.
    sasl_mechanism: str | None
    kerberos_service: str
    username: str | None
    password: str | None = field(repr=False)

    @property
    def event_topics(self) -> list[str]:
        return messages.topics(self.topic_prefix)

    def client_options(self) -> dict[str, Any]:
        options: dict[str, Any] = {
            "bootstrap_servers": self.servers.split(","),
            "client_id": "poolwatch",
            "bootstrap_timeout_ms": TIMEOUT_MS,
            "request_timeout_ms": TIMEOUT_MS,
            "reconnect_backoff_max_ms": 1000,
            "security_protocol": ("SASL_" if self.sasl_mechanism else "")
            + ("SSL" if self.tls else "PLAINTEXT"),
        }
        files = {
            "ssl_cafile": self.ca_file,
            "ssl_certfile": self.cert_file,
            "ssl_keyfile": self.key_file,
        }
        options |= {name: str(path) for name, path in files.items() if path}
        if self.sasl_mechanism:
            options["sasl_mechanism"] = self.sasl_mechanism
            options["sasl_plain_username"] = self.username
            options["sasl_plain_password"] = self.password
            options["sasl_kerberos_service_name"] = self.kerberos_service
        return options

    def admin(self) -> KafkaAdminClient:
        return KafkaAdminClient(**self.client_options())

    def producer(self, **options: Any) -> KafkaProducer:
        return KafkaProducer(
            **self.client_options(),
            **options,
            max_block_ms=TIMEOUT_MS,
            allow_auto_create_topics=False,
            metrics_enabled=False,
        )

    def consumer(self, **options: Any) -> KafkaConsumer:
        """It has no group: with one, it would fetch nothing while the coordinator is away."""
        return KafkaConsumer(
            **self.client_options(),
            **options,
            enable_auto_commit=False,
            allow_auto_create_topics=False,
            fetch_max_wait_ms=200,
            max_partition_fetch_bytes=256 * 1024,
            metrics_enabled=False,
        )

    def describe(self, admin: KafkaAdminClient, names: list[str]) -> dict[str, Topic]:
        """Those of the topics that exist."""
        found = {}
        for topic in admin.describe_topics(names):
            if topic["error_code"] == TopicAuthorizationFailedError.errno:
                raise TopicAuthorizationFailedError(topic["name"])
            if not topic["error_code"]:
                partitions = [partition["partition_index"] for partition in topic["partitions"]]
                found[topic["name"]] = Topic(str(topic["topic_id"]), partitions)
        return found

    def create_event_topics(self, admin: KafkaAdminClient) -> None:
        existing = self.describe(admin, self.event_topics)
        for name in self.event_topics:
            if name not in existing:
                self.create_topic(admin, name, self.partitions, {})

    def create_topic(
        self, admin: KafkaAdminClient, name: str, partitions: int, settings: Mapping[str, str]
    ) -> None:
        configs = {"retention.ms": str(round(self.retention_days * 86_400_000)), **settings}
        try:
            options = {"num_partitions": partitions, "configs": configs}
            admin.create_topics({name: options}, wait_for_metadata=True)
        except TopicAlreadyExistsError:
            return
        except (TopicAuthorizationFailedError, PolicyViolationError):
            raise ExplainedError(f"the topic {name} is missing, and we may not create it") from None


class _ClearestCause(logging.Handler):
    """The client reports every failure to connect as a time-out, and only logs the real cause."""

    cause: Exception | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if str(record.msg).startswith("Bootstrap connection to"):
            causes = (self.cause, *(record.args or ()))
            errors = (cause for cause in causes if isinstance(cause, Exception))
            self.cause = min(errors, key=_vagueness, default=None)


def _vagueness(error: Exception) -> int:
    """A refused login is followed by a closed socket, and the deadline cuts the last try short."""
    if isinstance(error, KafkaTimeoutError | RequestTimedOutError):
        return 2
    return 1 if isinstance(error, KafkaConnectionError) else 0


class Retrier:
    """Waits out a broker that is away, unless it has never answered or the caller cannot wait."""

    def __init__(self, broker: Broker, stop: Flag, *, may_wait: bool, was_reached: bool) -> None:
        self._broker, self._stop = broker, stop
        self._may_wait, self._was_reached = may_wait, was_reached
        # Why the broker cannot be used at present.
        self.trouble: str | None = None
        self._clearest = _ClearestCause()
        logging.getLogger("kafka.net").addHandler(self._clearest)

    @property
    def would_wait(self) -> bool:
        return self._may_wait and self._was_reached

    def call(self, attempt: Callable[[], T], after_failure: Callable[[], None]) -> T:
        while True:
            self._clearest.cause = None
            try:
                result = attempt()
            except (KafkaError, OSError) as error:
                after_failure()
                self._wait(self._clearest.cause or error)
            else:
                if self.trouble:
                    log.info("Kafka at %s is back", self._broker.servers)
                self.trouble, self._was_reached = None, True
                return result

    def _wait(self, error: Exception) -> None:
        trouble = (
            f"cannot use the Kafka broker at {self._broker.servers}: {' '.join(str(error).split())}"
        )
        if isinstance(error, AuthorizationError):
            trouble += " (an ACL is missing: see docs/kafka.md)"
        elif "socket disconnected" in trouble:
            trouble += " (if it is up, check the settings for TLS and authentication)"
        if not self.would_wait:
            raise ExplainedError(trouble) from None
        if not self.trouble:
            log.warning("%s; waiting for it", trouble)
        self.trouble = trouble
        if self._stop.wait(RETRY_SECONDS):
            raise Stopped
