"""Answers a request from one state of the database. A service and a lone command share this."""

import io
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from pathlib import Path

import duckdb
import pyarrow as pa
from pydantic_core import to_json

from poolwatch.answers import parquet
from poolwatch.answers.requests import (
    BackupRequest,
    DocumentRequest,
    MetricsRequest,
    PageRequest,
    ParquetRequest,
    ReplayRequest,
    Request,
    SqlRequest,
)
from poolwatch.answers.whatif import inputs
from poolwatch.database import read_only
from poolwatch.database.backup import backup
from poolwatch.database.opening import one_line
from poolwatch.database.refresher import Refresher
from poolwatch.parsers.errors import QueryError
from poolwatch.queries.statements import rows

BATCH_ROWS = 8192


@dataclass(frozen=True)
class Answerer:
    connection: duckdb.DuckDBPyConnection
    scratch: Path
    schedds: Sequence[tuple[str, str]] = ()
    max_rows: int | None = None
    # Is given each session while it works, and may interrupt it.
    supervise: Callable[[duckdb.DuckDBPyConnection], AbstractContextManager[object]] = nullcontext

    def answer(self, request: Request) -> Generator[bytes, None, None]:
        try:
            if isinstance(request, BackupRequest):
                yield from backup(self.connection, self.scratch)
                return
            if isinstance(request, PageRequest):
                yield self._page(request)
                return
            with self._session(request.variables) as session:
                if not isinstance(request, SqlRequest | ParquetRequest) and request.pool:
                    self._require_pool(session, request.pool)
                if isinstance(request, SqlRequest):
                    yield from self._sql(session, request)
                elif isinstance(request, MetricsRequest):
                    yield self._metrics(session, request)
                elif isinstance(request, ParquetRequest):
                    yield from parquet.changes(session, request.view, request.known)
                elif isinstance(request, ReplayRequest):
                    yield from inputs.frames(session, request.period, request.pool, time.time())
                else:
                    yield self._document(session, request)
        except duckdb.IOException as error:
            advice = "; bring the archive back" if ".parquet" in str(error) else ""
            raise QueryError(one_line(error) + advice) from error
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            raise QueryError(one_line(error)) from error

    @contextmanager
    def _session(self, variables: dict[str, str]) -> Iterator[duckdb.DuckDBPyConnection]:
        with read_only.reading(self.connection, variables) as session, self.supervise(session):
            Refresher(session).derive_aside()
            yield session

    def _require_pool(self, session: duckdb.DuckDBPyConnection, pool: str) -> None:
        """A misspelt pool must not look like a healthy one."""
        known = {row["pool"] for row in rows(session, "lookups/pools")} | {
            name for name, _ in self.schedds
        }
        if pool not in known:
            nearest = get_close_matches(pool.lower(), known, n=1)
            hint = f". Did you mean {nearest[0]}?" if nearest else ""
            raise QueryError(
                f"no pool is named {pool}; there are: {', '.join(sorted(known)) or 'none'}{hint}"
            )

    def _sql(self, session: duckdb.DuckDBPyConnection, request: SqlRequest) -> Iterator[bytes]:
        """An Arrow IPC stream, sent as it is computed, so a large result takes little memory."""
        read_only.check(session, request.query)
        batches = session.sql(request.query, params=request.parameters).to_arrow_reader(BATCH_ROWS)
        buffer, row_count = io.BytesIO(), 0
        with pa.ipc.new_stream(buffer, batches.schema) as stream:
            for batch in batches:
                row_count += batch.num_rows
                if self.max_rows and row_count > self.max_rows:
                    raise QueryError(
                        f"the result has over {self.max_rows:,} rows, the service's limit"
                        " (query_rows); narrow the query, or run it on a backup"
                    )
                stream.write_batch(batch)
                yield buffer.getvalue()
                buffer.seek(0)
                buffer.truncate()
        yield buffer.getvalue()

    def _document(self, session: duckdb.DuckDBPyConnection, request: DocumentRequest) -> bytes:
        from poolwatch.answers.documents import document

        return to_json(document(session, request), inf_nan_mode="null")

    def _page(self, request: PageRequest) -> bytes:
        from poolwatch.answers.pages.answer import answer

        session = partial(self._session, request.variables)
        return to_json(answer(session, request.question), inf_nan_mode="null")

    def _metrics(self, session: duckdb.DuckDBPyConnection, request: MetricsRequest) -> bytes:
        # Imported here, as `sql` starts quicker without them.
        from prometheus_client import generate_latest

        from poolwatch.answers.metrics.collector import PoolCollector

        collector = PoolCollector(
            session, at=request.at, only_pool=request.pool, schedds=self.schedds
        )
        return generate_latest(collector)
