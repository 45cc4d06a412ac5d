"""Plain seeded logs without end, in HTCondor 23.9's wording, for tests of following."""

import heapq
import itertools
import random
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache

START = 1_772_409_600  # 2026-03-02, a Monday
SCHEDD = "<192.0.2.5:9618?addrs=192.0.2.5-9618&alias=ap1.example.org&noUDP&sock=schedd_17_8d9a>"
GROUPS = [f"group_{letter}" for letter in "abcdefghijkl"]

TERMINATED = """Job terminated.
\t(1) Normal termination (return value {exit_code})
\t\t{cpu}  -  Run Remote Usage
\t\tUsr 0 00:00:00, Sys 0 00:00:00  -  Run Local Usage
\t\t{cpu}  -  Total Remote Usage
\t\tUsr 0 00:00:00, Sys 0 00:00:00  -  Total Local Usage
\t{sent}  -  Run Bytes Sent By Job
\t{received}  -  Run Bytes Received By Job
\t{sent}  -  Total Bytes Sent By Job
\t{received}  -  Total Bytes Received By Job
\tPartitionable Resources :    Usage  Request Allocated
\t   Cpus                 : {busy:8.2f} {cores:8} {cores:9}
\t   Disk (KB)            : {disk:8} {asked:8} {asked:9}
\t   GPUs                 :                           0
\t   Memory (MB)          : {memory:8} {allowed:8} {allowed:9}
\t   TimeExecute (s)      : {seconds:8}
\t   TimeSlotBusy (s)     : {seconds:8}

\tJob terminated of its own accord at {ended:%Y-%m-%dT%H:%M:%SZ} with exit-code {exit_code}."""


def utc(instant: float) -> datetime:
    return datetime.fromtimestamp(int(instant), UTC)


def job_records(seed: int, *, with_ads: bool = False, jobs_a_second: float = 2) -> Iterator[str]:
    """The events of one schedd's jobs, in order of time and without end."""
    rng = random.Random(seed)
    due: list[tuple[float, int, str]] = []
    order, now = itertools.count(), float(START)
    for cluster in itertools.count(1000):
        now += rng.expovariate(jobs_a_second)
        while due and due[0][0] <= now:
            yield heapq.heappop(due)[2]
        user = rng.randrange(400)
        for at, code, text in _job(rng, now):
            header = f"({cluster:03}.000.000) {utc(at):%Y-%m-%d %H:%M:%S}"
            heapq.heappush(due, (at, next(order), f"{code:03} {header} {text}\n...\n"))
            if with_ads:
                ad = _ad(cluster, user, code, at, now)
                heapq.heappush(due, (at, next(order), f"028 {header} {ad}\n...\n"))


def _job(rng: random.Random, submitted: float) -> Iterator[tuple[float, int, str]]:
    cores, node = rng.choice((1, 1, 1, 4, 8)), rng.randrange(1, 250)
    started, seconds = submitted + rng.uniform(1, 60), rng.randrange(5, 900)
    memory, busy = rng.randrange(20, 2000 * cores), rng.uniform(0.2, 1) * cores
    yield submitted, 0, f"Job submitted from host: {SCHEDD}"
    executing = (
        f"Job executing on host: {startd(node)}\n"
        f"\tSlotName: slot1_{rng.randrange(1, 64)}@wn{node:03}.example.org\n"
        f'\tCondorScratchDir = "/var/lib/condor/execute/dir_{rng.randrange(10**6)}"\n'
        f"\tCpus = {cores}\n\tDisk = 2097152\n\tGPUs = 0\n\tMemory = {2048 * cores}"
    )
    yield started, 1, executing
    size = (
        f"Image size of job updated: {memory * 1024 + rng.randrange(9999)}\n"
        f"\t{memory}  -  MemoryUsage of job (MB)\n"
        f"\t{memory * 1024 - rng.randrange(1024)}  -  ResidentSetSize of job (KB)"
    )
    yield started + seconds / 2, 6, size
    terminated = TERMINATED.format(
        exit_code=int(rng.random() < 0.05),
        cpu=f"Usr 0 {utc(busy * seconds):%H:%M:%S}, Sys 0 {utc(seconds / 50):%H:%M:%S}",
        sent=rng.randrange(10**7),
        received=rng.randrange(10**7),
        busy=busy,
        cores=cores,
        disk=rng.randrange(2 * 10**6),
        asked=2097152,
        memory=memory,
        allowed=2048 * cores,
        seconds=seconds,
        ended=utc(started + seconds),
    )
    yield started + seconds, 5, terminated


def _ad(cluster: int, user: int, trigger: int, at: float, submitted: float) -> str:
    group = GROUPS[user % len(GROUPS)]
    return (
        "Job ad information event triggered.\n"
        f'AccountingGroup = "{group}.user{user:03}"\nAcctGroup = "{group}"\nCluster = {cluster}\n'
        f'EventTime = "{utc(at):%Y-%m-%dT%H:%M:%S}.{int(at * 1000) % 1000:03}"\n'
        f'EventTypeNumber = 28\nGlobalJobId = "ap1.example.org#{cluster}.0#{int(submitted)}"\n'
        f'Owner = "user{user:03}"\nProc = 0\nSubproc = 0\nTriggerEventTypeNumber = {trigger}'
    )


@cache
def startd(node: int) -> str:
    address = f"198.51.100.{node}" if node < 256 else f"198.18.{node // 256}.{node % 256}"
    return f"<{address}:9618?addrs={address}-9618&alias=wn{node:03}.example.org&noUDP&sock=startd>"


def negotiator_messages(seed: int, *, interval: int = 60) -> Iterator[tuple[int, str]]:
    """Cycles without end, as (Unix time, message)."""
    rng = random.Random(seed)
    for started in itertools.count(START, interval):
        for index, message in enumerate(_cycle(rng)):
            yield started + index // 40, message


def _cycle(rng: random.Random) -> Iterator[str]:
    used = {group: rng.randrange(100) for group in GROUPS}
    yield "---------- Started Negotiation Cycle ----------"
    yield "Phase 1:  Obtaining ads from collector ..."
    yield f"group quotas: assigning group quotas from {100 * len(GROUPS)} available weighted slots"
    for group, cores in used.items():
        demand = cores + rng.randrange(200)
        yield f"{group:20} {100:8} {100:8}        Y        N        N {cores:8} {demand:8} 1 0"
    yield "group quotas: allocation round 1"
    for group in GROUPS:
        yield f"Group {group} - BEGIN NEGOTIATION with a quota limit of 100"
        yield "Phase 4.1:  Negotiating with schedds ..."
        who = f"{group}.user{rng.randrange(400):03}@example.org"
        job = rng.randrange(1000, 10**6)
        yield f"  Negotiating with {who} at {SCHEDD}"
        yield "0 seconds so far for this submitter"
        for attempt in range(1, rng.randrange(2, 5)):
            node = rng.randrange(1, 250)
            slot = f"slot1@wn{node:03}.example.org"
            yield f"    Request {job:05}.00000: autocluster 3 (request count {attempt} of 9)"
            yield f"      Matched {job}.0 {who} {SCHEDD} preempting none {startd(node)} {slot}"
            yield f"      Successfully matched with {slot}"
        # As in a second spin, the very same line can come twice in a second.
        yield from [f"      Rejected {job}.0 {who} {SCHEDD}: no match found"] * rng.randrange(1, 3)
        yield " negotiateWithGroup resources used submitterAds length 0 "
    yield "---------- Finished Negotiation Cycle ----------"


def daemon_line(instant: int, message: str) -> str:
    return f"{utc(instant):%m/%d/%y %H:%M:%S} {message}\n"
