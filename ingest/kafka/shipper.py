"""The sink that sends events to Kafka."""

from contextlib import closing, suppress
from functools import lru_cache, partial
from threading import Event as Flag
from typing import Any

from kafka import KafkaProducer
from kafka.errors import KafkaError
from kafka.partitioner import DefaultPartitioner, murmur2

from poolwatch.ingest.batch import Batch
from poolwatch.ingest.kafka import messages
from poolwatch.ingest.kafka.broker import REACHED, TIMEOUT_MS, Broker, Retrier
from poolwatch.ingest.kafka.shipper_state import ShipperState
from poolwatch.parsers.errors import ExplainedError
from poolwatch.parsers.events import Event

DELIVERY_MS = 2 * TIMEOUT_MS
_TOPICS = "topic_prefix"


class _Partitioner(DefaultPartitioner):  # type: ignore[misc]
    """Chooses as the default does, without hashing each key anew in Python."""

    _hash = staticmethod(lru_cache(4096)(murmur2))

    def partition(self, topic: str, key: bytes, *rest: Any) -> int:
        partitions: list[int] = sorted(rest[-1].partitions_for_topic(topic))
        return partitions[int(self._hash(key) & 0x7FFFFFFF) % len(partitions)]


class Shipper:
    def __init__(self, broker: Broker, state: ShipperState, stop: Flag, *, may_wait: bool) -> None:
        self._broker, self._state = broker, state
        sent_to = state.checkpoints().get(_TOPICS, broker.topic_prefix)
        if sent_to != broker.topic_prefix:
            raise ExplainedError(
                f"{state.path} records what was sent to the topics {sent_to}.*;"
                " give another --state folder for other topics"
            )
        self._producer: KafkaProducer | None = None
        was_reached = state.checkpoints().get(REACHED) == broker.servers
        self.retrier = Retrier(broker, stop, may_wait=may_wait, was_reached=was_reached)

    def connect(self) -> None:
        self.retrier.call(self._connected, self.close)
        self._state.save({REACHED: self._broker.servers, _TOPICS: self._broker.topic_prefix})

    def write(self, batch: Batch) -> None:
        """1. Send, until the broker has acknowledged every event. 2. Save the positions.

        Whatever is sent twice on the way has the same ids, and the consumer drops it.
        """
        if batch.events:
            self.retrier.call(partial(self._send, batch.events), self.close)
        self._state.save(batch.checkpoints)

    def close(self) -> None:
        if self._producer:
            with suppress(KafkaError):
                self._producer.close(timeout=1)
        self._producer = None

    def _connected(self) -> KafkaProducer:
        if self._producer is None:
            with closing(self._broker.admin()) as admin:
                self._broker.create_event_topics(admin)
            self._producer = self._broker.producer(
                # The one codec that every consumer has.
                compression_type="gzip",
                batch_size=256 * 1024,
                partitioner=_Partitioner(),
                linger_ms=200,
                max_request_size=8 * 1024 * 1024,
                delivery_timeout_ms=DELIVERY_MS,
            )
        return self._producer

    def _send(self, events: list[Event]) -> None:
        producer, prefix = self._connected(), self._broker.topic_prefix
        receipts = [
            producer.send(
                messages.topic(prefix, type(event)), messages.encode(event), messages.key(event)
            )
            for event in events
        ]
        producer.flush(timeout=DELIVERY_MS / 1000)
        for receipt in receipts:
            if not receipt.succeeded():
                receipt.get(timeout=1)
