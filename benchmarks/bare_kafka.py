"""Bare kafka-python loops that only move messages, with the client settings that poolwatch has.

`produce ADDRESS TOPIC FILE` sends a file's lines, each a key, a tab and a message.
`consume ADDRESS TOPIC COUNT` fetches messages and drops them.
"""

import sys
from contextlib import closing

from kafka import KafkaConsumer, KafkaProducer, TopicPartition


def produce(address: str, topic: str, path: str) -> None:
    producer = KafkaProducer(
        bootstrap_servers=address,
        acks="all",
        compression_type="gzip",
        batch_size=256 * 1024,
        linger_ms=200,
        max_request_size=8 * 1024 * 1024,
        metrics_enabled=False,
    )
    with closing(producer), open(path, "rb") as lines:
        for line in lines:
            key, _, message = line[:-1].partition(b"\t")
            producer.send(topic, message, key)
        producer.flush()


def consume(address: str, topic: str, count: str) -> None:
    consumer = KafkaConsumer(
        bootstrap_servers=address,
        auto_offset_reset="earliest",
        fetch_max_wait_ms=200,
        max_partition_fetch_bytes=256 * 1024,
        metrics_enabled=False,
    )
    with closing(consumer):
        consumer.assign([TopicPartition(topic, n) for n in consumer.partitions_for_topic(topic)])
        left = int(count)
        while left > 0:
            left -= sum(map(len, consumer.poll(100, max_records=20_000).values()))


if __name__ == "__main__":
    {"produce": produce, "consume": consume}[sys.argv[1]](*sys.argv[2:])
