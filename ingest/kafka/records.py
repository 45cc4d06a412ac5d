"""What a consumer makes of Kafka's records."""

from collections.abc import Sequence

from kafka import TopicPartition
from kafka.consumer.fetcher import ConsumerRecord

from poolwatch.ingest.batch import Batch
from poolwatch.ingest.kafka import messages
from poolwatch.parsers.events import Event
from poolwatch.parsers.events.pipeline import Unparsed
from poolwatch.parsers.ids import event_id
from poolwatch.parsers.secrets import cleaned_json

# Stands for the pool of a message whose own cannot be known.
NO_POOL = ""


def name_of(partition: TopicPartition | ConsumerRecord) -> str:
    return f"kafka:{partition.topic}/{partition.partition}"


def batch_of(records: Sequence[ConsumerRecord], topic_id: str) -> Batch:
    values = [record.value or b"" for record in records]
    try:
        events = messages.decode_all(values)
    except ValueError:
        events = _one_by_one(records, topic_id)
    return Batch(events, log_bytes=sum(map(len, values)))


def _one_by_one(records: Sequence[ConsumerRecord], topic_id: str) -> list[Event]:
    events: list[Event] = []
    for record in records:
        try:
            events.append(messages.decode(record.value or b""))
        except ValueError as error:
            events.append(_unreadable(record, topic_id, str(error)))
    return events


def _unreadable(record: ConsumerRecord, topic_id: str, reason: str) -> Unparsed:
    return Unparsed(
        id=event_id(f"message {name_of(record)} {topic_id} {record.offset}"),
        pool=NO_POOL,
        source=name_of(record),
        source_offset=record.offset,
        file_id=topic_id,
        reason=reason,
        text=cleaned_json((record.value or b"").decode(errors="replace")),
    )
