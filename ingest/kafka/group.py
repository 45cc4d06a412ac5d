"""Copies the offsets that have landed to a consumer group, where lag tools look for them."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, closing

from kafka import KafkaAdminClient, OffsetAndMetadata, TopicPartition
from kafka.errors import KafkaError, NoError

from poolwatch.ingest.kafka.broker import Broker
from poolwatch.ingest.kafka.errands import repeating

COMMIT_SECONDS = 1.0
# A new broker makes the group's coordinator when it is first asked for one, which takes a moment.
ATTEMPTS, PAUSE_SECONDS = 12, 0.25

Offsets = dict[TopicPartition, int]


def telling_group(broker: Broker, landed: Callable[[], Offsets]) -> AbstractContextManager[None]:
    told: Offsets = {}

    def tell(admin: KafkaAdminClient) -> None:
        nonlocal told
        if (offsets := landed()) != told:
            _commit(admin, broker.group, offsets)
            told = offsets

    return repeating(
        tell,
        lambda: closing(broker.admin()),
        COMMIT_SECONDS,
        f"events still land, but lag tools will not find the offsets in the group {broker.group}",
    )


def _commit(admin: KafkaAdminClient, group: str, offsets: Offsets) -> None:
    positions = {partition: OffsetAndMetadata(at, "", -1) for partition, at in offsets.items()}
    for attempts_left in reversed(range(ATTEMPTS)):
        try:
            for outcome in admin.alter_group_offsets(group, positions).values():
                if outcome is not NoError:
                    raise outcome
            return
        except KafkaError as error:
            if not (error.retriable and attempts_left):
                raise
        time.sleep(PAUSE_SECONDS)
