"""What the collector and the schedds said at the `time` of a census."""

from typing import Literal

from pydantic import Field

from poolwatch.parsers.events.base import Amount, Cores, Integer, LogEvent, Words

Part = Literal["machines", "priorities", "schedds", "queue"]


class CensusEvent(LogEvent):
    part: Part
    schedd: str | None = Field(None, description="Whose queue it is, by the schedd's own name.")


class CensusTaken(CensusEvent):
    """The other events of this time, part and schedd are all that was there, or that changed."""

    kind: Literal["census_taken"]
    changes_since: Integer | None = Field(
        None, description="The Unix time of the census that this one gives the changes to."
    )
    records: Integer | None = Field(None, description="How many they are. A dump does not say.")
    collector_started: Integer | None = None


class CensusFailed(CensusEvent):
    kind: Literal["census_failed"]
    reason: Words


class AdDefined(CensusEvent):
    """What matching needs of an ad. Other events of its census, or hour, name it by its digest."""

    kind: Literal["ad_defined"]
    digest: str
    ad: Words = Field(description="Lines of `Name = expression`. A slot is given as if empty.")
    lacks: str | None = Field(None, description="Names that it is known not to have.")
    withheld: str | None = Field(None, description="Or else, those not kept, but for secrets.")


class Record(CensusEvent):
    name: str = Field(description="Tells it from the others of its part.")


class RecordGone(Record):
    kind: Literal["record_gone"]


class SlotSeen(Record):
    """A static or partitionable slot. Each holder is the submitter with the most of a resource."""

    kind: Literal["slot_seen"]
    digest: str
    machine: str
    state: str = Field(description="HTCondor's, in lower case; or `draining` or `offline`.")
    daemon_started: Integer | None = None
    cores: Cores
    memory_mb: Amount
    gpus: Cores
    free_cores: Cores
    free_memory_mb: Amount
    free_gpus: Cores
    core_holder: str | None = None
    memory_holder: str | None = None
    gpu_holder: str | None = None


class JobsSeen(Record):
    """Alike jobs of one cluster that are idle or held, from `proc_id` to `last_proc_id`."""

    kind: Literal["jobs_seen"]
    digest: str
    cluster_id: Integer
    proc_id: Integer
    last_proc_id: Integer
    state: Literal["idle", "held"]
    queued: Integer
    entered: Integer = Field(description="The Unix time since which they have been in that state.")
    owner: str
    submitter: str = Field(description="Without its domain.")
    reason: Words | None = None
    reason_code: Integer | None = None


class PrioritySeen(Record):
    """A submitter's standing with the negotiator. Usage and ceiling are in slot weights."""

    kind: Literal["priority_seen"]
    acct_group: str
    updated: Integer = Field(description="The Unix time of the last cycle that counted it.")
    priority: Amount
    factor: Amount
    ceiling: Amount | None = None
    used: Amount


class ScheddSeen(Record):
    kind: Literal["schedd_seen"]
    running_jobs: Integer
    max_running_jobs: Integer
