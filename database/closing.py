"""Closes a period: draws up its bill, and stores that for good."""

from datetime import UTC, datetime
from typing import Literal

import duckdb
from pydantic import BaseModel

from poolwatch.database.opening import one_line
from poolwatch.database.requests import Answerer, BillRequest
from poolwatch.parsers.errors import QueryError
from poolwatch.queries.bills.bill import Bill
from poolwatch.queries.bills.terms import Terms
from poolwatch.queries.period import Period
from poolwatch.queries.statements import rows


class CloseRequest(BaseModel):
    kind: Literal["close"] = "close"
    period: Period
    terms: Terms
    variables: dict[str, str] = {}


def close(answerer: Answerer, request: CloseRequest) -> bytes:
    """The stored bill. The caller lets only one closing run at a time."""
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
    bill.closed_at = datetime.now(UTC).replace(microsecond=0)
    stored = bill.model_dump_json()
    try:
        with answerer.connection.cursor() as session:
            rows(session, "bills/close", since=period.since, until=period.until, bill=stored)
    except duckdb.Error as error:
        raise QueryError(f"the bill could not be stored: {one_line(error)}") from None
    return stored.encode()
