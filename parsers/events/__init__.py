"""The families of events, and every model of theirs as one union that `kind` discriminates."""

from collections.abc import Iterator
from functools import cache, reduce
from operator import or_
from typing import Annotated, Any, get_args

from pydantic import Field, TypeAdapter

from poolwatch.parsers.events import census, daemons, dagman, history, job, negotiator, pipeline
from poolwatch.parsers.events.base import BaseEvent, LogEvent

Event = LogEvent | pipeline.PipelineEvent
# A family has a table and a topic, and its models are the subclasses of one base.
Family = str
FAMILIES: dict[Family, type[Event]] = {
    "jobs": job.JobEvent,
    "negotiator": negotiator.NegotiatorEvent,
    "dagman": dagman.DagEvent,
    "history": history.HistoryEvent,
    "daemons": daemons.DaemonEvent,
    "census": census.CensusEvent,
    "pipeline": pipeline.PipelineEvent,
}
LOG_FAMILIES = [family for family, base in FAMILIES.items() if issubclass(base, LogEvent)]


def _models(base: type[BaseEvent]) -> Iterator[type[BaseEvent]]:
    if "kind" in base.model_fields:
        yield base
    for subclass in base.__subclasses__():
        yield from _models(subclass)


MODELS: dict[str, type[BaseEvent]] = {
    kind: model
    for base in FAMILIES.values()
    for model in sorted(_models(base), key=lambda model: model.__name__)
    for kind in get_args(model.model_fields["kind"].annotation)
}
ANY_EVENT: Any = Annotated[reduce(or_, MODELS.values()), Field(discriminator="kind")]
EVENT: TypeAdapter[Event] = TypeAdapter(ANY_EVENT)


@cache
def family_of(model: type) -> Family:
    return next(family for family, base in FAMILIES.items() if issubclass(model, base))
