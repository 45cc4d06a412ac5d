"""Weighs the negotiator's verdicts against the pool's load, cycle by cycle."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from operator import attrgetter

import duckdb

from poolwatch.database.folds.tables import fill
from poolwatch.model.load import Load
from poolwatch.model.resources import Resources
from poolwatch.model.start_logs import SlotChange, SlotWatch
from poolwatch.model.verdicts import Cycle, Verdict, causes
from poolwatch.queries.statements import rows

_START = attrgetter("started_at")


def fold(session: duckdb.DuckDBPyConnection) -> None:
    verdicts = rows(session, "derived/folds/verdicts")
    cycles = _cycles(session) if verdicts else {}
    weighed = []
    for row in verdicts:
        own = cycles[row["pool"]]
        first = bisect_left(own, row["first_cycle_at"], key=_START)
        last = bisect_right(own, row["last_cycle_at"], key=_START)
        verdict = Verdict(
            row["witness"],
            row["held_by"],
            Resources(*row["request"]),
            row["fits"],
            row["was_refused_with_room"],
        )
        for since, until, finding in causes(verdict, own[first:last], row["full_share"]):
            weighed.append((row["verdict"], since, until, *finding))
    fill(session, "weighed_verdicts", weighed)


def _cycles(session: duckdb.DuckDBPyConnection) -> dict[str, list[Cycle]]:
    changes = defaultdict(list)
    for row in rows(session, "derived/folds/slot_changes"):
        size, held = (row[name] and Resources(*row[name]) for name in ("size", "held"))
        changes[row["pool"]].append(SlotChange(row["time"], row["slot"], size, held))
    watches = {pool: SlotWatch(own) for pool, own in changes.items()}
    cycles = defaultdict(list)
    for row in rows(session, "derived/folds/cycle_loads"):
        pool, held = row["pool"], Resources(*row["held"])
        load = Load(
            held,
            Resources(*row["peak"]),
            row["is_on_static_slots"],
            row["is_full"],
            row["is_unclaimed"],
        )
        needs_slots = pool in watches and not load.is_full
        slots = watches[pool].at(row["busiest_at"], held.cores) if needs_slots else None
        cycles[pool].append(Cycle(row["started_at"], row["holds_until"], load, slots))
    return cycles
