"""Each user's jobs ask for 4 cores and 2,000 MB, and run for an hour."""

import pytest

from poolwatch.api import sql
from poolwatch.reports.advice import suggestion
from tests.support import ad, event_log_header, job_event, load, submitted

OVERRUN = "Job was held.\n\tJob has gone over cgroup memory limit of 2000 megabytes.\n\tCode 34 Subcode 102"
# For each run: the memory that it used, or None if it ran out; and the cores that it kept busy.
USERS = {
    "fitting": [(1500, 3.5)] * 20,
    "greedy": [(400, 3.5)] * 20,
    "greedy_with_an_overrun": [(400, 3.5)] * 30 + [(None, 3.5)],
    "short": [(None, 3.5)] * 5 + [(1900, 3.5)] * 5,
    "serial": [(1500, 0.9)] * 20,
    "threaded": [(1500, 7.9)] * 20,
}


def life(cluster, owner, memory, busy):
    seconds = round(busy * 3600)
    cpu = f"Usr 0 {seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}, Sys 0 00:00:00"
    start = "Job executing on host: <192.0.2.7:9618>\n\tCpus = 4\n\tMemory = 2000"
    size = f"Image size of job updated: 1\n\t{memory or 2000}  -  MemoryUsage of job (MB)"
    end = f"Job terminated.\n\t(1) Normal termination (return value 0)\n\t\t{cpu}  -  Run Remote Usage"
    return [
        submitted(cluster, 0)
        + ad(cluster, 0, Owner=f'"{owner}"', RequestCpus=4, RequestMemory=2000),
        job_event(1, cluster, 10, start),
        job_event(6, cluster, 20, size),
        job_event(*((5, cluster, 3610, end) if memory else (12, cluster, 3610, OVERRUN))),
    ]


@pytest.fixture(scope="module")
def advised(tmp_path_factory):
    folder = tmp_path_factory.mktemp("requests")
    runs = [(owner, *run) for owner, own in USERS.items() for run in own]
    lives = (life(cluster, *run) for cluster, run in enumerate(runs, 1))
    events = (event for step in zip(*lives, strict=True) for event in step)
    (folder / "EventLog").write_text(event_log_header(1) + "".join(events))
    db = load(folder / "db", folder / "EventLog")
    query = "with given as (select *, 1 as hours, null as flocked_to from run_details) from request_advice_among('given')"
    return {row["owner"]: row for row in sql(query, db=db).to_pylist() if row["should_change"]}


def test_each_kind_of_job_gets_one_suggestion_or_none(advised):
    assert {owner: suggestion(row) for owner, row in advised.items()} == {
        "greedy": "request_memory = 512",
        "greedy_with_an_overrun": "request_memory = 512 and retry_request_memory = 3072",
        "short": "request_memory = 3072",
        "serial": "request_cpus = 1",
        "threaded": "request_cpus = 8",
    }


def test_what_it_would_free(advised):
    assert advised["serial"]["freed_core_hours"] == 3 * 20
    assert advised["greedy"]["freed_gb_hours"] == pytest.approx(20 * (2000 - 512) / 1024)
    assert advised["short"]["freed_gb_hours"] == 0
