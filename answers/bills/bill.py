"""A period's bill, as it is stored. Closed bills are kept for good, so only add to these models."""

from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple, Self

from pydantic import BaseModel

from poolwatch.answers.bills.terms import MEASURE_PER_UNIT, Exact, Resource, Terms
from poolwatch.answers.doctor import is_within
from poolwatch.answers.period import Period
from poolwatch.queries.statements import Row


class Part(NamedTuple):
    """Of a bill: one pool or all, and one group with its subgroups or all."""

    pool: str | None
    group: str | None

    def has(self, pool: str, acct_group: str | None) -> bool:
        return (not self.pool or pool == self.pool) and is_within(acct_group, self.group)


class Item(NamedTuple):
    """What a line charges for."""

    pool: str
    acct_group: str | None
    owner: str | None
    resource: Resource
    rate: Decimal

    def cost(self, measure: Decimal) -> Fraction:
        return Fraction(measure) * Fraction(self.rate) / MEASURE_PER_UNIT[self.resource]


class Line(BaseModel):
    # When the usage was. An adjustment has a closed period here.
    period: Period
    currency: str | None
    pool: str
    acct_group: str | None
    owner: str | None
    resource: Resource
    rate: Exact
    # In core-seconds, GPU-seconds or MB-seconds.
    measure: Exact
    amount: Exact

    @property
    def item(self) -> Item:
        return Item(self.pool, self.acct_group, self.owner, self.resource, self.rate)


class Basis(BaseModel):
    """What a group's usage rests on, in core-hours."""

    pool: str
    acct_group: str | None
    used: float = 0
    not_charged: float = 0
    estimated: float = 0
    confirmed: float = 0
    still_running: float = 0
    users_word_only: float = 0
    memory_unknown: float = 0
    # Only users' logs show these, and the bill does not believe those.
    left_out: float = 0
    # These were used in other pools.
    flocked: float = 0


class Unpriced(BaseModel):
    """Late usage in a closed period that no rate covers. It is on no line, and in no total."""

    period: Period
    pool: str
    acct_group: str | None
    owner: str | None
    resource: Resource
    measure: Exact


class Doubt(BaseModel):
    """A reason to think that the bill is wrong. It is accepted by its name."""

    name: str
    text: str
    remedy: str


class Bill(BaseModel):
    period: Period
    terms: Terms
    closed_at: datetime | None = None
    # These two are columns of closed_bills, and are filled in as it is read.
    number: int | None = None
    voided_at: datetime | None = None
    lines: list[Line]
    bases: list[Basis]
    # As in a report, of all pools and groups.
    completeness: Row
    is_over: bool
    # The closed periods that it overlaps. If there are any, it is only an overview.
    overlaps: list[Period] = []
    # Only in bills of release 0.2: the closed periods whose usage had all gone, and was credited.
    emptied: list[Period] = []
    # Earlier stretches that follow a closed period, and were still open. In Unix time.
    left_open: list[tuple[float, float]] = []
    set_apart: list[Unpriced] = []
    # In a closed bill, these are the ones that were accepted.
    doubts: list[Doubt] = []

    def only(self, part: Part) -> Self:
        lines = [line for line in self.lines if part.has(line.pool, line.acct_group)]
        bases = [basis for basis in self.bases if part.has(basis.pool, basis.acct_group)]
        set_apart = [each for each in self.set_apart if part.has(each.pool, each.acct_group)]
        return self.model_copy(update={"lines": lines, "bases": bases, "set_apart": set_apart})
