"""The negotiator's messages that are worth an event, and the fields that each gives."""

import math
import re
import sys
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

from poolwatch.parsers.core.base import Fields

_PIECES = {
    "g": r"[-+.\w]+",
    # The request for an owned capacity unit (OCU) has proc -99.
    "job": r"(?P<cluster_id>\d+)\.(?P<proc_id>-?\d+)",
    "group": r"(?P<acct_group>\S+)",
    "who": r"(?P<submitter>\S+)",
    "schedd": r"(?P<schedd_address><\S*>)",
}
# The name that is stored, and the one that old versions print.
ROOT_GROUP = "<none>", "*none*"
_REASONS = (
    "no match found",
    "PREEMPTION_REQUIREMENTS == False",
    "submitter limit exceeded",
    "insufficient priority",
    "group quota exceeded",
    "fair share exceeded",
)
_CUT_REASONS = {reason[:length] for reason in _REASONS for length in range(len(reason))}
_SKIP_FIGURES = {"quota": "quota_cores", "usage": "used_cores", "allocation": "allocated_cores"}


def _turn(fields: Fields) -> None:
    for name, value in re.findall(r"\((\w+)=([^()]+)\)", fields.pop("figures")):
        fields[_SKIP_FIGURES.get(name, name)] = value
    # Old versions print no allocation, and their `quota=` is in fact the allocation.
    if "quota_cores" in fields and "allocated_cores" not in fields:
        fields["allocated_cores"] = fields.pop("quota_cores")


def _match(fields: Fields) -> None:
    fields["offline"] = "offline" in fields
    if fields["victim"] == "none":
        del fields["victim"]
    elif submitter := re.search(r"\(AccountingGroup=(\S+)\)", fields["victim"]):
        fields["victim"] = submitter[1]


def _rejection(fields: Fields) -> None:
    if fields["reason"] in _CUT_REASONS:
        raise ValueError("the reason of the rejection is cut short")


def _preemption(fields: Fields) -> None:
    by_rank = float(fields.pop("rank")) > float(fields.pop("victim_rank"))
    fields["reason"] = "rank" if by_rank else "priority"


def _warning(fields: Fields) -> None:
    fields["text"] = fields["message"]


Adjust = Callable[[Fields], None]


class Line(NamedTuple):
    kind: str
    # The first word of its messages, if they all have the same.
    word: str
    pattern: re.Pattern[str]
    constants: Fields
    adjust: Adjust | None


# A kind, a pattern that matches a message with single spaces, and then either more fields or what
# adjusts them. The first that matches counts. Only lines that need no adjusting are read by
# columns, so a common wording is worth a line of its own. Arrow must also accept the patterns.
_TABLE: tuple[tuple[str, str] | tuple[str, str, Fields | Adjust], ...] = (
    ("cycle_started", "---------- Started Negotiation Cycle -+"),
    ("cycle_finished", "---------- Finished Negotiation Cycle -+"),
    ("cycle_aborted", "Aborting negotiation cycle"),
    ("negotiator_started", r"** \S+ \(CONDOR_NEGOTIATOR\) STARTING UP"),
    ("negotiator_stopped", r"**** \S+ \(condor_NEGOTIATOR\) .*EXITING WITH STATUS .*"),
    ("negotiator_setting", r"** \$(?P<name>CondorVersion): (?P<text>\S+).*"),
    ("log_saved", "Saving log file to .*"),
    ("log_opened", "Now in new log file .*"),
    (
        "pool_size",
        "group quotas: assigning group quotas from (?P<pool_cores>{g})"
        " available (?:weighted )?slots",
    ),
    ("round_started", r"group quotas: allocation round (?P<round>\d+)"),
    (
        "round_allocated",
        r"group quotas: groups= \d+ requesting= \d+ served= \d+ unserved= (?P<unserved_groups>\d+)"
        " (?:slots= {g} )?requested= (?P<demand_cores>{g}) allocated= (?P<allocated_cores>{g}).*",
    ),
    (
        "group_quota",
        "group quotas: group= {group} cquota= (?P<configured_quota>{g})"
        " static= (?P<static_quota>[01]) accept= (?P<accepts_surplus>[01])"
        " quota= (?P<quota_cores>{g}) req= (?P<demand_cores>{g}) usage= (?P<used_cores>{g})",
    ),
    ("subtree_usage", "subtree_usage at {group} is (?P<used_cores>{g})"),
    (
        "group_turn",
        "Group {group} - (?:BEGIN NEGOTIATION(?: with a quota limit of (?P<limit_cores>{g}))?"
        "|negotiating)",
    ),
    (
        "group_turn",
        r"Group {group} - skipping, (?P<reason>[^(]*[^( ])(?: \(quota=(?P<quota_cores>{g})\)"
        r" \(usage=(?P<used_cores>{g})\) \(allocation=(?P<allocated_cores>{g})\))?",
    ),
    ("group_turn", r"Group {group} - skipping, (?P<reason>[^(]*[^( ])(?P<figures> \(.*)", _turn),
    ("group_halted", "Group {group} is using its quota (?P<limit_cores>{g}) - halting negotiation"),
    (
        "group_capped",
        r"Group (?P<capped_by>\S+) with accept_surplus=false .* constraining allocation in"
        " (?:sub)?group {group} to (?P<limit_cores>{g})",
    ),
    ("turn_halted", "Halting negotiation: no slots available .*"),
    ("turn_ended", r"negotiateWithGroup resources used \w+Ads length (?P<submitters>\d+)"),
    ("submitter_turn", "Negotiating with {who} at {schedd}"),
    (
        "request",
        r"Request {job}:(?: autocluster (?P<autocluster>-?\d+))?"
        r"(?: \(request count (?P<attempt>\d+) of (?P<jobs>\d+)\))?",
    ),
    ("match", r"Matched {job} {who} {schedd} preempting none <\S*> (?P<slot>\S+)"),
    (
        "match",
        r"Matched {job} {who} {schedd} preempting (?P<victim>.+?) <\S*> (?P<slot>\S+)"
        r"(?P<offline> \(offline\))?",
        _match,
    ),
    ("rejection", "Rejected {job} {who} {schedd}: (?P<reason>" + "|".join(_REASONS) + ")"),
    ("rejection", "Rejected {job} {who} {schedd}: (?P<reason>.+)", _rejection),
    (
        "preemption",
        r"Preempting (?P<victim>\S+) \(user prio={g}, startd rank=(?P<victim_rank>{g})\)"
        r" on (?P<slot>\S+) for {who} \(user prio={g}, startd rank=(?P<rank>{g})\)",
        _preemption,
    ),
    *(
        ("submitter_stopped", pattern, {"reason": reason})
        for reason, pattern in (
            ("share_used", "Reached submitter resource limit: .*"),
            ("share_used", "Hit submitter limit: .*"),
            # With no slots at all, it says this of those without a ceiling too, and gives INT_MAX.
            ("ceiling", r"Negotiation with {who} skipped because submitterCeiling \D*\d{{1,9}}"),
            ("ceiling", "This submitter has hit the ceiling .*"),
            ("out_of_time", "Negotiation with {who} skipped because (?:of time|MAX_TIME_PER).*"),
            ("out_of_time", "Reached (?:spin )?deadline for {who} .*"),
            ("out_of_time", "Reached max time per spin: .*"),
            ("schedd_error", "Error: Ignoring (?:submitter|schedd) for this cycle"),
        )
    ),
    *(
        ("negotiator_warning", pattern, _warning)
        for pattern in (
            "group quotas?: WARNING: .*",
            "WARNING: .*",
            "Couldn't fetch ads.*",
            "Failed to (?:connect to|send|get reply|prefetch) .*",
            "Could not send .*",
            "Got illegal command .*",
            "JOB_INFO command not followed .*",
            "Timeout when prefetching .*",
            "Error when prefetching .*",
        )
    ),
)
# Quota rows and settings start with a name, not with a known word.
_QUOTA_ROW = re.compile(
    r"{group} (?P<quota_cores>{g}) (?P<configured_quota>{g}) (?P<static_quota>[YN])"
    r" (?P<accepts_surplus>[YN])(?: (?P<autoregroup>[YN]))? (?P<used_cores>{g})"
    r" (?P<demand_cores>{g}) (?P<submitters>\d+) {g}".format(**_PIECES)
)
_QUOTA_FLAGS = re.compile(r" [YN] +[YN] ")
_SETTING = re.compile(r"(?P<name>(?:PREEMPTION|NEGOTIATOR|MAX_TIME)_\w+) = (?P<text>.*)")
# A message that starts like this and matches nothing is damaged, not chatter.
_EXPECTED_START = re.compile(
    r"(?:Matched|Rejected|Request) \d|(?:Matched|Rejected) .*[<@]"
    r"|Group \S+ - (?:BEGIN|skip)|---------- [SF]"
    r"|subtree_usage at|Negotiating with \S+ at|group quotas: assigning group"
)


# A message that matches no line is chatter, unless it has this.
MAY_MATTER = f"{_QUOTA_FLAGS.pattern}|^{_SETTING.pattern}|^(?:{_EXPECTED_START.pattern})"


def _line(kind: str, pattern: str, more: Fields | Adjust | None = None) -> Line:
    word, _, rest = pattern.partition(" ")
    compiled = re.compile(f"{re.escape(word)} {rest.format(**_PIECES)}")
    return Line(kind, word, compiled, *((more, None) if isinstance(more, dict) else ({}, more)))


LINES = *(_line(*row) for row in _TABLE), Line("group_quota", "", _QUOTA_ROW, {}, None)
_BY_FIRST_WORD = {each.word: [line for line in LINES if line.word == each.word] for each in LINES}


def read_message(message: str) -> Fields | None:
    """The fields of a message with single spaces, or None if it is chatter."""
    for kind, _, pattern, constants, adjust in _BY_FIRST_WORD.get(message.partition(" ")[0], ()):
        if found := pattern.fullmatch(message):
            fields = _fields(kind, found) | constants
            if adjust:
                fields["message"] = message
                adjust(fields)
            return _tidy(fields)
    if _QUOTA_FLAGS.search(message):
        if row := _QUOTA_ROW.fullmatch(message):
            return _tidy(_fields("group_quota", row))
        raise ValueError("a damaged row of the quota table")
    if setting := _SETTING.match(message):
        return _fields("negotiator_setting", setting)
    if _EXPECTED_START.match(message):
        raise ValueError("a negotiator line that is damaged, or in an unknown form")
    return None


def _fields(kind: str, found: re.Match[str]) -> Fields:
    fields = {"kind": kind}
    for name, text in zip(_names(found.re), found.groups()):  # noqa: B905
        if text is not None:
            fields[name] = text
    return fields


@cache
def _names(pattern: re.Pattern[str]) -> list[str]:
    """Interned names are looked up quicker. Every group of these patterns has one."""
    return list(map(sys.intern, pattern.groupindex))


@lru_cache
def is_amount(name: str) -> bool:
    return name.endswith(("_cores", "_quota")) and name != "static_quota"


def _tidy(fields: Fields) -> Fields:
    for name in filter(is_amount, fields):
        # A healthy pool prints -nan as a limit.
        fields[name] = number if math.isfinite(number := float(fields[name])) else None
    if fields.get("acct_group") in ROOT_GROUP:
        fields["acct_group"] = ROOT_GROUP[0]
    return fields
