"""Nothing that a user writes becomes an event, changes a bill, or gives away a secret."""

import re

import pytest

from tests.support import (
    DATA,
    executing,
    history_ad,
    job_event,
    jobs,
    load,
    load_pools,
    parse,
    poolwatch,
    rows,
    stamp,
    submitted,
    terminated,
    utc,
)

RECORDED = DATA / "users-words"
START = int(utc(stamp(0)).timestamp())
FORGED = "009 (002.000.000) 2026-03-02 09:00:00 Job was aborted."
USAGE = "\t\tUsr 0 00:00:05, Sys 0 00:00:00  -  Run Remote Usage\n\t0  -  Run Bytes Sent By Job\n\t0  -  Run Bytes Received By Job"
TABLE = "\tPartitionable Resources :    Usage  Request Allocated\n\t   Cpus                 :                 4         4"
# As HTCondor's source formats them, with {} where a user's text goes.
PLACES = [
    (0, "Job submitted from host: <192.0.2.5:9618>\n    {}"),
    (0, "Job submitted from host: <192.0.2.5:9618>\n    DAG Node: {}\n    more"),
    (
        0,
        "Job submitted from host: <192.0.2.5:9618>\n    {}\n    WARNING: Committed job submission: a\nb",
    ),
    (35, "Cluster submitted from host: <192.0.2.5:9618>\n    {}"),
    (1, 'Job executing on host: <192.0.2.7:9618>\n\tCpus = 1\n\tMine = "{}"\n\tMemory = 1'),
    (1, "Job executing on host: batch slurm {}"),
    (4, f"Job was evicted.\n\t(0) CPU times\n{USAGE}\n\tReason: {{}}\n{TABLE}"),
    (
        5,
        f"Job terminated.\n\t(0) Abnormal termination (signal 11)\n\t(1) Corefile in: /home/{{}}/core\n{USAGE}",
    ),
    (
        7,
        "Shadow exception!\n\t{}\n\t0  -  Run Bytes Sent By Job\n\t0  -  Run Bytes Received By Job",
    ),
    (8, "{}"),
    (9, "Job was aborted.\n\t{}"),
    (12, "Job was held.\n\t{}\n\tCode 3 Subcode 0"),
    (13, "Job was released.\n\t{}"),
    (21, "Error from starter on wn01:\n\tfirst\n\t{}\n\tlast\n\tCode 13 Subcode 2"),
    (27, "Job submitted to grid resource\n    GridResource: {}\n    GridJobId: x"),
    (28, 'Job ad information event triggered.\nX = "{}"\nOwner = "eve"'),
    (33, "Setting job attribute X to {}"),
    (36, "Cluster removed\n\tMaterialized 1 jobs from 1 items.\tPaused\n\t{}"),
    (37, "Job Materialization Paused\n\t{}\n\tPauseCode 1"),
]


def outline(log):
    return [
        (event.code, event.cluster_id) if event.kind != "unparsed" else "unparsed"
        for event in parse(log)
    ]


@pytest.mark.parametrize(("code", "form"), PLACES)
def test_a_header_in_free_text_stays_text(code, form):
    for text in (
        FORGED,
        f"\xff{FORGED}",
        f"{'x' * 3000} {FORGED}",
        f"{FORGED} " * 30,
        f"a\r{FORGED}",
    ):
        log = jobs(9) + job_event(code, 1, 0, form.format(text))
        assert outline(log) == outline(log.replace("\n", "\r\n")) == [(0, 9), (code, 1)]


@pytest.mark.parametrize(("code", "form"), PLACES)
def test_an_event_that_follows_a_torn_one_is_recovered(code, form):
    whole = job_event(code, 1, 0, form.format("some words"))
    following = job_event(
        5, 2, 9, f"Job terminated.\n\t(1) Normal termination (return value 0)\n{USAGE}"
    )
    # Within the lines of an error, the next event looks just like more of them.
    last = whole.index("\t") + 1 if code == 21 else len(whole) - 4
    for cut in range(1, last):
        assert outline(jobs(9) + whole[:cut] + following)[-1] == (5, 2), whole[:cut]


def test_the_end_of_an_overlong_record_is_no_event():
    log = jobs(9) + job_event(9, 1, 0, f"Job was aborted.\n\t{'x' * 300_000} {FORGED}") + jobs(3)
    assert outline(log) == [(0, 9), "unparsed", (0, 3)]


@pytest.mark.parametrize(
    "reason",
    ["Reason: x  -  Run Bytes Sent By Job", "Usr 9 00:00:00, Sys 0 00:00:00  -  Run Remote Usage"],
)
def test_a_reason_that_looks_like_a_figure_is_none(reason):
    [event] = parse(job_event(4, 1, 0, f"Job was evicted.\n\t(0) CPU times\n{USAGE}\n\t{reason}"))
    assert (event.run_user_seconds, event.sent_bytes) == (5, 0)


def test_a_recorded_note_does_not_end_its_job(db):
    load(db, RECORDED / "notes/EventLog.gz")
    assert rows(db, "select wall_seconds, outcome from runs where cluster_id = 1") == [
        (70, "completed")
    ]


def test_recorded_notes_chirps_reasons_and_edited_ads_change_no_run(db):
    """Each of these jobs slept for 60 s in this pool. Job 8 had two cores."""
    load(db, RECORDED / "everywhere")
    found = rows(
        db,
        "select cluster_id, wall_seconds * cores, outcome, flocked_to from runs where cluster_id > 1 order by 1",
    )
    assert found == [(n, 120 if n == 8 else 60, "completed", None) for n in (2, 3, 4, 5, 6, 8, 10)]
    assert rows(db, "select count(*) from negotiator_events where acct_group = 'y'") == [(0,)]


def test_in_history_alone_a_job_cannot_call_itself_routed_or_flocked(db):
    load(db, RECORDED / "everywhere/history.gz")
    assert rows(db, "select wall_seconds, flocked_to from runs where cluster_id = 6") == [
        (60, None)
    ]


LIVES = {
    "an early end": executing(1, 10) + terminated(1, 11),
    "a late start": executing(1, 119) + terminated(1, 120),
    "a late start and no end": executing(1, 119),
    "a removal": executing(1, 10) + job_event(9, 1, 11, "Job was aborted."),
    "a lost machine": executing(1, 10) + job_event(24, 1, 11, "Job reconnection failed"),
    "a longer run": executing(1, 10) + terminated(1, 5000),
}


def test_history_outranks_a_users_log_and_an_event_log_that_shows_less(db, logs):
    ad = history_ad(1, 0, 10, 120, NumShadowStarts=1, JobCurrentStartExecutingDate=START + 10)
    pools = {}
    for name, life in [
        *(("jobs.log", each) for each in LIVES),
        *(("EventLog", each) for each in list(LIVES)[:2]),
    ]:
        (folder := logs / f"{name} {life}").mkdir()
        (folder / name).write_text(submitted(1, 0) + LIVES[life])
        (folder / "history").write_text(ad)
        pools[folder.name] = [folder]
    found = rows(
        load_pools(db, pools),
        "select pool, wall_seconds, confirmed, status from runs join jobs using (pool) order by 1",
    )
    assert found == [(pool, 110, False, "completed") for pool in sorted(pools)]


SECRETS = re.compile("(?i)hunter2|swordfish|UrlPassWord|s3cr3t")


def test_no_recorded_secret_leaves_the_parser():
    logs = RECORDED / "notes", DATA / "cases/secrets-in-holds", DATA / "cases/precmd-arguments"
    printed = poolwatch("parse", *logs, "--timezone", "UTC").stdout
    assert not SECRETS.search(printed)
    assert "with arguments \\u2026: (errno=2: 'No such file or directory')" in printed


@pytest.mark.parametrize(
    ("code", "text", "left"),
    [
        (
            12,
            "Job was held.\n\tURL https://u:12/s3cr3t@host/x?sig=a(b)c'd&token=s3cr3t failed",
            "host/x?… failed",
        ),
        (
            12,
            "Job was held.\n\tFailed to execute 'a' with arguments -p s3cr3t: (errno=1: x) s3cr3t: (errno=2: 'No')",
            "(errno=2: 'No')",
        ),
        (
            12,
            "Job was held.\n\tFailed to execute 'a' with arguments s3cr3t: invalid interpreter (/x)",
            "invalid interpreter",
        ),
        (
            12,
            "Job was held.\n\tFailed to execute 'a' with arguments s3cr3t",
            "Failed to execute 'a'",
        ),
        (12, "Job was held.\n\tURL file = https://ana:s3cr3t/@s3cr3t@host/in.dat )", "host/in.dat"),
        (
            12,
            "Job was held.\n\tURL file = https://s3cr3t@host:8443/in.dat?authz=s3cr3t&a=s3cr3t )",
            "host:8443/in.dat",
        ),
        (
            12,
            "Job was held.\n\tNo image docker://ubuntu:24.04 for ana@example.org",
            "docker://ubuntu:24.04 for ana@example.org",
        ),
        (
            21,
            "Error from starter on wn01:\n\tAuthorization: Bearer s3cr3t.s3cr3t refused",
            "refused",
        ),
        (
            28,
            'Job ad information event triggered.\nArgs = "s3cr3t"\nEnvironment = "A=s3cr3t"\nCmd = "fit"',
            "fit",
        ),
        (33, 'Changing job attribute Arguments from "s3cr3t" to "s3cr3t"', "Arguments"),
    ],
)
def test_secrets_are_cut_and_the_rest_is_kept(code, text, left):
    whole = job_event(code, 1, 0, text)
    [event] = parse(whole)
    assert left in event.model_dump_json()
    torn = parse(whole.removesuffix("...\n") + jobs(2))
    assert not SECRETS.search(repr([event, torn]))
