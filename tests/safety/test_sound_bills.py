"""A bill closes only without doubts, and can be taken back."""

import shutil

import pytest

from tests.support import load, rows
from tests.support.bills import BY_THE_SECOND, CHICAGO, TWO_DAYS, ran, refusal, total

CLOSE = "bill", *TWO_DAYS, *CHICAGO, "--close"
ZONE = {"zone": "America/Chicago"}


def assert_in_doubt(site, names, *period):
    period = period or (*TWO_DAYS, *CHICAGO)
    draft = site.json("bill", *period)
    said = refusal(site, "bill", *period, "--close")
    assert [doubt["name"] for doubt in draft["doubts"]] == names
    for doubt in draft["doubts"]:
        assert f"[{doubt['name']}] {doubt['text']} {doubt['remedy']}" in said
    assert not site.json("bill", *period)["closed"]


def test_twin_schedds_until_the_remedy_is_taken(site, capture):
    load(load(site.db, capture / "log", **ZONE), capture / "spool", schedd="twin", **ZONE)
    assert_in_doubt(site, ["twin_schedds:ap1"])
    site.set('apel_site = "X"\ncharge_lost_work = true\n' + BY_THE_SECOND)
    assert "twin_schedds" in refusal(site, "export", "apel", "--month", "2026-12")
    site.run("load", "--replace", capture / "spool", "--pool", "default", "--schedd", "ap1")
    assert total(site, "--close") == 898


def test_a_rate_that_fits_nothing_until_it_is_accepted(site, capture):
    load(site.db, capture / "log", **ZONE)
    more = 'group = "group_cfd"', 'group = "GROUP_CDF"', 'machines = "wn01"', 'machines = "WN01.*"'
    site.set(
        BY_THE_SECOND
        + "".join(f'[[rates]]\nsince = 2026-01-01\ncore_hour = "0"\n{each}\n' for each in more)
    )
    names = ["unknown_group:group_cfd", "unknown_machines:wn01"]
    assert_in_doubt(site, names)
    assert "group_cfd" not in site.run("bill", *TWO_DAYS, "--group", "group_cms").stdout
    assert f"[{names[1]}]" in refusal(site, *CLOSE, "--accept", names[0])
    assert "no doubt is named all" in refusal(site, *CLOSE, "--accept", "all")
    site.run(*CLOSE, "--accept", names[0], "--accept", names[1])
    assert rows(site.db, "select accepted from bills") == [(names,)]
    assert "Accepted doubt" in site.run("bill", *TWO_DAYS, *CHICAGO).stdout


@pytest.mark.parametrize("read", [["EventLog"], ["EventLog", "EventLog.2"]])
def test_rotations_that_were_never_read_unless_history_makes_up_for_them(site, capture, read):
    load(site.db, *(capture / "log" / name for name in read), **ZONE)
    assert_in_doubt(site, ["unread_logs:ap1"])
    assert site.json("bill", "--week", "2026-W53", *CHICAGO)["doubts"] == []
    load(site.db, capture / "spool")
    # History counts up to two seconds more for a run.
    assert 898 <= total(site, "--close") <= 910


def test_the_wrong_zone_but_not_in_a_users_log(site, capture):
    load(site.db, capture / "log", zone="UTC")
    assert_in_doubt(site, ["wrong_zone:ap1"])
    site.run("load", "--replace", capture / "log", *CHICAGO)
    load(site.db, capture / "home", zone="UTC")
    assert total(site, "--close") == 898


def test_usage_that_has_gone_with_the_archive(site, capture, tmp_path):
    load(site.db, capture / "log", **ZONE)
    w51, w52 = (("--week", week, *CHICAGO) for week in ("2026-W51", "2026-W52"))
    site.run("bill", *w51, "--close")
    site.run("archive", "--before", "2026-12-20T23:59:30", *CHICAGO)
    folder = site.db.with_name("pool.duckdb.archive")
    shutil.move(folder, tmp_path / "away")
    folder.mkdir()
    site.run("archive", "--resync")
    assert_in_doubt(site, ["lost_archive", "lost_usage:2026-W51"], *w52)
    shutil.copytree(tmp_path / "away", folder, dirs_exist_ok=True)
    site.run("archive", "--resync")
    assert site.json("bill", *w52, "--close")["total"] == "216.00"


def test_a_mistyped_year_and_a_change_of_zone(site, capture):
    load(site.db, capture / "log", **ZONE)
    assert_in_doubt(site, ["long_period"], "--from", "2025-11-22", "--to", "2026-12-22", *CHICAGO)
    assert_in_doubt(site, ["no_logs"], "--month", "2025-12", *CHICAGO)
    site.run("bill", "--week", "2026-W51", "--timezone", "UTC", "--close")
    week = "--week", "2026-W52", *CHICAGO
    assert_in_doubt(site, ["hours_left_out:2026-12-20T18:00:00-06:00"], *week)
    remedy = site.json("bill", *week)["doubts"][0]["remedy"]
    between = site.json("bill", *remedy.partition(": ")[2].removesuffix(".").split(), *CHICAGO)
    assert (between["total"], site.json("bill", *week, "--close")["total"]) == ("682.00", "216.00")


def test_the_last_period_can_be_reopened_and_its_void_bill_stays(site, capture):
    load(site.db, capture / "log", **ZONE)
    w51, w52 = (("--week", week, *CHICAGO) for week in ("2026-W51", "2026-W52"))
    site.run("bill", *w51, "--close")
    site.run("bill", *w52, "--close")
    assert "closed last can be reopened: 2026-W52" in refusal(site, "bill", *w51, "--reopen")
    site.run("bill", *w52, "--reopen")
    site.set(site.config.read_text().replace("3600", "7200"))
    assert site.json("bill", *w52, "--close")["total"] == "432.00"
    void = site.json("bill", "--number", "2")
    assert (void["total"], void["closed"], bool(void["voided_at"])) == ("216.00", False, True)
    assert rows(site.db, "select period, voided_at is null from bills order by number") == [
        ("2026-W51", True),
        ("2026-W52", False),
        ("2026-W52", True),
    ]


def test_late_usage_without_a_price_is_set_apart(site, logs):
    (logs / "history").write_text(
        ran(1, "2026-03-10 10:00", "2026-03-10 10:01")
        + ran(2, "2026-04-10 10:00", "2026-04-10 10:01")
    )
    site.set('currency = "EUR"\n[[rates]]\nsince = 2020-01-01\ncore_hour = "3600"\n')
    load(site.db, logs)
    site.bill("--month", "2026-03", "--close")
    (logs / "late-history").write_text(
        ran(3, "2026-03-11 10:00", "2026-03-11 11:00", GpusProvisioned=2)
    )
    load(site.db, logs)
    april = site.bill("--month", "2026-04", "--close")
    [apart] = april["groups"][0]["set_apart"]
    assert (april["total"], apart["resource"], apart["quantity"]) == (
        "3660.00",
        "gpu_hour",
        "2.000000",
    )
    assert "Set apart" in site.run("bill", "--month", "2026-04").stdout
