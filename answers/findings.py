"""A rule's row as a finding; and the findings as the morning's list."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from hashlib import blake2b
from typing import NamedTuple

from poolwatch.answers.worded_query import WordedQuery, evidence_of, iso
from poolwatch.answers.wording import ADMIN, Reader, some
from poolwatch.queries.statements import Row

ACKNOWLEDGED = "acknowledged:"
SEVERITIES = "critical", "warning", "info"
NEW_SECONDS = 86_400
# More items of one rule than this are counted, so that they do not crowd out the others.
ITEMS_OF_A_RULE = 2


class Case(NamedTuple):
    rule: WordedQuery
    row: Row

    @property
    def id(self) -> str:
        names = (self.row.get(name) for name in ("pool", "schedd", "subject", "dag", "namesakes"))
        return _digest(self.rule.name, *names)

    @property
    def state(self) -> str:
        """It changes when the thing happens again, or when a standing fault is another."""
        if self.rule.words.get("is_standing"):
            return _digest(re.sub(r"[\d,.]+", "", self.rule.say("summary", self.row)))
        return _digest(
            self.row.get("changed_at") or self.row.get("last_at") or max(self._times, default=None)
        )

    @property
    def is_ongoing(self) -> bool:
        return bool(self.row.get("is_ongoing", self.rule.words.get("is_standing")))

    @property
    def first_at(self) -> datetime:
        return self.row.get("first_at") or min(self._times, default=self.row["known_since"])

    @property
    def last_at(self) -> datetime:
        known_until: datetime = self.row["known_until"]
        return min(known_until, self.row.get("last_at") or max(self._times, default=known_until))

    @property
    def _times(self) -> list[datetime]:
        return [line["time"] for line in self.row["evidence"] or () if line and line["time"]]

    @property
    def owners(self) -> list[str]:
        return owners_of(self.row)

    def worded(self, reader: Reader = ADMIN) -> Row:
        rule, row = self
        is_for_reader = reader.is_admin or rule.words.get("is_for_users")
        fix = rule.say("fix" if is_for_reader else "fix_for_user", row, reader)
        return {
            "id": self.id,
            "rule": rule.name,
            "title": rule.words["title"],
            "severity": rule.words["severity"],
            "ongoing": self.is_ongoing,
            "first_at": iso(self.first_at),
            "last_at": iso(self.last_at),
            "core_hours": row.get("cost"),
            "pool": row["pool"],
            "subject": row["subject"],
            "acct_group": row.get("acct_group"),
            "owners": self.owners,
            "summary": rule.say("summary", row, reader),
            "evidence": evidence_of(row),
            "fix": fix or "Tell your administrator.",
            "example": rule.show("example", row, reader) if is_for_reader else [],
        }

    def is_acknowledged(self, states: Mapping[str, str]) -> bool:
        return self.id in states and states[self.id] == self.state


def owners_of(row: Row) -> list[str]:
    """The users that a finding is about, as far as its rule names them."""
    offenders = (each["owner"] for each in row.get("offenders") or ())
    named = row.get("owner"), row.get("file_owner"), *(row.get("owners") or ()), *offenders
    return sorted({owner for owner in named if owner})


class Item(NamedTuple):
    """The findings that have one cause, the one that tells it best first."""

    id: str
    cases: list[Case]

    @property
    def cost(self) -> float:
        return float(sum(case.row.get("cost") or 0 for case in self.cases))

    @property
    def rank(self) -> tuple[int, float, int]:
        words = self.cases[0].rule.words
        return SEVERITIES.index(words["severity"]), -self.cost, words["rank"]

    def worded(self, reader: Reader) -> Row:
        lead, *others = self.cases
        found: Row = lead.worded(reader) | {"id": self.id, "findings": len(self.cases)}
        alike = [case for case in others if case.rule is lead.rule and "dag" not in case.row]
        if alike and "merged" in lead.rule.words:
            rows = {"cases": [case.row for case in self.cases]}
            found["summary"] = lead.rule.say("merged", lead.row | rows, reader)
            found["fix"] = Case(lead.rule, lead.row | rows).worded(reader)["fix"]
        elif alike:
            subjects = some([case.row["subject"] for case in alike], 3)
            found["summary"] += f" There are like findings for {subjects}."
        # A failed DAG's POST script says more of what went wrong than the DAG does.
        if detail := next((case for case in others if case.rule is not lead.rule), None):
            told = detail.worded(reader)
            found["summary"] += f" {told['summary']}"
            found["fix"] = f"{found['fix']} {told['fix']}"
        return found | {"core_hours": self.cost or None}


class MorningList(NamedTuple):
    ongoing: list[Item]
    new: list[Item]
    # How many findings each rule has.
    over: Counter[str]
    acknowledged: int


def merged(cases: Iterable[Case]) -> list[Item]:
    by_cause = defaultdict(list)
    for case in cases:
        cause, kind = case.row.get("shared_cause"), "dag" if "dag" in case.row else case.rule.name
        by_cause[case.id if cause is None else _digest(kind, case.row["pool"], cause)].append(case)
    items = (
        Item(key, sorted(own, key=lambda case: not case.is_ongoing))
        for key, own in by_cause.items()
    )
    return sorted(items, key=lambda item: item.rank)


def morning_list(cases: list[Case], states: Mapping[str, str]) -> MorningList:
    unseen = [case for case in cases if not case.is_acknowledged(states)]
    found = MorningList([], [], Counter(), len(cases) - len(unseen))
    for item in merged(unseen):
        if item.cases[0].is_ongoing:
            found.ongoing.append(item)
        elif any(map(_is_new, item.cases)):
            found.new.append(item)
        else:
            found.over.update(case.rule.name for case in item.cases)
    return found


def _is_new(case: Case) -> bool:
    age = case.row["known_until"] - case.last_at
    return age.total_seconds() <= NEW_SECONDS and not case.row.get("is_mended")


def foremost(items: list[Item]) -> tuple[list[Item], list[Item]]:
    """Those to show, and the rest."""
    seen, shown, rest = Counter[str](), list[Item](), list[Item]()
    for item in items:
        seen[name := item.cases[0].rule.name] += 1
        (shown if seen[name] <= ITEMS_OF_A_RULE else rest).append(item)
    return shown, rest


def _digest(*parts: object) -> str:
    text = repr([part.timestamp() if isinstance(part, datetime) else part for part in parts])
    return blake2b(text.encode(), digest_size=4).hexdigest()
