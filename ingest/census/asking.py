"""The questions to the collector and the schedds. They need only READ.

None is for the negotiator, which would stop matching to answer.
HTCondor's library cannot be interrupted, so `taking` runs these in a process of their own.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

import classad2
import htcondor2

from poolwatch.parsers.census import records
from poolwatch.parsers.census.ad import Ad
from poolwatch.parsers.core.base import Fields
from poolwatch.parsers.secrets import is_secret

_SCHEDD = "Name", "MyAddress", "CondorVersion", "TotalRunningJobs", "MaxJobsRunning"
# What tells apart the groups of one cluster's jobs, as far as a short question can.
_GROUP = "ClusterId", "JobStatus", "EnteredCurrentStatus", "AutoClusterId", "HoldReason"
_WAITING = "(JobStatus == 1 || JobStatus == 5)"


class Directory(NamedTuple):
    """What the collector has. The ads are text, in which they can leave the process."""

    slots: list[str]
    schedds: list[str]
    priorities: list[str]
    started: int


def ask_collector(address: str | None) -> Directory:
    collector, kinds = htcondor2.Collector(address), htcondor2.AdType
    own = collector.query(kinds.Collector, projection=["MonitorSelfTime", "MonitorSelfAge"])
    # A collector that lacks even its own ad has only just started.
    starts = (records.collector_started(Ad.from_long(text)) for text in _texts(own))
    return Directory(
        _texts(collector.query(kinds.Startd, "DynamicSlot =!= true")),
        _texts(collector.query(kinds.Schedd, projection=list(_SCHEDD))),
        _texts(collector.query(kinds.Accounting, "IsAccountingGroup =!= true")),
        max(filter(None, starts), default=int(time.time())),
    )


def ask_schedd(location: str, asked_by_machines: list[str]) -> list[tuple[Fields, Fields]]:
    """The records of its idle and held jobs, each with its definition."""
    schedd = htcondor2.Schedd(classad2.parseOne(location, classad2.ParserType.Old))
    names = {*_GROUP, *records.JOB_IDENTITY, *records.JOB_SHAPE, *asked_by_machines}
    projection = [
        *(name for name in names if not is_secret(name)),
        "AccountingGroup",
        "HoldReasonCode",
    ]
    grouped = schedd.query(_WAITING, sorted(projection), opts=htcondor2.QueryOpt.GroupBy)
    groups = [Ad.from_long(text) for text in _texts(grouped)]
    scattered = [group for group in groups if not _procs_in_a_row(group)]
    procs_of = _scattered_procs(schedd, scattered, groups) if scattered else {}
    found = []
    for group in groups:
        # One odd job must not cost the whole queue.
        with suppress(ValueError):
            ranges = _procs_in_a_row(group) or procs_of.get(_key(group), [])
            found += [records.jobs(group, procs, asked_by_machines) for procs in ranges]
    return found


def _procs_in_a_row(group: Ad) -> list[range]:
    """The schedd names only a group's first and last jobs. None between may be missing."""
    ids = [word for word in str(group.value("JobIds")).split() if word[0].isdigit()]
    procs = [int(word.partition(".")[2]) for word in ids]
    if len(procs) == group.value("JobCount"):
        return list(_ranges(procs))
    between = range(min(procs), max(procs) + 1)
    return [between] if len(between) == group.value("JobCount") else []


def _scattered_procs(
    schedd: htcondor2.Schedd, scattered: list[Ad], groups: list[Ad]
) -> dict[tuple[str | None, ...], list[range]]:
    """A group whose key another shares is left out, since its jobs cannot be told from those."""
    clusters = ",".join(sorted({str(group.value("ClusterId")) for group in scattered}))
    procs = defaultdict(list)
    constraint = f"{_WAITING} && member(ClusterId, {{{clusters}}})"
    for text in _texts(schedd.query(constraint, ["ProcId", *_GROUP])):
        job = Ad.from_long(text)
        procs[_key(job)].append(job.value("ProcId"))
    sharers = Counter(map(_key, groups))
    return {key: list(_ranges(own)) for key, own in procs.items() if sharers[key] == 1}


def _key(ad: Ad) -> tuple[str | None, ...]:
    return tuple(map(ad.expression, _GROUP))


def _ranges(procs: Iterable[int]) -> Iterator[range]:
    for _, run in groupby(enumerate(sorted(procs)), lambda pair: pair[1] - pair[0]):
        numbers = [proc for _, proc in run]
        yield range(numbers[0], numbers[-1] + 1)


def _texts(ads: Iterable[classad2.ClassAd]) -> list[str]:
    return [_text(ad) for ad in ads]


def _text(ad: classad2.ClassAd) -> str:
    try:
        return str(ad.printOld())
    except UnicodeDecodeError as error:
        # A reason for a hold can quote a file's name in another encoding.
        return error.object.decode(errors="replace")
