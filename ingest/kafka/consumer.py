"""Reads Kafka's events on from the offsets that the database holds."""

import logging
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from threading import Event as Flag

from kafka import KafkaAdminClient, KafkaConsumer, TopicPartition
from kafka.consumer.fetcher import ConsumerRecord
from kafka.errors import LeaderNotAvailableError
from pydantic import TypeAdapter

from poolwatch.ingest.batch import Batch
from poolwatch.ingest.bulk import backlog
from poolwatch.ingest.bulk.workers import WorkerPool
from poolwatch.ingest.kafka import messages
from poolwatch.ingest.kafka.broker import REACHED, TIMEOUT_MS, Broker, Retrier, Topic
from poolwatch.ingest.kafka.records import NO_POOL, batch_of, name_of
from poolwatch.parsers.events import Event
from poolwatch.parsers.events.pipeline import Gap, Retraction
from poolwatch.parsers.ids import event_id

# A batch lands once it has this many events, or is this old and has caught up.
BATCH_EVENTS = 20_000
BATCH_SECONDS = 0.3
# How often the broker is asked for its topics and their first and last offsets.
METADATA_SECONDS = 1.0

log = logging.getLogger(__name__)


@dataclass
class Bookmark:
    """The next offset to read in a partition. A topic that is made again has a new id."""

    topic_id: str
    offset: int = 0
    last_sent_ms: int | None = None


_BOOKMARK = TypeAdapter(Bookmark)


class Consumer:
    def __init__(
        self,
        broker: Broker,
        checkpoints: Mapping[str, str],
        stop: Flag,
        workers: WorkerPool,
        *,
        may_wait: bool,
    ) -> None:
        self._broker, self._saved, self._workers = broker, checkpoints, workers
        was_reached = checkpoints.get(REACHED) == broker.servers
        self.retrier = Retrier(broker, stop, may_wait=may_wait, was_reached=was_reached)
        self._clients: tuple[KafkaAdminClient, KafkaConsumer] | None = None
        self._bookmarks: dict[TopicPartition, Bookmark] = {}
        self._ends: dict[TopicPartition, int] = {}
        # The offsets that the database holds.
        self.landed: dict[TopicPartition, int] = {}
        self._batch = Batch(checkpoints={REACHED: broker.servers})
        self._metadata_due = 0.0
        # The results of the fetches that workers have under way.
        self._ahead: Iterator[backlog.Fetched | None] | None = None

    def try_to_connect(self) -> None:
        """Fail now if the broker is not one to wait for."""
        if not self.retrier.would_wait:
            self.retrier.call(self._connected, self.close)

    def poll(self) -> Iterator[Batch]:
        """Yields a batch, for the caller to land with its offsets."""
        self.retrier.call(self._fetch, self.close)
        batch, self._batch = self._batch, Batch()
        if batch.checkpoints:
            yield batch
            self.landed = self._offsets()

    def to_end(self) -> Iterator[Batch]:
        yield from self.poll()
        ends = dict(self._ends)
        if not ends:
            log.warning("Kafka has no topics that start with %s.", self._broker.topic_prefix)
        while any(
            self._bookmarks[p].offset < min(end, self._ends.get(p, 0)) for p, end in ends.items()
        ):
            yield from self.poll()

    def lag(self) -> dict[TopicPartition, int]:
        return {p: max(0, end - self._bookmarks[p].offset) for p, end in list(self._ends.items())}

    def is_behind(self) -> bool:
        return any(self.lag().values())

    def close(self) -> None:
        if self._clients:
            self._clients[0].close()
            self._clients[1].close(autocommit=False, timeout_ms=1000)
        self._clients, self._metadata_due = None, 0.0

    def _offsets(self) -> dict[TopicPartition, int]:
        return {p: self._bookmarks[p].offset for p in self._ends}

    def _connected(self) -> tuple[KafkaAdminClient, KafkaConsumer]:
        if self._clients is None:
            consumer = self._broker.consumer(auto_offset_reset="earliest")
            try:
                self._clients = self._broker.admin(), consumer
            except BaseException:
                consumer.close(autocommit=False, timeout_ms=1000)
                raise
        return self._clients

    def _fetch(self) -> None:
        admin, consumer = self._connected()
        if time.monotonic() >= self._metadata_due:
            topics = self._broker.describe(admin, self._broker.event_topics)
            self._refresh_metadata(topics, consumer)
            self._metadata_due = time.monotonic() + METADATA_SECONDS
        if self._catch_up(consumer):
            return
        deadline = time.monotonic() + BATCH_SECONDS
        if not self._ends:
            time.sleep(BATCH_SECONDS)
        while self._ends and len(self._batch.events) < BATCH_EVENTS:
            fetched = consumer.poll(100, max_records=BATCH_EVENTS)
            for partition, records in fetched.items():
                self._take(partition, records)
            lag = self.lag()
            if time.monotonic() >= deadline and not any(lag[partition] for partition in fetched):
                return

    def _catch_up(self, consumer: KafkaConsumer) -> bool:
        """Let the workers fill the batch if there is a backlog. Returns whether they added any."""
        before = self._offsets()
        while not self._batch.is_full:
            if self._ahead is None:
                unread = {p: range(self._bookmarks[p].offset, end) for p, end in self._ends.items()}
                topic_ids = {p: self._bookmarks[p].topic_id for p in unread}
                fetch = partial(backlog.fetch, self._broker, topic_ids)
                self._ahead = self._workers.in_order(fetch, backlog.plan(unread))
            fetched = next(self._ahead, None)
            if not fetched or not self._carries_on(fetched.span):
                self._ahead = None
                break
            partition, _, end = fetched.span
            self._batch.extend(fetched.batch)
            self._move(partition, end, fetched.last_sent_ms)
            consumer.seek(partition, end)
        return self._offsets() != before

    def _carries_on(self, span: backlog.OffsetRange) -> bool:
        partition = span.partition
        return partition in self._ends and self._bookmarks[partition].offset == span.start

    def _refresh_metadata(self, topics: dict[str, Topic], consumer: KafkaConsumer) -> None:
        """Find new partitions, topics made again, and offsets that have expired."""
        partitions = [
            TopicPartition(name, n) for name, topic in topics.items() for n in topic.partitions
        ]
        is_reassigned = set(partitions) != consumer.assignment()
        if is_reassigned:
            consumer.assign(partitions)
        starts, ends = _bounds(consumer, partitions) if partitions else ({}, {})
        for partition in partitions:
            topic_id = topics[partition.topic].id
            if partition not in self._bookmarks:
                saved = self._saved.get(name_of(partition))
                self._bookmarks[partition] = (
                    _BOOKMARK.validate_json(saved) if saved else Bookmark(topic_id)
                )
                self._save(partition)
            bookmark = self._bookmarks[partition]
            offset = bookmark.offset
            if bookmark.topic_id != topic_id:
                self._lose(partition, starts[partition], "the topic was deleted and made again")
                bookmark.topic_id = topic_id
                self._save(partition)
                offset = -1
            elif offset > ends[partition]:
                self._lose(partition, starts[partition], "the broker lost the end of the partition")
            elif offset < starts[partition]:
                self._expire(partition, starts[partition])
            if is_reassigned or bookmark.offset != offset:
                consumer.seek(partition, bookmark.offset)
        self._ends = ends

    def _take(self, partition: TopicPartition, records: list[ConsumerRecord]) -> None:
        bookmark, first = self._bookmarks[partition], records[0].offset
        if first > bookmark.offset:
            self._expire(partition, first)
        elif first < bookmark.offset:
            # The client has reset its offset by itself. Fresh metadata will show why.
            self._metadata_due = 0.0
        self._batch.extend(batch_of(records, bookmark.topic_id))
        self._move(partition, records[-1].offset + 1, records[-1].timestamp)

    def _move(self, partition: TopicPartition, offset: int, last_sent_ms: int) -> None:
        bookmark = self._bookmarks[partition]
        bookmark.offset, bookmark.last_sent_ms = offset, last_sent_ms
        self._ends[partition] = max(self._ends[partition], offset)
        self._save(partition)

    def _expire(self, partition: TopicPartition, start: int) -> None:
        count = start - self._bookmarks[partition].offset
        self._lose(partition, start, f"{count} messages expired before they were consumed")

    def _lose(self, partition: TopicPartition, resume_at: int, reason: str) -> None:
        bookmark = self._bookmarks[partition]
        log.warning("%s: %s", name_of(partition), reason)
        sent = bookmark.last_sent_ms
        self._batch.events.append(
            Gap(
                id=event_id(f"gap {name_of(partition)} {bookmark.topic_id} {bookmark.offset}"),
                time=datetime.fromtimestamp(sent / 1000, UTC)
                if sent and 1e12 < sent < 4e12
                else None,
                ended_at=datetime.now(UTC),
                pool=NO_POOL,
                source=name_of(partition),
                source_offset=bookmark.offset,
                file_id=bookmark.topic_id,
                reason=reason,
            )
        )
        bookmark.offset, self._ahead = resume_at, None
        self._save(partition)

    def _save(self, partition: TopicPartition) -> None:
        self._batch.checkpoints[name_of(partition)] = _BOOKMARK.dump_json(
            self._bookmarks[partition]
        ).decode()


def reread(unreadable: Iterable[tuple[str, str]]) -> Batch:
    """The events in messages that an older poolwatch had to put aside."""
    events: list[Event] = []
    for unparsed_id, text in unreadable:
        with suppress(ValueError):
            event = messages.decode(text.encode())
            retraction = Retraction(
                id=event_id(f"retraction {unparsed_id}"),
                retracted_id=unparsed_id,
                pool=event.pool,
                source=event.source,
                source_offset=event.source_offset,
                file_id="",
            )
            events += event, retraction
    return Batch(events)


def _bounds(
    consumer: KafkaConsumer, partitions: list[TopicPartition]
) -> tuple[dict[TopicPartition, int], dict[TopicPartition, int]]:
    for _ in range(20):
        # kafka-python raises this for a partition that is still being made.
        with suppress(KeyError):
            starts = consumer.beginning_offsets(partitions, TIMEOUT_MS)
            return starts, consumer.end_offsets(partitions, TIMEOUT_MS)
        time.sleep(0.25)
    raise LeaderNotAvailableError
