"""The negotiator's lines in the wordings of 7.x to 25.x, and cycles that do not go to plan."""

import pytest

from tests.support import (
    AT,
    FINISHED,
    REJECTED,
    STARTED,
    count,
    daemon_log,
    load,
    matched,
    parse,
    rows,
    utc,
)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("physics 2.66667 0.5 N Y N 8 1e+06 1 0",
         dict(kind="group_quota", quota_cores=2.66667, used_cores=8, demand_cores=1e6, autoregroup=False)),
        ("Group 4 4 Y N 1 2 3 0", dict(acct_group="Group", static_quota=True, autoregroup=None, submitters=3)),
        ("group quotas: group= <none>  cquota= 0  static= 0  accept= 1  quota= 2  req= 3  usage= 4",
         dict(kind="group_quota", acct_group="<none>", quota_cores=2, demand_cores=3, used_cores=4)),
        ("group quotas: assigning group quotas from 128 available slots", dict(pool_cores=128)),
        ("group quotas: groups= 3  requesting= 2  served= 1  unserved= 1  slots= 8  requested= 9  allocated= 8  surplus= 0",
         dict(unserved_groups=1, demand_cores=9, allocated_cores=8)),
        ("subtree_usage at physics is 12", dict(kind="subtree_usage", used_cores=12)),
        ("Group physics - BEGIN NEGOTIATION", dict(kind="group_turn", reason=None, limit_cores=None)),
        ("Group physics - BEGIN NEGOTIATION with a quota limit of 0.8", dict(limit_cores=0.8)),
        ("Group physics - BEGIN NEGOTIATION with a quota limit of -nan", dict(limit_cores=None)),
        ("Group *none* - negotiating", dict(acct_group="<none>", reason=None)),
        ("Group physics - skipping, no submitters", dict(reason="no submitters")),
        ("Group physics - skipping, at or over quota (usage=4)", dict(reason="at or over quota", used_cores=4)),
        ("Group physics - skipping, at or over quota (usage=4) (quota=3)", dict(quota_cores=None, allocated_cores=3)),
        ("Group physics - skipping, at or over quota (quota=2) (usage=4) (allocation=3)",
         dict(quota_cores=2, used_cores=4, allocated_cores=3)),
        ("Group physics is using its quota 4 - halting negotiation", dict(kind="group_halted", limit_cores=4)),
        ("Group a with accept_surplus=false has total usage = 4 and config quota of 5 -- constraining allocation in subgroup a.b to 1",
         dict(kind="group_capped", acct_group="a.b", capped_by="a", limit_cores=1)),
        ("    Request 00012.00003:", dict(cluster_id=12, proc_id=3, jobs=None)),
        ("    Request 00012.00003: (request count 2 of 6)", dict(attempt=2, jobs=6, autocluster=None)),
        ("    Request 00012.00003: autocluster 3 (request count 2 of 6)", dict(autocluster=3)),
        (matched(), dict(victim=None, offline=False, schedd_address=AT)),
        (matched(victim="3 dslots", slot="slot1@wn01 (offline)"), dict(victim="3 dslots", slot="slot1@wn01", offline=True)),
        (matched(victim="bo@x (AccountingGroup=bio.bo@x)"), dict(victim="bio.bo@x")),
        ("Preempting bo@x (user prio=9.00, startd rank=0.00) on slot1@wn01 for ana@x (user prio=99.00, startd rank=1.00)",
         dict(victim="bo@x", submitter="ana@x", reason="rank")),
        (f"Rejected 7.0 ana@x {AT}: concurrency limit a, b reached", dict(reason="concurrency limit a, b reached")),
        (f"Rejected 7.0 ana@x {AT}: some reason: yet to come", dict(reason="some reason: yet to come")),
        ("Negotiation with ana@x skipped because submitterCeiling remaining is 0", dict(submitter="ana@x", reason="ceiling")),
        (f"Reached deadline for ana@x ({AT}) after 31 sec... stopping", dict(reason="out_of_time")),
        ("  Error: Ignoring submitter for this cycle", dict(submitter=None, reason="schedd_error")),
        ('group quota: WARNING: defaulting submitter "x" to root group', dict(kind="negotiator_warning")),
        (f"    Failed to connect to ana@x ({AT})", dict(kind="negotiator_warning")),
        ("** $CondorVersion: 7.4.0 Oct 31 2009 $", dict(name="CondorVersion", text="7.4.0")),
        ("PREEMPTION_REQUIREMENTS = False", dict(name="PREEMPTION_REQUIREMENTS", text="False")),
    ],
)  # fmt: skip
def test_lines(message, expected):
    _, event = parse(daemon_log(0, STARTED, message))
    assert {name: getattr(event, name) for name in expected} == expected


def test_irregular_lines_of_healthy_logs():
    warning = daemon_log(0, 'WARNING: Expected "physics" to be a defined group in the accountant')
    log = daemon_log(0, STARTED) + 'MyType = "Job"\n' + warning.rstrip() + daemon_log(0, REJECTED)
    log += daemon_log(9_000_000, "Caught SIGQUIT: si_pid=17") + " " + daemon_log(0, REJECTED)
    events = parse(log)
    assert [event.kind for event in events] == [
        "cycle_started",
        "negotiator_warning",
        "rejection",
        "rejection",
    ]
    assert len({event.id for event in events}) == 4


@pytest.mark.parametrize(
    "message",
    [
        matched()[:60],
        REJECTED[:-3],
        "physics 4 0.5 N Y N 8",
        "Request 1x",
        REJECTED.replace("7.0", "???"),
    ],
)
def test_a_damaged_line_is_reported(message):
    assert [event.kind for event in parse(daemon_log(0, STARTED, message, FINISHED))] == [
        "cycle_started", "unparsed", "cycle_finished",
    ]  # fmt: skip


def test_cycles_that_never_finish(db, logs):
    log = daemon_log(0, REJECTED, FINISHED) + daemon_log(60, STARTED, REJECTED)
    log += daemon_log(120, STARTED, "Aborting negotiation cycle")
    log += daemon_log(
        180, STARTED, "** condor_negotiator (CONDOR_NEGOTIATOR) STARTING UP", FINISHED
    )
    log += daemon_log(240, STARTED, FINISHED, STARTED, REJECTED, REJECTED, FINISHED)
    (logs / "NegotiatorLog").write_text(log)
    query = "select ended_at is not null, rejections from cycles order by source_offset"
    assert rows(load(db, logs), query) == [(False, 1), (False, 0), (False, 0), (True, 0), (True, 2)]
    assert count(db, "rejections") == 4


def test_a_missing_file_joins_no_cycles_and_is_a_gap_until_it_is_loaded(db, logs, tmp_path):
    def rotated(start, end, *messages):
        opened = daemon_log(start, "Now in new log file /log/NegotiatorLog", *messages[:1])
        return opened + daemon_log(
            end, *messages[1:], 'Saving log file to "/log/NegotiatorLog.old"'
        )

    (logs / "NegotiatorLog.old").write_text(rotated(0, 10, "", STARTED))
    (tmp_path / "NegotiatorLog.1").write_text(rotated(10, 500, FINISHED, STARTED))
    (logs / "NegotiatorLog").write_text(rotated(500, 510, FINISHED))
    assert rows(load(db, logs), "select ended_at from cycles") == [(None,)]
    assert rows(db, "select started_at, ended_at from gaps") == [
        (utc("2026-03-02 09:00:10"), utc("2026-03-02 09:08:20"))
    ]
    load(db, tmp_path / "NegotiatorLog.1")
    assert (count(db, "cycles where ended_at = started_at"), count(db, "gaps")) == (2, 0)


@pytest.mark.parametrize(
    ("submitter", "group"),
    [
        ("physics.hep.ana", "Physics.HEP"),
        ("PHYSICS.hep.ana", "Physics.HEP"),
        ("physics.astro.ana", "Physics"),
        ("physics.ana.lopez", "Physics"),
        ("physics.hep", "Physics"),
        ("phyiscs.ana", "<none>"),
        ("physics", "<none>"),
    ],
)
def test_a_submitters_group(db, logs, submitter, group):
    turns = [
        f"Group {name} - skipping, zero slots allocated" for name in ("Physics", "Physics.HEP")
    ]
    (logs / "NegotiatorLog").write_text(daemon_log(60, STARTED, *turns, FINISHED))
    (logs / "MatchLog").write_text(
        daemon_log(0, matched(submitter)) + daemon_log(60, matched(submitter))
    )
    assert (
        rows(load(db, logs), "select acct_group, schedd from matches")
        == [(group, "ap1.example.org")] * 2
    )


def test_match_log_alone_does_not_guess_at_groups(db, logs):
    (logs / "MatchLog").write_text(daemon_log(0, matched("ana"), matched("physics.ana")))
    assert rows(load(db, logs), "select acct_group from matches order by submitter") == [
        ("<none>",),
        (None,),
    ]
