"""Turns settings into the terms that usage is priced by."""

import time

from poolwatch.answers.bills.ledger import Ledger
from poolwatch.answers.bills.tariff import tariff
from poolwatch.answers.bills.terms import Terms, by_precedence
from poolwatch.answers.period import Period
from poolwatch.cli.wiring import zone_of
from poolwatch.database.client import ask_for_rows
from poolwatch.settings.site import Settings


def terms_of(settings: Settings) -> Terms:
    return Terms(
        issuer=settings.bill_issuer,
        currency=settings.currency,
        currency_decimals=settings.currency_decimals,
        charge_lost_work=settings.charge_lost_work,
        charge_flocked_work=settings.charge_flocked_work,
        admin_logs_only=not settings.bill_users_logs,
        adjust_since=settings.adjust_since,
        rates=by_precedence(settings.rates),
    )


def tracing_variables(settings: Settings, since: str | None, until: str | None) -> dict[str, str]:
    """With these, the query billed_runs sees and prices runs as the bill of that time does."""
    period = Period.between(
        since or "1970-01-02", until or "2100-01-01", time.time(), zone_of(settings)
    )
    closed = ask_for_rows(settings.db, "bills/closed")
    priced = Ledger(closed).priced(period, terms_of(settings))
    return priced.terms.variables | {"tariff": tariff([priced])}
