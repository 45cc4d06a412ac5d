"""The arguments and options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer


def option(metavar: str, meaning: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=meaning, show_default=False)


Paths = Annotated[
    list[str] | None,
    typer.Argument(metavar="PATH...", help="Files, folders or quoted globs.", show_default=False),
]
Config = Annotated[
    Path | None, option("FILE", "Settings in TOML. POOLWATCH_* and flags override it.")
]
Db = Annotated[Path | None, option("FILE", "The database. [default: poolwatch.duckdb]")]
Zone = Annotated[
    str | None, option("ZONE", "The zone of the logs' times. [default: this machine's]")
]
Pool = Annotated[str | None, option("NAME", "The pool that wrote the logs. [default: default]")]
Schedd = Annotated[
    str | None, option("NAME", "The schedd that wrote them. [default: as the logs say]")
]
Year = Annotated[int | None, option("YYYY", "The year of each log's first stamp, if it has none.")]
TimeFormat = Annotated[
    str | None, option("FORMAT", "The daemons' DEBUG_TIME_FORMAT, if it is unusual.")
]
DagRoots = Annotated[
    list[str] | None,
    option("DIR", "Also read the DAGs under DIR that the EventLog names.", "--dag-root"),
]
Listen = Annotated[
    str | None, option("HOST:PORT", "Serves /metrics and /health. [default: 127.0.0.1:9818]")
]
Kafka = Annotated[str | None, option("HOST:PORT", "The broker, or several with commas between.")]
Prefix = Annotated[
    str | None, option("PREFIX", "What topic names start with. [default: poolwatch]")
]
Out = Annotated[Path | None, option("FILE", "Write here, not to standard output.")]
State = Annotated[Path | None, option("DIR", "Where a shipper keeps its positions in the logs.")]
ReportZone = Annotated[str | None, option("ZONE", "The report's zone. [default: this machine's]")]
Week = Annotated[str | None, option("YYYY-Www", "An ISO week.")]
Month = Annotated[str | None, option("YYYY-MM", "A month.")]
From = Annotated[str | None, option("TIME", "An ISO date or time to start at.", "--from")]
To = Annotated[str | None, option("TIME", "One to end just before. [default: now]", "--to")]
OnlyPool = Annotated[str | None, option("NAME", "Only this pool.")]
OnlyGroup = Annotated[str | None, option("NAME", "Only this group and its subgroups.")]
AdminLogsOnly = Annotated[
    bool, typer.Option("--admin-logs-only", help="Believe no log that a user can edit.")
]
Once = Annotated[bool, typer.Option("--once", help="Stop at the current end.")]


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    PARQUET = "parquet"


class ReportFormat(StrEnum):
    HTML = "html"
    CSV = "csv"
    JSON = "json"


class TextFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


HtmlCsvOrJson = Annotated[
    ReportFormat | None,
    typer.Option("--format", case_sensitive=False, help="[default: by --out's ending, else html]"),
]
TextOrJson = Annotated[
    TextFormat, typer.Option("--format", case_sensitive=False, help="The form of the result.")
]
