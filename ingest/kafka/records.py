"""What a consumer makes of Kafka's records."""

from collections.abc import Sequence

from kafka import TopicPartition
from kafka.consumer.fetcher import ConsumerRecord
from pydantic_core import from_json

from poolwatch.ingest.batch import Batch
from poolwatch.ingest.bulk.tables import fields_to_tables
from poolwatch.ingest.kafka import messages
from poolwatch.parsers.events import MODELS, Event, family_of
from poolwatch.parsers.events.base import SCHEMA_VERSION
from poolwatch.parsers.events.pipeline import Unparsed
from poolwatch.parsers.ids import event_id

# Stands for the pool of a message whose own cannot be known.
NO_POOL = ""
_LOG_KINDS = {kind for kind, model in MODELS.items() if family_of(model) != "pipeline"}


def name_of(partition: TopicPartition | ConsumerRecord) -> str:
    return f"kafka:{partition.topic}/{partition.partition}"


def events_in(records: Sequence[ConsumerRecord], topic_id: str) -> list[Event]:
    events: list[Event] = []
    for record in records:
        try:
            events.append(messages.decode(record.value or b""))
        except ValueError as error:
            events.append(_unreadable(record, topic_id, str(error)))
    return events


def batch_of(records: Sequence[ConsumerRecord], topic_id: str) -> Batch:
    """The same, but as tables if all are valid, which is quicker."""
    try:
        return _by_columns([record.value or b"" for record in records])
    except (ValueError, LookupError, TypeError):
        size = sum(len(record.value or b"") for record in records)
        return Batch(events_in(records, topic_id), log_bytes=size)


def _by_columns(values: list[bytes]) -> Batch:
    """What a sink acts on stays an event: damage, and each log's first with a guessed year."""
    events, rows, guessed = [], [], set()
    for value in values:
        fields = from_json(value)
        if fields["schema_version"] != SCHEMA_VERSION or fields["kind"] not in _LOG_KINDS:
            events.append(messages.decode(value))
        elif fields.get("guessed") == "year" and fields["source"] not in guessed:
            events.append(messages.decode(value))
            guessed.add(fields["source"])
        else:
            rows.append(fields)
    tables = fields_to_tables(rows)
    return Batch(events, {}, tables, sum(table.nbytes for _, table in tables))


def _unreadable(record: ConsumerRecord, topic_id: str, reason: str) -> Unparsed:
    return Unparsed(
        id=event_id(f"message {name_of(record)} {topic_id} {record.offset}"),
        pool=NO_POOL,
        source=name_of(record),
        source_offset=record.offset,
        file_id=topic_id,
        reason=reason,
        text=(record.value or b"").decode(errors="replace"),
    )
