"""Whose job it is and what it asked for, by the best evidence among its own records."""

import re
from typing import NamedTuple

from poolwatch.model.jobs.job import Job
from poolwatch.model.jobs.nulls import first, greatest, least
from poolwatch.model.jobs.records import EVENT_LOG_RANK, NODE_EXECUTE, OPENS_RUN, Event
from poolwatch.parsers.events.codes import JobCode

# JobUniverse. DAGMan runs in the scheduler's.
SCHEDULER, GRID, PARALLEL, LOCAL = 7, 9, 11, 12
_GRID_SUBMISSIONS = {JobCode.GLOBUS_SUBMIT, JobCode.GRID_SUBMIT}
_GRID_HOST = re.compile(r"\w+ ", re.ASCII)
# The job router's source job mirrors the events of its copy, with that job's id for a host.
JOB_ID = re.compile(r"[0-9]+\.[0-9]+")


class Claim(NamedTuple):
    """derived/jobs/ adds what the negotiator and the logs' owners say, where this lacks it."""

    owner: str | None
    owner_evidence: str | None
    # It is "" for a job that is known to have no group.
    submitter: str | None
    named_group: str | None
    group_evidence: str | None
    lacks_ad: bool
    has_ads: bool
    log_owner: str | None


class Request(NamedTuple):
    universe: int | None
    uses_slot: bool
    cores: float | None = None
    gpus: float | None = None
    memory_mb: float | None = None


def claim_of(job: Job, ads: list[Event]) -> Claim:
    # Each is a rank, the kind of evidence, an owner, a submitter and a group.
    said = [
        (
            1 if rank == EVENT_LOG_RANK else 3,
            "job_ad",
            *_latest([ad for ad in ads if ad.rank == rank]),
        )
        for rank in {ad.rank for ad in ads}
    ]
    is_logged = any(rank == 1 and None not in (owner, name) for rank, _, owner, name, _ in said)
    if history := job.history:
        submitter = _submitter(history.accounting_group, history.acct_group) or ""
        said.append((2, "history", history.owner, submitter, history.acct_group))
    if noted := next((step.noted for step in job.steps if step.noted), None):
        said.append((4, "notes", noted[0], _submitter(noted[2], noted[1]), noted[1]))
    log_owner = least([hint.writer for hint in job.hints])
    if not said:
        return Claim(None, None, None, None, None, True, False, log_owner)
    owner = least((rank, owner, how) for rank, how, owner, _, _ in said if owner is not None)
    claim = min(
        (each for each in said if each[3] is not None),
        key=lambda each: (each[0], each[3], each[4] is None, each[4]),
        default=(0, None, None, None, None),
    )
    return Claim(
        owner and owner[1], owner and owner[2], claim[3], claim[4], claim[1],
        not is_logged, bool(ads), log_owner,
    )  # fmt: skip


def _latest(ads: list[Event]) -> tuple[str | None, str | None, str | None]:
    owner = greatest([(ad.time, ad.owner) for ad in ads if ad.owner is not None])
    group = greatest([(ad.time, ad.acct_group) for ad in ads if ad.acct_group is not None])
    names = ((ad.time, _submitter(ad.accounting_group, ad.acct_group)) for ad in ads)
    submitter = greatest([each for each in names if each[1] is not None])
    return owner and owner[1], submitter and submitter[1], group and group[1]


def _submitter(accounting_group: str | None, acct_group: str | None) -> str | None:
    return first(accounting_group, None if acct_group is None else f"{acct_group}.user")


def request_of(job: Job, ads: list[Event]) -> Request:
    history = job.history
    logged = least([(ad.rank, ad.universe) for ad in ads if ad.universe is not None])
    universe = first(history and history.universe, logged and logged[1])
    starts = [step for step in job.steps if step.code in OPENS_RUN]
    if universe is None:
        universe = _apparent_universe(job.steps)
    # A routed job is charged as its copy, which may be another schedd's.
    if starts and not (job.last_ad and all(step.rank != EVENT_LOG_RANK for step in job.steps)):
        is_routed = all(JOB_ID.fullmatch(start.execute_host or "") for start in starts)
    else:
        is_routed = bool(history and history.routed_to is not None) or any(
            ad.is_routed for ad in ads
        )

    def earliest(name: str) -> float | None:
        asked = least(
            [(ad.rank, ad.time, value) for ad in ads if (value := getattr(ad, name)) is not None]
        )
        return asked[2] if asked else history and getattr(history, name)

    uses_slot = universe not in (SCHEDULER, GRID, LOCAL) and not is_routed
    names = ("request_cores", "request_gpus", "request_memory_mb") if ads or history else ()
    return Request(universe, uses_slot, *map(earliest, names))


def _apparent_universe(steps: list[Event]) -> int | None:
    codes, hosts = {step.code for step in steps}, {step.execute_host for step in steps}
    if NODE_EXECUTE in codes or "MPI_job" in hosts:
        return PARALLEL
    if codes & _GRID_SUBMISSIONS or any(host and _GRID_HOST.match(host) for host in hosts):
        return GRID
    host = least(hosts)
    if host is None or any(step.slot is not None for step in steps):
        return None
    if host == least([step.submit_host for step in steps]) or "sock=schedd" in host:
        return SCHEDULER
    return LOCAL if "sock=starter" in host else None
