"""Schedds that share a host keep their matches and rejections apart."""

import pytest

from poolwatch.answers.requests import ExplainRequest
from tests.support import CAPTURES, cycle, daemon_log, history_ad, job_event, load_apart, rows
from tests.support.asking import ask
from tests.support.findings import findings_ever, subjects
from tests.support.pools import source, written

FIRST, SECOND = "cm.example.org", "ap2@cm.example.org"
SHARED = "<192.0.2.5:9618?alias=cm.example.org&sock={}>".format
OWN_PORT = "<192.0.2.5:{}>".format
# The addresses from which two schedds submitted, the one that the negotiator names, and whose it is.
ADDRESSES = {
    "restarted": (SHARED("schedd_13_cf39"), SHARED("ap2_13_cf39"), SHARED("ap2_99_0a1b"), SECOND),
    "stranger": (SHARED("schedd_13_cf39"), SHARED("ap2"), SHARED("ap3"), None),
    "own_ports": (OWN_PORT(4001), OWN_PORT(4002), OWN_PORT(4001), FIRST),
    "new_port": (OWN_PORT(4001), OWN_PORT(4002), OWN_PORT(4003), None),
    "other_host": (OWN_PORT(4001), "<192.0.2.6:4001>", "<192.0.2.6:4003>", SECOND),
}


def rejected(address, who="ana"):
    return daemon_log(5, f"Rejected 1.0 {who}@example.org {address}: no match found")


def queue(address):
    log = job_event(0, 1, 0, f"Job submitted from host: {address}")
    return {"job.log": log + job_event(9, 1, 9, "Job was aborted.")}


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder, recorded = tmp_path_factory.mktemp("schedds"), CAPTURES / "two-schedds"
    sources = [
        source(recorded / "log", "recorded", FIRST),
        source(recorded / "ap2", "recorded", SECOND),
    ]
    for pool, (first, second, named, _) in ADDRESSES.items():
        sources += [
            written(folder, pool, queue(first) | {"MatchLog": rejected(named)}, FIRST),
            written(folder, pool, queue(second), SECOND),
        ]
    both = rejected(SHARED("schedd_13_cf39")) + rejected(SHARED("ap3"))
    files = {"history": history_ad(1, 0, 6, 9), "MatchLog": both}
    return load_apart(folder / "db", [*sources, written(folder, "history", files, FIRST)])


def test_the_recorded_schedds(db):
    lines = "(from matches union all by name from rejections)"
    query = f"select job_schedd, schedd, count(*) from {lines} where pool = 'recorded'"
    assert rows(db, f"{query} group by all order by 1") == [(SECOND, FIRST, 25), (FIRST, FIRST, 18)]


def test_an_address_names_a_schedd_only_if_one_fits(db):
    schedds = dict(rows(db, "select pool, job_schedd from rejections"))
    assert {pool: schedds[pool] for pool in ADDRESSES} == {p: a[3] for p, a in ADDRESSES.items()}
    query = "select job_schedd from rejections where pool = 'history' order by source_offset"
    assert rows(db, query) == [(FIRST,), (None,)]


def test_a_job_takes_no_submitter_from_the_other_schedd(db):
    query = "select pool, schedd from jobs where owner_evidence = 'match'"
    assert rows(db, f"{query} and pool in ('restarted', 'stranger')") == [("restarted", SECOND)]


def test_a_story_has_only_its_own_rejections(db):
    def story(schedd):
        request = ExplainRequest(what="job", name="2.0", pool="recorded", schedd=schedd)
        return b"".join(ask(db, request)).decode()

    assert "Rejected 2.0 group_bio" not in story(SECOND)
    assert "Rejected 2.0 group_cms" in story(SECOND)
    assert "Rejected 2.0 group_bio" in story(FIRST)
    assert "Rejected 2.0 group_cms" not in story(FIRST)


def test_a_job_that_starts_does_not_clear_its_namesake(tmp_path):
    first, second = SHARED("schedd_13_cf39"), SHARED("ap2")
    cycles = "".join(
        cycle(n, {"a": (50, 0, 9)}, f"Rejected 1.0 a.ana@example.org {first}: no match found")
        for n in (1, 2, 3)
    )
    started = queue(second)["job.log"] + job_event(1, 1, 8, "Job executing on host: <192.0.2.7:1>")
    sources = [
        written(tmp_path, "p", queue(first) | {"NegotiatorLog": cycles}, FIRST),
        written(tmp_path, "p", {"job.log": started}, SECOND),
    ]
    found = findings_ever(load_apart(tmp_path / "db", sources))
    assert subjects(found, "unmatched_job") == ["1.0"]
