"""What a service that holds the database does: it stores events, answers SQL and archives."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain

import duckdb
from prometheus_client.core import Metric
from pydantic import ByteSize, TypeAdapter

from poolwatch.answers.metrics.collector import PARTS, PoolCollector
from poolwatch.database.answerer import Answerer
from poolwatch.database.opening import beside, one_line
from poolwatch.database.read_only import reading
from poolwatch.database.wire import socket_path
from poolwatch.ingest.batch import Batch
from poolwatch.ingest.store.archive import UNREADABLE, pass_over_archive
from poolwatch.ingest.store.writer import Store
from poolwatch.queries.statements import rows
from poolwatch.service import pipeline_metrics
from poolwatch.service.catching_up import CAUGHT_UP
from poolwatch.service.landing import Landing
from poolwatch.service.loop import Service
from poolwatch.service.paging_metrics import PagingThresholds
from poolwatch.service.query_server import QueryServer
from poolwatch.service.restarting import restart
from poolwatch.service.retention import Retention
from poolwatch.service.tally import Tally
from poolwatch.service.watchdog import Watchdog
from poolwatch.settings.service import StoreSettings


@contextmanager
def storing(
    settings: StoreSettings,
    service: Service,
    connection: duckdb.DuckDBPyConnection,
    store: Store,
    schedds: Sequence[tuple[str, str]] = (),
    *,
    follows_logs: bool = False,
) -> Iterator[Tally]:
    """Answer SQL and add the pool's metrics. Yields the sink to write through."""
    if CAUGHT_UP not in store.checkpoints():
        store.write(Batch(checkpoints={CAUGHT_UP: "0"}))
    # Other threads take their sessions from this one, never from the writer's.
    readers = connection.cursor()
    answerer = Answerer(readers, beside(settings.db, ".backup"), schedds, settings.query_rows)
    paging = PagingThresholds(settings.paging)

    landing = Landing(connection, settings.db, store)
    retention = Retention(connection, settings.db, settings.archive_after_days)

    def read(part: Callable[[PoolCollector], list[Metric]]) -> list[Metric]:
        try:
            with reading(readers, settings.for_views) as session:
                return part(PoolCollector(session, schedds=schedds))
        except UNREADABLE as error:
            # The metrics are about recent events, so they hold while the archive is away.
            with reading(readers, settings.for_views) as session:
                pass_over_archive(session)
                metrics = part(PoolCollector(session, schedds=schedds))
            retention.note_failure(error)
            return metrics

    def from_database() -> list[Metric]:
        try:
            # Most of a scrape goes on planning its queries, which takes one core each.
            with ThreadPoolExecutor() as threads:
                of_pools = list(chain.from_iterable(threads.map(read, PARTS)))
            with reading(readers, settings.for_views) as session:
                losses = pipeline_metrics.of_database(rows(session, "lookups/losses")[0])
            return [*of_pools, *losses, *paging.of_groups_in(of_pools)]
        except duckdb.FatalException as error:
            service.fail(f"the database failed: {one_line(error)}")
            raise

    watchdog = Watchdog(
        settings.query_seconds,
        TypeAdapter(ByteSize).validate_python(settings.memory_limit),
        partial(restart, settings.db, service.stop),
    )

    reason = "the positions in some logs have been replaced"
    reread = partial(restart, settings.db, service.stop, reason) if follows_logs else None

    with (
        closing(QueryServer(settings.db, answerer, landing, retention, watchdog, reread)) as server,
        retention.running(),
    ):
        service.watch(settings.db, "save it with `poolwatch backup` before you stop the service")
        service.watch(socket_path(settings.db), "restart the service, or nothing can query it")
        service.checks.append(lambda: landing.trouble)
        service.chores.append(partial(server.with_priority, landing.catch_up))
        service.in_background("SQL server", server.serve)
        tally = Tally(server)
        service.metrics += (
            partial(server.with_priority, from_database),
            partial(pipeline_metrics.of_writing, tally),
            lambda: retention.metrics(is_away=bool(landing.trouble)),
            partial(pipeline_metrics.of_pages, settings.web_url),
        )
        yield tally
