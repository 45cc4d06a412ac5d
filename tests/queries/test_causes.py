"""A cause is right, or `unknown`. Whoever recorded each pool chose its causes beforehand."""

import json
from collections import Counter, defaultdict

import pytest

from poolwatch.answers.requests import ExplainRequest
from tests.support import CAPTURES, DATA, load_pools, rows
from tests.support.asking import ask
from tests.support.findings import findings_ever

# For each cluster that waited long, the causes that held. The logs must show the first, unless
# it is `unknown`.
TRUTH = {
    "fair-share": {1: "user_limit", 3: "fair_share pool_full", 4: "pool_full"},
    "scarce-kinds": {5: "gpus_full", 6: "memory_full", 7: "fragmented", 8: "no_match", 9: "no_match"},
    "schedd-limits": {1: "schedd_limit", 2: "unknown deferred"},
    "drained": {2: "pool_full draining"},
    "out-of-the-box": {2: "unknown pool_full", 3: "unknown no_match"},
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
# Those that also have dumps of their ads, and what these then prove.
PROVEN = {
    "fair-share": {1: "user_limit", 3: "fair_share", 4: "pool_full"},
    "scarce-kinds": {5: "gpus_full", 6: "memory_full", 7: "fragmented", 8: "no_match", 9: "no_match"},
    "schedd-limits": {1: "schedd_limit", 2: "deferred"},
    "drained": {2: "draining"},
    "out-of-the-box": {3: "no_match"},
}  # fmt: skip
# Every job may have these.
ROUTINE = {"unknown", "next_cycle", "starting"}


@pytest.fixture(scope="module")
def pools(tmp_path_factory):
    paths = {folder.name: [folder] for folder in (DATA / "causes").iterdir()}
    paths |= {name: [CAPTURES / name / "log"] for name in TRUTH.keys() - paths}
    for name in WITHOUT_SIZES:
        paths[f"{name} bare"] = list((DATA / "causes" / name).glob("[EN]*"))
    for name in PROVEN:
        folder = CAPTURES / name / "ads" if name == "scarce-kinds" else DATA / "census" / name
        dumps = sorted(folder.iterdir())
        paths[f"{name} census"] = [DATA / "causes" / name, *dumps]
        paths[f"{name} sixth"] = [DATA / "causes" / name, *dumps[2::12], *dumps[3::12]]
    paths["default install"] = [
        DATA / "causes/out-of-the-box/NegotiatorLog.gz",
        DATA / "census/out-of-the-box",
    ]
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


@pytest.mark.parametrize(
    ("names", "variant"),
    [(TRUTH, ""), (WITHOUT_SIZES, "bare"), (PROVEN, "census"), (PROVEN, "sixth")],
)
def test_hardly_a_second_has_a_wrong_cause(waited, names, variant):
    total, wrong = 0, Counter()
    for name in names:
        pool = f"{name} {variant}".strip()
        for cluster, causes in TRUTH[name].items():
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


@pytest.mark.parametrize("name", PROVEN)
def test_with_a_census_nearly_all_waiting_has_its_cause(waited, name):
    own = {cluster: each for (pool, cluster), each in waited.items() if pool == f"{name} census"}
    seconds = sum(own.values(), Counter())
    assert seconds["unknown"] <= 0.05 * seconds.total()
    assert {cluster: own[cluster].most_common(1)[0][0] for cluster in PROVEN[name]} == PROVEN[name]


@pytest.mark.parametrize(
    ("pool", "kind", "name", "words"),
    [
        ("scarce-kinds census", "job", "8.0", "It asks for 16 cores, and the largest machine has 8."),
        ("scarce-kinds census", "job", "9.0", 'requires OpSysAndVer == "SL6", which no machine meets.'),
        ("scarce-kinds census", "job", "6.0", "16,000 MB, and the most that is free beside enough cores is 12,416 MB. cms001 held the most."),
        ("scarce-kinds census", "job", "7.0", "no machine has more than 5 of the"),
        ("scarce-kinds census", "machine", "wn03", "4 cores, 32,768 MB and 2 GPUs. It had free cores for"),
        ("scarce-kinds", "job", "6.0", "A census would show more"),
        ("fair-share census", "user", "student1", "because its factor is 10,000,000."),
        ("drained census", "machine", "wn02", "while jobs waited, because it was draining."),
        ("default install", "job", "3.0", "It asks for 900,000 MB of memory, and the largest machine has 32,768."),
        ("default install", "job", "1.0", "on hold (via condor_hold"),
    ],
)  # fmt: skip
def test_verdicts_give_the_figures(pools, pool, kind, name, words):
    [story] = json.loads(b"".join(ask(pools, ExplainRequest(what=kind, name=name, pool=pool))))
    assert words in story["verdict"]


def test_the_censuses_views(pools):
    where = "where pool = 'scarce-kinds census'"
    installed = f"select resource, installed from capacity {where} order by 1"
    assert rows(pools, installed) == [("cores", 20), ("gpus", 6), ("memory_mb", 3 * 32768)]
    starved = f"select submitter, cause from starved_users {where} and seconds > 60 order by 1"
    assert rows(pools, starved) == [
        ("bio001", "gpus_full"),
        ("bio002", "memory_full"),
        ("student1", "fragmented"),
    ]
    standings = """
        select submitter, round(max(factor)), max(ceiling) from priorities
        where pool = 'fair-share census' and submitter in ('bio001', 'student1') group by 1 order by 1
    """
    assert rows(pools, standings) == [("bio001", 1000, 2), ("student1", 10_000_000, None)]
    requests = "select owner, request_memory_mb from jobs where pool = 'default install' and cluster_id = 3"
    assert rows(pools, requests) == [("student1", 900_000)]
