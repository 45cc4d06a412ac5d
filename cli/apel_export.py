"""The export apel command."""

import json
import logging
import sys
import time
from pathlib import Path
from zoneinfo import ZoneInfo

from poolwatch.cli.doubts import warn_of_doubts
from poolwatch.cli.outputs import write_text
from poolwatch.cli.pricing import terms_of
from poolwatch.cli.reading import refuse_database
from poolwatch.cli.settings import Settings
from poolwatch.database.client import ask
from poolwatch.database.requests import ApelRequest
from poolwatch.parsers.errors import ExplainedError
from poolwatch.queries.period import Period
from poolwatch.queries.statements import Row
from poolwatch.queries.wording import counted, listed
from poolwatch.reports import apel
from poolwatch.reports.words import group_name

log = logging.getLogger(__name__)


def export(settings: Settings, month: str | None, pool: str | None, out: Path | None) -> None:
    # APEL reads these two words as no value.
    if not settings.apel_site or settings.apel_site.strip().lower() in ("", "none", "null"):
        raise ExplainedError("give the site's name: --site NAME, or the setting apel_site")
    refuse_database(settings, out)
    utc = ZoneInfo("UTC")
    period = Period.month(month, utc) if month else Period.last_month(time.time(), utc)
    variables = settings.for_views | terms_of(settings).variables
    request = ApelRequest(period=period, pool=pool, variables=variables)
    usage = json.loads(b"".join(ask(settings.db, request)))
    vos = {entry.group: entry.vo for entry in settings.apel_vos}
    warn_of_doubts(settings, "apel_vos", vos)
    site = apel.Site(settings.apel_site, settings.apel_benchmark, settings.apel_score, vos)
    reported = [row for row in usage if site.reports(row["acct_group"])]
    _warn(site, period, reported, [row for row in usage if not site.reports(row["acct_group"])])
    text = apel.message(site, period.local(period.since).date(), reported)
    if not out:
        sys.stdout.write(text)
    elif reported:
        write_text(out, text)
        print(f"Wrote the APEL message for {period.label} to {out}.")


def _warn(site: apel.Site, period: Period, reported: list[Row], left_out: list[Row]) -> None:
    if not site.score:
        log.warning("set apel_score before you send this: APEL stores no record without it")
    if not site.vos:
        log.warning("there are no [[apel_vos]], so each group is given as a VO of its own name")
    if left_out:
        groups = sorted({group_name(row["acct_group"]) for row in left_out})
        jobs = counted(sum(row["jobs"] for row in left_out), "job")
        log.warning("left out for want of a VO: %s of %s", jobs, listed(groups[:5], len(groups)))
    if not reported:
        log.warning("there is no record for %s", period.label)
    for column, lacking in ("runs_without_cpu", "CPU time"), ("runs_without_length", "length"):
        if runs := sum(row[column] for row in reported):
            log.warning(
                "the logs lack the %s of %s, so it is not counted", lacking, counted(runs, "run")
            )
