"""What a service that holds the database does: it stores events, answers SQL and archives."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain

import duckdb
from prometheus_client.core import Metric

from poolwatch.database.opening import beside, one_line
from poolwatch.database.read_only import reading
from poolwatch.database.requests import Answerer
from poolwatch.ingest.batch import Batch
from poolwatch.ingest.store.writer import Store
from poolwatch.queries.metrics.collector import PoolCollector
from poolwatch.queries.statements import rows
from poolwatch.service import pipeline_metrics
from poolwatch.service.catching_up import CAUGHT_UP
from poolwatch.service.loop import Service
from poolwatch.service.paging_metrics import PagingThresholds
from poolwatch.service.query_server import QueryServer
from poolwatch.service.retention import Retention
from poolwatch.service.settings import StoreSettings
from poolwatch.service.tally import Tally


@contextmanager
def storing(
    settings: StoreSettings,
    service: Service,
    connection: duckdb.DuckDBPyConnection,
    store: Store,
    schedds: Sequence[tuple[str, str]] = (),
) -> Iterator[Tally]:
    """Answer SQL and add the pool's metrics. Yields the sink to write through."""
    if CAUGHT_UP not in store.checkpoints():
        store.write(Batch(checkpoints={CAUGHT_UP: "0"}))
    # Other threads take their sessions from this one, never from the writer's.
    readers = connection.cursor()
    answerer = Answerer(readers, beside(settings.db, ".backup"), schedds, settings.query_rows)
    paging = PagingThresholds(settings.paging)

    def read(half: Callable[[PoolCollector], list[Metric]]) -> list[Metric]:
        with reading(readers, settings.for_views) as session:
            return half(PoolCollector(session, schedds=schedds))

    def from_database() -> list[Metric]:
        try:
            # Most of a scrape goes on planning its queries, which takes one core each.
            with ThreadPoolExecutor() as threads:
                halves = threads.map(read, (PoolCollector.of_negotiators, PoolCollector.of_schedds))
                of_pools = list(chain.from_iterable(halves))
            with reading(readers, settings.for_views) as session:
                losses = pipeline_metrics.of_database(rows(session, "lookups/losses")[0])
            return [*of_pools, *losses, *paging.of_groups_in(of_pools)]
        except duckdb.FatalException as error:
            service.fail(f"the database failed: {one_line(error)}")
            raise

    retention = Retention(connection, settings.db, settings.archive_after_days)
    with (
        closing(QueryServer(settings.db, answerer, store, settings.query_seconds)) as server,
        retention.running(),
    ):
        service.in_background("SQL server", server.serve)
        tally = Tally(server)
        service.metrics += (
            partial(server.with_priority, from_database),
            partial(pipeline_metrics.of_writing, tally),
            retention.metrics,
        )
        yield tally
