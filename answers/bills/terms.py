"""What a bill is worked out by: the rates, and the settings that bear on them."""

import re
from datetime import date, datetime, time
from decimal import Decimal
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, model_validator

from poolwatch.answers.period import Period

Resource = Literal["core_hour", "gpu_hour", "memory_gb_hour"]
# Usage is measured in core-seconds, GPU-seconds and MB-seconds. So many make the unit of a price.
MEASURE_PER_UNIT: dict[Resource, int] = {
    "core_hour": 3600,
    "gpu_hour": 3600,
    "memory_gb_hour": 3600 * 1024,
}
# Many sites count memory into the price of a core, so only these must have a price.
REQUIRED: tuple[Resource, ...] = "core_hour", "gpu_hour"


def _price(value: Any) -> Decimal:
    # A float goes by its shortest text, which is what was typed: 0.1, and not its binary value.
    text = f"{Decimal(str(value)):f}" if isinstance(value, float | Decimal) else str(value).strip()
    if not re.fullmatch(r"[0-9]{1,12}(\.[0-9]{1,20})?|\.[0-9]{1,20}", text):
        raise ValueError(f'{value!r} is not a price; write one like "0.02"')
    return Decimal(text)


def _day(value: Any) -> date:
    try:
        return date.fromisoformat(str(value).strip())
    except ValueError:
        raise ValueError(f"{value} is not a date; write one like 2026-01-01") from None


def midnight(day: date, zone: str) -> float:
    """The Unix time at which the day begins."""
    return datetime.combine(day, time(), ZoneInfo(zone)).timestamp()


# In JSON it is text, and never has an exponent.
Exact = Annotated[Decimal, PlainSerializer(lambda value: f"{value:f}", when_used="json")]
Price = Annotated[Exact, BeforeValidator(_price)]
Day = Annotated[date, BeforeValidator(_day)]
Name = Annotated[str, Field(min_length=1, max_length=200)]


class Rate(BaseModel):
    """A `[[rates]]` table."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    since: Day
    until: Day | None = None
    group: Name | None = None
    machines: Name | None = None
    core_hour: Price | None = None
    gpu_hour: Price | None = None
    memory_gb_hour: Price | None = None

    @model_validator(mode="after")
    def _can_apply(self) -> Self:
        if not self.prices:
            raise ValueError(f"give a price: {', '.join(MEASURE_PER_UNIT)}")
        if self.until and self.until <= self.since:
            raise ValueError("until must be later than since; the rate ends just before it")
        return self

    @property
    def prices(self) -> dict[Resource, Decimal]:
        given = {resource: getattr(self, resource) for resource in MEASURE_PER_UNIT}
        return {resource: price for resource, price in given.items() if price is not None}

    def span(self, zone: str) -> tuple[float, float]:
        return midnight(self.since, zone), midnight(self.until or date.max, zone)

    def holds_in(self, period: Period) -> bool:
        since, until = self.span(period.zone)
        return since < period.until and period.since < until


def by_precedence(rates: list[Rate]) -> list[Rate]:
    """Of the rates that fit some usage and have a price for it, the first counts."""

    def rank(rate: Rate) -> tuple[bool, int, int, date]:
        depth = len(rate.group.split(".")) if rate.group else 0
        spelt_out = len(re.sub(r"\[.+?\]", "?", rate.machines or "").replace("*", ""))
        return bool(depth and spelt_out), depth, spelt_out, rate.since

    return sorted(rates, key=rank, reverse=True)


def without_repeats(rates: list[Rate]) -> list[Rate]:
    """Two prices for the very same thing are a mistake, most likely a date that was copied."""
    seen: dict[object, int] = {}
    for number, rate in enumerate(rates, 1):
        for resource in rate.prices:
            key = resource, rate.since, (rate.group or "").lower(), (rate.machines or "").lower()
            if (first := seen.setdefault(key, number)) != number:
                raise ValueError(
                    f"numbers {first} and {number} both give {resource} from {rate.since},"
                    " for the same group and machines"
                )
    return rates


class Terms(BaseModel):
    """They are stored with a closed bill, and price its late usage too."""

    issuer: str | None = None
    currency: str | None = None
    currency_decimals: int = 2
    charge_lost_work: bool = False
    # The bills that lack this charged it.
    charge_flocked_work: bool = True
    admin_logs_only: bool = True
    # Closed periods that ended by this day get no adjustments.
    adjust_since: Day | None = None
    # By precedence.
    rates: list[Rate] = []
    # The views' settings that put jobs into groups, each as JSON. The database fills them in.
    grouping: dict[str, str] = {}

    @property
    def variables(self) -> dict[str, str]:
        """With these, a session sees runs as the bill does."""
        return self.grouping | {"admin_logs_only": str(self.admin_logs_only).lower()}
