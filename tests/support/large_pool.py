"""Two generated weeks of a pool with 50 groups and 2,000 users. The second is 2026-W11."""

import math
import random

from tests.support import asks, cycle, daemon_log, executing, history_ad, job_event, submitted

FIELDS = "physics astro chemistry biology medicine climate maths economics linguistics robotics"
GROUPS = [
    f"{field}{sub}"
    for field in FIELDS.split()
    for sub in ("", ".theory", ".imaging", ".teaching", ".grid")
]
START, END = -9 * 3600, 14 * 86_400 - 9 * 3600
POOL_CORES = 2400


def write(folder, jobs=30_000):
    rng = random.Random(1)
    weights = [1 / (3 + GROUPS.index(group) // 5) ** 2 for group in GROUPS]
    ads, events, runs = [], [], []
    for cluster in range(1, jobs + 1):
        user = (
            cluster % 2000
            if cluster % 3 == 0
            else rng.choices(range(50), weights)[0] + 50 * int(rng.expovariate(0.5))
        )
        group, cores = GROUPS[user % 50], rng.choice((1, 1, 1, 2, 4, 8, 16))
        queued = rng.randrange(START - 86_400, END)
        started = queued + int(rng.expovariate(1 / 900) * (1.2 + math.sin(queued / 13_750)))
        ended = started + 60 + int(rng.expovariate(1 / 14_000) * (1.2 + math.sin(queued / 13_750)))
        runs.append((group, cores, started, ended))
        attributes = {
            "Owner": f'"user{user:04}"', "AccountingGroup": f'"{group}.user{user:04}"', "CpusProvisioned": cores,
            "GPUsProvisioned": int(user % 7 == 0), "RequestMemory": 2000 * cores, "ExitCode": int(rng.random() < 0.07),
            "ResidentSetSize_RAW": rng.randrange(10**5, 2 * 10**6) * cores, "RemoteSysCpu": 0.0,
            "RemoteUserCpu": (ended - started) * cores * (0.5 + user % 5 / 10),
        }  # fmt: skip
        if cluster % 50 == 0:
            attributes["JobStatus"] = 3
            reason = f"Job has gone over cgroup memory limit of {2000 * cores} megabytes.\n\tCode 34 Subcode 102"
            held = job_event(12, cluster, ended, f"Job was held.\n\t{reason}")
            events += (
                (queued, submitted(cluster, queued)),
                (started, executing(cluster, started)),
                (ended, held),
            )
        ads.append(history_ad(cluster, queued, started, ended, **attributes))
    (folder / "history").write_text("".join(ads))
    (folder / "EventLog").write_text("".join(text for _, text in sorted(events)))

    used = {second: dict.fromkeys(GROUPS, 0) for second in range(START, END + 900, 900)}
    for group, cores, started, ended in runs:
        for second in range(started + -(started - START) % 900, ended, 900):
            if second in used:
                used[second][group] += cores
    share = {
        group: POOL_CORES * weight / sum(weights)
        for group, weight in zip(GROUPS, weights, strict=True)
    }
    cycles = []
    for second, now in used.items():
        waiting = ["biology.imaging"] * (9 * 86_400 < second < 9.6 * 86_400)
        table = {
            g: (round(share[g] * (1 if "." in g else 5), 1), now[g], now[g] + 500 * (g in waiting))
            for g in GROUPS
        }
        turns = [line for group in waiting for line in asks(group, "no match found")]
        cycles.append(cycle(second, table, *turns, pool=POOL_CORES))
    (folder / "NegotiatorLog").write_text(daemon_log(START, "Phase 1") + "".join(cycles))
    return runs
