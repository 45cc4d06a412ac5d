"""The bill command."""

import logging
import sys
import time
from contextlib import nullcontext
from pathlib import Path

from poolwatch.answers.bills.bill import Bill
from poolwatch.answers.period import Period
from poolwatch.answers.requests import BillRequest
from poolwatch.cli import reporting
from poolwatch.cli.outputs import announce, replacing
from poolwatch.cli.pricing import terms_of
from poolwatch.cli.targets import check_for_result
from poolwatch.cli.wiring import zone_of
from poolwatch.database.answerer import Answerer
from poolwatch.database.client import ask, ask_service, connect_to_service
from poolwatch.database.closing import CloseRequest, ReopenRequest, change_ledger
from poolwatch.database.opening import beside, open_for_writing, require_database
from poolwatch.parsers.errors import ExplainedError
from poolwatch.reports.bills import formats
from poolwatch.reports.bills.document import document
from poolwatch.settings.site import Settings

_FORMATS = {"html": formats.as_html, "csv": formats.as_csv, "json": formats.as_json}

log = logging.getLogger(__name__)


def period_of(
    settings: Settings,
    week: str | None,
    month: str | None,
    start: str | None,
    end: str | None,
    *,
    closes: bool,
) -> Period:
    if closes and start and not end:
        raise ExplainedError("a period without --to has not ended, so it cannot be closed")
    if week or month or start or end:
        return reporting.period_of(settings, week, month, start, end)
    return Period.last_month(time.time(), zone_of(settings))


def request_for(
    settings: Settings,
    period: Period,
    pool: str | None,
    group: str | None,
    number: int | None,
    accepted: list[str],
    *,
    closes: bool,
    reopens: bool,
) -> BillRequest | CloseRequest | ReopenRequest:
    if closes + reopens + (number is not None) > 1:
        raise ExplainedError("give only one of --close, --reopen and --number")
    if accepted and not closes:
        raise ExplainedError("--accept goes with --close")
    if (closes or reopens) and (pool or group):
        raise ExplainedError(
            "a period is closed or reopened for all pools and groups at once; do that first, and"
            " then print a part with --pool or --group"
        )
    terms, variables = terms_of(settings), settings.for_views
    if closes:
        return CloseRequest(period=period, terms=terms, accepted=accepted, variables=variables)
    if reopens:
        return ReopenRequest(period=period)
    return BillRequest(
        period=period, terms=terms, number=number, pool=pool, group=group, variables=variables
    )


def bill(
    settings: Settings,
    request: BillRequest | CloseRequest | ReopenRequest,
    form: str | None,
    out: Path | None,
) -> None:
    check_for_result(settings, out)
    ending = out.suffix.lower()[1:] if out else ""
    form = form or ("html" if ending in ("", "htm") else ending)
    if form not in _FORMATS:
        raise ExplainedError(f"a bill is html, csv or json, not {form}; give --format")
    # The output is opened first, so that a wrong path closes nothing.
    with replacing(out) if out else nullcontext(sys.stdout.buffer) as stream:
        if isinstance(request, BillRequest):
            answer = Bill.model_validate_json(b"".join(ask(settings.db, request)))
            shown = document(answer, request.pool, request.group)
        else:
            answer = Bill.model_validate_json(_change(settings, request))
            shown = document(answer, None, None)
            log.info("%s is %s", answer.period.label, "closed" if shown["closed"] else "open again")
        for doubt in () if answer.closed_at else answer.doubts:
            log.warning("[%s] %s %s", doubt.name, doubt.text, doubt.remedy)
        for warning in shown["warnings"]:
            log.warning("%s", warning)
        stream.write(_FORMATS[form](shown).encode())
    if out:
        announce(f"the bill for {answer.period.label}", out)


def _change(settings: Settings, request: CloseRequest | ReopenRequest) -> bytes:
    if service := connect_to_service(settings.db):
        return b"".join(ask_service(service, request))
    require_database(settings.db)
    with open_for_writing(settings.db, settings.memory_limit) as connection:
        return change_ledger(Answerer(connection, beside(settings.db, ".backup")), request)
