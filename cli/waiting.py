"""Waits for a service that is catching up, so that no report tells of part of a week."""

import logging
import time

from poolwatch.answers.period import Period
from poolwatch.database.client import checkpoint
from poolwatch.database.opening import Locked
from poolwatch.parsers.errors import ExplainedError
from poolwatch.service.catching_up import CAUGHT_UP
from poolwatch.settings.site import Settings

LOOK_SECONDS = 5

log = logging.getLogger(__name__)


def wait_for_end_of(period: Period, settings: Settings) -> None:
    minutes = settings.report_wait_minutes
    if not minutes or period.until > time.time() or _has_reached(period, settings):
        return
    log.info("waiting for the service to read up to the end of %s", period.label)
    deadline = time.monotonic() + minutes * 60
    while (left := deadline - time.monotonic()) > 0:
        time.sleep(min(left, LOOK_SECONDS))
        if _has_reached(period, settings):
            return
    raise ExplainedError(
        f"the service has not read up to the end of {period.label}; run this again once it has,"
        " or set report_wait_minutes to 0 to send what there is"
    )


def _has_reached(period: Period, settings: Settings) -> bool:
    """A database that no service fills is as complete as it will get."""
    try:
        noted = checkpoint(settings.db, CAUGHT_UP)
    except Locked:
        return False
    return noted is None or float(noted) >= period.until
