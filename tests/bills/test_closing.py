"""A closed period never changes, and nothing is billed twice or never."""

import csv
import io
import random
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

from poolwatch.answers.bills.bill import Bill
from poolwatch.answers.bills.terms import Rate, Terms
from poolwatch.answers.period import Period
from poolwatch.answers.requests import BillRequest
from poolwatch.database import catalogue
from poolwatch.database.answerer import Answerer
from poolwatch.database.client import ask_service, connect_to_service
from poolwatch.database.closing import CloseRequest, change_ledger
from poolwatch.database.opening import open_for_writing
from poolwatch.database.refresher import Refresher
from poolwatch.ingest.batch import Batch
from poolwatch.ingest.store.writer import Store
from poolwatch.parsers.errors import ExplainedError
from poolwatch.reports.bills.document import document
from poolwatch.reports.bills.formats import as_html
from tests.support import ANY_PORT, CAPTURES, DATA, load, utc
from tests.support.bills import ACCOUNTING, BY_THE_SECOND, Site, by_group, ran
from tests.support.log_events import events_of

MARCH, APRIL, MAY, JUNE = (("--month", f"2026-0{n}") for n in (3, 4, 5, 6))
IN_EUROS = f'currency = "EUR"\n{BY_THE_SECOND}'
TERMS = Terms(rates=[Rate(since="2020-01-01", core_hour=3600)])


@pytest.fixture(scope="module")
def closed_in_march(tmp_path_factory):
    """March is closed with 3,600 for physics. Then two more of its jobs arrive."""
    folder = tmp_path_factory.mktemp("march")
    (logs := folder / "logs").mkdir()
    (logs / "history").write_text(
        ran(1, "2026-03-31 23:00", "2026-04-01 00:10")
        + ran(2, "2026-03-05 00:00", "2026-03-05 00:01", "cy", None)
    )
    site = Site(load(folder / "pool.duckdb", logs), folder)
    site.set(IN_EUROS.replace('gpu_hour = "0"', ""))
    march = site.bill(*MARCH, "--close")
    (logs / "history.late").write_text(
        ran(3, "2026-03-10 00:00", "2026-03-10 00:02", "bob", "bio", GPUsProvisioned=1)
        + ran(4, "2026-03-11 00:00", "2026-03-11 00:03")
    )
    return load(site.db, logs), march, logs


@pytest.fixture
def site(closed_in_march, db, tmp_path):
    return Site(shutil.copy(closed_in_march[0], db), tmp_path).set(IN_EUROS)


def test_a_closed_bill_never_changes(site, closed_in_march):
    march = closed_in_march[1]
    assert (march["closed"], by_group(march)) == (True, {"physics": 3600, "<none>": 60})
    site.set('currency = "USD"\ndefault_group = "other"')
    assert site.bill(*MARCH, "--users-logs", zone="Asia/Tokyo") == march
    part = site.bill("--from", "2026-03-01", "--to", "2026-04-01", "--group", "physics")
    assert (part["closed"], part["groups"]) == (True, march["groups"][1:])


def test_late_usage_is_billed_once_on_the_next_open_period(site):
    may = site.bill(*MAY, "--close")
    assert may["groups"] == []
    assert (
        "from 2026-04-01T00:00:00+00:00 to 2026-05-01T00:00:00+00:00 was not closed"
        in may["warnings"][0]
    )
    april = site.bill(*APRIL, "--close")
    assert by_group(april) == {"physics": 600}
    assert by_group(april, "adjustment") == {"physics": 180, "bio": 120}
    assert by_group(april, "total") == {"physics": 780, "bio": 120}
    assert site.bill(*JUNE)["groups"] == []


def test_adjustments_keep_the_closed_periods_rates_and_groups(site):
    """March had no price for GPUs, so only that is today's."""
    today = 'currency = "EUR"\ndefault_group = "other"\n[[rates]]\nsince = 2020-01-01\ncore_hour = 7200\ngpu_hour = 30\n'
    april = site.set(today).bill(*APRIL, "--close")
    assert by_group(april) == {"physics": 1200}
    assert by_group(april, "adjustment") == {"physics": 180, "bio": 120 + 1}
    assert site.set(today.replace("30", "90")).bill(*MAY)["groups"] == []
    runs = site.json(
        "sql", "billed_runs", "--param=since=2026-03-01T00:00Z", "--param=until=2026-04-01T00:00Z"
    )
    assert {(run["acct_group"], run["rate"]) for run in runs} == {
        ("<none>", "3600"),
        ("bio", "3600"),
        ("bio", "30"),
        ("physics", "3600"),
    }


def test_adjustments_in_an_earlier_currency_stay_apart(site):
    [physics] = site.set(IN_EUROS.replace("EUR", "CHF")).bill(*APRIL, "--group", "physics")[
        "groups"
    ]
    assert (physics["adjustment"], physics["total"]) == ("0.00", "600.00")
    assert physics["other_currencies"] == [{"currency": "EUR", "adjustment": "180.00"}]


def test_usage_that_has_gone_is_credited(site, closed_in_march):
    site.run("forget", closed_in_march[2], "--yes")
    done = site.run("bill", *APRIL, "--timezone", "UTC", "--format", "csv")
    lines = csv.DictReader(io.StringIO(done.stdout))
    assert {(line["kind"], line["acct_group"], line["amount"]) for line in lines} == {
        ("adjustment", "physics", "-3600.00"),
        ("adjustment", "<none>", "-60.00"),
    }
    assert "[lost_usage:2026-03]" in done.stderr
    assert site.set(f"adjust_since = 2026-04-01\n{IN_EUROS}").bill(*APRIL)["groups"] == []


def test_a_corrected_zone_moves_usage_out_of_a_closed_week(db, tmp_path):
    """Read as UTC, the whole capture lies in Chicago's week 51. In truth some is in week 52."""
    logs, zone = CAPTURES / "accounting/log", "America/Chicago"
    site = Site(load(db, logs), tmp_path).set(f"charge_lost_work = true\n{BY_THE_SECOND}")
    closing = "--close", "--accept", "wrong_zone:ap1"
    assert by_group(site.bill("--week", "2026-W51", *closing, zone=zone)) == ACCOUNTING
    site.run("load", logs, "--replace", "--timezone", zone, "--schedd", "ap1")
    after = site.bill("--week", "2026-W52", zone=zone)
    assert by_group(after) == {"group_cms": 196, "group_other": 11, "<none>": 9}
    assert by_group(after, "adjustment") == {"group_cms": -196, "group_other": -11, "<none>": -9}


def test_a_period_that_overlaps_a_closed_one_is_only_an_overview(site):
    whole = site.bill("--from", "2026-03-01", "--to", "2026-05-01")
    assert by_group(whole, "total") == {"physics": 4380, "bio": 120, "<none>": 60}
    assert whole["overlaps"] == ["2026-03"]
    assert "not to be sent" in whole["warnings"][0]


def test_what_cannot_be_closed(site, tmp_path):
    for flags, zone, reason in (
        (MARCH, "UTC", "2026-03 is closed already"),
        (APRIL, "Europe/Berlin", r"2026-04 overlaps 2026-03 \(UTC time\)"),
        (("--from", "2026-04-01", "--to", "2099-01-01"), "UTC", "has not ended"),
        (("--from", "2026-04-01"), "UTC", "has not ended"),
        ((*APRIL, "--group", "physics"), "UTC", "for all pools and groups at once"),
        ((*APRIL, "--pool", "default"), "UTC", "for all pools and groups at once"),
        ((*APRIL, "--out", tmp_path / "no/bill.json"), "UTC", "No such file"),
    ):
        with pytest.raises(ExplainedError, match=reason):
            site.bill(*flags, "--close", zone=zone)
    assert site.json("sql", "select count(*) as closed from closed_bills") == [{"closed": 1}]


def test_backups_and_rebuilds_keep_closed_bills(site, closed_in_march, tmp_path):
    site.run("backup", tmp_path / "copy.duckdb")
    site.db = tmp_path / "copy.duckdb"
    with open_for_writing(site.db) as connection:
        catalogue.disown_tables(connection)
    assert site.bill(*MARCH) == closed_in_march[1]
    assert by_group(site.bill(*APRIL), "adjustment") == {"physics": 180, "bio": 120}


def test_a_bill_that_was_stored_earlier_can_still_be_shown():
    """Never remake this file. If a change to the models breaks this, it breaks sites' bills."""
    bill = document(Bill.model_validate_json((DATA / "closed-bill.json").read_text()), None, None)
    assert by_group(bill, "total") == {"group_cms": 196, "group_other": 11, "<none>": 9}
    assert "216.00 EUR" in as_html(bill)


def period(since, until):
    return Period(
        label=f"{since} to {until}", zone="UTC", before=since - 1, since=since, until=until
    )


def test_a_service_closes_a_period_once(site, start, logs):
    service = start("run", logs, "--db", site.db, *ANY_PORT)
    assert service.url
    april = site.bill(*APRIL, "--close")
    assert by_group(april, "total") == {"physics": 780, "bio": 120}

    def try_closing(_):
        may = period(*(utc(day).timestamp() for day in ("2026-05-01", "2026-06-01")))
        try:
            return bool(
                list(
                    ask_service(connect_to_service(site.db), CloseRequest(period=may, terms=TERMS))
                )
            )
        except ExplainedError as error:
            return "closed already" not in str(error)

    with ThreadPoolExecutor() as threads:
        assert sorted(threads.map(try_closing, range(3))) == [False, False, True]
    service.kill()
    assert site.bill(*APRIL) == april


@pytest.mark.parametrize("seed", range(3))
def test_amounts_and_adjustments_add_up_to_the_whole(db, logs, seed):
    """Events arrive in any order, while periods are closed in any order, and some not at all."""
    rng = random.Random(seed)
    events = events_of(CAPTURES / "accounting", zone="America/Chicago", schedd="ap1.example.org")
    rng.shuffle(events)
    first = utc("2026-12-21 05:58:40").timestamp()
    edges = [first, *sorted(first + n for n in rng.sample(range(15, 120), 4)), first + 200]
    periods = [period(*pair) for pair in pairwise(edges)]
    rng.shuffle(periods)
    terms = TERMS.model_copy(update={"charge_lost_work": True})
    bills = []
    with open_for_writing(load(db, logs)) as connection:
        store, answerer = Store(connection, Refresher(connection)), Answerer(connection, logs)
        for turn in range(3):
            store.write(Batch(events[turn::3]))
            for _ in range(rng.randint(1, 2) if turn < 2 else rng.randint(0, 1)):
                bills.append(
                    change_ledger(answerer, CloseRequest(period=periods.pop(), terms=terms))
                )
        for still_open in *periods, period(edges[-1], edges[-1] + 1):
            bills += answerer.answer(BillRequest(period=still_open, terms=terms))
    billed, adjustments = Counter(), 0
    for bill in map(Bill.model_validate_json, bills):
        for line in bill.lines:
            billed[line.acct_group] += line.amount
            adjustments += line.period != bill.period
    assert {group: amount for group, amount in billed.items() if amount} == ACCOUNTING
    assert adjustments
