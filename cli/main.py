"""The command line. Each command imports its own work, which keeps `--help` quick."""

import gc
import logging
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from poolwatch.cli import DEPLOY, accounts, replaying

from poolwatch.cli.options import (  # isort: skip
    AdminLogsOnly, Config, DagRoots, Db, Format, From, HtmlCsvOrJson, Kafka, Listen, Month, Once,
    OnlyGroup, OnlyPool, Out, Paths, Pool, Prefix, ReportZone, Schedd, State, TextFormat,
    TextOrJson, TimeFormat, To, Week, Year, Zone, option,
)  # fmt: skip
from poolwatch.cli.terminal import start_logging
from poolwatch.parsers.errors import ExplainedError

if TYPE_CHECKING:
    from poolwatch.settings.site import Settings

app = typer.Typer(
    help="Turns HTCondor's logs into SQL tables and Prometheus metrics.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(accounts.app)
app.add_typer(replaying.app)


def _settings(arguments: dict[str, Any]) -> "Settings":
    """A parameter that has the name of a setting overrides it."""
    from poolwatch.settings.site import Settings, load_settings

    flags = {name: value for name, value in arguments.items() if name in Settings.model_fields}
    return load_settings(arguments["config"], flags)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"poolwatch {version('poolwatch')}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option(
            "--version", help="Print the version.", callback=_print_version, is_eager=True
        ),
    ] = False,
) -> None:
    start_logging()
    # Only the settings that `init` writes are for other accounts, such as the service's, to read.
    if context.invoked_subcommand != "init":
        before = os.umask(0o077)
        os.umask(before | 0o007)
        context.call_on_close(lambda: os.umask(before))


@app.command()
def load(
    paths: Paths = None,
    config: Config = None,
    db: Db = None,
    timezone: Zone = None,
    pool: Pool = None,
    schedd: Schedd = None,
    year: Year = None,
    time_format: TimeFormat = None,
    dag_roots: DagRoots = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace what these files gave before.")
    ] = False,
    list_passed_over: Annotated[
        bool, typer.Option("--list-passed-over", help="Name the files that were not read as logs.")
    ] = False,
) -> None:
    """Read logs to their end into the database. Safe to repeat."""
    settings = _settings(locals())
    from poolwatch.cli import loading

    loading.load(settings, replace=replace, list_passed_over=list_passed_over)


@app.command()
def census(
    out: Annotated[
        Path | None, option("FILE", "Add it to this file, for `load`. [default: load it now]")
    ] = None,
    collector: Annotated[
        str | None, option("HOST[:PORT]", "[default: as HTCondor is configured here]")
    ] = None,
    config: Config = None,
    db: Db = None,
    pool: Pool = None,
) -> None:
    """Ask the collector and each schedd for the machines, waiting jobs and priorities."""
    settings = _settings(locals())
    from poolwatch.cli import censuses

    censuses.census(settings, out)


@app.command()
def forget(
    names: Annotated[
        list[str],
        typer.Argument(metavar="LOG...", help="A path or folder as it was read, or a file_id."),
    ],
    config: Config = None,
    db: Db = None,
    yes: Annotated[bool, typer.Option("--yes", help="Delete them, rather than list them.")] = False,
) -> None:
    """Take some logs' rows out of the database. The logs need not exist any more."""
    settings = _settings(locals())
    from poolwatch.cli import forgetting

    forgetting.forget(settings, names, is_confirmed=yes)


@app.command()
def run(
    paths: Paths = None,
    config: Config = None,
    db: Db = None,
    timezone: Zone = None,
    pool: Pool = None,
    schedd: Schedd = None,
    year: Year = None,
    time_format: TimeFormat = None,
    dag_roots: DagRoots = None,
    listen: Listen = None,
) -> None:
    """Follow logs into the database, and serve metrics and SQL."""
    settings = _settings(locals())
    from poolwatch.cli import running

    running.run(settings)


@app.command()
def ship(
    paths: Paths = None,
    config: Config = None,
    kafka: Kafka = None,
    state: State = None,
    topic_prefix: Prefix = None,
    timezone: Zone = None,
    pool: Pool = None,
    schedd: Schedd = None,
    year: Year = None,
    time_format: TimeFormat = None,
    dag_roots: DagRoots = None,
    listen: Annotated[str | None, option("HOST:PORT", "Serves /metrics and /health.")] = None,
    send_script_output: Annotated[
        bool | None,
        typer.Option(
            "--send-script-output",
            help="Also send the end of failed scripts' output, which can hold secrets.",
        ),
    ] = None,
    once: Once = False,
) -> None:
    """Follow logs into Kafka."""
    settings = _settings(locals())
    from poolwatch.cli import shipping

    shipping.ship(settings, once=once)


@app.command()
def consume(
    config: Config = None,
    db: Db = None,
    kafka: Kafka = None,
    topic_prefix: Prefix = None,
    listen: Listen = None,
    once: Once = False,
) -> None:
    """Land Kafka's events in the database, and serve metrics and SQL."""
    settings = _settings(locals())
    from poolwatch.cli import consuming

    consuming.consume(settings, once=once)


@app.command()
def parse(
    paths: Paths = None,
    config: Config = None,
    timezone: Zone = None,
    pool: Pool = None,
    schedd: Schedd = None,
    year: Year = None,
    time_format: TimeFormat = None,
) -> None:
    """Print every event as a line of JSON. Uses no database."""
    settings = _settings(locals())
    from poolwatch.cli import parsing

    parsing.parse(settings)


@app.command()
def sql(
    query: Annotated[
        str | None,
        typer.Argument(
            metavar="[QUERY]",
            help="One SELECT, or a query's name. Without it, lists the views and names.",
        ),
    ] = None,
    param: Annotated[
        list[str] | None, option("NAME=VALUE", "The value of $NAME in the query.")
    ] = None,
    config: Config = None,
    db: Db = None,
    form: Annotated[
        Format | None,
        typer.Option(
            "--format", case_sensitive=False, help="[default: by --out's ending, else table]"
        ),
    ] = None,
    out: Out = None,
    timezone: Annotated[
        str | None, option("ZONE", "Print times in this zone. [default: UTC]")
    ] = None,
) -> None:
    """Query the database, whether or not a service holds it."""
    settings = _settings(locals())
    from poolwatch.cli import dictionary, reading

    if query is None:
        print(dictionary.listing(), end="")
        return
    request = reading.sql_request(settings, query, param or [])
    reading.sql(settings, request, form, out, settings.timezone if timezone else None)


@app.command()
def report(
    config: Config = None,
    db: Db = None,
    week: Week = None,
    month: Month = None,
    start: From = None,
    end: To = None,
    timezone: ReportZone = None,
    pool: OnlyPool = None,
    group: OnlyGroup = None,
    user: Annotated[str | None, option("NAME", "Only this user, and what to change.")] = None,
    admin_logs_only: AdminLogsOnly = False,
    form: HtmlCsvOrJson = None,
    out: Out = None,
) -> None:
    """Write the accounting report, by default of the last complete week."""
    settings = _settings(locals())
    from poolwatch.cli import reporting

    period = reporting.period_of(settings, week, month, start, end)
    figures = reporting.figures(settings, period, pool, group, admin_logs_only, user)
    reporting.write(settings, figures, form, out)


@app.command()
def weekly(
    config: Config = None,
    db: Db = None,
    week: Week = None,
    timezone: ReportZone = None,
    pool: OnlyPool = None,
    group: Annotated[str | None, option("NAME", "Only this group's report.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Write the files, but only print the commands.")
    ] = False,
) -> None:
    """Write last week's report for the pool and each group, and hand them to report_command."""
    settings = _settings(locals())
    from poolwatch.cli import reporting, weekly_reports

    period = reporting.period_of(settings, week, None, None, None)
    weekly_reports.send(settings, period, pool, group, dry_run=dry_run)


@app.command()
def doctor(
    config: Config = None,
    db: Db = None,
    week: Week = None,
    month: Month = None,
    start: From = None,
    end: To = None,
    timezone: Annotated[
        str | None, option("ZONE", "The zone of the period, and of the times that are printed.")
    ] = None,
    pool: OnlyPool = None,
    group: Annotated[str | None, option("NAME", "Only findings about this group.")] = None,
    user: Annotated[str | None, option("NAME", "Only findings about this user.")] = None,
    form: TextOrJson = TextFormat.TEXT,
    everything: Annotated[
        bool, typer.Option("--all", help="Show every finding, with its evidence.")
    ] = False,
    fail_on_findings: Annotated[
        bool, typer.Option("--fail-on-findings", help="Exit with 3 if any is unacknowledged.")
    ] = False,
    acknowledge: Annotated[list[str] | None, option("ID", "Hide it until it changes.")] = None,
    unacknowledge: Annotated[list[str] | None, option("ID", "Show it again.")] = None,
) -> None:
    """Say what is wrong and why, by default in the last seven days that have data."""
    settings = _settings(locals())
    from poolwatch.answers.requests import DoctorRequest
    from poolwatch.cli import diagnosing, reporting

    period = (
        reporting.period_of(settings, week, month, start, end)
        if week or month or start or end
        else None
    )
    request = DoctorRequest(period=period, pool=pool, group=group, user=user)
    if acknowledge or unacknowledge:
        diagnosing.acknowledge(settings, request, acknowledge or [], unacknowledge or [])
    elif diagnosing.doctor(settings, request, form, everything=everything) and fail_on_findings:
        raise typer.Exit(3)


@app.command()
def explain(
    kind: Annotated[
        Literal["job", "user", "group", "machine", "dag", "pool"],
        typer.Argument(help="What NAME is.", case_sensitive=False),
    ],
    name: Annotated[
        str | None,
        typer.Argument(metavar="NAME", help="A job id or cluster, login, group, host or DAG file."),
    ] = None,
    config: Config = None,
    db: Db = None,
    pool: OnlyPool = None,
    schedd: Annotated[str | None, option("NAME", "Only this schedd.")] = None,
    week: Week = None,
    month: Month = None,
    start: From = None,
    end: To = None,
    timezone: Annotated[
        str | None, option("ZONE", "The zone of the period, and of the times that are printed.")
    ] = None,
    form: TextOrJson = TextFormat.TEXT,
    for_user: Annotated[
        bool, typer.Option("--for-user", help="Word it for a user, not an administrator.")
    ] = False,
) -> None:
    """Tell one thing's story, across all the logs; or what limited the pool."""
    settings = _settings(locals())
    from poolwatch.answers.requests import ExplainRequest
    from poolwatch.cli import diagnosing, reporting

    if not name and kind != "pool":
        raise typer.BadParameter(f"which {kind}?", param_hint="NAME")
    since = start or (end and "1970-01-02")
    period = (
        reporting.period_of(settings, week, month, since, end) if week or month or since else None
    )
    request = ExplainRequest(
        what=kind, name=name or "", pool=(kind == "pool" and name) or pool, schedd=schedd,
        period=period, for_user=for_user,
    )  # fmt: skip
    diagnosing.explain(settings, request, form)


@app.command()
def web(
    config: Config = None,
    db: Db = None,
    web_listen: Annotated[
        str | None, option("HOST:PORT", "Serves the pages. [default: 127.0.0.1:9820]", "--listen")
    ] = None,
    timezone: Annotated[
        str | None,
        option("ZONE", "The zone of the pages' times. [default: this machine's]"),
    ] = None,
) -> None:
    """Serve read-only pages on what is wrong, and on each job, user, group, machine and DAG."""
    settings = _settings(locals())
    from poolwatch.cli import serving_pages

    serving_pages.serve(settings)


@app.command()
def metrics(
    config: Config = None,
    db: Db = None,
    at: Annotated[str | None, option("TIME", "An ISO time in the past. [default: now]")] = None,
    timezone: Annotated[str | None, option("ZONE", "The zone of a TIME without an offset.")] = None,
    pool: OnlyPool = None,
) -> None:
    """Print what /metrics shows of the pool."""
    settings = _settings(locals())
    from poolwatch.cli import reading

    reading.metrics(settings, at, pool)


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The copy to write.")],
    config: Config = None,
    db: Db = None,
) -> None:
    """Write a consistent copy of the database, which DuckDB 2.0 or later can open."""
    settings = _settings(locals())
    from poolwatch.cli import reading

    reading.backup(settings, file)


@app.command()
def archive(
    before: Annotated[
        str | None, option("DATE", "An ISO date or time. [default: by archive_after_days]")
    ] = None,
    config: Config = None,
    db: Db = None,
    timezone: Annotated[
        str | None, option("ZONE", "DATE's zone. [default: this machine's]")
    ] = None,
    resync: Annotated[
        bool,
        typer.Option("--resync", help="Forget missing archive files, and take in unknown ones."),
    ] = False,
) -> None:
    """Move old events to Parquet files, where reports and queries still find them."""
    settings = _settings(locals())
    from poolwatch.cli import archiving

    archiving.archive(settings, before, resync=resync)


@app.command()
def init(
    out: Out = None,
    force: Annotated[bool, typer.Option("--force", help="Replace FILE, if it exists.")] = False,
    db: Annotated[Path | None, option("FILE", "The database to name.")] = None,
    kafka: Kafka = None,
    state: State = None,
    timezone: Zone = None,
    pool: Pool = None,
    schedd: Schedd = None,
    dag_roots: DagRoots = None,
) -> None:
    """Write a configuration for this host, from what condor_config_val says."""
    flags = locals()
    from poolwatch.cli import configuring

    configuring.init(flags, out, force=force)


@app.command()
def deploy_dir() -> None:
    """Print the folder with the files for systemd, HTCondor, Prometheus and Grafana."""
    print(DEPLOY)


def main() -> None:
    # Batches hold many events and no cycles, and looking for cycles among them is slow.
    gc.set_threshold(200_000)
    try:
        app(prog_name="poolwatch")
    except BrokenPipeError:
        # The reader has seen enough. Python would complain again as it flushes on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (ExplainedError, OSError) as error:
        is_about_file = isinstance(error, OSError) and error.filename
        message = f"{error.filename}: {error.strerror}" if is_about_file else error  # type: ignore[union-attr]
        logging.getLogger("poolwatch").error("%s", message)
        sys.exit(1)
