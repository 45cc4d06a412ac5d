"""What a replay had to assume, and what was in force that it does not follow."""

from collections.abc import Iterator, Mapping

import pyarrow.compute as pc

from poolwatch.answers.whatif import policies
from poolwatch.answers.whatif.inputs import Inputs
from poolwatch.answers.whatif.machines import KnownSlot
from poolwatch.answers.wording import counted, listed, some
from poolwatch.model.matching import ad_of
from poolwatch.model.replay.policy import DEFAULTS, Policy

_AS_THEY_WERE = "They are cut short as they were, and no others are."
_SIGNS = {
    "priority_preemption": f"Preemption by priority ended {{runs}}. {_AS_THEY_WERE}",
    "rank_preemption": f"Preemption by a machine's RANK ended {{runs}}. {_AS_THEY_WERE}",
    "machine_policy": f"A machine's own policy ended {{runs}}. {_AS_THEY_WERE}",
    "parallel": "Parallel jobs had {runs}. Their nodes start one by one here.",
    "schedd_limit": "A schedd was at a limit of its own, such as MAX_JOBS_RUNNING.",
    "schedd_down": "A schedd was down for a while.",
    "negotiator_down": "The negotiator was down for a while.",
    "deferred": "Some jobs had a deferral_time.",
    "claim_refused": "Machines refused claims that the negotiator had matched.",
    "machine_unreachable": "Some matched machines could not be reached.",
    "flocking": "{runs} flocked to other pools, and are left out.",
    "dag_throttle": "DAGMan throttled some DAGs. Their nodes keep the pauses that they had.",
    "gap": "The logs have gaps in the period, so some jobs may be missing.",
}
# As the negotiator logs them, in lower case and without spaces.
_USUAL_SETTINGS = {
    "PREEMPTION_REQUIREMENTS": "false",
    "NEGOTIATOR_PRE_JOB_RANK": (
        "(10000000*my.rank)+(1000000*(remoteowner=?=undefined))-(100000*cpus)-memory"
    ),
}


def assumptions(
    inputs: Inputs, slots: list[KnownSlot], logged: Policy, given: Mapping[str, str]
) -> Iterator[str]:
    told, jobs = set(map(str.upper, given)), inputs["jobs"]
    if not len(inputs["census_slots"]):
        yield (
            "There is no census, so the machines are taken from the logs, and any job suits any"
            " machine that is large enough. All have the default factor, and no ceiling."
        )
    if unmeasured := len({each.slot.machine for each in slots if not each.is_measured}):
        yield f"The size of {counted(unmeasured, 'machine')} is inferred from the jobs that ran."
    claims_groups = set(jobs["acct_group"].unique().to_pylist()) - {None, "<none>"}
    if claims_groups and not logged.groups and "GROUP_NAMES" not in told:
        yield "No quota table is logged, so there are no groups. --given can name them."
    for table, what in ("groups", "quotas"), ("submitters", "priority factors"):
        if pc.any(inputs[table]["has_changed"]).as_py():
            yield f"The {what} changed within the period. One set holds throughout the replay."
    limits = (knob for knob in logged.knobs if knob.endswith("_LIMIT"))
    for knob in sorted({"CLAIM_WORKLIFE", "NEGOTIATOR_INTERVAL", *limits} - told):
        source = "as the logs suggest" if knob in logged.knobs else "HTCondor's default"
        value = logged.knobs.get(knob, DEFAULTS.get(knob))
        yield f"{knob} is taken to have been {value:g}, {source}. --given corrects that."
    if unfinished := pc.sum(jobs["is_unfinished"]).as_py():
        yield (
            f"No log has the end of {counted(unfinished, 'job')}. Each runs as long as its like,"
            " or until it was removed."
        )
    if waiting := jobs["started_at"].null_count:
        yield f"The mean waits leave out {counted(waiting, 'job')} that did not really start."


def kept_knobs(
    proposed: Policy, configuration: Mapping[str, str], settings: Mapping[str, str]
) -> Iterator[str]:
    """A file that names the groups may be meant as the whole of their configuration."""
    given = set(map(str.upper, (*configuration, *settings)))
    kept = (n for n, value in proposed.knobs.items() if n.startswith("GROUP_") and value)
    if "GROUP_NAMES" in map(str.upper, configuration) and (names := sorted(set(kept) - given)):
        yield f"What the configuration does not set stays as it was: {some(names, 10)}."


def misdirected(configuration: Mapping[str, str]) -> Iterator[str]:
    for name in configuration:
        if name.upper().startswith(("SCHEDD.", "STARTD.")):
            yield f"{name} has no effect, because only the negotiator reads that knob."


def not_modelled(
    inputs: Inputs, slots: list[KnownSlot], configuration: Mapping[str, str]
) -> Iterator[str]:
    for sign in inputs["unmodelled"].to_pylist():
        yield _SIGNS[sign["what"]].format(runs=counted(sign["times"], "run"))
    for row in inputs["negotiator_settings"].to_pylist():
        text = "".join(row["text"].lower().split())
        if _USUAL_SETTINGS.get(row["name"], text) != text and text != "none":
            yield f"{row['name']} = {row['text']}"
    ads = [ad_of(text) for text in {each.definition.text for each in slots if each.definition}]
    if any(ad.value("Rank") for ad in ads):
        yield "Some machines have a RANK."
    weight = policies.slot_weight(slots)
    if any(ad.expression("SlotWeight") not in (None, weight) for ad in ads):
        yield f"Some machines have another SLOT_WEIGHT than {weight or 'Cpus'}."
    if knobs := sorted(filter(policies.UNMODELLED.fullmatch, map(str.upper, configuration))):
        yield f"Of the configuration: {listed(knobs[:10], len(knobs))}."
