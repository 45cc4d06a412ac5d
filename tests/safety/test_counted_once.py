"""However a log is loaded again, its jobs count once."""

import gzip
import shlex
import shutil

import pytest

from tests.support import (
    ANY_PORT,
    CAPTURES,
    append,
    count,
    event_log_header,
    eventually,
    executing,
    failure,
    history_ad,
    job_event,
    poolwatch,
    rows,
    submitted,
    terminated,
    value,
)
from tests.support.bills import CHICAGO, refusal, total

NAMES = "select distinct pool, schedd from jobs order by all"


def advised(said):
    return shlex.split(said.rpartition(": poolwatch ")[2])


def test_the_same_files_under_a_second_pool_are_refused_with_the_command_that_moves_them(
    site, capture
):
    site.run("load", capture / "log", capture / "spool", *CHICAGO)
    said = refusal(site, "load", capture / "log", *CHICAGO, "--pool", "second")
    # History would stay behind, so the first correction is refused for the one that takes it along.
    said = refusal(site, *advised(said))
    assert total(site) == 898
    site.run(*advised(said))
    assert (total(site), rows(site.db, NAMES)) == (898, [("second", "cm.example.org")])


@pytest.mark.parametrize(
    "change",
    [
        lambda log: log,
        lambda log: gzip.compress(log[:20_000]),
        lambda log: log.replace(b"\n", b"\r\n"),
    ],
    ids=["whole", "earlier", "crlf"],
)
def test_a_copy_under_another_name_and_zone_is_refused(site, capture, logs, change):
    site.run("load", capture / "log", *CHICAGO)
    (logs / "copy").write_bytes(change((capture / "log/EventLog.2").read_bytes()))
    assert "--replace" in refusal(site, "load", logs, "--schedd", "other", "--timezone", "UTC")
    assert total(site) == 898


def test_a_log_that_has_gone_is_still_known_by_its_jobs(site, capture, logs):
    site.run("load", capture / "log", *CHICAGO)
    shutil.move(capture / "log", logs)
    site.run("load", capture / "home", *CHICAGO)
    assert "count twice" in refusal(site, "load", logs, "--pool", "other", *CHICAGO)
    assert total(site) == 898


def test_history_and_users_logs_join_the_schedd_that_has_their_jobs(site, capture):
    site.run("load", capture / "log", *CHICAGO, "--schedd", "ap1")
    assert "--schedd ap1" in refusal(site, "load", capture / "spool", "--schedd", "ap2")
    site.run("load", capture / "spool", capture / "home", *CHICAGO)
    assert (total(site, "--users-logs"), rows(site.db, NAMES)) == (898, [("default", "ap1")])


def test_the_advised_command_loads_all_that_was_named_in_its_zone(site, capture):
    site.run("load", capture / "spool")
    site.run(*advised(refusal(site, "load", capture / "log", *CHICAGO, "--schedd", "ap1")))
    assert (total(site), rows(site.db, NAMES)) == (898, [("default", "cm.example.org")])
    wrong = "load", "--replace", capture / "log", "--schedd", "x", "--timezone", "UTC"
    assert "count twice" in refusal(site, *wrong)
    assert "count twice" in refusal(site, "load", capture / "home", *CHICAGO, "--pool", "other")


def test_a_source_without_a_name_joins_one_that_is_given_a_name(site, capture):
    sources = f'[[sources]]\npaths = ["{capture}/spool"]\n[[sources]]\npaths = ["{capture}/log"]\nschedd = "ap1"\n'
    site.set(site.config.read_text() + sources).run("load", *CHICAGO)
    assert (total(site), rows(site.db, NAMES)) == (898, [("default", "ap1")])


def test_an_edited_job_does_not_make_up_a_schedd(site, logs):
    (logs / "history").write_text(history_ad(1, 0, 10, 70, GlobalJobId='"ap1#1.0#1"'))
    edited = history_ad(2, 0, 10, 70, GlobalJobId='"mine#2.0#1"')
    (logs / "history.2.0").write_text(edited.rpartition("***")[0])
    site.run("load", logs)
    assert rows(site.db, NAMES) == [("default", "ap1")]


def test_another_schedds_job_of_the_same_id_and_second_is_no_twin(site, logs):
    life = (
        job_event(0, 1, 0, "Job submitted from host: <192.0.2.5:9618>")
        + executing(1, 10)
        + terminated(1, 70)
    )
    (logs / "EventLog").write_text(event_log_header(1) + life)
    site.run("load", logs, "--schedd", "a", "--timezone", "UTC")
    (other := logs.with_name("history")).write_text(
        history_ad(1, 0, 10, 490, GlobalJobId='"b#1.0#1"')
    )
    site.run("load", other)
    assert rows(site.db, "select schedd, wall_seconds from runs order by 1") == [
        ("a", 60),
        ("b", 480),
    ]


def test_what_is_not_given_again_stays_as_it_was(site, capture):
    site.run("load", capture, *CHICAGO, "--pool", "campus", "--schedd", "ap1")
    for flags in ["--replace"], []:
        site.run("load", capture, *flags)
        assert (total(site), rows(site.db, NAMES)) == (898, [("campus", "ap1")])
    assert "--timezone America/Chicago" in refusal(
        site, "load", capture, "--timezone", "Asia/Tokyo"
    )


def test_each_schedd_gets_its_own_name_and_the_logs_that_lie_beside_its_own(site):
    site.run("load", CAPTURES / "two-schedds", "--timezone", "UTC")
    found = rows(
        site.db,
        "select distinct schedd, '/ap2/' in source from events where schedd != '' order by all",
    )
    assert found == [("ap2@cm.example.org", True), ("cm.example.org", False)]


def test_a_schedd_name_that_the_address_does_not_show_still_makes_one_schedd(site, logs):
    (logs / "EventLog").write_text(event_log_header(1) + submitted(1, 0))
    (logs / "history").write_text(
        history_ad(1, 0, 10, 70, GlobalJobId='"big@ap1.example.org#1.0#1"')
    )
    site.run("load", logs, "--timezone", "UTC")
    assert rows(site.db, "select schedd from jobs") == [("big@ap1.example.org",)]


def test_a_users_log_cannot_make_up_a_schedd(site, logs):
    (logs / "EventLog").write_text(event_log_header(1) + submitted(1, 0) + submitted(2, 60))
    (logs / "a.log").write_text(submitted(7, 30, host="made-up.example.org"))
    site.run("load", logs, "--timezone", "UTC")
    assert rows(site.db, "select schedd, cluster_id from jobs order by 2") == [
        ("ap1.example.org", 1),
        ("ap1.example.org", 2),
    ]


@pytest.mark.parametrize(("ends", "flags"), [((70, 70), ()), ((70, 90), ("--schedd", "both"))])
def test_two_schedds_histories_with_the_same_ids_stay_apart(site, logs, ends, flags):
    for name, end in zip("ab", ends, strict=True):
        (logs / f"{name}-history").write_text(
            history_ad(1, 0, 10, end, GlobalJobId=f'"{name}#1.0#1"')
        )
    site.run("load", logs, *flags)
    assert value(site.db, "select sum(wall_seconds) from runs") == sum(ends) - 20


def test_two_schedds_ads_that_one_name_would_make_one_are_refused(site, logs):
    for name in "ab":
        (logs / f"{name}-history").write_text(
            history_ad(1, 0, 10, 70, GlobalJobId=f'"{name}#1.0#1"')
        )
    assert "their own --schedd" in refusal(site, "load", logs, "--schedd", "both")


def test_a_service_keeps_to_one_name_whenever_its_logs_first_tell_it(db, logs, start):
    (logs / "EventLog").write_text(event_log_header(1))
    service = start("run", logs, "--db", db, "--timezone", "UTC", *ANY_PORT)
    eventually(lambda: count(db, "job_events"), 1)
    append(logs / "EventLog", submitted(1, 0))
    (logs / "history").write_text(history_ad(1, 0, 10, 70, GlobalJobId='"ap1.example.org#1.0#1"'))
    eventually(lambda: rows(db, "select status from jobs"), [("completed",)])
    # What is handed over is refused too, and the service lives.
    other = logs.with_name("dump-history")
    other.write_text(history_ad(1, 0, 10, 70, Extra=1))
    assert "count twice" in failure("load", other, "--db", db, "--schedd", "other")
    service.stop()
    renamed = poolwatch("run", logs, "--db", db, "--pool", "other", *ANY_PORT, check=False)
    assert (renamed.returncode, "correct it" in renamed.stderr) == (1, True)
