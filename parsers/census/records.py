"""From ads to the fields of events. Only what is named here, or what matching reads, is kept."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import chain, repeat
from typing import Any

from poolwatch.parsers.census.ad import Ad
from poolwatch.parsers.core.base import Fields
from poolwatch.parsers.core.classads import is_string
from poolwatch.parsers.core.signs import file_id
from poolwatch.parsers.secrets import is_secret, without_secrets

MAX_DEFINITION = 40_000
JOB_STATES = {1: "idle", 5: "held"}
JOB_IDENTITY = "ClusterId", "JobStatus", "QDate", "EnteredCurrentStatus", "Owner"
JOB_SHAPE = (
    "Requirements", "RequestCpus", "RequestMemory", "RequestDisk", "RequestGPUs", "RequireGPUs",
    "ConcurrencyLimits", "DeferralTime", "JobUniverse",
)  # fmt: skip
# A slot's attributes that change as it works, or only tell it from its like. They are kept only if
# its own START reads them.
PASSING = re.compile(
    r"(?:child|monitor|recent|update|last|entered|expected|daemon|remote|job|num|claim|activation"
    r"|authenticat|drain|clock|slotid|preempting|total(?:time|machine|claim|job|slots|disk))\w*"
    r"|\w*(?:loadavg|idle|address|addressv1|ipaddr|usage|imagesize|virtualmemory)"
    r"|state|activity|mycurrenttime|name|machine|currentrank|clientmachine|accountinggroup"
    r"|globaljobid|executablesize|residentsetsize|retirementtimeremaining|cpubusy\w*|totalslotdisk"
    r"|concurrencylimits|acceptedwhiledraining|newdslotnotmatch|utsnamenodename|detecteddisk"
)
_RESOURCES = {"cores": "Cpus", "memory_mb": "Memory", "gpus": "GPUs"}
_HOLDERS = {"core_holder": "Cpus", "memory_holder": "Memory", "gpu_holder": "GPUs"}
_FOR_REPLAY = {"partitionableslot", "slotweight", "rank"}
_ITEM = re.compile(r'"[^"]*"|[\w.]+')
_UNCLAIMED = "unclaimed", "backfill", "owner", "drained", "draining"


def slot(ad: Ad, asked_by_jobs: Collection[str] | None = None) -> tuple[Fields, Fields]:
    """Its record and its definition. Unless told what jobs read, it keeps all that lasts."""
    ad.require("Name", "Machine", "State", "Cpus", "Memory", "Requirements", "CondorVersion")
    if ad.value("PartitionableSlot"):
        ad.require("TotalSlotCpus", "TotalSlotMemory")
    state = str(ad.value("State")).lower()
    is_claimed = state not in _UNCLAIMED
    if ad.value("Offline") is True:
        state = "offline"
    elif ad.value("Draining") is True and state != "drained":
        state = "draining"
    record = {
        "kind": "slot_seen",
        "name": ad.value("Name"),
        "machine": ad.value("Machine"),
        "state": state,
        "daemon_started": ad.value("DaemonStartTime"),
    } | {field: _holder(ad, resource) for field, resource in _HOLDERS.items()}
    for field, resource in _RESOURCES.items():
        left = _number(ad.value(resource))
        record[field] = _number(ad.value(f"TotalSlot{resource}")) or left
        record[f"free_{field}"] = 0 if is_claimed else left
    _make_empty(ad)
    read = ad.names if asked_by_jobs is None else ad.references(asked_by_jobs).own
    lasting = {name for name in read if not PASSING.fullmatch(name)}
    kept = lasting | ad.references(["Requirements", "Start"]).own | _FOR_REPLAY
    return _defined(record, ad, kept, is_whole=asked_by_jobs is None)


def jobs(
    ad: Ad, procs: range, asked_by_machines: Iterable[str] | None = None
) -> tuple[Fields, Fields]:
    """The record and the definition of idle or held jobs that the ad stands for."""
    ad.require(*JOB_IDENTITY, "Requirements")
    # A job's owner can give most of these any value.
    cluster, queued, entered = (
        _typed(ad, name, int) for name in ("ClusterId", "QDate", "EnteredCurrentStatus")
    )
    state, owner = JOB_STATES[ad.value("JobStatus")], _typed(ad, "Owner", str)
    if None in (cluster, queued, entered, owner):
        raise ValueError("a job's id, owner or time is not a plain value")
    record = {
        "kind": "jobs_seen",
        "name": f"{cluster}.{procs[0]}",
        "cluster_id": cluster,
        "proc_id": procs[0],
        "last_proc_id": procs[-1],
        "state": state,
        "queued": queued,
        "entered": entered,
        "owner": owner,
        "submitter": _typed(ad, "AccountingGroup", str) or owner,
    }
    if state == "held":
        record["reason"] = _typed(ad, "HoldReason", str)
        record["reason_code"] = _typed(ad, "HoldReasonCode", int)
    # The negotiator has told the schedd which attributes the machines read.
    significant = re.findall(r"\w+", str(ad.value("AutoClusterAttrs") or ""))
    requests = (name for name in ad.names if name.startswith("request"))
    asked = *JOB_SHAPE, "Owner", *requests, *significant, *(asked_by_machines or ())
    read = ad.references(asked).own
    return _defined(record, ad, read, is_whole=asked_by_machines is None)


def priority(ad: Ad) -> Fields:
    ad.require("Name", "Priority", "PriorityFactor", "WeightedResourcesUsed", "LastHeardFrom")
    ceiling = _number(ad.value("Ceiling"))
    return {
        "kind": "priority_seen",
        "name": ad.value("Name"),
        "acct_group": ad.value("AccountingGroup") or "<none>",
        "updated": ad.value("LastHeardFrom"),
        "priority": round(_number(ad.value("Priority")), 1),
        "factor": round(_number(ad.value("PriorityFactor")), 1),
        "ceiling": ceiling or None,
        "used": _number(ad.value("WeightedResourcesUsed")),
    }


def schedd(ad: Ad) -> Fields:
    ad.require("Name", "TotalRunningJobs", "MaxJobsRunning")
    return {
        "kind": "schedd_seen",
        "name": ad.value("Name"),
        "running_jobs": ad.value("TotalRunningJobs"),
        "max_running_jobs": ad.value("MaxJobsRunning"),
    }


def collector_started(ad: Ad) -> int | None:
    """By the collector's own ad, which has no DaemonStartTime."""
    at, age = ad.value("MonitorSelfTime"), ad.value("MonitorSelfAge")
    return at - age if isinstance(at, int) and isinstance(age, int) else None


def _defined(
    record: Fields, ad: Ad, names: Iterable[str], *, is_whole: bool
) -> tuple[Fields, Fields]:
    """An attribute that was not kept must never be taken for one that the ad lacks."""
    kept = {name for name in names if not is_secret(name)}
    rest = "withheld" if is_whole else "lacks"
    dropped = (name for name in ad.names - kept if not is_secret(name))
    others = " ".join(sorted(dropped if is_whole else kept - ad.names))
    text = ad.lines(kept)
    # Of an ad that is huge, or that matching could use only with its secrets, nothing is known.
    if len(text) + len(others) > MAX_DEFINITION or without_secrets(text) != text:
        text, rest, others = "", "lacks", ""
    digest = {"digest": file_id(f"{text}\n{rest} {others}")}
    return record | digest, {"kind": "ad_defined", "ad": text, rest: others} | digest


def _make_empty(ad: Ad) -> None:
    """Give the slot back all that its jobs hold, and undo its draining."""
    for resource in str(ad.value("MachineResources") or "Cpus Memory Disk").split():
        if total := ad.expression(f"TotalSlot{resource}"):
            ad.assign(resource, total)
    # Free disk wanders. Rounding it up keeps alike machines alike, and turns no job away.
    if disk := int(_number(ad.value("Disk"))):
        step = 10 ** max(0, len(str(disk)) - 2)
        ad.assign("Disk", math.ceil(disk / step) * step)
    devices = sorted(
        name for name in ad.names if name.startswith("gpus_") and isinstance(ad.value(name), dict)
    )
    if "AvailableGPUs" in ad and devices:
        ad.assign("AvailableGPUs", "{ " + ",".join(devices) + " }")
    # The defrag daemon puts `false` in place of the START of a machine that it drains.
    if ad.value("Draining") is True and ad.value("Start") is False:
        ad.remove("Start")
        ad.assign("Requirements", "true")
    if ad.value("Requirements") is False:
        ad.assign("Requirements", "Start" if "Start" in ad else "true")


def _holder(ad: Ad, resource: str) -> str | None:
    """A partitionable slot has a list for each attribute of its children."""
    prefix = "Child" if ad.value("PartitionableSlot") else ""
    amounts, groups, users = (
        _ITEM.findall(ad.expression(prefix + name) or "")
        for name in (resource, "AccountingGroup", "RemoteUser")
    )
    held: Counter[str] = Counter()
    for amount, group, user in zip(amounts, chain(groups, repeat("")), users, strict=False):
        if amount.isdecimal():
            held[group if "@" in group else user] += int(amount)
    [(name, most)] = held.most_common(1) or [("", 0)]
    return name.strip('"').rpartition("@")[0] or None if most else None


def _typed(ad: Ad, name: str, wanted: type) -> Any:
    """None for another type, or an absurd number. Text is cut short, and loses its secrets."""
    match ad.value(name):
        case str(text) if wanted is str and is_string(ad.expression(name) or ""):
            return without_secrets(text)[:2000]
        case int(number) if wanted is int and 0 <= number < 2**32:
            return int(number)
    return None


def _number(value: Any) -> float:
    return max(0, value) if isinstance(value, int | float) else 0
