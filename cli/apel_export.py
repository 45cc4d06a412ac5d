"""The export apel command."""

import json
import logging
import sys
import time
from pathlib import Path
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter

from poolwatch.answers.bills.bill import Doubt
from poolwatch.answers.bills.doubts import require_accepted
from poolwatch.answers.period import Period
from poolwatch.answers.requests import ApelRequest
from poolwatch.answers.wording import counted, listed
from poolwatch.cli.outputs import announce, write_text
from poolwatch.cli.pricing import terms_of
from poolwatch.cli.targets import check_for_result
from poolwatch.cli.writing import save_checkpoints
from poolwatch.database.client import ask, checkpoint
from poolwatch.parsers.errors import ExplainedError
from poolwatch.queries.statements import Row
from poolwatch.reports import apel
from poolwatch.reports.words import group_name
from poolwatch.settings.site import Settings

# The pool and key of each record that has been written for a month.
_SENT = TypeAdapter(list[tuple[str, apel.Key]])

log = logging.getLogger(__name__)


def export(
    settings: Settings, month: str | None, pool: str | None, accepted: list[str], out: Path | None
) -> None:
    # APEL reads these two words as no value.
    if not settings.apel_site or settings.apel_site.strip().lower() in ("", "none", "null"):
        raise ExplainedError("give the site's name: --site NAME, or the setting apel_site")
    check_for_result(settings, out)
    utc = ZoneInfo("UTC")
    period = Period.month(month, utc) if month else Period.last_month(time.time(), utc)
    terms, vos = terms_of(settings), {entry.group: entry.vo for entry in settings.apel_vos}
    request = ApelRequest(
        period=period,
        pool=pool,
        admin_logs_only=terms.admin_logs_only,
        groups=list(vos),
        variables=settings.for_views | terms.variables,
    )
    answer = json.loads(b"".join(ask(settings.db, request)))
    doubts = [Doubt(**doubt) for doubt in answer["doubts"]]
    require_accepted(doubts, accepted, f"{period.label} is not exported")
    site = apel.Site(settings.apel_site, settings.apel_benchmark, settings.apel_score, vos)
    usage = answer["usage"]
    reported = [row for row in usage if site.reports(row["acct_group"])]
    _warn(site, period, reported, [row for row in usage if not site.reports(row["acct_group"])])
    earlier = _note_keys(settings, site, period, pool, reported)
    text = apel.message(site, period.local(period.since).date(), reported, earlier)
    if not out:
        sys.stdout.write(text)
    elif reported or earlier:
        write_text(out, text)
        announce(f"the APEL message for {period.label}", out)


def _note_keys(
    settings: Settings, site: apel.Site, period: Period, pool: str | None, reported: list[Row]
) -> list[apel.Key]:
    """Returns those of the month's earlier messages. Any message may have been sent.

    An export of one pool leaves alone what was sent for the others.
    """
    name = f"apel:{period.label}"
    noted = _SENT.validate_json(checkpoint(settings.db, name) or "[]")
    # APEL stores no record without a score.
    own = [(row["pool"], apel.key_of(site, row)) for row in reported if site.score]
    if not set(own) <= set(noted):
        save_checkpoints(settings, {name: _SENT.dump_json([*{*noted, *own}]).decode()})
    return [key for its_pool, key in noted if site.score and pool in (None, its_pool)]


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
