"""The period's jobs, with the slots that suit each."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from sys import intern
from typing import Any, NamedTuple

import pyarrow as pa

from poolwatch.answers.whatif.inputs import Inputs
from poolwatch.answers.whatif.machines import KnownSlot
from poolwatch.model.matching import Definition, Matcher, shape_of
from poolwatch.model.replay.work import Job, Kind, Link, Work
from poolwatch.model.resources import Resources
from poolwatch.model.slots import Room, SlotSet, sets_by
from poolwatch.parsers.census.ad import quoted

_LIMIT = re.compile(r"([A-Za-z_][\w.]*)(?::(\d+\.?\d*))?")


class _Alike(NamedTuple):
    """Columns of replay/inputs/jobs.sql."""

    cores: float
    memory_mb: float
    gpus: float
    owner: str | None
    digest: str | None
    is_in_census: bool
    fits_nowhere: bool
    logged_limits: str | None


class Demand:
    """The jobs are the same in each replay. Only what suits them depends on the slots."""

    def __init__(self, inputs: Inputs, since: float) -> None:
        table, self._since = inputs["jobs"], since
        rows = inputs["definitions"].to_pylist()
        self._definitions = {row["digest"]: Definition.of(row) for row in rows}
        numbers: dict[tuple[Any, ...], int] = {}
        kinds = (numbers.setdefault(each, len(numbers)) for each in _rows(table, _Alike._fields))
        table = table.append_column("kind", pa.array(list(kinds), pa.int64()))
        self.jobs = [Job(intern(name), *rest) for name, *rest in _rows(table, Job._fields)]
        self._alike = list(map(_Alike._make, numbers))
        self.limits = list(map(self._limits_of, self._alike))
        self._links = [Link(**row) for row in inputs["links"].to_pylist()]
        self._recent_use = dict(_rows(inputs["submitters"], ("submitter", "recent_use")))
        self._ran_on: dict[int, set[str]] = defaultdict(set)
        for job in self.jobs:
            self._ran_on[job.kind].add(job.machine or "")

    def _limits_of(self, alike: _Alike) -> tuple[tuple[str, float], ...]:
        text = alike.logged_limits
        if alike.is_in_census and (own := self._definitions.get(alike.digest)):
            said = shape_of(own).ad.expression("ConcurrencyLimits") or ""
            text = said if said.startswith('"') else text
        found = _LIMIT.findall(text or "")
        return tuple(sorted((name.lower(), float(part or 1)) for name, part in found))

    def work_on(self, slots: Sequence[KnownSlot]) -> Work:
        room = Room([each.slot.size for each in slots])
        of_machine = sets_by(each.slot.machine for each in slots)
        refusing = _Refusals(slots, round(self._since))
        kinds = []
        for number, alike in enumerate(self._alike):
            request, definition = Resources(*alike[:3]), self._definitions.get(alike.digest)
            suits = ~refusing(definition or _plain_job(alike))
            # Whatever the ads say, a machine suits the kind of job that it really ran.
            suits |= sum(of_machine.get(machine, 0) for machine in self._ran_on[number])
            suits = 0 if alike.fits_nowhere and not definition else suits & room.holding(request)
            kinds.append(Kind(request, suits, self.limits[number]))
        return Work(self._since, self.jobs, kinds, self._links, self._recent_use)


class _Refusals:
    """The slots that are known not to match a job."""

    def __init__(self, slots: Sequence[KnownSlot], time: int) -> None:
        own = [each.definition or Definition("", "", None) for each in slots]
        digests = {definition: str(n) for n, definition in enumerate(dict.fromkeys(own))}
        records = [
            {"name": each.name, "machine": each.slot.machine, "digest": digests[definition]}
            for each, definition in zip(slots, own, strict=True)
        ]
        ads = {digest: each._asdict() | {"ad": each.text} for each, digest in digests.items()}
        self._matcher, self._time = Matcher(records, ads), time
        self._has_ads = any(each.definition for each in slots)
        self._of = cache(self._refusing)

    def __call__(self, job: Definition) -> SlotSet:
        return self._of(job) if self._has_ads else 0

    def _refusing(self, job: Definition) -> SlotSet:
        found = self._matcher.outcomes(shape_of(job), self._time)
        return sum(each.slots for each in (*found["job_refuses"], *found["machine_refuses"]))


def _plain_job(alike: _Alike) -> Definition:
    """A job that no census saw is taken to have no attributes but these."""
    lines = (
        "Requirements = true",
        f"Owner = {quoted(alike.owner or '')}",
        f"RequestCpus = {alike.cores:.0f}",
        f"RequestMemory = {alike.memory_mb:.0f}",
        f"RequestGPUs = {alike.gpus:.0f}",
        "RequestDisk = 1",
    )
    return Definition("\n".join(lines), None, "")


def _rows(table: pa.Table, names: Sequence[str]) -> Iterator[Any]:
    for batch in table.select(names).to_batches(4096):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
