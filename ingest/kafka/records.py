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
_VERSIONS = range(1, SCHEMA_VERSION + 1)
# The fields of each kind that can go straight into a table.
_FIELDS = {
    kind: frozenset(model.model_fields)
    for kind, model in MODELS.items()
    if family_of(model) != "pipeline"
}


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
        return _by_columns(records, topic_id)
    except (ValueError, LookupError, TypeError):
        size = sum(len(record.value or b"") for record in records)
        return Batch(events_in(records, topic_id), log_bytes=size)


def _by_columns(records: Sequence[ConsumerRecord], topic_id: str) -> Batch:
    """What a sink acts on stays an event: damage, and each log's first with a guessed year."""
    singly, rows, guessed = [], [], set()
    for record in records:
        fields = from_json(record.value or b"")
        known = _FIELDS.get(fields["kind"])
        if not (known and known.issuperset(fields) and fields["schema_version"] in _VERSIONS):
            singly.append(record)
        elif fields.get("guessed") == "year" and fields["source"] not in guessed:
            singly.append(record)
            guessed.add(fields["source"])
        else:
            rows.append(fields)
    tables = fields_to_tables(rows)
    size = sum(table.nbytes for _, table in tables)
    size += sum(len(record.value) for record in singly)
    return Batch(events_in(singly, topic_id), {}, tables, size)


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
