"""Usage is right on pools where things go wrong."""

import csv
import gzip
from collections import Counter, defaultdict

import pytest

from tests.support import (
    CAPTURES,
    DATA,
    ad,
    epoch_ad,
    event_log_header,
    history_ad,
    job_event,
    load_pools,
    rows,
    submitted,
    terminated,
)
from tests.support.findings import findings_ever

HOUR, DAY = 3600, 86_400
CASES = DATA / "cases"
RANDOM_POOLS = {"shuffle": "UTC", "23.9": "UTC", "25.14": "America/Chicago"}
RECORDED = {
    "routed": CASES / "routed-twice",
    "routed, events": CASES / "routed-twice/EventLog",
    "routed, history": CASES / "routed-twice/history",
    "left open": CASES / "run-left-open",
    "checkpoints": CASES / "self-checkpoint",
    "checkpoints, history": CASES / "self-checkpoint/history",
    "moved": CASES / "checkpoint-then-moved",
    "stale": CASES / "stale-time-execute",
    "absurd": CASES / "absurd-figure",
    "two zones": CASES / "utc-and-local",
    "swept": CASES / "held-then-swept",
    "swept, history": CASES / "held-then-swept/history",
    "job-kinds": CAPTURES / "job-kinds",
    "job-kinds, epochs": CAPTURES / "job-kinds/spool/epoch_history",
    "crashes": CAPTURES / "crashes",
    "preempt-limits": CAPTURES / "preempt-limits",
    "preempt-limits, as UTC": CAPTURES / "preempt-limits",
} | {name: DATA / "random-pools" / name / "logs" for name in RANDOM_POOLS}


def started(cluster, when, cores=None, slot="slot1_1@wn01", host="192.0.2.7"):
    size = f"\n\tCpus = {cores}" if cores else ""
    text = f"Job executing on host: <{host}:9618>\n\tSlotName: {slot}{size}"
    return job_event(1, cluster, when, text)


def evicted(cluster, when):
    return job_event(4, cluster, when, "Job was evicted.\n\t(0) CPU times")


def resized(cluster, when):
    return job_event(6, cluster, when, "Image size of job updated: 1")


def disconnected(cluster, when):
    text = "Job disconnected, attempting to reconnect\n    Socket closed unexpectedly\n    Trying to reconnect to slot1_1@wn01 <192.0.2.7:9618>"
    return job_event(22, cluster, when, text)


def given_up(cluster, when):
    text = "Job reconnection failed\n    Job disconnected too long: JobLeaseDuration (2400 seconds) expired\n    Can not reconnect to slot1_1@wn01, rescheduling job"
    return job_event(24, cluster, when, text)


def reconnected(cluster, when):
    text = "Job reconnected to slot1_1@wn01\n    startd address: <192.0.2.7:9618>\n    starter address: <192.0.2.7:9619>"
    return job_event(23, cluster, when, text)


def event_log(*events):
    return event_log_header(1) + "".join(events)


ANAS_JOB = submitted(1, 0) + ad(1, 0, Owner='"ana"') + started(1, 10, 1)
HONEST = event_log(ANAS_JOB, terminated(1, 370), submitted(2, 9 * HOUR))
STILL_GOING = event_log(ANAS_JOB, submitted(2, 370))
LASTED_AN_HOUR = """
\tPartitionable Resources :    Usage  Request Allocated
\t   Cpus                 :                 8         8
\t   TimeExecute (s)      :     3600"""
FAR_AHEAD = "2036-03-02 09:00:00"
# Its log lacks every end, and each third start. The nth run lasts n seconds, by its epoch.
RESTARTED = {
    "a.log": submitted(1, 0) + "".join(started(1, 100 * n, 1) for n in range(1, 61) if n % 3),
    "epoch_history": "".join(epoch_ad(1, 0, 100 * n, 101 * n) for n in range(1, 61)),
}
# fmt: off
# The files of a pool, and the core-seconds of all its runs.
COMPOSED = {
    "lost": ({"a.log": started(1, 0, 1) + disconnected(1, 100) + given_up(1, 2500)}, 100),
    "lost, in a nodes log": ({"x.dag.nodes.log": started(1, 0, 1) + given_up(1, 2500)}, 100),
    "vacated while lost": ({"a.log": started(1, 0, 1) + disconnected(1, 100) + evicted(1, 900)}, 100),
    "found again": ({"a.log": started(1, 0, 1) + disconnected(1, 100) + reconnected(1, 200) + evicted(1, 900)}, 900),
    "slots that share a name": ({"a.log": started(1, 0, 1) + started(2, 100, 1) + started(3, 200, 1) + terminated(2, 900) + terminated(3, 1000)}, 1000 + 800 + 800),
    "hosts that share a name": ({"a.log": started(1, 0, 1) + started(2, 100, 1, host="192.0.2.8") + terminated(2, 900)}, 900 + 800),
    "torn end": ({"a.log": started(1, 0, 1) + terminated(1, 50)[:45] + submitted(2, 900)}, 50),
    "torn copy": ({"EventLog": event_log(started(1, 0, 1), terminated(1, 50)[:45], submitted(2, 900)), "a.log": started(1, 0, 1) + terminated(1, 50)}, 50),
    "size of another run": ({"a.log": started(1, 0) + evicted(1, 10) + started(1, 20, 8) + terminated(1, 30)}, 160),
    "size in an ad": ({"a.log": started(1, 0) + ad(1, 0, CpusProvisioned=4) + terminated(1, 10)}, 40),
    "resized": ({"a.log": started(1, 0) + ad(1, 0, RequestCpus=2) + evicted(1, 10) + started(1, 20, 8) + ad(1, 20, RequestCpus=8) + terminated(1, 30)}, 100),
    "routed to another schedd": ({"history": history_ad(1, 0, 10, 70, RoutedToJobId='"55.0"')}, None),
    "starts an hour apart": ({"EventLog": event_log(submitted(2), started(1, HOUR, 1), terminated(1, HOUR + 9)), "a.log": started(1, -HOUR, 1) + evicted(1, 9 - HOUR) + started(1, HOUR, 1) + terminated(1, HOUR + 9)}, 18),
    "begun in another zone": ({"EventLog": event_log(terminated(1, 100)), "a.log": submitted(1, -7 * HOUR) + started(1, -6 * HOUR - 50, 1) + terminated(1, 100 - 6 * HOUR)}, 150),
    "forged run": ({"EventLog": HONEST, "b.log": submitted(7, 20) + ad(7, 20, Owner='"ana"') + started(7, 20, 1000) + terminated(7, 3 * HOUR)}, 360),
    "forged start": ({"EventLog": HONEST, "b.log": started(1, 11, 1000)}, 360),
    "forged end": ({"EventLog": HONEST, "b.log": ANAS_JOB + terminated(1, 11)}, 360),
    "forged universe": ({"EventLog": HONEST, "b.log": ANAS_JOB + ad(1, 12, JobUniverse=7)}, 360),
    "forged future": ({"EventLog": STILL_GOING, "b.log": started(1, DAY, 1000) + terminated(1, 2 * DAY)}, 360),
    "ahead of the EventLog": ({"EventLog": STILL_GOING, "a.log": ANAS_JOB + terminated(1, 400)}, 390),
    "forged slot": ({"EventLog": STILL_GOING, "b.log": started(9, 380, 1) + terminated(9, 381)}, 361),
    "backdated ad": ({"EventLog": HONEST, "b.log": ad(1, -DAY, JobUniverse=7)}, 360),
    "backdated run": ({"EventLog": HONEST, "b.log": started(7, -100, 1, host="192.0.2.8")}, 360 + 100),
    "a user's late start": ({"EventLog": event_log(terminated(1, 100, LASTED_AN_HOUR)), "a.log": started(1, -5, 1) + terminated(1, 100, LASTED_AN_HOUR)}, 8 * HOUR),
    "a user's size": ({"history": history_ad(1, 0, 10, 70, CpusProvisioned=8), "a.log": submitted(1, 0) + started(1, 10, 1) + terminated(1, 70)}, 480),
    "size by slot time": ({"history": history_ad(1, 0, 10, 70, CpusProvisioned="undefined", CumulativeSlotTime=480.0)}, 480),
    "never given up": ({"a.log": started(1, 0, 1) + disconnected(1, 100) + submitted(2, DAY)}, 100),
    "id used again 6 h later": ({"EventLog": event_log(submitted(1, 0), started(1, 0, 1), terminated(1, 50)), "a.log": submitted(1, -6 * HOUR) + started(1, -6 * HOUR, 1, slot="slot2@wn02") + terminated(1, 90 - 6 * HOUR)}, 140),
    "restarted often": (RESTARTED, sum(range(1, 61))),
    "stray end": ({"EventLog": event_log(started(1, 0, 8), terminated(1, 200 * DAY, LASTED_AN_HOUR), submitted(2, 2 * HOUR))}, 8 * HOUR),
    "stray by months": ({"EventLog": STILL_GOING + resized(1, 60 * DAY)}, 360),
    "stray last stamp": ({"EventLog": STILL_GOING + resized(1, FAR_AHEAD)}, 360),
    "stray stamp of a user": ({"a.log": ANAS_JOB + submitted(2, 370), "b.log": resized(1, FAR_AHEAD)}, 360),
    "stray by hours": ({"EventLog": event_log(ANAS_JOB, resized(1, 6 * HOUR), submitted(2, 370))}, 360),
}
# fmt: on


@pytest.fixture(scope="module")
def pools(tmp_path_factory):
    folder = tmp_path_factory.mktemp("usage")
    for pool, (files, _) in COMPOSED.items():
        (folder / pool).mkdir()
        for name, text in files.items():
            (folder / pool / name).write_text(text)
    paths = RECORDED | {pool: folder / pool for pool in COMPOSED}
    zones = RANDOM_POOLS | {"preempt-limits": "America/Chicago"}
    return load_pools(folder / "db", {pool: [path] for pool, path in paths.items()}, zones)


@pytest.fixture(scope="module")
def totals(pools):
    figures = "count(*), sum(cores * wall_seconds), sum(wasted_seconds)"
    found = rows(pools, f"select pool, {figures} from runs group by pool")
    return defaultdict(lambda: (0, None, None), {pool: tuple(rest) for pool, *rest in found})


@pytest.fixture(scope="module")
def found(pools):
    return findings_ever(pools)


def subjects(found, rule):
    return {(each["pool"], each["subject"]) for each in found if each["rule"] == rule}


@pytest.mark.parametrize("pool", COMPOSED)
def test_core_seconds(totals, pool):
    assert totals[pool][1] == COMPOSED[pool][1]


@pytest.mark.parametrize(
    ("pool", "runs", "core_seconds", "wasted_seconds"),
    [
        ("routed", 1, 8 * HOUR, 0),
        ("routed, events", 1, 8 * HOUR, 0),
        ("routed, history", 1, 8 * HOUR, 0),
        ("left open", 3, 16 * HOUR + HOUR + 60, 0),
        ("checkpoints", 2, 36_600, 600),
        ("checkpoints, history", 2, 36_600, 600),
        ("moved", 2, 88 * HOUR, 0),
        ("stale", 1, 8 * HOUR, 0),
        ("absurd", 1, None, None),
        ("two zones", 1, HOUR, 0),
        ("swept", 1, HOUR, HOUR),
        ("swept, history", 1, HOUR, HOUR),
        ("preempt-limits", 19, 1267, 2 * 24 + 2 * 42),
        ("preempt-limits, as UTC", 19, 1267, 2 * 24 + 2 * 42),
    ],
)
def test_recorded_usage_and_waste(totals, pool, runs, core_seconds, wasted_seconds):
    assert totals[pool] == (runs, core_seconds, wasted_seconds)


def test_a_run_whose_slot_was_taken_is_estimated(pools):
    query = (
        "select outcome, estimated_because from runs where pool = 'left open' and cluster_id = 1"
    )
    assert rows(pools, query) == [("unknown", "end_missing")]


def test_a_torn_copy_gives_way_to_a_whole_one(pools):
    assert rows(pools, "select exit_code from runs where pool = 'torn copy'") == [(0,)]


@pytest.mark.parametrize("pool", ["job-kinds", "job-kinds, epochs"])
def test_checkpoints_factories_and_retries(pools, pool):
    runs = f"from runs where pool = '{pool}'"
    checkpointing = (
        f"select wall_seconds, wasted_seconds {runs} and cluster_id = 2 order by started_at"
    )
    assert rows(pools, checkpointing) == [(39, 9), (30, 0)]
    assert rows(pools, f"select sum(cores * wall_seconds) {runs} and cluster_id = 1") == [
        (pytest.approx(180, abs=6),)
    ]
    retried = f"select count(*) {runs} and cluster_id = 4 group by proc_id order by proc_id"
    assert rows(pools, retried) == [(1,), (2,), (3,), (3,)]
    waits = (
        f"select wait_seconds from jobs where pool = '{pool}' and cluster_id = 3 order by proc_id"
    )
    assert [seconds for (seconds,) in rows(pools, waits)] == pytest.approx(
        [15, 15, 23, 25, 33, 35, 43, 51, 55, 63], abs=1
    )


def test_a_loss_is_the_holds_and_not_the_sweeps(pools, found):
    query = "select distinct outcome, stopped_by from runs where pool like 'swept%'"
    assert rows(pools, query) == [("held", "memory_limit")]
    assert not {pool for pool, _ in subjects(found, "policy_removal")} & {"swept", "swept, history"}


@pytest.mark.parametrize("pool", RANDOM_POOLS)
def test_usage_is_what_the_jobs_wrote_down(pools, pool):
    seconds, cores = defaultdict(list), {}
    with gzip.open(DATA / "random-pools" / pool / "work.csv.gz", "rt") as work:
        for row in csv.DictReader(work):
            seconds[row["job"], row["pid"]].append(int(row["epoch"]))
            cores[row["job"], row["pid"]] = int(row["cores"])
    lived = Counter()
    for run, times in seconds.items():
        lived[run[0]] += cores[run] * (times[-1] + 1 - times[0])
    counted = rows(
        pools,
        "select cluster_id || '.' || proc_id, sum(cores * wall_seconds), 3 * sum(cores) from runs"
        f" where pool = '{pool}' group by all",
    )
    assert {job for job, *_ in counted} >= set(lived)
    assert [job for job, ours, margin in counted if abs(ours - lived[job]) > margin] == []


def test_htcondors_books_agree_with_every_recording(pools, found):
    assert subjects(found, "books_disagree") <= {("a user's size", "1.0")}
    recorded = "select bool_and(confirmed) from runs where pool in ('shuffle', '23.9', '25.14')"
    assert rows(pools, recorded) == [(True,)]


def test_the_file_in_the_wrong_zone_is_named(found):
    summaries = {each["pool"]: each["summary"] for each in found if each["rule"] == "wrong_zone"}
    assert set(summaries) == {"two zones", "preempt-limits, as UTC", "begun in another zone"}
    assert "utc-and-local/job.log are stored 6 h too early" in summaries["two zones"]


def test_what_is_disbelieved_is_shown(pools, found):
    assert rows(
        pools, "select pool, reason, count(*) from disbelieved group by all order by 1"
    ) == [
        ("forged end", "not_in_event_log", 1),
        ("forged future", "not_the_jobs_log", 2),
        ("forged run", "not_in_event_log", 3),
        ("forged start", "not_in_event_log", 1),
    ]
    assert len(subjects(found, "disbelieved_events")) == 4
    alone = "select pool, cluster_id from runs where users_word_only and pool like 'forged%'"
    assert rows(pools, alone) == [("forged slot", 9)]


def test_stray_stamps_are_flagged(found):
    assert {pool for pool, _ in subjects(found, "stray_stamp")} == {
        pool for pool in COMPOSED if pool.startswith("stray")
    }


def test_only_schedds_under_one_name_are_mixed(found):
    assert subjects(found, "mixed_schedds") == set()
