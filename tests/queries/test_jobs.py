"""The views jobs and runs, against condor_history and for every way to end."""

import json
import os

import pytest

from tests.support import (
    CAPTURES,
    FINISHED,
    STARTED,
    TRUTH,
    ZONES,
    count,
    daemon_log,
    event_log_header,
    executing,
    history_ad,
    job_event,
    load,
    load_apart,
    matched,
    parse,
    poolwatch,
    rows,
    submitted,
    terminated,
    value,
)
from tests.support.pools import load_each, source

# Jobs, runs, and core-seconds by group.
ANSWERS = {
    "accounting": (17, 20, {"group_cms": 652, "group_cdf": 108, "group_other": 111, "<none>": 27}),
    "starvation": (19, 10, {"group_cms.prod": 928, "group_cdf": 80}),
    "verbose-new-year": (9, 11, {"group_cms": 290, "group_bio": 85}),
    "reserved-nodes": (22, 21, {"<none>": 315}),
    "post-script": (22, 18, {"<none>": 36}),
    "misfiled-groups": (26, 26, {"<none>": 522}),
}
RECORDED = [name for name in ZONES if (TRUTH / name).exists()]


def history(name):
    lines = (TRUTH / name / "history.jsonl").read_text().splitlines()
    return {(ad["ClusterId"], ad["ProcId"]): ad for ad in map(json.loads, lines)}


@pytest.mark.parametrize("name", ANSWERS)
def test_known_answers(db, name):
    parts = ["log", "home", *["spool"] * (name == "misfiled-groups")]
    load(db, *(CAPTURES / name / part for part in parts), zone=ZONES[name])
    for _ in range(2):
        usage = dict(
            rows(db, "select acct_group, sum(cores * wall_seconds) from runs group by all")
        )
        assert (count(db, "jobs"), count(db, "runs"), usage) == ANSWERS[name]
        assert count(db, "runs where estimated") == count(db, "jobs where owner is null") == 0
        assert count(db, "jobs where not uses_slot") == 4 * (name == "post-script")
        load(db, CAPTURES / name, zone=ZONES[name])


RECORDED_PARTS = [
    (name, parts)
    for name in RECORDED
    for parts in (["log/EventLog*"], ["log/EventLog*", "home"], ["spool"])
    if (CAPTURES / name / parts[0].split("/")[0]).exists()
]


@pytest.fixture(scope="module")
def recorded_parts(tmp_path_factory):
    sources = [
        source(CAPTURES / name / part, f"{name} {' '.join(parts)}", "ap1", ZONES[name])
        for name, parts in RECORDED_PARTS
        for part in parts
    ]
    return load_apart(tmp_path_factory.mktemp("parts") / "db", sources)


@pytest.mark.parametrize(
    ("name", "parts"),
    RECORDED_PARTS,
)
def test_each_job_agrees_with_condor_history(recorded_parts, name, parts):
    db, own = recorded_parts, f"where pool = '{name} {' '.join(parts)}'"
    truth = history(name)
    found = rows(
        db,
        f"select cluster_id, proc_id, status, exit_code, epoch(finished_at), uses_slot from jobs {own}",
    )
    assert len(found) == len(truth)
    for cluster, proc, status, exit_code, finished, uses_slot in found:
        ad = truth[cluster, proc]
        assert status == {3: "removed", 4: "completed"}[ad["JobStatus"]]
        assert exit_code == (
            ad.get("ExitCode") if status == "completed" and not ad["ExitBySignal"] else None
        )
        # When a policy removes a held job, history keeps the time of the hold.
        assert -2 <= finished - ad["EnteredCurrentStatus"] <= (2 if status == "completed" else 10)
        assert uses_slot == (ad["JobUniverse"] in (5, 11))
    # History charges a parallel job for one node, and forgets time when its schedd crashes.
    query = f"select cluster_id, proc_id, sum(cores * wall_seconds), sum(cores), sum(suspended_seconds) from runs {own} and coalesce(node, 0) = 0 group by all"
    usage = {(cluster, proc): figures for cluster, proc, *figures in rows(db, query)}
    for job, ad in truth.items():
        if (name, job) == ("endings", (7, 0)):
            assert usage[job][0] == ad["EnteredCurrentStatus"] - ad["JobStartDate"] == 40
        elif ad["JobUniverse"] in (5, 11) and ad["NumJobStarts"]:
            core_seconds, cores_in_all_runs, suspended = usage.pop(job)
            assert core_seconds == pytest.approx(
                ad["CumulativeSlotTime"], abs=2 * cores_in_all_runs
            )
            assert suspended == pytest.approx(ad["CumulativeSuspensionTime"], abs=1)
    assert len(usage) == (name == "endings")
    assert count(db, f"runs {own} and not estimated") == 0 or parts != ["spool"]


def test_a_parallel_job_is_charged_per_node(db):
    load(db, CAPTURES / "endings")
    query = "select cluster_id, node, cores, wall_seconds, outcome, owner from runs where node is not null order by all"
    assert rows(db, query) == [(1, n, 2, 12, "completed", "cms001") for n in range(3)] + [
        (6, n, 2, 9, "removed", "cms001") for n in range(2)
    ]


def test_outcomes_in_the_accounting_pool(db):
    load(db, CAPTURES / "accounting/log", zone="America/Chicago")
    query = "select cluster_id, list(coalesce(wasted_on, outcome) order by started_at) from runs where cluster_id > 3 group by all"
    assert dict(rows(db, query)) == {
        4: ["evicted", "completed"], 5: ["held", "completed"], 6: ["removed"], 7: ["completed"],
        8: ["removed_by_policy"], 9: ["failed"], 10: ["failed"], 12: ["retried", "retried", "failed"],
    }  # fmt: skip


def table(cores, seconds=None):
    text = f"\n\tPartitionable Resources :    Usage  Request Allocated\n\t   Cpus                 :          {1:8} {cores:9}"
    return text + (f"\n\t   TimeExecute (s)      : {seconds:8}" if seconds else "")


def size(when):
    return job_event(6, 1, when, "Image size of job updated: 1")


def evicted(when):
    return job_event(4, 1, when, "Job was evicted.\n\t(0) CPU times" + table(2))


SUBMITTED, STARTED_AT_10 = submitted(1, 0), executing(1, 10)
ENDED = terminated(1, 100, table(2))


ENDINGS = [
    ([SUBMITTED, STARTED_AT_10, ENDED, terminated(1, 500)], ["completed"], [(2, 90, "completed", None)]),
    ([SUBMITTED, STARTED_AT_10, size(30), executing(1, 60), ENDED], ["completed"],
     [(2, 20, "unknown", "end_missing"), (2, 40, "completed", None)]),
    ([SUBMITTED, STARTED_AT_10, evicted(60), executing(1, 60), terminated(1, 60, table(4))], ["completed"],
     [(2, 50, "evicted", None), (4, 0, "completed", None)]),
    ([SUBMITTED, STARTED_AT_10, submitted(2, 70)], ["running", "idle"], [(1, 60, "running", "cores_assumed")]),
    ([SUBMITTED, STARTED_AT_10, job_event(22, 1, 20, "Job disconnected, attempting to reconnect"),
      job_event(24, 1, 50, "Job reconnection failed"), evicted(50)], ["idle"], [(2, 10, "lost", "contact_lost")]),
    ([SUBMITTED, STARTED_AT_10, job_event(22, 1, 20, "Job disconnected, can not reconnect")], ["idle"],
     [(1, 10, "lost", "contact_lost")]),
    ([SUBMITTED, STARTED_AT_10, job_event(7, 1, 20, "Shadow exception!"), evicted(90), job_event(12, 1, 90, "Job was held.")],
     ["held"], [(2, 10, "shadow_exception", "cores_of_another_run")]),
    ([terminated(1, 100, table(2, 75))], ["completed"], [(2, 75, "completed", "start_missing")]),
    ([size(40), ENDED], ["completed"], [(2, 60, "completed", "start_missing")]),
    ([ENDED], ["completed"], [(2, None, "completed", "start_missing")]),
    ([SUBMITTED, terminated(1, 0)], ["completed"], []),
    ([SUBMITTED, job_event(9, 1, 5, "Job was aborted.")], ["removed"], []),
    ([SUBMITTED, STARTED_AT_10, ENDED, submitted(1, 200), executing(1, 210), terminated(1, 215, table(2))],
     ["completed"] * 2, [(2, 90, "completed", None), (2, 5, "completed", None)]),
    ([SUBMITTED, STARTED_AT_10, ENDED, executing(1, 210), terminated(1, 215, table(2))],
     ["completed"] * 2, [(2, 90, "completed", None), (2, 5, "completed", None)]),
    ([SUBMITTED, STARTED_AT_10, size(30), submitted(1, 900)], ["running", "idle"], [(1, 20, "unknown", "end_missing")]),
    ([SUBMITTED, job_event(27, 1, 5, "Job submitted to grid resource"), job_event(1, 1, 9, "Job executing on host: arc gate"), ENDED],
     ["completed"], []),
    ([SUBMITTED, STARTED_AT_10, history_ad(1, 0, 9, 80)], ["completed"], [(1, 70, "completed", "end_missing")]),
    ([ENDED, history_ad(1, 0, 20, 100)], ["completed"], [(2, 80, "completed", "start_missing")]),
    ([SUBMITTED, history_ad(1, 0, 20, 100)], ["completed"], [(1, 80, "completed", "history_only")]),
    ([SUBMITTED, STARTED_AT_10, evicted(30), history_ad(1, 0, 50, 100, NumJobStarts=2, RemoteWallClockTime=71.0)],
     ["completed"], [(2, 20, "evicted", None), (1, 50, "completed", "history_only")]),
    ([history_ad(1, 0, 10, 100), submitted(1, 900), executing(1, 910), terminated(1, 915, table(2))],
     ["completed"] * 2, [(1, 90, "completed", "history_only"), (2, 5, "completed", None)]),
    ([history_ad(1, 0, 10, 100)] * 2, ["completed"], [(1, 90, "completed", "history_only")]),
]  # fmt: skip


@pytest.fixture(scope="module")
def endings(tmp_path_factory):
    def files(events):
        return {
            "EventLog": "".join(event for event in events if event[0].isdigit()),
            "history": "".join(event for event in events if not event[0].isdigit()),
        }

    return load_each(tmp_path_factory.mktemp("endings"), [files(case[0]) for case in ENDINGS])


@pytest.mark.parametrize(
    ("events", "statuses", "runs"),
    ENDINGS,
    ids=[
        "005 twice", "never closed", "all in one second", "still running", "machine lost", "cannot reconnect",
        "shadow exception", "starts mid-job", "starts mid-job, no TimeExecute", "only an end", "no-op", "removed while idle",
        "id used again", "id used again, no 000", "id used again mid-run", "grid", "history has the end",
        "history has the start", "history has the run", "history has the last run", "history has the earlier job", "history twice",
    ],
)  # fmt: skip
def test_endings(endings, events, statuses, runs):
    own = f"where pool = '{ENDINGS.index((events, statuses, runs))}'"
    found = rows(endings, f"select status from jobs {own} order by cluster_id, submitted_at")
    assert [status for (status,) in found] == statuses
    columns = "cores, wall_seconds, outcome, estimated_because"
    assert (
        rows(endings, f"select {columns} from runs {own} order by started_at, source_offset")
        == runs
    )


def test_a_users_date_lengthens_nobodys_run(db, logs):
    (logs / "EventLog").write_text(SUBMITTED + STARTED_AT_10 + size(30))
    (logs / "eve.log").write_text(submitted(7, "2090-01-01 00:00:00"))
    assert rows(load(db, logs), "select wall_seconds from runs") == [(20,)]


def ad(**attributes):
    return job_event(
        28,
        1,
        0,
        "Job ad information event triggered.\n"
        + "\n".join(f'{k} = "{v}"' for k, v in attributes.items()),
    )


GROUPS = [f"Group {name} - skipping, zero slots allocated" for name in ("Physics", "bio", "<none>")]
EVIDENCE = {
    "EventLog": ad(Owner="ana", AccountingGroup="physics.hep.ana"),
    "history": history_ad(1, 0, 10, 100, Owner='"bo"', AccountingGroup='"physics"'),
    "edited.log": SUBMITTED + ad(Owner="cy", AcctGroup="bio"),
    "MatchLog": daemon_log(5, matched("bio.di").replace("7.0", "1.0")),
}


@pytest.mark.parametrize(
    ("skipped", "expected"),
    [
        (0, ("ana", "job_ad", "Physics", "job_ad")),
        (1, ("bo", "history", "<none>", "history")),
        (2, ("cy", "job_ad", "bio", "job_ad")),
        (3, ("di", "match", "bio", "match")),
        (4, (None, None, None, None)),
    ],
)
def test_the_best_evidence_says_whose_job_it_is(db, logs, skipped, expected):
    (logs / "NegotiatorLog").write_text(daemon_log(0, STARTED, *GROUPS, FINISHED))
    (logs / "EventLog.old").write_text(SUBMITTED + STARTED_AT_10 + ENDED)
    for name, text in list(EVIDENCE.items())[skipped:]:
        (logs / name).write_text(text)
    assert rows(
        load(db, logs), "select owner, owner_evidence, acct_group, group_evidence from jobs"
    ) == [expected]


def test_submit_notes_name_the_owner(db, logs):
    (logs / "EventLog").write_text(
        SUBMITTED.replace(">\n", '>\n    [ Owner = "ana"; AcctGroup = "bio" ]\n')
    )
    assert rows(load(db, logs), "select owner, acct_group, owner_evidence from jobs") == [
        ("ana", "bio", "notes")
    ]


def test_the_owner_of_a_user_log_names_the_owner(db, logs):
    (logs / "EventLog").write_text(SUBMITTED)
    (path := logs / "jobs.log").write_text(SUBMITTED)
    if os.geteuid() == 0:
        os.chown(path, 1, 1)
    assert rows(load(db, logs), "select owner, owner_evidence from jobs") == [
        (path.owner(), "file_owner")
    ]


def test_another_schedds_match_is_no_evidence(db, logs):
    (logs / "EventLog").write_text(
        submitted(1, 0, "ap2.example.org").replace("192.0.2.5", "192.0.2.99") + ENDED
    )
    (logs / "MatchLog").write_text(EVIDENCE["MatchLog"])
    assert rows(load(db, logs), "select owner from jobs") == [(None,)]


def test_group_rules(db, logs, tmp_path):
    owners = "cmsprod", "cms001", "ana", "cms002"
    ads = [history_ad(n, 0, 1, 2, Owner=f'"{owner}"') for n, owner in enumerate(owners[:3], 1)]
    (logs / "history").write_text(
        "".join(ads) + history_ad(4, 0, 1, 2, Owner='"cms002"', AccountingGroup='"bio.x"')
    )
    rules = [
        '[[group_rules]]\nowner = "cmsprod"\ngroup = "cms.prod"\n',
        '[[group_rules]]\nowner = "^cms"\ngroup = "cms"\n',
    ]
    config, query = tmp_path / "poolwatch.toml", "select acct_group from jobs order by cluster_id"

    config.write_text('default_group = "group_other"\n' + "".join(rules))
    poolwatch("load", logs, "--db", db, "--config", config)
    assert rows(db, query) == [("cms.prod",), ("cms",), ("group_other",), ("bio",)]
    config.write_text('default_group = ""\n' + "".join(reversed(rules)))
    printed = poolwatch("sql", query, "--db", db, "--config", config, "--format", "csv").stdout
    assert printed.split()[1:] == ["cms", "cms", "<none>", "bio"]
    config.write_text('[[group_rules]]\nowner = "(?!x)"\ngroup = "a"')
    assert (
        "not a usable regular expression"
        in poolwatch("sql", query, "--db", db, "--config", config, check=False).stderr
    )


def test_no_environment_or_argument_leaves_the_history_file():
    def secretive(cluster, size=1):
        return history_ad(
            cluster,
            0,
            1,
            2,
            Args='"hunter2"',
            Environment=f'"{"hunter2" * size}"',
            RequestCpus="2 * 2",
        )

    log = (
        secretive(1)
        + secretive(2)[:-150]
        + "\n"
        + secretive(3)
        + secretive(4, 100_000)
        + secretive(5)
    )
    events = parse(log, name="history")
    assert [getattr(event, "cluster_id", None) for event in events] == [1, None, 3, None, 5]
    assert "hunter2" not in "".join(event.model_dump_json() for event in events)


def total(db):
    return value(db, "select sum(cores * wall_seconds) from runs")


def test_a_run_whose_end_fell_into_a_gap_is_not_billed_for_ever(db, logs):
    (logs / "EventLog.2").write_text(
        event_log_header(1) + submitted(1, 5) + STARTED_AT_10 + submitted(2, 40)
    )
    (logs / "EventLog").write_text(event_log_header(3) + submitted(3, 9_000_000))
    assert rows(load(db, logs), "select wall_seconds, estimated_because from runs") == [
        (30, "end_missing")
    ]


def test_time_on_hold_is_not_billed_when_the_hold_was_missed(db, logs):
    released = job_event(13, 1, 5000, "Job was released.")
    (logs / "EventLog").write_text(
        SUBMITTED + STARTED_AT_10 + size(30) + released + executing(1, 5010) + terminated(1, 5015)
    )
    assert total(load(db, logs)) == 25


def test_history_is_not_billed_again_for_a_wrong_zone(db):
    capture = CAPTURES / "accounting"
    assert total(load(db, capture / "log", capture / "spool", zone="UTC")) == 898


def test_a_job_that_restarts_by_the_clock_in_a_log_with_a_wrong_zone(db, logs):
    def log(error):
        starts = range(error + 60, error + 3 * 86_400, 900)
        return submitted(1, error) + "".join(executing(1, at) + evicted(at + 100) for at in starts)

    (logs / "EventLog").write_text(event_log_header(1) + log(0))
    (logs / "job.log").write_text(log(14 * 3600))
    assert count(load(db, logs), "runs") == 3 * 96


def test_logging_groups_from_now_on_changes_no_earlier_job(db, logs):
    later = submitted(2) + ad(Owner="bo", AcctGroup="bio").replace("(001.", "(002.")
    (logs / "EventLog").write_text(SUBMITTED + ad(Owner="ana") + later)
    (logs / "history").write_text(history_ad(1, 0, 10, 100, AccountingGroup='"physics.ana"'))
    assert rows(load(db, logs), "select acct_group from jobs order by cluster_id") == [
        ("physics",),
        ("bio",),
    ]
