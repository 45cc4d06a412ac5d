"""Whose job it is and what it asked for, by the best evidence among its own records.

derived/jobs/ adds what the negotiator says, where these lack it.
"""

import re
from operator import attrgetter
from typing import Any

from poolwatch.model.jobs import ulog
from poolwatch.model.jobs.job import Job
from poolwatch.model.jobs.nulls import first, least
from poolwatch.model.jobs.records import EVENT_LOG_RANK, Event
from poolwatch.parsers.codes import JobCode

# JobUniverse. DAGMan runs in the scheduler's.
SCHEDULER, GRID, PARALLEL, LOCAL = 7, 9, 11, 12
_GRID_SUBMISSIONS = {JobCode.GLOBUS_SUBMIT, JobCode.GRID_SUBMIT}
_GRID_HOST = re.compile(r"\w+ ", re.ASCII)
# The job router's source job mirrors the events of its copy, with that job's id for a host.
JOB_ID = re.compile(r"[0-9]+\.[0-9]+")
_CLAIM = attrgetter("owner", "submitter", "acct_group")
_REQUEST = attrgetter("request_cores", "request_gpus", "request_memory_mb")


def name_owner(job: Job, ads: list[Event]) -> None:
    # Each is a rank, the kind of evidence, an owner, a submitter and a group.
    said: list[tuple[Any, ...]] = [
        (1 if rank == EVENT_LOG_RANK else 3, "job_ad", *_latest([a for a in ads if a.rank == rank]))
        for rank in {ad.rank for ad in ads}
    ]
    if history := job.history:
        said.append((2, "history", history.owner, history.submitter or "", history.acct_group))
    if job.noted:
        said.append((4, "notes", *job.noted))
    owners, claims = [], []
    for rank, how, owner, submitter, group in said:
        if owner is not None:
            owners.append((rank, owner, how))
        if submitter is not None:
            claims.append((rank, submitter, group is None, group, how))
        job.lacks_ad &= rank != 1 or None in (owner, submitter)
    if owners:
        _, job.owner, job.owner_evidence = min(owners)
    elif writers := [hint.writer for hint in job.hints if hint.writer]:
        job.owner, job.owner_evidence = min(writers), "file_owner"
    if claims:
        _, job.submitter, _, job.acct_group, job.group_evidence = min(claims)
    elif ads:
        job.group_evidence = "job_ad"


def _latest(ads: list[Event]) -> tuple[str | None, ...]:
    if len(claims := set(map(_CLAIM, ads))) == 1:
        return tuple(*claims)
    fields = zip(*map(_CLAIM, ads), strict=True)
    dated = (
        [(a.time, v) for a, v in zip(ads, own, strict=True) if v is not None] for own in fields
    )
    return tuple(max(each)[1] if each else None for each in dated)


def take_request(job: Job, ads: list[Event]) -> None:
    history, starts = job.history, job.starts
    if ads or history:
        logged = least(*{(ad.rank, ad.universe) for ad in ads if ad.universe is not None})
        job.universe = first(history and history.universe, logged and logged[1])
        job.own_schedd = first(
            history and history.named_schedd, least(*{a.own_schedd for a in ads})
        )
        job.request_cpus, job.request_gpus, job.request_memory_mb = _earliest_request(job, ads)
    if job.universe is None:
        job.universe = _apparent_universe(job)
    # A routed job is charged as its copy, which may be another schedd's.
    if starts and not (job.history_line and all(e.rank != EVENT_LOG_RANK for e in job.steps)):
        is_routed = all(JOB_ID.fullmatch(start.execute_host or "") for start in starts)
    else:
        is_routed = any(each and each.is_routed for each in (history, *ads))
    job.uses_slot = job.universe not in (SCHEDULER, GRID, LOCAL) and not is_routed


def _earliest_request(job: Job, ads: list[Event]) -> list[float | None]:
    booked = _REQUEST(job.history) if job.history else (None, None, None)
    if len(requests := set(map(_REQUEST, ads))) < 2:
        return list(map(first, *requests, booked))
    asked = [(ad.rank, ad.time, _REQUEST(ad)) for ad in ads]
    known = ([(*when, own[n]) for *when, own in asked if own[n] is not None] for n in range(3))
    return [min(own)[2] if own else last for own, last in zip(known, booked, strict=True)]


def _apparent_universe(job: Job) -> int | None:
    hosts = [step.execute_host for step in job.steps if step.execute_host is not None]
    if ulog.NODE_EXECUTE in job.codes or "MPI_job" in hosts:
        return PARALLEL
    if _GRID_SUBMISSIONS.intersection(job.codes) or any(map(_GRID_HOST.match, hosts)):
        return GRID
    if not hosts or [step for step in job.steps if step.slot is not None]:
        return None
    if (host := min(hosts)) == job.submit_host or "sock=schedd" in host:
        return SCHEDULER
    return LOCAL if "sock=starter" in host else None
