"""Which slots would take a job if they were empty. HTCondor's own library decides."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from typing import Literal, NamedTuple, Self

import classad2

# Importing it adds functions such as split(). An ad that is parsed before then evaluates to error.
import htcondor2  # noqa: F401

from poolwatch.model.census import Row
from poolwatch.model.resources import Resources
from poolwatch.model.slots import SlotSet, numbers_in, sets_by
from poolwatch.parsers.census.ad import Ad, quoted
from poolwatch.parsers.census.records import PASSING
from poolwatch.parsers.secrets import is_secret

Outcome = Literal["suits", "job_refuses", "machine_refuses", "undecided"]

_NAMES = "machine", "name"
_MACHINE_IS = re.compile(r'(?i)\bMachine (?:[=!]=|=[?!]=|is|isnt) "([\w.-]+)"')
_NOW = re.compile(r"(?i)\btime\(\)|\b(?:(?:my|target)\.)?CurrentTime\b")
# The negotiator adds these to ads as it goes.
_UNKNOWABLE = re.compile(
    r"(?i)\brandom\(|\b(?:Submitter(?:User|Group)|Submittor|NegotiatorMatchExpr|Remote(?:User|Group))\w+"
)


class Definition(NamedTuple):
    """What was kept of an ad, as in the event `ad_defined`."""

    text: str
    lacks: str | None
    withheld: str | None

    @classmethod
    def of(cls, event: Row) -> Self:
        return cls(event["ad"], event.get("lacks"), event.get("withheld"))

    def knows(self, names: frozenset[str]) -> bool:
        """Whether each of these attributes is either kept, or known to be absent."""
        absent = names.difference(ad_of(self.text).names)
        if self.withheld is None:
            return absent <= set((self.lacks or "").split())
        return absent.isdisjoint(self.withheld.split()) and not any(map(is_secret, absent))


class Shape:
    """What alike jobs ask for."""

    def __init__(self, definition: Definition) -> None:
        self.text, self.ad = definition.text, ad_of(definition.text)
        read = self.ad.references(["Requirements"])
        self.asks_of_machines = read.others
        self.knows = cache(lambda names: definition.knows(read.own | names))
        self.universe, self.starts_at = self.number("JobUniverse"), self.number("DeferralTime")
        # A job that only compares Machine with some names finds all other machines alike.
        self.named_machines: list[str] | None = _MACHINE_IS.findall(self.text)
        otherwise = Ad.from_long(_MACHINE_IS.sub("true", self.text)).references(["Requirements"])
        if not otherwise.others.isdisjoint(_NAMES):
            self.named_machines = None

    def number(self, name: str) -> float | None:
        """None unless the job's ad alone gives it, at any time, and it is a possible figure."""
        lines = self.ad.lines(self.ad.references([name]).own)
        if name in self.ad and not _NOW.search(lines) and not _UNKNOWABLE.search(lines):
            with suppress(classad2.ClassAdException):
                value = _parsed(self.text).eval(name)
                return float(value) if type(value) in (int, float) and 0 <= value <= 1e12 else None
        return None

    @cached_property
    def request(self) -> Resources | None:
        cores, memory_mb = self.number("RequestCpus"), self.number("RequestMemory")
        if cores is None or memory_mb is None:
            return None
        return Resources(cores, memory_mb, self.number("RequestGPUs") or 0)


shape_of = lru_cache(maxsize=8192)(Shape)


class SlotClass(NamedTuple):
    """Slots that a job cannot tell apart."""

    text: str
    slots: SlotSet
    # What its START reads of a job. None if the job reads something that was not kept.
    asks_of_jobs: frozenset[str] | None


class Matcher:
    def __init__(self, slots: Sequence[Row], definitions: Mapping[str, Row]) -> None:
        self._slots, by_digest = slots, sets_by(slot["digest"] for slot in slots)
        self._alike = [(Definition.of(definitions[key]), own) for key, own in by_digest.items()]
        self._classes_for = cache(self._classes)

    def outcomes(self, shape: Shape, time: int) -> dict[Outcome, list[SlotClass]]:
        job, found = at_time(shape.text, time), defaultdict(list)
        for each in self._told_apart(shape):
            is_known = each.asks_of_jobs is not None and shape.knows(each.asks_of_jobs)
            found[_match(job, at_time(each.text, time)) if is_known else "undecided"].append(each)
        return found

    def _told_apart(self, shape: Shape) -> Iterator[SlotClass]:
        """A definition has no names, so those are added where the job may read them."""
        for text, slots, asks in self._classes_for(shape.asks_of_machines):
            if shape.named_machines is None:
                for number in numbers_in(slots):
                    names = (f"{key} = {quoted(self._slots[number][key])}" for key in _NAMES)
                    yield SlotClass("\n".join([text, *names]), 1 << number, asks)
                continue
            for machine in shape.named_machines:
                if own := slots & self._by_machine.get(machine.lower(), 0):
                    slots &= ~own
                    spelt = self._slots[own.bit_length() - 1]["machine"]
                    yield SlotClass(f"{text}\nMachine = {quoted(spelt)}", own, asks)
            if slots:
                yield SlotClass(text + '\nMachine = "?"' * bool(shape.named_machines), slots, asks)

    @cached_property
    def _by_machine(self) -> dict[str, SlotSet]:
        return sets_by(slot["machine"].lower() for slot in self._slots)

    def _classes(self, asked: frozenset[str]) -> list[SlotClass]:
        members: dict[tuple[str, frozenset[str] | None], SlotSet] = defaultdict(int)
        for definition, slots in self._alike:
            members[_seen_by(definition, asked)] |= slots
        return [SlotClass(text, slots, asks) for (text, asks), slots in members.items()]


@lru_cache(maxsize=65_536)
def _seen_by(slot: Definition, asked: frozenset[str]) -> tuple[str, frozenset[str] | None]:
    ad = ad_of(slot.text)
    read = ad.references([*asked, "Requirements"]).own
    asks_of_jobs = ad.references(["Start"]).others - {"currenttime"}
    return ad.lines(read), asks_of_jobs if slot.knows(asked.difference(_NAMES)) else None


ad_of = lru_cache(maxsize=8192)(Ad.from_long)


def at_time(text: str, time: int) -> str:
    """The ad with the census's time in place of the clock's."""
    return _NOW.sub(str(time), text) if _reads_clock(text) else text


@lru_cache(maxsize=16_384)
def _reads_clock(text: str) -> bool:
    return _NOW.search(text) is not None


@lru_cache(maxsize=262_144)
def _match(job: str, slot: str) -> Outcome:
    if not (_is_decidable(job) and _is_decidable(slot)):
        return "undecided"
    try:
        if not _parsed(slot).matches(_parsed(job)):
            return _unless_in_error(job, slot, "job_refuses")
        if _parsed(job).matches(_parsed(slot)):
            return "suits"
        # A START that reads the slot's state or load may take the job once the slot is empty.
        read = ad_of(slot).references(["Start"]).own - {"machine", "name", "clockmin", "clockday"}
        is_passing = any(PASSING.fullmatch(name) and name in ad_of(slot) for name in read)
        return "undecided" if is_passing else _unless_in_error(slot, job, "machine_refuses")
    except classad2.ClassAdException:
        # The library gives up on some hundreds of nested clauses.
        return "undecided"


def _unless_in_error(own: str, other: str, refusal: Outcome) -> Outcome:
    """The pool's daemons may know functions that this library does not."""
    result = _parsed(own).lookup("Requirements").eval(_parsed(own), _parsed(other))
    return "undecided" if result is classad2.Value.Error else refusal


@lru_cache(maxsize=16_384)
def _is_decidable(text: str) -> bool:
    return "Requirements" in _parsed(text) and not _UNKNOWABLE.search(text)


@lru_cache(maxsize=4096)
def _parsed(text: str) -> classad2.ClassAd:
    """Empty if HTCondor cannot read it. Callers must not change it."""
    try:
        return classad2.parseOne(text, classad2.ParserType.Old)
    except classad2.ClassAdException:
        return classad2.ClassAd()


def failing_clause(own: str, attribute: str, others: Sequence[str]) -> str | None:
    """The first clause of an ad's attribute that, with those before it, none of `others` meets."""
    with suppress(classad2.ClassAdException, RecursionError):
        for clause in _clauses(ad_of(own).expression(attribute) or ""):
            # Where `attribute` is Requirements, the later line counts.
            with_clause = _parsed(f"{own}\nRequirements = {clause}")
            if not (others := [other for other in others if _parsed(other).matches(with_clause)]):
                return clause
    return None


def _clauses(expression: str) -> list[str]:
    """The parts that `&&` joins, at any depth of brackets."""
    depth, cuts, closed_at = 0, [], None
    for token in re.finditer(r'"(?:\\.|[^"\\])*+"|[()\[\]{}]|&&|\|\||(?<!=)\?', expression):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        closed_at = closed_at or (None if depth else token.end())
        if not depth and token[0] in ("||", "?"):
            return [expression]
        if not depth and token[0] == "&&":
            cuts.append(token.span())
    if not cuts:
        is_bracketed = expression.startswith("(") and closed_at == len(expression)
        return _clauses(expression[1:-1].strip()) if is_bracketed else [expression]
    edges = zip([0, *(end for _, end in cuts)], [*(start for start, _ in cuts), None], strict=True)
    return [clause for start, end in edges for clause in _clauses(expression[start:end].strip())]
