"""Closes a period, which stores its bill, and reopens the last that was closed."""

from datetime import UTC, datetime
from typing import Any, Literal

import duckdb
from pydantic import BaseModel

from poolwatch.answers.bills.bill import Bill
from poolwatch.answers.bills.doubts import require_accepted
from poolwatch.answers.bills.ledger import Ledger
from poolwatch.answers.bills.terms import Terms
from poolwatch.answers.period import Period
from poolwatch.answers.requests import BillRequest
from poolwatch.database.answerer import Answerer
from poolwatch.database.opening import one_line
from poolwatch.parsers.errors import QueryError
from poolwatch.queries.statements import Row, rows


class CloseRequest(BaseModel):
    kind: Literal["close"] = "close"
    period: Period
    terms: Terms
    # The names of the doubts that are no fault.
    accepted: list[str] = []
    variables: dict[str, str] = {}


class ReopenRequest(BaseModel):
    kind: Literal["reopen"] = "reopen"
    period: Period


def change_ledger(answerer: Answerer, request: CloseRequest | ReopenRequest) -> bytes:
    """The bill as it is now stored. The caller lets only one change run at a time."""
    if isinstance(request, CloseRequest):
        return _close(answerer, request).model_dump_json().encode()
    return _reopen(answerer, request.period).model_dump_json().encode()


def _close(answerer: Answerer, request: CloseRequest) -> Bill:
    period = request.period
    asked = BillRequest(period=period, terms=request.terms, variables=request.variables)
    bill = Bill.model_validate_json(b"".join(answerer.answer(asked)))
    if bill.closed_at:
        raise QueryError(f"{period.label} is closed already; without --close, its bill is printed")
    if bill.overlaps:
        other = bill.overlaps[0]
        raise QueryError(
            f"{period.label} overlaps {other.label} ({other.zone} time), which is closed"
        )
    if not bill.is_over:
        raise QueryError(f"{period.label} has not ended, so it cannot be closed")
    require_accepted(bill.doubts, request.accepted, f"{period.label} is not closed")
    bill.closed_at = _now()
    stored = bill.model_dump_json(exclude={"number", "voided_at"})
    [row] = _run(answerer, "bills/close", since=period.since, until=period.until, bill=stored)
    bill.number = row["number"]
    return bill


def _reopen(answerer: Answerer, period: Period) -> Bill:
    ledger = Ledger(_run(answerer, "bills/closed"))
    if not (bill := ledger.bill_for(period)):
        raise QueryError(f"{period.label} is not closed")
    if bill is not ledger.latest:
        raise QueryError(
            f"only the period that was closed last can be reopened: {ledger.latest.period.label}"
        )
    bill.voided_at = _now()
    _run(answerer, "bills/reopen", number=bill.number, voided_at=bill.voided_at)
    return bill


def _run(answerer: Answerer, name: str, **parameters: Any) -> list[Row]:
    try:
        with answerer.connection.cursor() as session:
            return rows(session, name, **parameters)
    except duckdb.Error as error:
        raise QueryError(f"the bill could not be stored: {one_line(error)}") from None


def _now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)
