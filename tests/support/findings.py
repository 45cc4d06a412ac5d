"""For each rule, logs that make it speak. docs/troubleshooting.md shows what it then says."""

import json
from functools import cache

from poolwatch.answers.period import Period
from poolwatch.answers.requests import DoctorRequest
from poolwatch.ingest.follow.follower import Options
from poolwatch.settings.site import Settings
from tests.support import (
    CAPTURES,
    DATA,
    ZONES,
    event_log_header,
    executing,
    job_event,
    load,
    submitted,
    terminated,
)
from tests.support.asking import ask

RESERVATIONS = [
    {"machines": "wn03.*", "attribute": "NordugridQueue", "values": ["gridAMD"]},
    {"machines": "wn01.*", "attribute": "JOB_GROUP", "values": ["acme"]},
]


def findings(db, **settings):
    request = DoctorRequest(variables=Settings(**settings).for_views)
    return json.loads(b"".join(ask(db, request)))["findings"]


def findings_ever(db):
    """Those of all time, for a database whose pools were recorded on different days."""
    period = Period(label="ever", zone="UTC", before=0, since=0, until=4e9)
    return json.loads(b"".join(ask(db, DoctorRequest(period=period))))["findings"]


def subjects(found, rule):
    return [finding["subject"] for finding in found if finding["rule"] == rule]


@cache
def capture(name, part="", **settings):
    def make(folder):
        return load(folder / "db", CAPTURES / name / part, **({"zone": ZONES.get(name)} | settings))

    return make


def black_hole(folder, failing_elsewhere=False):
    events = []
    for job in range(1, 41):
        machine = f"wn0{job % 4}.example.org"
        status = int(machine.startswith("wn02") or failing_elsewhere)
        events.append(
            job_event(1, job, job, f"Job executing on host: <192.0.2.7:1?alias={machine}>")
        )
        events.append(
            job_event(
                5,
                job,
                job + 1,
                f"Job terminated.\n\t(1) Normal termination (return value {status})",
            )
        )
    (folder / "EventLog").write_text("".join(events))
    return load(folder / "db", folder / "EventLog")


def private_dag(folder):
    ad = 'Job ad information event triggered.\nOwner = "ana"\nDAGManNodesLog = "/scratch/ana/fit.dag.nodes.log"'
    (folder / "EventLog").write_text(event_log_header(1) + submitted(1) + job_event(28, 1, 1, ad))
    return load(folder / "db", folder / "EventLog", options=Options(dag_roots=[folder]))


def lost_file(folder):
    logs = CAPTURES / "accounting/log"
    return load(folder / "db", logs / "EventLog.2", logs / "EventLog", zone="America/Chicago")


def without_first_run(folder):
    """A recorded EventLog, less the start and the eviction of the first run of job 2.0."""
    records = (CAPTURES / "job-kinds/log/EventLog").read_text().split("...\n")
    for code in "001", "004":
        records.remove(next(each for each in records if each.startswith(f"{code} (002.000")))
    (folder / "EventLog").write_text("...\n".join(records))
    history = CAPTURES / "job-kinds/spool/history"
    return load(folder / "db", folder / "EventLog", history, schedd="cm.example.org")


def forged_run(folder):
    (folder / "EventLog").write_text(event_log_header(1) + submitted(1) + submitted(2, 900))
    (folder / "mine.log").write_text(executing(1, 10) + terminated(1, 800))
    return load(folder / "db", folder / "EventLog", folder / "mine.log")


def stray_stamp(folder):
    stray = job_event(6, 1, "2036-03-02 09:00:00", "Image size of job updated: 1")
    (folder / "EventLog").write_text(event_log_header(1) + submitted(1) + stray + submitted(2))
    return load(folder / "db", folder / "EventLog")


def two_schedds(folder):
    logs = CAPTURES / "two-schedds"
    return load(folder / "db", logs / "log/EventLog", logs / "ap2", schedd="cm.example.org")


def twins(folder):
    logs, zone = CAPTURES / "accounting", "America/Chicago"
    load(folder / "db", logs / "log", zone=zone, schedd="ap1")
    return load(folder / "db", logs / "spool", zone=zone, schedd="cm.example.org")


crashes = capture("crashes", "log", zone="UTC", schedd="cm.example.org")
EXAMPLES = {
    "twin_schedds": (twins, {}),
    "mixed_schedds": (two_schedds, {}),
    "held_jobs": (capture("job-kinds", "log", zone="UTC"), {}),
    "stray_stamp": (stray_stamp, {}),
    "books_disagree": (without_first_run, {}),
    "disbelieved_events": (forged_run, {}),
    "wrong_zone": (capture("accounting", "log", zone="UTC"), {}),
    "misfiled_submitter": (capture("misfiled-groups"), {}),
    "starved_group": (capture("starvation"), {}),
    "past_quota": (lambda folder: load(folder / "db", DATA / "past-quota"), {}),
    "starved_user": (capture("scarce-kinds", zone="UTC"), {}),
    "no_event_log": (capture("misfiled-groups", "spool"), {}),
    "failed_dag": (capture("job-kinds", "home/bio002", zone="UTC"), {}),
    "post_script_failure": (capture("post-script", "home/bio001"), {}),
    "hidden_job_failure": (capture("post-script"), {}),
    "reserved_machine": (capture("reserved-nodes"), {"reservations": RESERVATIONS}),
    "reservation_unchecked": (capture("starvation"), {"reservations": RESERVATIONS[:1]}),
    "unmatched_job": (capture("starvation"), {}),
    "claim_refused": (crashes, {}),
    "unreachable_machine": (crashes, {}),
    "daemon_outage": (crashes, {}),
    "policy_removal": (capture("accounting"), {}),
    "failing_machine": (black_hole, {}),
    "no_job_ads": (capture("misfiled-groups"), {}),
    "no_negotiator_log": (capture("misfiled-groups", "spool"), {}),
    "unreadable_dag": (private_dag, {}),
    "fast_rotation": (capture("accounting"), {}),
    "gap": (lost_file, {}),
}
