"""The settings of the pages."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

Name = Annotated[str, Field(min_length=1, max_length=200)]


def _url(text: str) -> str:
    if not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d+)?(/[\w.~-]+)*/?", text):
        raise ValueError(f"{text!r} is not an address like https://pool.example.org/poolwatch")
    return text.removesuffix("/")


def _header(name: str) -> str:
    # Servers drop a header that has an underscore in its name.
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9-]*", name):
        raise ValueError("use only letters, digits and dashes, as in X-Remote-User")
    return name


def _split(value: Any) -> Any:
    """A variable holds a list as text."""
    return re.findall(r"[^\s,]+", value) if isinstance(value, str) else value


Logins = Annotated[list[Name], BeforeValidator(_split)]


class Leaders(BaseModel):
    model_config = ConfigDict(extra="forbid")

    group: Name
    users: Annotated[Logins, Field(min_length=1)]


class WebSettings(BaseModel):
    web_url: Annotated[str, AfterValidator(_url)] | None = None
    web_user_header: Annotated[str, AfterValidator(_header)] | None = None
    web_secret_file: Path | None = None
    web_admins: Logins = []
    web_leaders: list[Leaders] = []
    web_public: bool = False

    @model_validator(mode="after")
    def _can_tell_viewers_apart(self) -> Self:
        lets_all_in = (self.web_public or self.web_secret_file) and not self.web_user_header
        if (self.web_admins or self.web_leaders) and lets_all_in:
            raise ValueError(
                "with web_public or web_secret_file, web_admins and web_leaders need"
                " web_user_header, or everyone sees all"
            )
        return self
