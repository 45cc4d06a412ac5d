"""The commands that pass usage on to others' accounts: bill and export."""

from pathlib import Path
from typing import Annotated

import typer

from poolwatch.cli.options import (  # isort: skip
    AdminLogsOnly, Config, Db, From, HtmlCsvOrJson, Month, OnlyGroup, OnlyPool, Out, To, Week,
    option,
)  # fmt: skip

app = typer.Typer()
export = typer.Typer(help="Write usage for APEL, or the views as Parquet.", no_args_is_help=True)
app.add_typer(export, name="export")

UsersLogs = Annotated[
    bool | None, typer.Option("--users-logs", help="Also believe the logs that users can edit.")
]
Accept = Annotated[list[str] | None, option("NAME", "Go on in spite of the doubt of this name.")]


@app.command()
def bill(
    config: Config = None,
    db: Db = None,
    week: Week = None,
    month: Month = None,
    start: From = None,
    end: To = None,
    timezone: Annotated[
        str | None,
        option("ZONE", "The zone of the period and the rates. [default: this machine's]"),
    ] = None,
    pool: OnlyPool = None,
    group: OnlyGroup = None,
    users_logs: UsersLogs = None,
    close: Annotated[
        bool, typer.Option("--close", help="Store the bill, unless it is in doubt.")
    ] = False,
    accept: Accept = None,
    reopen: Annotated[
        bool, typer.Option("--reopen", help="Make the bill that was closed last void.")
    ] = False,
    number: Annotated[int | None, option("N", "Print this stored bill, even a void one.")] = None,
    form: HtmlCsvOrJson = None,
    out: Out = None,
) -> None:
    """Write a statement for each group, by default of the last complete month."""
    from poolwatch.cli import billing
    from poolwatch.settings.site import load_settings

    settings = load_settings(
        config, {"db": db, "timezone": timezone, "bill_users_logs": users_logs}
    )
    period = billing.period_of(settings, week, month, start, end, closes=close)
    request = billing.request_for(
        settings, period, pool, group, number, accept or [], closes=close, reopens=reopen
    )
    billing.bill(settings, request, form, out)


@export.command()
def apel(
    config: Config = None,
    db: Db = None,
    month: Annotated[str | None, option("YYYY-MM", "A month in UTC. [default: the last]")] = None,
    site: Annotated[str | None, option("NAME", "The site's name in GOCDB.")] = None,
    pool: OnlyPool = None,
    users_logs: UsersLogs = None,
    accept: Accept = None,
    out: Out = None,
) -> None:
    """Print an APEL summary message of the jobs that ended in a month."""
    from poolwatch.cli import apel_export
    from poolwatch.settings.site import load_settings

    settings = load_settings(config, {"db": db, "apel_site": site, "bill_users_logs": users_logs})
    apel_export.export(settings, month, pool, accept or [], out)


@export.command()
def parquet(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where the export lies.")],
    config: Config = None,
    db: Db = None,
    admin_logs_only: AdminLogsOnly = False,
) -> None:
    """Write jobs, runs, waits and group_cycles by day. Only days that changed are written."""
    from poolwatch.cli import parquet_export
    from poolwatch.settings.site import load_settings

    parquet_export.export(load_settings(config, {"db": db}), folder, admin_logs_only)
