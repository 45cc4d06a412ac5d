"""Settings, from a TOML file, then POOLWATCH_* variables, then flags. Later ones win."""

import json
import os
import re
import shlex
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    model_validator,
)

from poolwatch.answers.bills.terms import Day, Rate, without_repeats
from poolwatch.parsers.core.stamps import YEARS, stamp_reader
from poolwatch.parsers.errors import ExplainedError
from poolwatch.settings.service import Address, Name, Paging
from poolwatch.settings.web import WebSettings

ENV_PREFIX = "POOLWATCH_"
_VIEW_SETTINGS = {
    "starvation_share",
    "pool_full_share",
    "episode_gap_minutes",
    "group_rules",
    "default_group",
    "reservations",
}
_PATH_SETTINGS = ("db", "state", "paths", "dag_roots", "report_folder")
# In report_command. A shell's ${NAME} is none.
PLACEHOLDER = re.compile(r"(?<!\$)\{(\w+)\}")
_PLACEHOLDERS = ("to", "subject", "file", "group", "week")
_HINTS = {
    "topic_prefix": "use only letters, digits, dots, dashes and underscores",
}


def _zone(name: Any) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, OSError, TypeError):
        known = {zone.lower(): zone for zone in available_timezones()}
        if str(name).lower() not in known:
            raise ValueError(
                f"unknown time zone {name!r}; give a name like Europe/Berlin"
            ) from None
        return ZoneInfo(known[name.lower()])


def _address(text: Any) -> Address:
    host, _, port = str(text).strip().rpartition(":")
    if not port.isdecimal() or int(port) > 65535:
        raise ValueError(f"{text!r} is not HOST:PORT")
    return Address(host.strip("[]") or "127.0.0.1", int(port))


def _servers(text: str) -> str:
    for server in text.split(","):
        _address(server)
    return text.replace(" ", "")


def _time_format(text: str) -> str:
    stamp_reader(text)
    return text


def _pattern(text: str) -> str:
    # DuckDB will run it, and its dialect is not quite Python's.
    import duckdb

    try:
        duckdb.connect().sql(
            "select regexp_matches('', $pattern)", params={"pattern": text}
        ).fetchall()
    except duckdb.Error as error:
        raise ValueError(f"{text!r} is not a usable regular expression: {error}") from None
    return text


def _size(text: str) -> str:
    if not (size := re.fullmatch(r"(?i)(\d+(?:\.\d+)? ?[KMGT]i?)B?", text.strip())):
        raise ValueError("give a size, like 2GB")
    return f"{size[1]}B"


def _lower(value: Any) -> str:
    return str(value).lower()


def _upper(value: Any) -> str:
    return str(value).upper()


def _listed(value: Any) -> Any:
    return [item for item in value.split(os.pathsep) if item] if isinstance(value, str) else value


Paths = Annotated[list[str], BeforeValidator(_listed)]
Share = Annotated[float, Field(gt=0, le=1)]


class SourceSettings(BaseModel):
    """Logs and how they were written. What a `[[sources]]` table leaves out, it inherits."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    paths: Paths = []
    pool: Name | None = None
    schedd: Name | None = None
    timezone: Annotated[ZoneInfo, BeforeValidator(_zone)] | None = None
    year: Annotated[int, Field(ge=YEARS[0], le=YEARS[-1])] | None = None
    time_format: Annotated[str, AfterValidator(_time_format)] | None = None


class GroupRule(BaseModel):
    model_config = ConfigDict(extra="forbid")

    owner: Annotated[str, AfterValidator(_pattern)]
    group: Name


def _texts(value: Any) -> Any:
    """One value or a list, as ClassAds would print them."""
    items = value if isinstance(value, list) else [value]
    return [json.dumps(item) if isinstance(item, int | float) else item for item in items]


class Reservation(BaseModel):
    model_config = ConfigDict(extra="forbid")

    machines: Name
    attribute: Annotated[list[Name], BeforeValidator(_texts), Field(min_length=1)]
    values: Annotated[list[str], BeforeValidator(_texts), Field(min_length=1)]


def _recipient(text: str) -> str:
    if not re.fullmatch(r"[^\s,-][^\s,]*", text):
        raise ValueError(f'{text!r} is not one address; write several as ["one", "another"]')
    return text


Recipients = Annotated[list[Annotated[str, AfterValidator(_recipient)]], BeforeValidator(_texts)]


class ReportGroup(BaseModel):
    model_config = ConfigDict(extra="forbid")

    group: Name
    to: Annotated[Recipients, Field(min_length=1)]


class ApelVo(BaseModel):
    model_config = ConfigDict(extra="forbid")

    group: Name
    vo: Name


def _words(value: Any) -> Any:
    return shlex.split(value) if isinstance(value, str) else value


def _command(words: list[str]) -> list[str]:
    for word in words:
        for name in PLACEHOLDER.findall(word):
            if name not in _PLACEHOLDERS:
                known = ", ".join(f"{{{each}}}" for each in _PLACEHOLDERS)
                raise ValueError(f"unknown placeholder {{{name}}}; there are {known}")
    return words


class Settings(WebSettings, SourceSettings):
    sources: list[SourceSettings] = []
    dag_roots: Paths = []
    db: Path = Path("poolwatch.duckdb")
    state: Path | None = None
    listen: Annotated[Address, BeforeValidator(_address)] | None = None
    web_listen: Annotated[Address, BeforeValidator(_address)] = Address("127.0.0.1", 9820)

    memory_limit: Annotated[str, AfterValidator(_size)] = "2GB"
    archive_after_days: Annotated[int, Field(gt=0, le=36_500)] | None = None
    query_seconds: Annotated[float, Field(gt=0, le=86_400)] = 60
    query_rows: Annotated[int, Field(gt=0)] = 5_000_000

    # The defaults of these three are in the views.
    starvation_share: Share | None = None
    pool_full_share: Share | None = None
    episode_gap_minutes: Annotated[float, Field(gt=0, le=10_000)] | None = None

    group_rules: list[GroupRule] = []
    default_group: str | None = None
    reservations: list[Reservation] = []
    paging: list[Paging] = []
    send_script_output: bool = False

    census_minutes: Annotated[float, Field(gt=0, le=15)] | None = None
    census_seconds: Annotated[float, Field(gt=0, le=600)] = 30
    collector: Name | None = None

    report_folder: Path = Path("reports")
    report_format: Annotated[Literal["html", "csv", "json"], BeforeValidator(_lower)] = "html"
    report_admin_logs_only: bool = False
    report_command: Annotated[list[str], BeforeValidator(_words), AfterValidator(_command)] = []
    report_command_seconds: Annotated[float, Field(gt=0, le=86_400)] = 120
    report_wait_minutes: Annotated[float, Field(ge=0, le=10_000)] = 240
    report_to: Recipients = []
    report_groups: list[ReportGroup] = []

    bill_issuer: Name | None = None
    currency: Name | None = None
    currency_decimals: Annotated[int, Field(ge=0, le=6)] = 2
    charge_lost_work: bool = False
    charge_flocked_work: bool = False
    bill_users_logs: bool = False
    adjust_since: Day | None = None
    rates: Annotated[list[Rate], AfterValidator(without_repeats)] = []

    apel_site: Name | None = None
    apel_benchmark: Literal["HEPscore23", "HEPSPEC", "Si2k"] = "HEPscore23"
    apel_score: Annotated[float, Field(ge=0.001, lt=10_000_000)] | None = None
    apel_vos: list[ApelVo] = []

    kafka: Annotated[str, AfterValidator(_servers)] | None = None
    topic_prefix: Annotated[str, Field(pattern=r"^[A-Za-z0-9._-]{1,200}$")] = "poolwatch"
    kafka_partitions: Annotated[int, Field(gt=0)] = 4
    kafka_retention_days: Annotated[float, Field(gt=0, le=36_500)] = 14
    kafka_group: Name | None = None
    kafka_tls: bool = False
    kafka_ca_file: Path | None = None
    kafka_cert_file: Path | None = None
    kafka_key_file: Path | None = None
    kafka_sasl_mechanism: Annotated[
        Literal["SCRAM-SHA-256", "SCRAM-SHA-512", "PLAIN", "GSSAPI"], BeforeValidator(_upper)
    ] = "SCRAM-SHA-512"
    kafka_kerberos_service: Name = "kafka"
    kafka_username: str | None = None
    kafka_password: SecretStr | None = None
    kafka_password_file: Path | None = None

    @model_validator(mode="after")
    def _can_log_in(self) -> Self:
        if bool(self.kafka_username) != bool(self.kafka_password or self.kafka_password_file):
            raise ValueError(
                "kafka_username goes together with kafka_password or kafka_password_file"
            )
        if self.kafka_sasl_mechanism == "PLAIN" and not self.uses_tls:
            raise ValueError("PLAIN would send the password in the clear: set kafka_tls as well")
        return self

    @property
    def uses_tls(self) -> bool:
        return any((self.kafka_tls, self.kafka_ca_file, self.kafka_cert_file, self.kafka_key_file))

    @property
    def for_views(self) -> dict[str, str]:
        """The settings that were given and that views use, each as JSON."""
        given = self.model_dump(include=_VIEW_SETTINGS, exclude_unset=True)
        return {name: json.dumps(value) for name, value in given.items()}


# The settings that are written as [[tables]], and the model of each.
_TABLES = {
    name: item
    for name, field in Settings.model_fields.items()
    for item in get_args(field.annotation)
    if isinstance(item, type) and issubclass(item, BaseModel)
}


def load_settings(config: Path | None, flags: Mapping[str, Any]) -> Settings:
    config = config or (Path(named) if (named := os.environ.get(f"{ENV_PREFIX}CONFIG")) else None)
    given = {name: value for name, value in flags.items() if value not in (None, [])}
    overrides = _from_environment() | given
    # A file gives all the views' settings. One that it leaves out is not taken from the database.
    unset = Settings().model_dump(include=_VIEW_SETTINGS)
    values = (unset | _from_file(config) if config else {}) | overrides
    if "paths" in overrides:
        values.pop("sources", None)
    return checked(values, config)


def checked(values: Mapping[str, Any], config: Path | None = None) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise ExplainedError(_explain(error, config)) from None


def _explain(error: ValidationError, config: Path | None) -> str:
    problems = error.errors(include_input=False)
    # A misspelt name also leaves the right one missing, which says less.
    if stray := next((each["loc"] for each in problems if each["type"] == "extra_forbidden"), None):
        name = str(stray[-1])
        if len(stray) == 1:
            return f"{config}: {_unknown(name, name)}"
        shown = f"{name} in [[{stray[0]}]] number {int(stray[1]) + 1}"
        if name in Settings.model_fields:
            return f"{config}: unknown setting {shown}; move it above the first [[table]]"
        return f"{config}: {_unknown(shown, name, _TABLES[str(stray[0])])}"
    name = ".".join(map(str, problems[0]["loc"]))
    if name in _TABLES and problems[0]["type"] != "value_error":
        return f"{name}: write each as a table with double brackets, [[{name}]]"
    message = _HINTS.get(name, problems[0]["msg"].removeprefix("Value error, "))
    match problems[0]["loc"]:
        case ("rates", int(index), *field):
            name = " in ".join([*map(str, field), f"[[rates]] number {index + 1}"])
    return f"{name}: {message}" if name else message


def _unknown(shown: str, name: str, table: type[BaseModel] = Settings) -> str:
    close = get_close_matches(name.lower(), table.model_fields, n=1)
    return f"unknown setting {shown}" + (f"; did you mean {close[0]}?" if close else "")


def _from_environment() -> dict[str, str]:
    values = {}
    for variable, value in os.environ.items():
        name = variable.removeprefix(ENV_PREFIX).lower()
        if variable.startswith(ENV_PREFIX) and value:
            if name in Settings.model_fields:
                values[name] = value
            elif get_close_matches(name, Settings.model_fields, cutoff=0.85):
                raise ExplainedError(_unknown(variable, name))
    return values


def text_of(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise ExplainedError(
            f"{file}: line {line} is not UTF-8 (it has the byte {error.object[error.start]:#x});"
            " save the file as UTF-8"
        ) from None


def _from_file(config: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(text_of(config))
    except (OSError, ValueError) as error:
        raise ExplainedError(f"{config}: {getattr(error, 'strerror', error)}") from None
    tables = values.get("sources")
    for table in (values, *(tables if isinstance(tables, list) else ())):
        for name in table if isinstance(table, dict) else ():
            if name in _PATH_SETTINGS or name.endswith("_file"):
                table[name] = _relative_to(config.parent, table[name])
    return values


def _relative_to(folder: Path, value: Any) -> Any:
    """A service's working folder is anybody's guess, so a file's paths start from the file."""
    if isinstance(value, list):
        return [_relative_to(folder, item) for item in value]
    return os.path.join(folder, os.path.expanduser(value)) if isinstance(value, str) else value
