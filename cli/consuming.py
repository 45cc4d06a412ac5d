"""The consume command."""

from contextlib import closing, nullcontext, suppress
from functools import partial

from poolwatch.cli.shipping import broker_of
from poolwatch.cli.writing import ONE_WRITER, damaged_records, database, saved_settings
from poolwatch.database.refresher import Refresher
from poolwatch.ingest.batch import Batch
from poolwatch.ingest.bulk.workers import WorkerPool
from poolwatch.ingest.kafka.broker import Broker, Stopped
from poolwatch.ingest.kafka.consumer import Consumer, reread
from poolwatch.ingest.kafka.group import telling_group
from poolwatch.ingest.kafka.heartbeats import Listener
from poolwatch.ingest.store.writer import Store
from poolwatch.queries.statements import rows
from poolwatch.service import pipeline_metrics
from poolwatch.service.catching_up import CAUGHT_UP, noting_catch_ups
from poolwatch.service.loop import Service
from poolwatch.service.storing import storing
from poolwatch.settings.service import DEFAULT_ADDRESS
from poolwatch.settings.site import Settings


def consume(settings: Settings, *, once: bool) -> None:
    broker = broker_of(settings)
    with closing(WorkerPool()) as workers:
        _consume(settings, broker, workers, once=once)


def _consume(settings: Settings, broker: Broker, workers: WorkerPool, *, once: bool) -> None:
    service = Service()
    with database(settings, ONE_WRITER) as connection, suppress(Stopped):
        store = Store(connection, Refresher(connection))
        store.write(saved_settings(settings))
        store.write(reread(store.unreadable_messages()))
        consumer = Consumer(broker, store.checkpoints(), service.stop, workers, may_wait=not once)
        shippers = Listener(broker)
        service.checks.append(lambda: consumer.retrier.trouble)
        service.metrics += (
            partial(pipeline_metrics.of_consuming, consumer),
            partial(pipeline_metrics.of_broker, consumer.retrier),
            partial(pipeline_metrics.of_shippers, shippers),
        )
        damaged_before = damaged_records(partial(rows, connection))
        with closing(consumer), storing(settings, service, connection, store) as tally:
            consumer.try_to_connect()
            with (
                service.listening(settings.listen or (None if once else DEFAULT_ADDRESS)),
                telling_group(broker, lambda: consumer.landed),
                nullcontext() if once else shippers.listening(),
            ):
                if once:
                    service.pump(consumer.to_end, tally, None)
                else:
                    poll = noting_catch_ups(consumer.poll, consumer.is_behind, tally.sink)
                    service.pump(poll, tally, lambda: 0)
        if once:
            store.write(Batch(checkpoints={CAUGHT_UP: None}))
            tally.unparsed = max(0, damaged_records(partial(rows, connection)) - damaged_before)
            print(f"Read {broker.servers} into {settings.db}: {tally}.")
