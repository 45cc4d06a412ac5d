"""The types of the settings that a service takes."""

from typing import Annotated, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

Name = Annotated[str, Field(min_length=1, max_length=200)]


class Address(NamedTuple):
    host: str
    port: int


class Paging(BaseModel):
    model_config = ConfigDict(extra="forbid")

    group: Name
    pool: Name = "*"
    minutes: Annotated[float, Field(gt=0)]
    cores: Annotated[float, Field(gt=0)]
