"""Commands run in the test's own process, and jobs at given times to bill for."""

import json
from decimal import Decimal

import pytest
from typer.testing import CliRunner

from poolwatch.cli.main import app
from poolwatch.parsers.errors import ExplainedError
from tests.support.job_logs import history_ad
from tests.support.times import stamp, utc

# A core-second costs 1.
BY_THE_SECOND = '[[rates]]\nsince = 2020-01-01\ncore_hour = "3600"\ngpu_hour = "0"\n'
HOSTILE = "=cmd|'<img src=x onerror=alert(1)>"
# The core-seconds of the capture `accounting`, by its events and by HTCondor's history.
ACCOUNTING = {"group_cms": 652, "group_cdf": 108, "group_other": 111, "<none>": 27}


class Site:
    """A database and settings. A command that fails raises its error."""

    def __init__(self, db, folder):
        self.db, self.config = db, folder / "poolwatch.toml"
        self.set(BY_THE_SECOND)

    def set(self, text):
        self.config.write_text(text)
        return self

    def run(self, *arguments):
        words = [*map(str, arguments), "--db", str(self.db), "--config", str(self.config)]
        done = CliRunner().invoke(app, words, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--format", "json").stdout)

    def bill(self, *flags, zone="UTC"):
        return self.json("bill", *flags, "--timezone", zone)


CHICAGO = "--timezone", "America/Chicago"
TWO_DAYS = "--from", "2026-12-20", "--to", "2026-12-22"


def total(site, *flags):
    """Of the two days of the capture `accounting`."""
    return Decimal(site.json("bill", *TWO_DAYS, *CHICAGO, *flags)["total"])


def refusal(site, *arguments):
    with pytest.raises(ExplainedError) as refused:
        site.run(*arguments)
    return str(refused.value)


def by_group(bill, field="amount"):
    return {row["acct_group"]: Decimal(row[field]) for row in bill["groups"] if Decimal(row[field])}


def ran(cluster, start, end, owner="ana", group="physics", machine="wn01", **attributes):
    """The history of a job that ran between two times in UTC."""
    started, ended = (int((utc(at) - utc(stamp(0))).total_seconds()) for at in (start, end))
    names = {"Owner": owner, "LastRemoteHost": f"slot1@{machine}.example.org"}
    if group:
        names["AccountingGroup"] = f"{group}.{owner}"
    quoted = {name: json.dumps(text) for name, text in names.items()}
    return history_ad(cluster, started - 60, started, ended, **quoted, **attributes)
