"""What poolwatch itself has to say about the logs."""

from typing import Literal

from pydantic import Field

from poolwatch.parsers.events.base import BaseEvent, Id, Time


class PipelineEvent(BaseEvent):
    schedd: str | None = None
    time: Time | None = None


class Unparsed(PipelineEvent):
    """A damaged record. Its time is that of the event before it."""

    kind: Literal["unparsed"] = "unparsed"
    reason: str
    text: str


class Gap(PipelineEvent):
    """A stretch that could not be read, from `time` on."""

    kind: Literal["gap"] = "gap"
    ended_at: Time | None = None
    reason: str


class Retraction(PipelineEvent):
    """An event was read from a file's last line, which has since turned out to be unfinished."""

    kind: Literal["retraction"] = "retraction"
    retracted_id: Id


class DagAccess(PipelineEvent):
    """A log of a DAG that the EventLog names became unreadable, or readable again."""

    kind: Literal["dag_access"] = "dag_access"
    owner: str | None = None
    reason: str | None = Field(None, description="Absent once the log can be read.")
