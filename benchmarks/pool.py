"""Simulates a pool and writes its logs, in HTCondor 23.9's wording. One seed gives one result.

Users submit single jobs, clusters and DAGs. Some jobs are evicted, held or
removed, and some fail. Each start follows a logged match, on a machine that has room.
"""

import heapq
import itertools
import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

from benchmarks.synthetic import SCHEDD, START, TERMINATED, startd, utc

LOGS = ("EventLog", "user.log", "NegotiatorLog", "dags")
# Two million events a week, if all the logs are written.
JOBS_A_DAY = 20_000
GROUPS = [
    f"group_{field}{part}"
    for field in ("astro", "bio", "chem", "cms", "geo", "math", "med", "neuro", "phys", "stat")
    for part in ("", ".prod")
]
MEAN_RUN_SECONDS = 3600
JOBS_A_SUBMISSION = 4.8
CORES = 1, 1, 1, 1, 2, 4, 8
STEPS_PER_WRITE = 20_000

_EVICTED = """Job was evicted.
\t(0) CPU times
\t\t{cpu}  -  Run Remote Usage
\t\tUsr 0 00:00:00, Sys 0 00:00:00  -  Run Local Usage
\t0  -  Run Bytes Sent By Job
\t{received}  -  Run Bytes Received By Job"""

# A process yields the seconds until its next step.
Process = Iterator[float]
UNTIL_MATCHED = math.inf


@dataclass(frozen=True)
class Shape:
    jobs_a_day: int = JOBS_A_DAY
    groups: Sequence[str] = tuple(GROUPS)
    users: int = 1000
    machines: int = 250
    cycle_seconds: int = 60
    first_cluster: int = 1000

    @property
    def machine_cores(self) -> int:
        """Together the machines have at least a quarter more than the jobs need."""
        needed = self.jobs_a_day * MEAN_RUN_SECONDS / 86_400 * sum(CORES) / len(CORES)
        return max(*CORES, 4 * math.ceil(1.25 * needed / self.machines / 4))


def group_names(count: int) -> list[str]:
    return [f"group_{number:03}{part}" for number in range(count // 2) for part in ("", ".prod")]


def write(
    folder: Path,
    jobs: int,
    *,
    logs: Collection[str] = LOGS,
    jobs_a_day: int = JOBS_A_DAY,
    seed: int = 1,
) -> Counter[str]:
    """Run until `jobs` are submitted. Returns the records or lines written to each of `logs`.

    The EventLog has a 028 after each event; `user.log` has the same events without.
    """
    pool = Pool(folder, logs, Shape(jobs_a_day), seed)
    pool.run_until(lambda: pool.submitted >= jobs)
    return pool.logs.counts


class _Logs:
    def __init__(self, folder: Path, wanted: Collection[str]) -> None:
        self.folder, self.wanted, self.counts = folder, wanted, Counter[str]()
        self._unwritten: dict[str, list[str]] = defaultdict(list)

    def add(self, name: str, text: str) -> None:
        if name in self.wanted or name.partition("/")[0] in self.wanted:
            self._unwritten[name].append(text)

    def flush(self) -> None:
        while self._unwritten:
            name, texts = self._unwritten.popitem()
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (self.folder / name).open("a") as file:
                file.write("".join(texts))
            self.counts[name.partition("/")[0]] += len(texts)


@dataclass(eq=False)
class _Job:
    cluster: int
    proc: int
    user: int
    cores: int
    queued: int
    group: str
    dag: str | None = None
    exit_code: int | None = None
    machine: int = 0

    @cached_property
    def owner(self) -> str:
        return f"user{self.user:03}"

    @cached_property
    def submitter(self) -> str:
        return f"{self.group}.{self.owner}"

    @cached_property
    def padded_id(self) -> str:
        return f"({self.cluster:03}.{self.proc:03}.000)"


class _Machines:
    def __init__(self, count: int, cores: int) -> None:
        self._free = dict.fromkeys(range(1, count + 1), cores)
        self._with_free: list[dict[int, None]] = [{} for _ in range(cores)]
        self._with_free.append(dict.fromkeys(self._free))

    def claim(self, cores: int) -> int | None:
        """The fullest machine that has room."""
        machine = next((next(iter(some)) for some in self._with_free[cores:] if some), None)
        if machine:
            self.give_back(machine, -cores)
        return machine

    def give_back(self, machine: int, cores: int) -> None:
        del self._with_free[self._free[machine]][machine]
        self._free[machine] += cores
        self._with_free[self._free[machine]][machine] = None


@lru_cache(4)
def _stamp(second: int, form: str) -> str:
    return utc(second).strftime(form)


class Pool:
    def __init__(
        self,
        folder: Path,
        logs: Collection[str],
        shape: Shape,
        seed: int = 1,
        start: int = START,
    ) -> None:
        self.shape, self.groups, self.jobs_a_day = shape, shape.groups, shape.jobs_a_day
        self.logs, self.rng = _Logs(folder, logs), random.Random(seed)
        self.now, self.submitted = float(start), 0
        self._clusters, self._order = itertools.count(shape.first_cluster), itertools.count()
        self._due: list[tuple[float, int, Process]] = []
        self._idle: dict[str, dict[_Job, Process]] = {group: {} for group in self.groups}
        self._used, self._busy_slots = Counter[str](), set[tuple[int, int]]()
        self._machines = _Machines(shape.machines, shape.machine_cores)
        self._start(self._submissions())
        self._start(self._negotiator())

    def run_until(self, is_done: Callable[[], bool]) -> None:
        while not is_done():
            for _ in range(STEPS_PER_WRITE):
                self.now, _, self._process = heapq.heappop(self._due)
                if (pause := next(self._process, math.inf)) < math.inf:
                    self._start(self._process, pause)
                if is_done():
                    break
            self.logs.flush()

    def _start(self, process: Process, after: float = 0) -> None:
        heapq.heappush(self._due, (self.now + after, next(self._order), process))

    def _group_of(self, user: int) -> str:
        return self.groups[user % len(self.groups)]

    def _submissions(self) -> Process:
        rng = self.rng
        while True:
            yield rng.expovariate(self.jobs_a_day / JOBS_A_SUBMISSION / 86_400)
            # A few users submit most of the work.
            user, cores = int(self.shape.users * rng.random() ** 2), rng.choice(CORES)
            if rng.random() < 0.01:
                self._start(self._dag(user, cores))
                continue
            cluster, size = next(self._clusters), rng.choice((1, 1, 1, 1, 1, 1, 2, 5, 10, 20))
            # Now and then a large submission fills the pool, and other groups starve.
            for proc in range(300 if rng.random() < 0.001 else size):
                job = _Job(cluster, proc, user, cores, int(self.now), self._group_of(user))
                self._start(self._life(job))

    def _life(self, job: _Job) -> Process:
        rng = self.rng
        self.submitted += 1
        node = f"\n    DAG Node: node{job.cluster}" if job.dag else ""
        self._event(job, 0, f"Job submitted from host: {SCHEDD}{node}")
        while True:
            self._idle[job.group][job] = self._process
            yield UNTIL_MATCHED
            fate = rng.choices(("ends", "evicted", "held", "removed"), (93, 4, 2, 1))[0]
            yield from self._run(job, fate)
            if fate == "held":
                reason = f"Job has gone over cgroup memory limit of {2048 * job.cores} megabytes."
                self._event(job, 12, f"Job was held.\n\t{reason}\n\tCode 34 Subcode 102")
                yield rng.uniform(60, 7200)
                self._event(job, 13, "Job was released.\n\tvia condor_release (by user root)")
            elif fate == "removed":
                self._event(job, 9, f"Job was aborted.\n\tvia condor_rm (by user {job.owner})")
            if fate in ("ends", "removed"):
                return

    def _run(self, job: _Job, fate: str) -> Process:
        rng, cores = self.rng, job.cores
        machine, seconds = job.machine, 5 + int(rng.expovariate(1 / MEAN_RUN_SECONDS))
        memory, busy = rng.randrange(20, 2000 * cores), rng.uniform(0.2, 1) * cores
        slot = next(n for n in itertools.count(1) if (machine, n) not in self._busy_slots)
        self._busy_slots.add((machine, slot))
        self._event(
            job,
            1,
            f"Job executing on host: {startd(machine)}\n"
            f"\tSlotName: slot1_{slot}@wn{machine:03}.example.org\n"
            f'\tCondorScratchDir = "/var/lib/condor/execute/dir_{rng.randrange(10**6)}"\n'
            f"\tCpus = {cores}\n\tDisk = 2097152\n\tGPUs = 0\n\tMemory = {2048 * cores}",
        )
        yield seconds / 2
        self._event(
            job,
            6,
            f"Image size of job updated: {memory * 1024 + rng.randrange(9999)}\n"
            f"\t{memory}  -  MemoryUsage of job (MB)\n"
            f"\t{memory * 1024 - rng.randrange(1024)}  -  ResidentSetSize of job (KB)",
        )
        yield seconds / 2
        self._used[job.group] -= cores
        self._machines.give_back(machine, cores)
        self._busy_slots.remove((machine, slot))
        usage = {
            "cpu": f"Usr {_duration(busy * seconds)}, Sys {_duration(seconds / 50)}",
            "sent": rng.randrange(10**7),
            "received": rng.randrange(10**7),
        }
        if fate != "ends":
            self._event(job, 4, _EVICTED.format(**usage))
            return
        job.exit_code = int(rng.random() < 0.05)
        ending = TERMINATED.format(
            **usage, exit_code=job.exit_code, busy=busy, cores=cores, disk=rng.randrange(2 * 10**6),
            asked=2097152, memory=memory, allowed=2048 * cores, seconds=seconds,
            ended=utc(self.now),
        )  # fmt: skip
        self._event(job, 5, ending)

    def _record(self, job: _Job, code: int, text: str) -> str:
        stamp = _stamp(int(self.now), "%Y-%m-%d %H:%M:%S")
        return f"{code:03} {job.padded_id} {stamp} {text}\n...\n"

    def _event(self, job: _Job, code: int, text: str) -> None:
        record = self._record(job, code, text)
        self.logs.add("EventLog", record)
        self.logs.add("user.log", record)
        if job.dag:
            self.logs.add(f"{job.dag}.nodes.log", record)
        second, millisecond = divmod(int(self.now * 1000), 1000)
        exactly = f"{_stamp(second, '%Y-%m-%dT%H:%M:%S')}.{millisecond:03}"
        ad = (
            "Job ad information event triggered.\n"
            f'AccountingGroup = "{job.submitter}"\nAcctGroup = "{job.group}"\n'
            f'Cluster = {job.cluster}\nEventTime = "{exactly}"\nEventTypeNumber = 28\n'
            f'GlobalJobId = "ap1.example.org#{job.cluster}.{job.proc}#{job.queued}"\n'
            f'JobUniverse = 5\nOwner = "{job.owner}"\nProc = {job.proc}\n'
            f"RequestCpus = {job.cores}\nRequestMemory = {2048 * job.cores}\nSubproc = 0\n"
            f"TriggerEventTypeNumber = {code}"
        )
        self.logs.add("EventLog", self._record(job, 28, ad))

    def _say(self, log: str, message: str) -> None:
        self.logs.add(log, f"{_stamp(int(self.now), '%m/%d/%y %H:%M:%S')} {message}\n")

    def _dag(self, user: int, cores: int) -> Process:
        """A chain of nodes with POST scripts, which stops at the first that fails."""
        manager, status = next(self._clusters), 0
        dag = f"dags/user{user:03}/flow{manager}.dag"
        log, name = f"{dag}.dagman.out", f"condor_scheduniv_exec.{manager}.0"
        self._say(log, "*" * 54)
        self._say(log, f"** {name} (CONDOR_DAGMAN) STARTING UP")
        self._say(log, f"** PID = {self.rng.randrange(1000, 10**6)}")
        self._say(log, f"DAG Input file is flow{manager}.dag")
        for _ in range(self.rng.randrange(5, 40)):
            job = _Job(
                next(self._clusters), 0, user, cores, int(self.now), self._group_of(user), dag
            )
            node, job_id = f"node{job.cluster}", f"({job.cluster}.0.0)"
            self._say(log, f"Submitting HTCondor Node {node} job(s)...")
            self._say(log, f"\tassigned HTCondor ID {job_id}")
            yield from self._life(job)
            echo = f"for HTCondor Node {node} {job_id}"
            if job.exit_code is None:
                self._say(log, f"Event: ULOG_JOB_ABORTED {echo} {{{self._written()}}}")
            else:
                self._say(log, f"Event: ULOG_JOB_TERMINATED {echo} {{{self._written()}}}")
                self._say(log, f"Node {node} job proc {job_id} {_result(job.exit_code)}")
            self._say(log, f"Running POST script of Node {node}...")
            yield self.rng.uniform(1, 20)
            status = int(self.rng.random() < 0.02)
            ended = f"POST Script terminated.\n\t(1) Normal termination (return value {status})"
            self.logs.add(
                f"{dag}.nodes.log", self._record(job, 16, f"{ended}\n    DAG Node: {node}")
            )
            self._say(log, f"Event: ULOG_POST_SCRIPT_TERMINATED {echo} {{{self._written()}}}")
            self._say(log, f"POST Script of node {node} {_result(status)}")
            if status:
                break
        self._say(log, f"**** {name} (condor_DAGMAN) pid 1 EXITING WITH STATUS {status}")

    def _written(self) -> str:
        return _stamp(int(self.now), "%m/%d/%y %H:%M:%S")

    def _negotiator(self) -> Process:
        while True:
            for message in self._cycle():
                self._say("NegotiatorLog", message)
            yield self.shape.cycle_seconds

    def _cycle(self) -> Iterator[str]:
        cores = self.shape.machines * self.shape.machine_cores
        quota = cores // len(self.groups)
        yield "---------- Started Negotiation Cycle ----------"
        yield "Phase 1:  Obtaining ads from collector ..."
        yield f"group quotas: assigning group quotas from {cores} available weighted slots"
        for group in self.groups:
            used, subtree = self._used[group], quota * (1 if "." in group else 2)
            demand = used + sum(job.cores for job in self._idle[group])
            quotas = f"{group:20} {subtree:8} {subtree:8}"
            yield f"{quotas}        Y        Y        N {used:8} {demand:8} 1 0"
        yield "group quotas: allocation round 1"
        for group in sorted(self.groups, key=self._used.__getitem__):
            if self._idle[group]:
                yield f"Group {group} - BEGIN NEGOTIATION with a quota limit of {cores}"
                yield "Phase 4.1:  Negotiating with schedds ..."
                yield from self._turn(group)
                yield " negotiateWithGroup resources used submitterAds length 0 "
            else:
                yield f"Group {group} - skipping, zero slots allocated"
        yield "---------- Finished Negotiation Cycle ----------"

    def _turn(self, group: str) -> Iterator[str]:
        """Each submitter's jobs are matched in order, until one finds no room."""
        by_submitter = defaultdict(list)
        for job in self._idle[group]:
            by_submitter[f"{job.submitter}@example.org"].append(job)
        for who, jobs in by_submitter.items():
            yield f"  Negotiating with {who} at {SCHEDD}"
            yield "0 seconds so far for this submitter"
            for job in jobs:
                request, count = f"{job.cluster}.{job.proc} {who} {SCHEDD}", "request count 1 of 1"
                yield f"    Request {job.cluster:05}.{job.proc:05}: autocluster 3 ({count})"
                if not (machine := self._machines.claim(job.cores)):
                    yield f"      Rejected {request}: no match found"
                    break
                job.machine, slot = machine, f"slot1@wn{machine:03}.example.org"
                self._used[group] += job.cores
                self._start(self._idle[group].pop(job), self.rng.uniform(1, 3))
                yield f"      Matched {request} preempting none {startd(machine)} {slot}"
                yield f"      Successfully matched with {slot}"


def _duration(seconds: float) -> str:
    return f"{int(seconds) // 86_400} {_clock(int(seconds) % 86_400)}"


@cache
def _clock(second: int) -> str:
    return f"{utc(second):%H:%M:%S}"


def _result(status: int) -> str:
    return f"failed with status {status}." if status else "completed successfully."
