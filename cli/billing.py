"""The bill command."""

import logging
import sys
import time
from contextlib import nullcontext
from pathlib import Path

from poolwatch.cli import reporting
from poolwatch.cli.doubts import warn_of_doubts
from poolwatch.cli.outputs import replacing
from poolwatch.cli.pricing import terms_of
from poolwatch.cli.reading import refuse_database
from poolwatch.cli.settings import Settings
from poolwatch.cli.wiring import zone_of
from poolwatch.database.client import ask, ask_service, connect_to_service
from poolwatch.database.closing import CloseRequest, close
from poolwatch.database.opening import beside, open_for_writing, require_database
from poolwatch.database.requests import Answerer, BillRequest
from poolwatch.parsers.errors import ExplainedError
from poolwatch.queries.bills.bill import Bill
from poolwatch.queries.period import Period
from poolwatch.reports.bills import formats
from poolwatch.reports.bills.document import document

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


def bill(
    settings: Settings,
    period: Period,
    pool: str | None,
    group: str | None,
    form: str | None,
    out: Path | None,
    *,
    closes: bool,
) -> None:
    ending = out.suffix.lower()[1:] if out else ""
    form = form or ("html" if ending in ("", "htm") else ending)
    if form not in _FORMATS:
        raise ExplainedError(f"a bill is html, csv or json, not {form}; give --format")
    if closes and (pool or group):
        raise ExplainedError(
            "a period is closed for all pools and groups at once; close it first, and then print"
            " a part with --pool or --group"
        )
    refuse_database(settings, out)
    groups = {rate.group for rate in settings.rates if rate.group}
    machines = {rate.machines for rate in settings.rates if rate.machines}
    warn_of_doubts(settings, "rates", groups, machines)
    # The output is opened first, so that a wrong path closes nothing.
    with replacing(out) if out else nullcontext(sys.stdout.buffer) as stream:
        answer = _close(settings, period) if closes else _ask(settings, period, pool, group)
        shown = document(Bill.model_validate_json(answer), pool, group)
        if closes:
            log.info("%s is closed", period.label)
        for warning in shown["warnings"]:
            log.warning("%s", warning)
        stream.write(_FORMATS[form](shown).encode())
    if out:
        print(f"Wrote the bill for {period.label} to {out}.")


def _ask(settings: Settings, period: Period, pool: str | None, group: str | None) -> bytes:
    request = BillRequest(
        period=period,
        terms=terms_of(settings),
        pool=pool,
        group=group,
        variables=settings.for_views,
    )
    return b"".join(ask(settings.db, request))


def _close(settings: Settings, period: Period) -> bytes:
    request = CloseRequest(period=period, terms=terms_of(settings), variables=settings.for_views)
    if service := connect_to_service(settings.db):
        return b"".join(ask_service(service, request))
    require_database(settings.db)
    with open_for_writing(settings.db, settings.memory_limit) as connection:
        return close(Answerer(connection, beside(settings.db, ".backup")), request)
