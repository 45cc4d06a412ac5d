"""What stopped a run. The codes and the words are those that HTCondor's daemons write."""

import pytest

from tests.support import (
    DATA,
    ad,
    cycle,
    daemon_log,
    history_ad,
    job_event,
    load_apart,
    rows,
    submitted,
    terminated,
)
from tests.support.findings import findings_ever
from tests.support.pools import source, written

SLOT = "slot1@wn01.example.org"
FROM = f"Error from {SLOT}: "
TOO_LONG = "Job disconnected too long: JobLeaseDuration (2400 seconds) expired"
NOT_FOUND = "Job not found at execution machine"
CLOSED = "Socket between submit and execute hosts closed unexpectedly"

CODES = [
    (1, "Transfer input files failure (by user ana)", "command"),
    (3, "Transfer output files failure, says my own periodic_hold_reason", "job_policy"),
    (4, FROM + "Proxy about to expire", "bad_credential"),
    (6, FROM + "Job was OOM killed by cgroup memory limit before it could start.", "memory_limit"),
    (6, FROM + "Failed to execute '/a' with arguments Job was OOM killed", "start_failure"),
    (9, FROM + "unable to establish standard output stream", "start_failure"),
    (9, FROM + "StreamHandler: stdout: write of 9 bytes to out failed", "transfer_failure"),
    (20, "Job missed deferred execution time", "start_failure"),
    (22, "Failed to initialize user log to /home/ana/log", "start_failure"),
    (34, "Error from slot1@disk01.example.org: Job has gone over cgroup memory limit", "memory_limit"),
    (34, FROM + "Job has exceeded allocated disk (1.00 GB).", "machine_policy"),
    (36, FROM + "Starter failed to upload checkpoint", "transfer_failure"),
    (36, FROM + "Job did not exit as promised when sent its checkpoint signal.", "job_policy"),
    (44, FROM + "Post script failed.", "job_policy"),
    (48, "Shadow prepare hook failed", "start_failure"),
    (49, "Could not switch to the primary group", "start_failure"),
    (1002, "Shadow Exception: Assertion ERROR on (jobAd)", "system_error"),
    (1005, "Unspecified job interruption", "unknown"),
    (1007, "Starter failed to initialize", "start_failure"),
    (1007, FROM + "Worker node is out of memory", "system_error"),
    (1008, TOO_LONG, "machine_lost"),
    (1008, NOT_FOUND, "unknown"),
    (1009, "Claim deactivated", "unknown"),
    (1012, "Startd EXCEPT", "system_error"),
    (1017, "Schedd released the claim", "unknown"),
    (1020, "Internal error occurred while managing the VM", "system_error"),
    (1021, "Cannot inspect exited container", "system_error"),
    (1023, "Over the site's limit", "job_policy"),
    (1023, "via condor_rm (by user ana)", "command"),
    (1024, "Failed to create scratch dir", "start_failure"),
    (1024, FROM + "Transfer output files failure", "system_error"),
    *((code, "Not claimed", "start_failure") for code in range(1026, 1037)),
    (1037, "rehome", "machine_policy"),
]  # fmt: skip

BY_POLICY, BY_COMMAND = ("removed_by_policy", "job_policy"), ("removed", "command")
REMOVALS = {
    "Job's wall time of 7300 s is over the queue's limit": BY_POLICY,
    "Job's wall time of 7411 s is over the queue's limit": BY_POLICY,
    "Over the memory limit": BY_POLICY,
    "The system macro SYSTEM_PERIODIC_REMOVE expression 'NumJobStarts > 0' evaluated to TRUE": BY_POLICY,
    "The job attribute PeriodicRemove expression 'SYSTEM_X > 1' evaluated to TRUE": BY_POLICY,
    "via condor_rm (by user ana)": BY_COMMAND,
    "my periodic_remove did not fire (by user ana)": BY_COMMAND,
    "removed because <OtherJobRemoveRequirements = DAGManJobId =?= 7> fired when job (7.0) was removed": BY_COMMAND,
}  # fmt: skip


def started(job, when=100, slot=SLOT):
    return job_event(1, job, when, f"Job executing on host: <192.0.2.7:9618>\n\tSlotName: {slot}")


def running(job):
    return submitted(job, 0) + started(job)


def stopped(job, code, words):
    if code < 1000:
        return job_event(12, job, 700, f"Job was held.\n\t{words}\n\tCode {code} Subcode 0")
    text = f"Job was evicted. Code {code} Subcode 0\n\t(0) CPU times\n\tReason: {words}"
    return job_event(4, job, 700, text)


def disconnected(job, why=CLOSED):
    text = f"Job disconnected, attempting to reconnect\n    {why}\n    Trying to reconnect to {SLOT} <192.0.2.7:9618>"
    return job_event(22, job, 700, text)


def given_up(job, when, why):
    text = f"Job reconnection failed\n    {why}\n    Can not reconnect to {SLOT}, rescheduling job"
    return job_event(24, job, when, text)


LOSSES = [
    (disconnected(1) + given_up(1, 701, NOT_FOUND), "system_error"),
    (disconnected(2) + given_up(2, 3100, TOO_LONG), "machine_lost"),
    # The machine was silent for five minutes, and came back without the job.
    (disconnected(3) + given_up(3, 1000, NOT_FOUND), "machine_lost"),
    (disconnected(4) + given_up(4, 701, "Starter sent bad reply to reconnect"), "unknown"),
    (
        disconnected(5, "Local schedd and job shadow died, schedd now running again")
        + given_up(5, 701, NOT_FOUND),
        "schedd_lost",
    ),
    # A DAG's nodes log has no disconnections.
    (given_up(6, 3100, TOO_LONG), "machine_lost"),
    (job_event(7, 7, 700, "Shadow exception!\n\tAssertion ERROR on (jobAd)"), "system_error"),
]


def late_start(owner="ana", slot=SLOT, ended=3990, **attributes):
    """The negotiator exits for good during job 1, and job 2 starts an hour later."""
    farewell = "**** condor_negotiator (condor_NEGOTIATOR) pid 1 EXITING WITH STATUS 0"
    first = submitted(1, 0) + ad(1, 0, Owner='"ana"') + started(1) + terminated(1, ended)
    second = submitted(2, 0) + ad(2, 0, Owner=f'"{owner}"') + started(2, 4000, slot)
    return {
        "NegotiatorLog": cycle(2, {"a": (50, 0, 9)}) + daemon_log(200, farewell),
        "EventLog": first + second + ad(2, 4000, TriggerEventTypeNumber=1, **attributes),
    }


def composed():
    removals = list(enumerate(REMOVALS, 1))
    return {
        "codes": {
            "EventLog": "".join(
                running(job) + stopped(job, code, words)
                for job, (code, words, _) in enumerate(CODES, 1)
            )
        },
        "removals": {
            "EventLog": "".join(
                running(job)
                + stopped(job, 1009, "Claim deactivated")
                + job_event(9, job, 700, f"Job was aborted.\n\t{words}")
                for job, words in removals
            )
        },
        "history": {
            "history": "".join(
                history_ad(
                    job, 0, 100, 700, JobStatus=3, LastJobStatus=2, RemoveReason=f'"{words}"'
                )
                for job, words in removals
            )
        },
        "losses": {
            "EventLog": "".join(running(job) + end for job, (end, _) in enumerate(LOSSES, 1))
        },
        "reused": late_start(),
        "flocked": late_start(slot="slot1@far.example.net", RemotePool='"cm.example.net"'),
        "other slot": late_start(slot="slot2@wn01.example.org"),
        "other owner": late_start(owner="bo"),
        "long idle": late_start(ended=300),
    }


@pytest.fixture(scope="module")
def pools(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stops")
    sources = [written(folder, pool, files) for pool, files in composed().items()]
    recorded = source(DATA / "waits/daemons-down-25/EventLog*", "killed starter")
    return load_apart(folder / "db", [*sources, recorded])


def of_runs(db, pool, columns="stopped_by"):
    return rows(db, f"select {columns} from runs where pool = '{pool}' order by cluster_id")


def test_each_code_has_its_cause(pools):
    found = of_runs(pools, "codes")
    assert [(*case[:2], *cause) for case, cause in zip(CODES, found, strict=True)] == CODES


@pytest.mark.parametrize("pool", ["removals", "history"])
def test_a_removal_that_no_user_signed_is_a_policys(pools, pool):
    assert dict(zip(REMOVALS, of_runs(pools, pool, "outcome, stopped_by"), strict=True)) == REMOVALS


def test_one_finding_for_each_policy_whatever_its_words(pools):
    summaries = [
        each["summary"].partition(" that had run")[0]
        for each in findings_ever(pools)
        if (each["pool"], each["rule"]) == ("removals", "policy_removal")
    ]
    assert sorted(summaries) == [
        "A policy (Job's wall time of 7300 s is over the queue's limit) removed 2 jobs",
        "A policy (Over the memory limit) removed 1 job",
        "SYSTEM_PERIODIC_REMOVE (NumJobStarts > 0) removed 1 job",
        "periodic_remove (SYSTEM_X > 1) removed 1 job",
    ]


def test_only_a_machine_that_does_not_answer_is_lost(pools):
    assert of_runs(pools, "losses") == [(cause,) for _, cause in LOSSES]


def test_a_recorded_starter_that_was_killed(pools):
    query = "select stopped_by from runs where pool = 'killed starter' and outcome = 'lost'"
    assert rows(pools, query) == [("system_error",)]


def test_work_lost_to_an_error_is_not_billed(pools):
    assert of_runs(pools, "losses", "is_blameless(outcome, stopped_by)") == [(True,)] * len(LOSSES)


def test_only_a_start_that_needed_a_match_disproves_an_outage(pools):
    query = "select pool from outages where daemon = 'negotiator' and ended_at is null order by 1"
    assert rows(pools, query) == [("flocked",), ("reused",)]
