"""The answers that are one JSON document."""

import time

import duckdb

from poolwatch.answers.bills import doubts
from poolwatch.answers.bills.bill import Part
from poolwatch.answers.bills.drawing_up import bill_of, stored_bill
from poolwatch.answers.doctor import examine
from poolwatch.answers.explain import explain
from poolwatch.answers.limits import explain_pools
from poolwatch.answers.report import Reports
from poolwatch.answers.requests import (
    ApelRequest,
    BillRequest,
    DoctorRequest,
    DocumentRequest,
    ReportRequest,
)
from poolwatch.answers.wording import Reader
from poolwatch.queries.statements import rows


def document(session: duckdb.DuckDBPyConnection, request: DocumentRequest) -> object:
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
                list_only=request.list_only,
            )
    if request.what == "pool":
        return explain_pools(session, request.period, request.pool, time.time())
    return explain(
        session,
        request.what,
        request.name,
        pool=request.pool,
        schedd=request.schedd,
        period=request.period,
        reader=Reader(is_admin=not request.for_user),
    )
