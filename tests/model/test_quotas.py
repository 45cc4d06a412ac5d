"""The model's quotas and allocations are those that real negotiators logged."""

import gzip

import pytest

from poolwatch.model.replay.policy import Policy
from poolwatch.model.replay.quotas import Quotas
from tests.support import CAPTURES, DATA, ROOT, parse

LOGS = sorted(
    path
    for folder in (CAPTURES, DATA / "reruns", ROOT.parent / "shared/captures")
    for path in folder.rglob("NegotiatorLog*")
    if "composed" not in str(path)
)


def first_rounds(path):
    """For each cycle: the pool's size, its quota table, and the lines of its first round."""
    text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    size, table, lines, in_round = None, {}, [], 0
    for event in parse(text, name="NegotiatorLog"):
        if event.kind == "cycle_started":
            size, table, lines, in_round = None, {}, [], 0
        elif event.kind == "pool_size":
            size = event.pool_cores
        elif event.kind == "group_quota":
            table.setdefault(event.acct_group, event)
        elif event.kind == "round_started":
            in_round = event.round
        elif event.kind == "cycle_finished" and table and size is not None:
            yield size, table, lines
        elif in_round == 1:
            lines.append(event)


def policy_of(table, oversubscribes):
    groups = {name: row for name, row in table.items() if name != "<none>"}
    knobs = {
        "GROUP_NAMES": " ".join(groups),
        "NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION": oversubscribes,
    }
    for name, row in groups.items():
        knobs[f"GROUP_QUOTA_{'DYNAMIC_' * (not row.static_quota)}{name.upper()}"] = (
            row.configured_quota
        )
        knobs[f"GROUP_ACCEPT_SURPLUS_{name.upper()}"] = row.accepts_surplus
        knobs[f"GROUP_AUTOREGROUP_{name.upper()}"] = bool(row.autoregroup)
    return Policy(knobs)


def near(logged):
    return pytest.approx(logged, rel=1e-5, abs=1e-4)


def test_every_cycle_of_every_recording():
    cycles = 0
    for path in LOGS:
        for size, table, lines in first_rounds(path):
            quotas = Quotas(policy_of(table, oversubscribes=True))
            quotas.assign(size)
            groups, cycles = quotas.groups, cycles + 1
            logged = {name: near(row.quota_cores) for name, row in table.items()}
            assert {name: group.quota for name, group in groups.items()} == logged, path
            allocated = quotas.allocate(
                {groups[name]: row.demand_cores for name, row in table.items()}
            )
            if quotas.root.regroups:
                allocated[quotas.root] = quotas.root.quota = size
            for name, row in table.items():
                groups[name].used = row.used_cores
            has_matched = False
            for line in lines:
                has_matched |= line.kind == "match"
                if line.kind == "round_allocated":
                    assert sum(allocated.values()) == near(line.allocated_cores), path
                elif line.kind == "group_turn":
                    group = groups[line.acct_group]
                    assert (allocated[group] <= 0) == (line.reason == "zero slots allocated"), path
                    # A match may use up what a parent allows, and its line does not say how much.
                    if line.limit_cores is not None and not (has_matched and "." in group.name):
                        limit = quotas.limit(group, allocated[group], group.used)
                        assert limit == near(line.limit_cores), path
                    if line.allocated_cores is not None:
                        assert allocated[group] == near(line.allocated_cores), path
    print(f"{cycles} cycles of {len(LOGS)} logs")
    assert cycles > 300


def test_without_oversubscription_static_quotas_are_scaled_and_a_parent_keeps_the_rest():
    knobs = {
        "GROUP_NAMES": "a a.x b", "GROUP_QUOTA_A": 30, "GROUP_QUOTA_B": 10, "GROUP_QUOTA_DYNAMIC_A.X": 0.4,
        "NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION": False,
    }  # fmt: skip
    quotas = Quotas(Policy(knobs))
    quotas.assign(20)
    assert {name: g.quota for name, g in quotas.groups.items()} == {
        "<none>": 0,
        "a": 9,
        "a.x": 6,
        "b": 5,
    }
