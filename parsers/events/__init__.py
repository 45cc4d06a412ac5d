"""Every event, as one union that `kind` discriminates."""

from typing import Annotated, Literal, get_args

from pydantic import BaseModel, Field, TypeAdapter

from poolwatch.parsers.events import dagman, history, job, negotiator, pipeline

Event = Annotated[
    job.EventLogHeader
    | job.JobAd
    | job.JobImageSize
    | job.JobNotice
    | job.JobScript
    | job.JobStarted
    | job.JobSubmitted
    | job.JobUsage
    | history.JobHistory
    | negotiator.GroupLimited
    | negotiator.GroupQuota
    | negotiator.GroupTurn
    | negotiator.LogRotation
    | negotiator.Match
    | negotiator.NegotiatorMarker
    | negotiator.NegotiatorSetting
    | negotiator.NegotiatorWarning
    | negotiator.PoolSize
    | negotiator.Preemption
    | negotiator.Rejection
    | negotiator.Request
    | negotiator.RoundAllocated
    | negotiator.RoundStarted
    | negotiator.SubmitterStopped
    | negotiator.SubmitterTurn
    | negotiator.SubtreeUsage
    | dagman.DagExited
    | dagman.DagFile
    | dagman.DagMarker
    | dagman.NodeFailed
    | dagman.NodeJobEnded
    | dagman.NodeRetried
    | dagman.NodeSubmitted
    | dagman.ScriptDetail
    | dagman.ScriptEnded
    | dagman.ScriptNotice
    | pipeline.DagAccess
    | pipeline.Gap
    | pipeline.Retraction
    | pipeline.Unparsed,
    Field(discriminator="kind"),
]
EVENT: TypeAdapter[Event] = TypeAdapter(Event)
MODELS: dict[str, type[BaseModel]] = {
    kind: model
    for model in get_args(get_args(Event)[0])
    for kind in get_args(model.model_fields["kind"].annotation)
}

Family = Literal["jobs", "negotiator", "dagman", "history", "pipeline"]
FAMILIES: dict[Family, type] = {
    "jobs": job.JobEvent,
    "negotiator": negotiator.NegotiatorEvent,
    "dagman": dagman.DagEvent,
    "history": history.JobHistory,
    "pipeline": pipeline.PipelineEvent,
}


def family_of(model: type) -> Family:
    """The table and the topic that a model's events go to."""
    return next(family for family, base in FAMILIES.items() if issubclass(model, base))
