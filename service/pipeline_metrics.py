"""The metrics about poolwatch itself."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from poolwatch.answers.wording import LABEL_LENGTH
from poolwatch.ingest.follow.follower import Follower
from poolwatch.ingest.follow.log_file import printable
from poolwatch.parsers.core.context import dag_of
from poolwatch.service.tally import Tally

if TYPE_CHECKING:
    from poolwatch.ingest.kafka.broker import Retrier
    from poolwatch.ingest.kafka.consumer import Consumer
    from poolwatch.ingest.kafka.heartbeats import Listener

MAX_NAMED_DAGS = 50


def of_writing(tally: Tally) -> Iterator[Metric]:
    events = CounterMetricFamily(
        "poolwatch_events", "Events passed on, repeats included.", labels=["family"]
    )
    for family, count in tally.events.items():
        events.add_metric([family], count)
    yield events
    yield CounterMetricFamily("poolwatch_unparsed_records", "Damaged records met.", tally.unparsed)
    yield CounterMetricFamily("poolwatch_gaps", "Losses noticed while reading.", tally.gaps)
    yield GaugeMetricFamily(
        "poolwatch_last_write_timestamp_seconds",
        "When the database or the broker last took a batch; 0 before the first.",
        tally.written_at,
    )


def of_following(follower: Follower) -> Iterator[Metric]:
    behind = GaugeMetricFamily(
        "poolwatch_bytes_behind", "Written and not yet read.", labels=["source"]
    )
    for source, size in follower.bytes_behind().items():
        behind.add_metric([printable(source)], size)
    yield behind
    counts = follower.counts
    yield CounterMetricFamily(
        "poolwatch_ignored_lines", "Daemon chatter of no use to us.", counts["chatter"]
    )
    yield CounterMetricFamily(
        "poolwatch_file_rewrites", "Files found emptied or overwritten.", counts["rewrites"]
    )
    yield GaugeMetricFamily("poolwatch_files", "Files being followed.", len(follower.positions()))
    yield GaugeMetricFamily(
        "poolwatch_unreadable_files",
        "Files and folders that cannot be read.",
        len(follower.scanner.unreadable),
    )
    yield GaugeMetricFamily(
        "poolwatch_files_missing",
        "Files that left their path and may yet turn up.",
        len(follower.tracked.lost),
    )
    unreadable = follower.dags.unreadable()
    yield GaugeMetricFamily(
        "poolwatch_unreadable_dags",
        "DAGs that the EventLog names and we cannot read.",
        len(unreadable),
    )
    labels = ["pool", "schedd", "owner", "dag"]
    named = GaugeMetricFamily(
        "poolwatch_unreadable_dag", "1 for each of the first of them.", labels=labels
    )
    for names in dict.fromkeys(
        (
            site.pool,
            site.schedd,
            (watch.owner or "")[:LABEL_LENGTH],
            dag_of(watch.nodes_log)[-LABEL_LENGTH:],
        )
        for site, watch in unreadable[:MAX_NAMED_DAGS]
    ):
        named.add_metric(names, 1)
    yield named


def of_broker(retrier: "Retrier") -> Iterator[Metric]:
    yield GaugeMetricFamily(
        "poolwatch_broker_up", "0 while waiting for Kafka.", not retrier.trouble
    )


def of_consuming(consumer: "Consumer") -> Iterator[Metric]:
    lag = GaugeMetricFamily(
        "poolwatch_consumer_lag_messages", "Sent and not yet read.", labels=["topic"]
    )
    by_topic: Counter[str] = Counter()
    for partition, count in consumer.lag().items():
        by_topic[partition.topic] += count
    for topic, count in by_topic.items():
        lag.add_metric([topic], count)
    yield lag


def of_shippers(listener: "Listener") -> Iterator[Metric]:
    seen = GaugeMetricFamily(
        "poolwatch_shipper_last_seen_timestamp_seconds",
        "When the shipper last said, through Kafka, that it is alive.",
        labels=["pool", "host"],
    )
    for beat, at in listener.heard.items():
        seen.add_metric([beat.pool, beat.host], at)
    yield seen


def of_database(losses: Mapping[str, int]) -> Iterator[Metric]:
    """Unlike the counters, these survive a restart and cover every shipper."""
    for view, count in losses.items():
        yield GaugeMetricFamily(f"poolwatch_stored_{view}", f"Rows in the view {view}.", count)


def of_pages(web_url: str | None) -> Iterator[Metric]:
    info = GaugeMetricFamily(
        "poolwatch_web_info", "1, with the setting web_url for links to the pages.", labels=("url",)
    )
    if web_url:
        info.add_metric((web_url,), 1)
    yield info
