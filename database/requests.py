"""What the reading commands ask for, and the answers. A service and a lone command share them."""

import io
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from datetime import date, datetime
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import duckdb
import pyarrow as pa
from pydantic import BaseModel, Field
from pydantic_core import to_json

from poolwatch.answers import parquet
from poolwatch.answers.bills.terms import Terms
from poolwatch.answers.pages.question import Question
from poolwatch.answers.period import Period
from poolwatch.database import read_only
from poolwatch.database.backup import backup
from poolwatch.database.opening import one_line
from poolwatch.parsers.errors import QueryError
from poolwatch.queries.statements import rows

BATCH_ROWS = 8192

Parameter = str | int | float | bool | datetime | date | None


class SqlRequest(BaseModel):
    kind: Literal["sql"] = "sql"
    query: str
    parameters: dict[str, Parameter] = {}
    variables: dict[str, str] = {}


class MetricsRequest(BaseModel):
    kind: Literal["metrics"] = "metrics"
    at: float | None = None
    pool: str | None = None
    variables: dict[str, str] = {}


class ReportRequest(BaseModel):
    kind: Literal["report"] = "report"
    period: Period
    pool: str | None = None
    # A report for each. None stands for the whole pool.
    groups: list[str | None]
    user: str | None = None
    variables: dict[str, str] = {}


class DoctorRequest(BaseModel):
    kind: Literal["doctor"] = "doctor"
    period: Period | None = None
    pool: str | None = None
    group: str | None = None
    user: str | None = None
    variables: dict[str, str] = {}


class ExplainRequest(BaseModel):
    kind: Literal["explain"] = "explain"
    what: Literal["job", "user", "group", "machine", "dag"]
    name: str
    pool: str | None = None
    schedd: str | None = None
    period: Period | None = None
    variables: dict[str, str] = {}


class BillRequest(BaseModel):
    kind: Literal["bill"] = "bill"
    period: Period
    terms: Terms
    # A stored bill's number, which takes the place of the period.
    number: int | None = None
    pool: str | None = None
    group: str | None = None
    variables: dict[str, str] = {}


class ApelRequest(BaseModel):
    kind: Literal["apel"] = "apel"
    period: Period
    admin_logs_only: bool
    # The groups that are given a VO.
    groups: list[str]
    pool: str | None = None
    variables: dict[str, str] = {}


class ParquetRequest(BaseModel):
    kind: Literal["parquet"] = "parquet"
    view: parquet.View
    # The fingerprint of each day that the caller has already.
    known: dict[str, str] = {}
    variables: dict[str, str] = {}


class PageRequest(BaseModel):
    kind: Literal["page"] = "page"
    question: Question
    variables: dict[str, str] = {}


class BackupRequest(BaseModel):
    kind: Literal["backup"] = "backup"


DocumentRequest = ReportRequest | DoctorRequest | ExplainRequest | BillRequest | ApelRequest
Request = Annotated[
    SqlRequest | MetricsRequest | DocumentRequest | ParquetRequest | PageRequest | BackupRequest,
    Field(discriminator="kind"),
]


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
                else:
                    yield to_json(_document(session, request), inf_nan_mode="null")
        except duckdb.IOException as error:
            advice = "; bring the archive back" if ".parquet" in str(error) else ""
            raise QueryError(one_line(error) + advice) from error
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            raise QueryError(one_line(error)) from error

    @contextmanager
    def _session(self, variables: dict[str, str]) -> Iterator[duckdb.DuckDBPyConnection]:
        with read_only.reading(self.connection, variables) as session, self.supervise(session):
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


def _document(session: duckdb.DuckDBPyConnection, request: DocumentRequest) -> object:
    from poolwatch.answers.bills import doubts
    from poolwatch.answers.bills.bill import Part
    from poolwatch.answers.bills.drawing_up import bill_of, stored_bill
    from poolwatch.answers.doctor import examine
    from poolwatch.answers.explain import explain
    from poolwatch.answers.report import Reports

    match request:
        case ReportRequest():
            reports = Reports(session, request.period, request.pool, request.groups, request.user)
            return reports.figures(time.time())
        case BillRequest():
            part = Part(request.pool, request.group)
            if request.number is not None:
                return stored_bill(session, request.number, part)
            return bill_of(session, request.period, request.terms, part, time.time())
        case ApelRequest():
            edges = request.period.model_dump(include={"since", "until"})
            return {
                "usage": rows(session, "exports/apel", pool=request.pool, **edges),
                "doubts": [
                    *doubts.of_logs(
                        session, request.period, admin_logs_only=request.admin_logs_only
                    ),
                    *doubts.of_names(session, "apel_vos", request.groups),
                ],
            }
        case DoctorRequest():
            return examine(
                session,
                request.period,
                time.time(),
                pool=request.pool,
                group=request.group,
                user=request.user,
            )
    return explain(
        session,
        request.what,
        request.name,
        pool=request.pool,
        schedd=request.schedd,
        period=request.period,
    )
