"""What every event has."""

from datetime import UTC, datetime
from typing import Annotated, Any, Final, Literal

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field

from poolwatch.parsers.secrets import cleaned, without_secrets

# Raised by each release that adds a kind or a field. Messages of all earlier versions are read.
SCHEMA_VERSION: Final = 3

Id = Annotated[str, Field(pattern="^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")]
# The bounds keep one absurd number from overflowing a column or a sum.
Integer = Annotated[int, Field(ge=-(2**53), le=2**53)]
Amount = Annotated[float, Field(ge=-1e18, le=1e18, allow_inf_nan=False)]
Cores = Annotated[float, Field(ge=0, le=1e6, allow_inf_nan=False)]
Time = Annotated[
    AwareDatetime, Field(ge=datetime(1989, 1, 1, tzinfo=UTC), lt=datetime(2101, 1, 1, tzinfo=UTC))
]
# Free text and ads can quote what a user wrote. They lose their secrets whenever an event is made,
# whether from a log or from an older shipper's message. No id depends on them.
Words = Annotated[str, AfterValidator(without_secrets)]
Attributes = Annotated[dict[str, Any], AfterValidator(cleaned)]

Origin = Literal[
    "event_log", "nodes_log", "user_log", "negotiator_log", "match_log", "dagman_out", "history",
    "master_log", "sched_log", "shadow_log", "start_log", "starter_log", "census",
]  # fmt: skip
# History and the census come in more forms than one. All forms of each have the one origin.
LogKind = Literal[
    Origin, "history_file", "history_long", "history_json", "history_xml", "epoch_file",
    "ads_long", "ads_json",
]  # fmt: skip
Guess = Literal["year", "hour"]


class BaseEvent(BaseModel):
    model_config = ConfigDict(defer_build=True)

    schema_version: int = Field(default=SCHEMA_VERSION, ge=1, le=SCHEMA_VERSION)
    id: Id
    pool: str
    source: str = Field(description="The file's path when it was read.")
    source_offset: Integer = Field(description="The byte at which the record starts.")
    file_id: str = Field(description="Names the file by its content, so it survives renaming.")


class LogEvent(BaseEvent):
    """Something that HTCondor wrote."""

    time: Time
    origin: Origin
    guessed: Guess | None = Field(None, description="The part of `time` that had no evidence.")
