"""What the reading commands ask for, of a service or of the database itself."""

from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from poolwatch.answers import parquet
from poolwatch.answers.bills.terms import Terms
from poolwatch.answers.pages.question import Question
from poolwatch.answers.period import Period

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
    # A large pool has thousands of findings, and the morning's list words only a few.
    list_only: bool = False
    variables: dict[str, str] = {}


class ExplainRequest(BaseModel):
    kind: Literal["explain"] = "explain"
    what: Literal["job", "user", "group", "machine", "dag", "pool"]
    name: str
    pool: str | None = None
    schedd: str | None = None
    period: Period | None = None
    for_user: bool = False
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


class ReplayRequest(BaseModel):
    kind: Literal["replay"] = "replay"
    period: Period | None = None
    pool: str | None = None
    variables: dict[str, str] = {}


class PageRequest(BaseModel):
    kind: Literal["page"] = "page"
    question: Question
    variables: dict[str, str] = {}


class BackupRequest(BaseModel):
    kind: Literal["backup"] = "backup"


DocumentRequest = ReportRequest | DoctorRequest | ExplainRequest | BillRequest | ApelRequest
Request = Annotated[
    SqlRequest
    | MetricsRequest
    | DocumentRequest
    | ParquetRequest
    | ReplayRequest
    | PageRequest
    | BackupRequest,
    Field(discriminator="kind"),
]
