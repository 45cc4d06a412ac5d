"""Each verdict leads to the true cause, and to a step that suits it."""

import json

import pytest

from tests.support import CAPTURES, DATA, load_pools, poolwatch
from tests.support.findings import findings_ever

CASES = DATA / "cases"


@pytest.fixture(scope="module")
def pools(tmp_path_factory):
    paths = {
        "early": CASES / "hold-advice/early",
        "full-disk": CASES / "hold-advice/full-disk",
        "image": CASES / "users-image-blames-machine",
        "sub-dag": CASES / "sub-dag-cause",
        "submit": CASES / "dag-error-not-quoted/submit",
        "parse": CASES / "dag-error-not-quoted/parse",
        "crashes": CAPTURES / "crashes/log",
        "kinds": CAPTURES / "job-kinds/log",
        "preempt": CAPTURES / "preempt-limits/log",
        "scarce": DATA / "causes/scarce-kinds",
        "past-quota": DATA / "past-quota",
    }
    db = tmp_path_factory.mktemp("pools") / "db"
    return load_pools(
        db,
        {pool: [path] for pool, path in paths.items()},
        {"preempt": "America/Chicago"},
        schedd="cm.example.org",
    )


@pytest.fixture(scope="module")
def found(pools):
    everything = findings_ever(pools)
    return lambda pool, rule: [f for f in everything if (f["pool"], f["rule"]) == (pool, rule)]


def told(db, pool, *arguments):
    done = poolwatch("explain", *arguments, "--pool", pool, "--db", db, "--format", "json")
    [story] = json.loads(done.stdout)
    return f"{story['verdict']} {story['conclusion']}"


@pytest.mark.parametrize(
    ("pool", "owner", "step"),
    [
        ("early", "ana", "the transfer plugin, and the server"),
        ("early", "ben", "Renew the credential"),
        ("early", "cai", "initialdir"),
        ("early", "dee", "Mend the expression"),
        ("full-disk", "ana", "The jobs are sound, but a disk was full"),
        ("image", "ben", "the name of the container image"),
    ],
)
def test_a_holds_advice_suits_its_code_and_subcode(found, pool, owner, step):
    [finding] = (each for each in found(pool, "held_jobs") if each["owners"] == [owner])
    assert step in finding["fix"]


def test_a_machine_is_blamed_for_its_disk_and_not_for_a_users_image(found):
    assert [each["subject"] for each in found("full-disk", "failing_machine")] == [
        "wn02.example.org"
    ]
    assert found("image", "failing_machine") == []


def test_a_black_holes_victims_are_among_its_findings_owners(found):
    [black_hole] = (f for f in found("crashes", "failing_machine") if "wn03" in f["subject"])
    assert black_hole["owners"] == ["bio001", "bio002"]


def test_each_finding_has_an_id_of_its_own(pools):
    ids = [each["id"] for each in findings_ever(pools)]
    assert len(set(ids)) == len(ids)


def test_only_the_outer_dag_is_to_be_submitted_again(found):
    assert ["submit only outer.dag" in f["fix"] for f in found("sub-dag", "failed_dag")] == [
        True
    ] * 2


def test_groups_that_outgrow_their_quotas_on_leftovers(found):
    findings = found("past-quota", "past_quota")
    assert [each["subject"] for each in findings] == ["group_bio", "group_cms.ana"]
    assert "held up to 12 cores" in findings[0]["summary"]
    assert findings[0]["fix"].endswith("--set CLAIM_PARTITIONABLE_LEFTOVERS=false")


@pytest.mark.parametrize(
    ("pool", "arguments", "says"),
    [
        ("sub-dag", ["dag", "outer.dag"], "In inner.dag, node fit failed because its job exited with status 3"),
        ("submit", ["dag", "submit/flow.dag"], "could not open submit file : fit.sub"),
        ("parse", ["dag", "parse/flow.dag"], "flow.dag (line 1): NodeName"),
        ("crashes", ["job", "6.8"], "wn03.example.org, as all 22 there did around that time. The machine is probably at fault."),
        ("crashes", ["job", "6.8", "--for-user"], "your administrator"),
        ("crashes", ["machine", "wn03"], "It is probably at fault"),
        ("preempt", ["job", "1.2"], "namely group_cms.cms002"),
        ("scarce", ["pool"], "A lack of cores, memory and GPUs limited"),
    ],
)  # fmt: skip
def test_all_that_is_known_reaches_the_verdict(pools, pool, arguments, says):
    assert says in told(pools, pool, *arguments)
