"""A worker's way through a stretch of a partition, for a consumer that is far behind."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from kafka import KafkaConsumer, TopicPartition
from kafka.errors import KafkaError

from poolwatch.ingest.batch import Batch
from poolwatch.ingest.kafka.broker import TIMEOUT_MS, Broker
from poolwatch.ingest.kafka.records import batch_of

# Seven fill a batch.
STRETCH_MESSAGES = 15_000
POLL_MESSAGES = 5000
# Then the consumer looks around again, so that no partition waits long for the others.
STRETCHES_A_PARTITION = 7


class Stretch(NamedTuple):
    partition: TopicPartition
    start: int
    end: int


class Fetched(NamedTuple):
    """The messages of a stretch, or of its first part."""

    stretch: Stretch
    last_sent_ms: int
    batch: Batch


def stretches(unread: Mapping[TopicPartition, range]) -> list[Stretch]:
    """Empty unless a partition is far behind. A topic's partitions take turns, to keep in step."""
    if all(len(offsets) < STRETCH_MESSAGES for offsets in unread.values()):
        return []
    turns = [
        (partition.topic, turn, Stretch(partition, at, min(at + STRETCH_MESSAGES, offsets.stop)))
        for partition, offsets in unread.items()
        for turn, at in enumerate(offsets[::STRETCH_MESSAGES][:STRETCHES_A_PARTITION])
    ]
    return [stretch for *_, stretch in sorted(turns)]


def fetch(
    broker: Broker, topic_ids: Mapping[TopicPartition, str], stretch: Stretch
) -> Fetched | None:
    """None if anything is amiss, which is then for the consumer itself to find and report."""
    with suppress(KafkaError, OSError):
        consumer = broker.consumer(auto_offset_reset="none")
        try:
            return _fetch(consumer, stretch, topic_ids[stretch.partition])
        finally:
            consumer.close(autocommit=False, timeout_ms=1000)
    return None


def _fetch(consumer: KafkaConsumer, stretch: Stretch, topic_id: str) -> Fetched | None:
    partition, offset, end = stretch
    consumer.assign([partition])
    consumer.seek(partition, offset)
    batch = Batch()
    while offset < end and not batch.is_full:
        wanted = min(end - offset, POLL_MESSAGES)
        records = consumer.poll(TIMEOUT_MS, max_records=wanted).get(partition)
        if not records or records[-1].offset != offset + len(records) - 1:
            return None
        batch.extend(batch_of(records, topic_id))
        offset += len(records)
    return Fetched(stretch._replace(end=offset), records[-1].timestamp, batch)
