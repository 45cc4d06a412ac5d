"""How a shipper says that it is alive, so that an idle access point differs from a dead one.

Heartbeats are no events. They have a topic of their own, which is also their only store.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from poolwatch.ingest.kafka.broker import TIMEOUT_MS, Broker
from poolwatch.ingest.kafka.errands import repeating

BEAT_SECONDS = 60.0
LISTEN_SECONDS = 2.0
TOPIC_SETTINGS = {
    # Only each shipper's latest is needed, and a retired shipper's goes when it expires.
    "cleanup.policy": "compact,delete",
    "segment.ms": str(3_600_000),
    # The broker stamps them, so a shipper's wrong clock does no harm.
    "message.timestamp.type": "LogAppendTime",
}


class Heartbeat(BaseModel):
    """The shipper on `host` is following logs of `pool`."""

    model_config = ConfigDict(frozen=True)

    pool: str = Field(max_length=200)
    host: str = Field(max_length=255)


def topic_of(broker: Broker) -> str:
    return f"{broker.topic_prefix}.heartbeats"


def beating(
    broker: Broker, beats: Iterable[Heartbeat], trouble: Callable[[], str | None]
) -> AbstractContextManager[None]:
    """A shipper that is in trouble keeps silent, since its events do not arrive either."""
    topic, texts = topic_of(broker), [beat.model_dump_json().encode() for beat in beats]

    @contextmanager
    def connect() -> Iterator[KafkaProducer]:
        with closing(broker.admin()) as admin:
            if not broker.describe(admin, [topic]):
                broker.create_topic(admin, topic, 1, TOPIC_SETTINGS)
        producer = broker.producer()
        try:
            yield producer
        finally:
            producer.close(timeout=1)

    def send(producer: KafkaProducer) -> None:
        for text in () if trouble() else texts:
            producer.send(topic, text, key=text, partition=0).get(TIMEOUT_MS / 1000)

    return repeating(
        send, connect, BEAT_SECONDS, "`consume` cannot be told that this shipper is alive"
    )


class Listener:
    def __init__(self, broker: Broker) -> None:
        self._broker = broker
        self._partition = TopicPartition(topic_of(broker), 0)
        # When each heartbeat was last sent.
        self.heard: dict[Heartbeat, float] = {}

    def listening(self) -> AbstractContextManager[None]:
        return repeating(
            self._listen, self._connect, LISTEN_SECONDS, "a shipper that dies will go unnoticed"
        )

    @contextmanager
    def _connect(self) -> Iterator[tuple[KafkaAdminClient, KafkaConsumer]]:
        with (
            closing(self._broker.admin()) as admin,
            closing(self._broker.consumer(auto_offset_reset="earliest")) as consumer,
        ):
            yield admin, consumer

    def _listen(self, clients: tuple[KafkaAdminClient, KafkaConsumer]) -> None:
        admin, consumer = clients
        if not self._broker.describe(admin, [self._partition.topic]):
            # No shipper has made the topic yet, or it was deleted to forget those it named.
            consumer.unsubscribe()
            self.heard = {}
            return
        if not consumer.assignment():
            consumer.assign([self._partition])
        heard = dict(self.heard)
        while records := consumer.poll(300).get(self._partition):
            for record in records:
                with suppress(ValidationError):
                    beat = Heartbeat.model_validate_json(record.value or b"")
                    heard[beat] = min(record.timestamp / 1000, time.time())
        expired = time.time() - self._broker.retention_days * 86_400
        self.heard = {beat: at for beat, at in heard.items() if at > expired}
