"""A cause is right, or `unknown`. Whoever recorded each pool chose its causes beforehand."""

from collections import Counter, defaultdict

import pytest

from tests.support import CAPTURES, DATA, load_pools, rows
from tests.support.findings import findings_ever

# For each cluster that waited long, the causes that held. The logs must show the first, unless
# it is `unknown`.
TRUTH = {
    "fair-share": {1: "user_limit", 3: "fair_share pool_full", 4: "pool_full"},
    "scarce-kinds": {5: "gpus_full", 6: "memory_full", 7: "fragmented", 8: "no_match", 9: "no_match"},
    "schedd-limits": {1: "schedd_limit", 2: "unknown deferred"},
    "drained": {2: "pool_full draining"},
    "out-of-the-box": {2: "unknown", 3: "unknown no_match"},
    "group-limit-as-pool-full": {2: "user_limit", 3: "group_limit"},
    "ceiling": {2: "user_limit"},
    "max-jobs-running": {1: "concurrency_limit no_match", 2: "schedd_limit", 3: "schedd_limit"},
    "slot-weight": {2: "unknown pool_full"},
    "gpus-all-busy-during": {3: "gpus_full"},
    "gpus-all-busy-after": {3: "gpus_full"},
    "small-machines": {2: "fragmented", 3: "no_match", 4: "concurrency_limit"},
    "quota-and-ceiling": {1: "group_limit", 2: "user_limit", 3: "group_limit"},
    "reserved-and-off": {3: "pool_full negotiator_down"},
    "starvation": {1: "pool_full", 2: "pool_full", 3: "group_limit", 4: "no_match"},
    "no-preemption": {2: "group_limit", 3: "group_limit"},
}  # fmt: skip
# The same pools, as a site sees them that collects no logs from its machines.
WITHOUT_SIZES = "fair-share", "scarce-kinds", "drained", "small-machines", "reserved-and-off"
# Every job may have these.
ROUTINE = {"unknown", "next_cycle", "starting"}


@pytest.fixture(scope="module")
def pools(tmp_path_factory):
    paths = {folder.name: [folder] for folder in (DATA / "causes").iterdir()}
    paths |= {name: [CAPTURES / name / "log"] for name in TRUTH.keys() - paths}
    for name in WITHOUT_SIZES:
        paths[f"{name} bare"] = list((DATA / "causes" / name).glob("[EN]*"))
    return load_pools(tmp_path_factory.mktemp("causes") / "db", paths, schedd="cm.example.org")


@pytest.fixture(scope="module")
def waited(pools):
    seconds = defaultdict(Counter)
    query = (
        "select pool, cluster_id, cause, sum(seconds) from waits where cause != 'held' group by all"
    )
    for pool, cluster, cause, total in rows(pools, query):
        seconds[pool, cluster][cause] = total
    return seconds


@pytest.mark.parametrize("pool", TRUTH)
def test_the_logs_show_each_clusters_main_cause(waited, pool):
    for cluster, causes in TRUTH[pool].items():
        seconds = waited[pool, cluster]
        assert seconds[causes.split()[0]] >= seconds.total() / 3 > 0, (cluster, seconds)


@pytest.mark.parametrize("names", [TRUTH, [f"{name} bare" for name in WITHOUT_SIZES]])
def test_hardly_a_second_has_a_wrong_cause(waited, names):
    total, wrong = 0, Counter()
    for pool in names:
        for cluster, causes in TRUTH[pool.removesuffix(" bare")].items():
            total += waited[pool, cluster].total()
            for cause in waited[pool, cluster].keys() - causes.split() - ROUTINE:
                wrong[pool, cluster, cause] = waited[pool, cluster][cause]
    print(f"{wrong.total():.0f} of {total:.0f} seconds are wrong: {wrong}")
    assert wrong.total() <= 0.02 * total > 0


def test_a_jobs_own_rejection_outranks_its_clusters(pools):
    query = """
        select proc_id, arg_max(cause, seconds) from waits
        where pool = 'max-jobs-running' and cluster_id = 1 and proc_id > 0 group by all order by 1
    """
    assert rows(pools, query) == [(1, "concurrency_limit"), (2, "no_match")]


def test_who_was_in_the_way(pools):
    query = "select distinct cause, blocked_by from waits where pool = 'fair-share' and blocked_by is not null"
    assert rows(pools, query) == [("fair_share", "cms002")]


def test_a_pool_without_groups_has_no_group_limit(waited):
    for (pool, _), seconds in waited.items():
        assert not seconds["group_limit"] or pool not in ("fair-share", "scarce-kinds")


def test_starvation_and_waits_give_one_answer(pools):
    query = """
        select pool, episode.cause, (
            select arg_max(wait.cause, seconds) from waits as wait
            where (wait.pool, wait.acct_group) = (episode.pool, episode.acct_group)
                and wait.started_at < last_starved_at and counted_until > episode.started_at
        )
        from starvation as episode where seconds >= 60
    """
    # Starvation says which kind of limit it was.
    limits = {"no_quota": {"group_limit"}, "capped": {"group_limit", "user_limit"}}
    episodes = rows(pools, query)
    assert len({cause for _, cause, _ in episodes}) >= 5
    assert [row for row in episodes if row[2] not in limits.get(row[1], {row[1]})] == []


def test_only_jobs_that_fit_nothing_are_findings(pools):
    found = defaultdict(set)
    for finding in findings_ever(pools):
        found[finding["rule"], finding["pool"]].add(finding["subject"])
    assert found["unmatched_job", "scarce-kinds"] == {"8.0", "9.0"}
    for pool in "gpus-all-busy-during", "slot-weight", "drained", "schedd-limits":
        assert found["unmatched_job", pool] == set()
