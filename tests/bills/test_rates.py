"""What an open period costs."""

import csv
import io
import re
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poolwatch.answers.bills import money
from poolwatch.parsers.errors import ExplainedError
from tests.support.bills import ACCOUNTING, BY_THE_SECOND, HOSTILE, by_group

DECEMBER, MARCH = ("--month", "2026-12"), ("--month", "2026-03")
LOST_WORK = f"charge_lost_work = true\n{BY_THE_SECOND}"


def rates(*tables):
    return "".join(f"[[rates]]\n{table.replace('; ', chr(10))}\n" for table in tables)


def lines(bill):
    return {
        (row["acct_group"], line["resource"], line["rate"]): (
            Decimal(line["quantity"]),
            line["amount"],
        )
        for row in bill["groups"]
        for line in row["lines"]
    }


def test_amounts_are_the_recorded_core_seconds(site):
    bill = site.set(f'currency = "EUR"\n{LOST_WORK}').bill(*DECEMBER, "--pool", "accounting")
    assert by_group(bill) == ACCOUNTING
    assert (bill["currency"], bill["closed"], bill["total"]) == ("EUR", False, "898.00")
    assert {row["adjustment"] for row in bill["groups"]} == {"0.00"}
    assert all("confirm 100%" in row["notes"][1] for row in bill["groups"])


def test_a_run_is_split_where_a_rate_begins(site):
    """The capture's weeks meet at midnight in Chicago."""
    site.set(LOST_WORK + rates("since = 2026-12-21; core_hour = 36000"))
    bill = site.bill(*DECEMBER, "--pool", "accounting", zone="America/Chicago")
    assert by_group(bill) == {
        "group_cms": 456 + 1960,
        "group_cdf": 108,
        "group_other": 100 + 110,
        "<none>": 18 + 90,
    }


def test_preempted_work_is_free_unless_the_settings_charge_it(site):
    """Four runs of group_cms were preempted: two after 24 s, and two after 42 s."""
    flags = *DECEMBER, "--pool", "preempt-limits", "--group", "GROUP_CMS"
    free, charged = site.bill(*flags), site.set(LOST_WORK).bill(*flags)
    assert float(charged["total"]) == pytest.approx(1072, abs=2)
    assert float(charged["total"]) - float(free["total"]) == pytest.approx(132, abs=2)
    assert free["groups"][0]["core_hours"]["not_charged"] * 3600 == pytest.approx(132, abs=2)


def test_work_that_was_lost_with_the_schedd_is_free(site):
    """A crash of the schedd ended the only two runs of cms002."""
    flags = *DECEMBER, "--pool", "crashes", "--group", "group_cms"
    for settings, owners in (BY_THE_SECOND, ["cms001"]), (LOST_WORK, ["cms001", "cms002"]):
        [cms] = site.set(settings).bill(*flags)["groups"]
        assert [line["owner"] for line in cms["lines"]] == owners


def test_a_users_own_failures_and_removals_are_charged(site):
    """Only the 9 s on 2 cores that ended in an eviction are free."""
    assert by_group(site.bill(*DECEMBER, "--pool", "accounting")) == ACCOUNTING | {"group_cdf": 90}


def test_users_logs_count_only_if_asked_for(site):
    bill = site.bill(*DECEMBER, "--pool", "users-log")
    assert bill["groups"] == []
    assert "Only users' own logs show 88.0 core-hours" in bill["warnings"][0]
    # Ten hours that ended in a checkpoint, and one more, on 8 cores.
    assert by_group(site.bill(*DECEMBER, "--pool", "users-log", "--users-logs")) == {
        None: 88 * 3600
    }


OVERLAPPING = rates(
    'since = 2026-01-01; group = "Bio"; machines = "LAB*"; core_hour = 0',
    'since = 2026-01-01; core_hour = 0.1; gpu_hour = "0.50"; memory_gb_hour = "0.01"',
    'since = 2026-02-01; machines = "*.example.org"; core_hour = "0.2"',
    'since = 2026-01-01; machines = "lab*.example.org"; core_hour = "0.3"',
    'since = 2026-02-01; group = "bio"; core_hour = "0.4"',
    'since = 2026-01-01; group = "physics.theory"; core_hour = "0.5"',
    'since = 2026-01-01; until = 2026-03-29; group = "bio"; gpu_hour = "1"',
    'since = 2026-03-20; group = "physics"; core_hour = "0.6"',
    'since = 2026-01-01; group = "phys"; core_hour = "9"',
)


def test_the_most_specific_rate_counts(site):
    bill = site.set(OVERLAPPING).bill(*MARCH, zone="Europe/Berlin")
    assert lines(bill) == {
        ("bio", "core_hour", "0"): (48, "0.00"),
        ("bio", "core_hour", "0.4"): (10, "4.00"),
        ("bio", "gpu_hour", "1"): (11, "11.00"),
        ("bio", "gpu_hour", "0.50"): (37, "18.50"),
        ("bio", "memory_gb_hour", "0.01"): (48, "0.48"),
        ("physics", "core_hour", "0.3"): (5, "1.50"),
        ("physics", "memory_gb_hour", "0.01"): (2.5, "0.03"),
        # March ends at 22:00 UTC, in summer time.
        ("physics.theory", "core_hour", "0.5"): (4, "2.00"),
        ("physics.theory", "memory_gb_hour", "0.01"): (8, "0.08"),
    }
    assert by_group(bill) == {
        "bio": Decimal("33.98"),
        "physics": Decimal("1.53"),
        "physics.theory": Decimal("2.08"),
    }
    bio = bill["groups"][0]
    assert {rate["group"] for rate in bio["rates"]} == {None, "bio", "Bio"}
    assert "The memory of 10.0 core-hours is unknown, and is not charged." in bio["notes"]


def test_a_line_is_traced_to_its_runs(site):
    site.set(f'timezone = "America/Chicago"\n{LOST_WORK}')
    parameters = "since=2026-12-14", "until=2026-12-21", "group=group_cdf", "owner=cdf001"
    runs = site.json("sql", "billed_runs", *(f"--param={each}" for each in parameters))
    assert [(run["cluster_id"], run["size"], run["seconds"], run["rate"]) for run in runs] == [
        (4, 2, 9, "3600"),
        (4, 2, 45, "3600"),
    ]
    assert runs[0]["line_quantity"] == 108 / 3600


@pytest.mark.parametrize(
    ("table", "named"),
    [
        ("since = 2026-01-01; core_hour = 1", "gpu_hour for bio (48.0 hours, first on 2026-03-28 on lab01.example.org)"),
        ("since = 2026-03-11; core_hour = 1; gpu_hour = 1", "core_hour for physics (5.00 hours, first on 2026-03-10"),
    ],
)  # fmt: skip
def test_usage_without_a_rate_is_named(site, table, named):
    with pytest.raises(ExplainedError, match=f"no rate covers .*{re.escape(named)}"):
        site.set(rates(table)).bill(*MARCH)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (rates('since = 2026-01-01; core_hour = "0,02"'), "core_hour in [[rates]] number 1: '0,02' is not a price"),
        (rates("since = 2026-01-01; core_hour = -1"), "is not a price"),
        (rates("since = 2026-01-01; core_hour = nan"), "is not a price"),
        (rates("since = 2026-01-01; core_hour = true"), "is not a price"),
        (rates("since = 2026; core_hour = 1"), "since in [[rates]] number 1: 2026 is not a date"),
        (rates("core_hour = 1"), "since in [[rates]] number 1: Field required"),
        (rates("since = 2026-01-01"), "[[rates]] number 1: give a price"),
        (rates("since = 2026-01-01; core_hours = 1"), "did you mean core_hour?"),
        (rates("since = 2026-01-01; until = 2026-01-01; core_hour = 1"), "until must be later"),
        (BY_THE_SECOND * 2, "numbers 1 and 2 both give core_hour from 2020-01-01"),
        ("[rates]\ncore_hour = 1", "double brackets"),
    ],
)  # fmt: skip
def test_a_mistake_in_the_rates_is_named(site, text, message):
    with pytest.raises(ExplainedError, match=re.escape(message)):
        site.set(text).bill(*MARCH)


def test_a_misspelt_group_is_no_empty_bill(site):
    with pytest.raises(ExplainedError, match="no group is named phsyics"):
        site.bill(*MARCH, "--group", "phsyics")


def test_a_groups_amount_is_rounded_once(site):
    """Its two users owe 0.4 and 0.18 of the smallest coin."""
    site.set("currency_decimals = 0\n" + rates("since = 2026-01-01; core_hour = 3.2"))
    [cms] = site.bill(*DECEMBER, "--pool", "accounting", "--group", "group_cms")["groups"]
    assert (cms["amount"], [line["amount"] for line in cms["lines"]]) == ("1", ["1", "0"])


@given(st.lists(st.fractions(-50, 50, max_denominator=3600), max_size=30), st.fractions(2000, 3000))
def test_shares_add_up_and_stay_within_a_cent(parts, before):
    whole = money.rounded(before + sum(parts), 2) - money.rounded(before, 2)
    shares = money.shared_out(whole, parts, 2)
    assert sum(shares) == whole
    assert all(
        abs(Fraction(share) - part) < Fraction(1, 100)
        for share, part in zip(shares, parts, strict=True)
    )


def test_names_stay_text(site, tmp_path):
    for name in "bill.html", "bill.csv":
        site.run("bill", "--month", "2026-05", "--out", tmp_path / name)
    page = (tmp_path / "bill.html").read_text()
    assert "<img" not in page
    assert "&lt;img src=x" in page
    assert "3,600.00" in page
    [line] = csv.DictReader(io.StringIO((tmp_path / "bill.csv").read_text()))
    assert (line["acct_group"], line["owner"], line["amount"]) == (
        f"'{HOSTILE}",
        f"'{HOSTILE}",
        "3600.00",
    )


def test_a_statement_can_be_filed(site):
    site.set(f'bill_issuer = "Research Computing"\n{BY_THE_SECOND}')
    flags = "--pool", "composed", "--month", "2026-03"
    physics = next(row for row in site.bill(*flags)["groups"] if row["acct_group"] == "physics")
    # Five hours of its own, and four hours on two cores of physics.theory.
    assert [Decimal(part["amount"]) for part in physics["subtotals"]] == [5 * 3600]
    assert Decimal(physics["with_subgroups"]["total"]) == (5 + 8) * 3600
    assert [parent["acct_group"] for parent in site.bill(*flags)["parents"]] == ["physics"]
    page = site.run("bill", *flags, "--timezone", "UTC", "--format", "html").stdout
    for words in "Issued by Research Computing.", "Dated 20", "Subgroups are billed apart":
        assert words in page
    assert re.search(r'@top-left { content: "physics', page)
