"""Events as Kafka messages: one JSON object each, on a topic for each family."""

from functools import cache
from typing import Annotated

from pydantic import FailFast, Json, TypeAdapter
from pydantic_core import from_json

from poolwatch.parsers.core.base import explain
from poolwatch.parsers.events import ANY_EVENT, EVENT, FAMILIES, Event, family_of
from poolwatch.parsers.events.base import SCHEMA_VERSION
from poolwatch.parsers.events.dagman import DagEvent
from poolwatch.parsers.events.history import HistoryEvent
from poolwatch.parsers.events.job import JobEvent


def topics(prefix: str) -> list[str]:
    return [f"{prefix}.{family}" for family in FAMILIES]


@cache
def topic(prefix: str, model: type) -> str:
    return f"{prefix}.{family_of(model)}"


def key(event: Event) -> bytes:
    """Messages with one key stay in order."""
    if isinstance(event, JobEvent | HistoryEvent):
        # By cluster, so that a node's 016 follows the ends of all its jobs.
        return f"{event.pool}/{event.schedd}/{event.cluster_id}".encode()
    if isinstance(event, DagEvent):
        return f"{event.pool}/{event.schedd}/{event.dag}".encode()
    return event.pool.encode()


def encode(event: Event) -> bytes:
    return event.__pydantic_serializer__.to_json(event, exclude_none=True)


def decode(message: bytes) -> Event:
    """Raises ValueError, with a reason of one line, unless the event holds all of the message."""
    try:
        event: Event = EVENT.validator.validate_json(message, extra="forbid")
    except ValueError as error:
        raise ValueError(_newer_version(message) or f"not an event: {explain(error)}") from None
    return event


def decode_all(fetched: list[bytes]) -> list[Event]:
    """Raises ValueError if `decode` would for any of them."""
    return _all_events().validate_python(fetched, extra="forbid")


@cache
def _all_events() -> TypeAdapter[list[Event]]:
    return TypeAdapter(Annotated[list[Json[ANY_EVENT]], FailFast()])


def _newer_version(message: bytes) -> str | None:
    try:
        version = from_json(message)["schema_version"]
    except (ValueError, LookupError, TypeError):
        return None
    if isinstance(version, int) and version > SCHEMA_VERSION:
        return f"schema version {version} is newer than this poolwatch; it lands after an upgrade"
    return None
