"""Which of cores, memory and GPUs limited a pool, and what stood idle meanwhile."""

import math
import shlex
from collections import defaultdict

import duckdb

from poolwatch.answers import doctor
from poolwatch.answers.period import Period
from poolwatch.answers.waiting import ROUTINE
from poolwatch.answers.worded_query import WordedQuery
from poolwatch.answers.wording import ADMIN, Reader
from poolwatch.parsers.errors import QueryError
from poolwatch.queries.statements import Row, rows

# The causes of waiting that more of a resource would shorten.
LACKS = {
    "cores": ("pool_full", "fair_share", "fragmented"),
    "memory_mb": ("memory_full",),
    "gpus": ("gpus_full",),
}
# A resource limits a pool if the lack of it accounts for this share of the idle jobs' waiting.
LIMITING_SHARE = 0.1
# One that accounts for nearly as much as the worst is named with it.
NEARLY = 0.75
_STORY = WordedQuery("stories/pool")
_NOT_IDLE = "held", "not_materialised", "deferred", "disconnected"
_NO_REMEDY = *_NOT_IDLE, *ROUTINE
_UNMEASURED = dict.fromkeys(("installed", "claimed", "stranded", "drained", "wanted"))


def explain_pools(
    session: duckdb.DuckDBPyConnection, period: Period | None, pool: str | None, now: float
) -> list[Row]:
    parameters = doctor.parameters_of(session, period, pool, now)
    if not (found := of_period(session, parameters, ADMIN)):
        raise QueryError("no data: no loaded log reaches into that period")
    return found


def of_period(session: duckdb.DuckDBPyConnection, parameters: Row, reader: Reader) -> list[Row]:
    doctor.prepare_period(session, parameters)
    waiting = rows(session, "report/waiting", **parameters | {"only_group": None})
    fullness, pools = rows(session, "report/fullness", **parameters), pool_rows(session, parameters)
    found = limits(pools, fullness, waiting, reader)
    return [
        each
        | {"verdict": f"From {pool['from_text']} until {pool['until_text']}: {each['verdict']}"}
        for each, pool in zip(found, pools, strict=True)
    ]


def pool_rows(session: duckdb.DuckDBPyConnection, parameters: Row) -> list[Row]:
    return _STORY.rows(session, parameters)


def limits(
    pools: list[Row],
    fullness: list[Row],
    waiting: list[Row],
    reader: Reader = ADMIN,
    *,
    of_group: bool = False,
) -> list[Row]:
    """The rows are those of stories/pool.sql, report/fullness.sql and report/waiting.sql."""
    told = []
    for pool in pools:
        full = next((row for row in fullness if row["pool"] == pool["pool"]), None)
        figures = _figures(pool, full, [row for row in waiting if row["pool"] == pool["pool"]])
        name = f"the pool {pool['pool']}" if pools[1:] else "the pool"
        facts = figures | {"name": name, "of_group": of_group, "sampled": pool["sampled_seconds"]}
        words = {
            "subject": pool["pool"],
            "verdict": _STORY.say("verdict", facts, reader),
            "conclusion": _STORY.say("summary", facts, reader),
            "command": _command(pool, figures),
            "timeline": [],
        }
        told.append(figures | words)
    return [each for each in told if each["job_hours"] or not of_group]


def _figures(pool: Row, fullness: Row | None, waiting: list[Row]) -> Row:
    hours: dict[str, float] = defaultdict(float)
    for row in waiting:
        hours[row["cause"]] += row["job_hours"]
    by_cause = sorted(hours.items(), key=lambda each: -each[1])
    means = pool["resources"] or {}
    if fullness and "cores" not in means:
        cores, share = fullness["mean_cores"], fullness["claimed_share"]
        means = {"cores": {"installed": cores, "claimed": cores * share}}
    resources = [
        {"resource": name, **_UNMEASURED, **means.get(name, {})}
        | {"job_hours": sum(hours.get(cause, 0) for cause in causes)}
        for name, causes in LACKS.items()
    ]
    worst = max(resources, key=lambda each: each["job_hours"])
    idle_hours = sum(part for cause, part in by_cause if cause not in _NOT_IDLE)
    is_limited = worst["job_hours"] > LIMITING_SHARE * idle_hours
    lacks = {cause for causes in LACKS.values() for cause in causes}
    return {
        "pool": pool["pool"],
        "limited_by": worst["resource"] if is_limited else None,
        "lacking": [
            each["resource"]
            for each in resources
            if is_limited and each["job_hours"] >= NEARLY * worst["job_hours"]
        ],
        "outweighed_by": next(
            (c for c, h in by_cause if h > worst["job_hours"] and c not in {*lacks, *_NO_REMEDY}),
            None,
        ),
        "is_scattered": hours.get("fragmented", 0) > resources[0]["job_hours"] / 2,
        "is_unknown": not is_limited and hours.get("unknown", 0) > LIMITING_SHARE * idle_hours,
        "job_hours": sum(hours.values()),
        "idle_job_hours": idle_hours,
        "resources": resources,
        "full_share": fullness and fullness["full_share"],
        "idle": pool["idle"] or {},
        "other_waiting": [{"cause": c, "job_hours": h} for c, h in by_cause if c not in lacks],
        "time_by_cause": [{"cause": cause, "seconds": part * 3600} for cause, part in by_cause],
    }


def _command(pool: Row, figures: Row) -> str | None:
    """Tries a quarter more of what was lacking, or else shared surplus."""
    lacking = figures["limited_by"]
    if not lacking:
        main = next((e["cause"] for e in figures["other_waiting"] if e["cause"] not in ROUTINE), "")
        change = ["--set", "GROUP_ACCEPT_SURPLUS=true"] if main == "group_limit" else []
        return shlex.join(pool["whatif"] + change) if change else None
    installed = next(r["installed"] for r in figures["resources"] if r["resource"] == lacking) or 0
    size = pool["usual_gpu_machine" if lacking == "gpus" else "usual_machine"]
    if not size:
        more = f"1:cores={max(8, math.ceil(installed / 4))}" + ",gpus=4" * (lacking == "gpus")
        more += ",memory=512G" * (lacking == "memory_mb")
    else:
        size = size | {"memory_mb": size["memory_mb"] * (2 if lacking == "memory_mb" else 1)}
        more = f"{math.ceil(installed / 4 / size[lacking]) or 1}:cores={size['cores']:.0f}"
        more += f",memory={size['memory_mb']:.0f}M" + f",gpus={size['gpus']:.0f}" * bool(
            size["gpus"]
        )
    return shlex.join([*pool["whatif"], "--add", more])
