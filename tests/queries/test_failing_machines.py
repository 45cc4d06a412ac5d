"""Which machines are blamed, and which are not."""

import pytest

from tests.support import CAPTURES, DATA, job_event, load_apart
from tests.support.findings import findings_ever
from tests.support.pools import source, written

EXCEPTION = 7, "Shadow exception!\n\tError from slot1@{}: starter failed to set up the job"
HELD = 12, "Job was held.\n\tError from slot1@{}: cannot start the container\n\tCode 6 Subcode 0"
NO_INPUT = 12, "Job was held.\n\tTransfer input files failure at access point ap1 while sending files to execution point slot1@{}. Details: none\n\tCode 13 Subcode 2"  # fmt: skip
STARTED = 1, "Job executing on host: <192.0.2.7:1?alias={}>"
GOOD, BAD = (
    (STARTED, (5, f"Job terminated.\n\t(1) Normal termination (return value {status})"))
    for status in (0, 1)
)
# The attempts on each of the machines wn0, wn1 and so on; and which machines are at fault.
POOLS = {
    "most_are_holes": ([[BAD] * 8, [BAD] * 8, [BAD] * 8, [GOOD] * 6], {"wn0", "wn1", "wn2"}),
    "two_fail_half": ([[BAD, GOOD] * 10] * 2 + [[GOOD] * 20] * 2, {"wn0", "wn1"}),
    "all_fail_half": ([[BAD, GOOD] * 10, [BAD, GOOD, BAD] * 7, [GOOD, BAD, GOOD] * 7], set()),
    "one_lucky_run": ([[BAD] * 8, [BAD] * 8, [BAD] * 8, [GOOD]], set()),
    "three_lucky_runs": ([[BAD, GOOD] * 20] * 3 + [[GOOD] * 3], set()),
    "only_machine": ([[BAD] * 8], set()),
    "held_before_start": ([[(HELD,)] * 6, [GOOD] * 6], {"wn0"}),
    "starts_nowhere": ([[(EXCEPTION,)] * 6] * 3, set()),
    "input_is_missing": ([[(NO_INPUT,)] * 6, [GOOD] * 6], set()),
    "exception_then_hold": ([[(EXCEPTION, HELD)] * 4, [GOOD] * 6], set()),
    "exception_in_a_run": ([[(STARTED, EXCEPTION)] * 4, [GOOD] * 6], set()),
}


def log(machines):
    attempts = [(f"wn{n}", attempt) for n, own in enumerate(machines) for attempt in own]
    return "".join(
        job_event(code, job, 10 * job + step, text.format(machine))
        for job, (machine, attempt) in enumerate(attempts, 1)
        for step, (code, text) in enumerate(attempt)
    )


@pytest.fixture(scope="module")
def blamed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("machines")
    sources = [
        source(CAPTURES / "crashes/log/EventLog", "crashes"),
        source(DATA / "stale-demand/EventLog", "no-wrapper"),
        *(source(DATA / "cases" / name, name) for name in ("two-black-holes", "never-starts")),
        *(written(folder, name, {"job.log": log(pool)}) for name, (pool, _) in POOLS.items()),
    ]
    found = findings_ever(load_apart(folder / "db", sources))
    return lambda pool: {
        each["subject"].removesuffix(".example.org"): each["summary"]
        for each in found
        if (each["pool"], each["rule"]) == (pool, "failing_machine")
    }


@pytest.mark.parametrize("pool", POOLS)
def test_composed_pools(blamed, pool):
    assert set(blamed(pool)) == POOLS[pool][1]


def test_black_holes_do_not_hide_each_other(blamed):
    assert set(blamed("two-black-holes")) == {"wn01", "wn02"}


def test_a_machine_on_which_nothing_starts(blamed):
    [(machine, summary)] = blamed("never-starts").items()
    assert (machine, summary[:8]) == ("wn01", "15 of 15")
    assert "starter failed to set up the job" in summary


def test_the_recorded_black_hole(blamed):
    [(machine, summary)] = blamed("crashes").items()
    assert (machine, summary[:13]) == ("wn03", "22 of 22 runs")


def test_a_few_good_runs_expose_a_machine_that_fails_many(blamed):
    assert "wn02" in blamed("no-wrapper")
    assert "wn01" not in blamed("no-wrapper")
