"""Lets workers fetch a Kafka backlog in parallel, for a consumer that is far behind."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from kafka import KafkaConsumer, TopicPartition
from kafka.errors import KafkaError

from poolwatch.ingest.batch import Batch
from poolwatch.ingest.bulk.reading import packed
from poolwatch.ingest.kafka.broker import TIMEOUT_MS, Broker
from poolwatch.ingest.kafka.records import batch_of

# One worker fetches this many at a time: enough to outweigh the cost of handing the result back.
MESSAGES_PER_FETCH = 15_000
MESSAGES_PER_POLL = 5000
# A plan takes about one batch from each partition, so that none waits long for the others.
FETCHES_PER_PARTITION = 7


class OffsetRange(NamedTuple):
    partition: TopicPartition
    start: int
    end: int


class Fetched(NamedTuple):
    """The messages in `span`, which is cut short if they filled a batch."""

    span: OffsetRange
    last_sent_ms: int
    batch: Batch


def plan(unread: Mapping[TopicPartition, range]) -> list[OffsetRange]:
    """What to fetch, if a partition is far behind. Partitions take turns, to keep in step."""
    if all(len(offsets) < MESSAGES_PER_FETCH for offsets in unread.values()):
        return []
    size = MESSAGES_PER_FETCH
    turns = [
        (partition.topic, turn, OffsetRange(partition, at, min(at + size, offsets.stop)))
        for partition, offsets in unread.items()
        for turn, at in enumerate(offsets[::size][:FETCHES_PER_PARTITION])
    ]
    return [span for *_, span in sorted(turns)]


def fetch(
    broker: Broker, topic_ids: Mapping[TopicPartition, str], span: OffsetRange
) -> Fetched | None:
    """None if anything is amiss, which is then for the consumer itself to find and report."""
    with suppress(KafkaError, OSError):
        consumer = broker.consumer(auto_offset_reset="none")
        try:
            return _fetch(consumer, span, topic_ids[span.partition])
        finally:
            consumer.close(autocommit=False, timeout_ms=1000)
    return None


def _fetch(consumer: KafkaConsumer, span: OffsetRange, topic_id: str) -> Fetched | None:
    partition, offset, end = span
    consumer.assign([partition])
    consumer.seek(partition, offset)
    batch = Batch()
    while offset < end and not batch.is_full:
        wanted = min(end - offset, MESSAGES_PER_POLL)
        records = consumer.poll(TIMEOUT_MS, max_records=wanted).get(partition)
        if not records or records[-1].offset != offset + len(records) - 1:
            return None
        batch.extend(packed(batch_of(records, topic_id)))
        offset += len(records)
    return Fetched(span._replace(end=offset), records[-1].timestamp, batch)
