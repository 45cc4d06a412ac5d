"""How groups and submitters fared, by one definition for what happened and for each replay."""

from collections.abc import Sequence
from statistics import fmean

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from poolwatch.model.replay.policy import Policy
from poolwatch.model.replay.quotas import Quotas
from poolwatch.model.replay.schedd import Outcome
from poolwatch.model.replay.work import Slot, Work
from poolwatch.queries.statements import Row, rows

MEASURES = "mean_wait_seconds", "core_hours", "starved_hours", "utilisation", "jobs_never_started"
CHART_STEPS = 200
_OUTCOME = pa.schema(dict.fromkeys(("came_at", "started_at", "ended_at", "cores"), pa.float64()))

# By level and name.
Figures = dict[tuple[str, str | None], Row]


class Judge:
    """`until` is the period's end or the logs', whichever is first."""

    def __init__(self, jobs: pa.Table, since: float, until: float, counted_until: float) -> None:
        self._session = duckdb.connect(config={"enable_external_access": False, "threads": 1})
        self._jobs = jobs.set_column(
            jobs.column_names.index("acct_group"),
            "acct_group",
            pc.fill_null(jobs["acct_group"], "(unknown)"),
        )
        self.since, self.until, self.step = since, until, (until - since) / CHART_STEPS
        self._edges = {"since": since, "until": until, "counted_until": counted_until}

    def actual(self) -> pa.Table:
        return self._jobs.select(
            ["came_at", "started_at", "ended_at", "real_cores"]
        ).rename_columns(_OUTCOME.names)

    def mean_size(self, slots: Sequence[Slot], policy: Policy | None = None) -> float:
        """In cores, or else in the policy's slot weights."""
        total = 0.0
        for slot in slots:
            edges = [min(max(time, self.since), self.until) for time in slot.switches]
            seconds = sum(edges[1::2]) + self.until * (len(edges) % 2) - sum(edges[::2])
            total += seconds * (policy.weigh(slot.size) if policy else slot.size.cores)
        return total / (self.until - self.since)

    def figures(
        self, outcome: pa.Table, work: Work, slots: Sequence[Slot], policy: Policy, share: float
    ) -> Figures:
        quotas, cores = Quotas(policy), self.mean_size(slots)
        quotas.assign(weights := self.mean_size(slots, policy))
        in_cores = [group.quota * cores / (weights or 1) for group in quotas.groups.values()]
        can_run = pa.array([bool(work.kinds[job.kind].suits) for job in work.jobs])
        self._session.register("jobs", self._jobs.append_column("can_run", can_run))
        self._session.register("outcome", outcome)
        self._session.register("quotas", pa.table({"name": list(quotas.groups), "quota": in_cores}))
        found = rows(
            self._session,
            "replay/figures",
            **self._edges,
            starvation_share=share,
            routine_seconds=max(60, 2 * policy["NEGOTIATOR_INTERVAL"]),
            installed_core_seconds=cores * (self.until - self.since),
        )
        return {(row.pop("level"), row.pop("name")): row for row in found}

    def timeline(self, outcome: pa.Table) -> list[float]:
        self._session.register("outcome", outcome)
        found = rows(self._session, "replay/timeline", **self._edges, step=self.step)
        cores = {row["step"]: row["cores"] for row in found}
        return [cores.get(step, 0.0) for step in range(CHART_STEPS)]


def as_table(outcome: Outcome) -> pa.Table:
    columns = (
        outcome.came_at,
        [run and run.started_at for run in outcome.runs],
        [run and run.ended_at for run in outcome.runs],
        [run and run.size.cores for run in outcome.runs],
    )
    return pa.table([pa.array(column, pa.float64()) for column in columns], schema=_OUTCOME)


def merged(runs: Sequence[Figures]) -> Figures:
    """Each figure's mean over the runs, and in `range` its lowest and highest."""
    together: Figures = {}
    for key in runs[0]:
        values = {name: [run[key][name] for run in runs] for name in MEASURES}
        known = {name: own for name, own in values.items() if None not in own}
        together[key] = dict.fromkeys(MEASURES) | {name: fmean(own) for name, own in known.items()}
        together[key]["range"] = {name: [min(own), max(own)] for name, own in known.items()}
    return together


def changes(replayed: Row, proposed: Row) -> Row:
    """A difference counts only if each mean lies outside the other's range."""
    found: Row = dict.fromkeys(MEASURES)
    for name in replayed["range"].keys() & proposed["range"].keys():
        before, after = replayed[name], proposed[name]
        is_apart = _is_outside(after, *replayed["range"][name]) and _is_outside(
            before, *proposed["range"][name]
        )
        found[name] = after - before if is_apart else 0
    return found


def _is_outside(value: float, low: float, high: float) -> bool:
    """A hundredth is below what a replay can tell."""
    return not 0.99 * low <= value <= 1.01 * high
