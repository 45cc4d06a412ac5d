"""The types of the settings that a service takes."""

from pathlib import Path
from typing import Annotated, NamedTuple, Protocol

from pydantic import BaseModel, ConfigDict, Field

Name = Annotated[str, Field(min_length=1, max_length=200)]


class Address(NamedTuple):
    host: str
    port: int


DEFAULT_ADDRESS = Address("127.0.0.1", 9818)


class Paging(BaseModel):
    model_config = ConfigDict(extra="forbid")

    group: Name
    pool: Name = "*"
    minutes: Annotated[float, Field(gt=0)]
    cores: Annotated[float, Field(gt=0)]


class StoreSettings(Protocol):
    """The settings of a service that holds the database."""

    db: Path
    memory_limit: str
    query_rows: int
    query_seconds: float
    archive_after_days: int | None
    paging: list[Paging]
    web_url: str | None

    @property
    def for_views(self) -> dict[str, str]: ...
