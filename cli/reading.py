"""The commands that read the database: sql, metrics and backup."""

import sys
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from poolwatch.answers.period import instant
from poolwatch.answers.requests import BackupRequest, MetricsRequest, Parameter, SqlRequest
from poolwatch.cli.outputs import is_device, narrow, replacing
from poolwatch.cli.targets import check_for_backup, check_for_result, is_database
from poolwatch.cli.wiring import zone_of
from poolwatch.database.backup import lost_by_replacing
from poolwatch.database.client import ask, ask_for_table
from poolwatch.parsers.errors import ExplainedError
from poolwatch.queries.named_queries import named_queries
from poolwatch.reports import tables
from poolwatch.reports.escaping import escaped
from poolwatch.settings.site import Settings

_FORMATS = {"table": tables.as_table, "csv": tables.as_csv, "json": tables.as_json}


def sql(
    settings: Settings,
    request: SqlRequest,
    form: str | None,
    out: Path | None,
    shown_in: ZoneInfo | None,
) -> None:
    ending = out.suffix.lower()[1:] if out else ""
    form = form or (ending if ending in (*_FORMATS, "parquet") else "table")
    if form == "parquet" and not out and sys.stdout.isatty():
        raise ExplainedError("Parquet is binary: give --out FILE, or redirect the output")
    check_for_result(settings, out)
    table = ask_for_table(settings.db, request)
    with replacing(out) if out else nullcontext(sys.stdout.buffer) as stream:
        if form == "parquet":
            import pyarrow.parquet

            pyarrow.parquet.write_table(table, stream)
            return
        try:
            stream.writelines(text.encode() for text in _FORMATS[form](table, shown_in or UTC))
        except OverflowError:
            raise ExplainedError(
                "the result has a date beyond the year 9999; cast it to text"
            ) from None


def sql_request(settings: Settings, query: str, assignments: list[str]) -> SqlRequest:
    """`query` is SQL or the name of a query, and each assignment is NAME=VALUE."""
    given = dict(assignment.partition("=")[::2] for assignment in assignments)
    named, parameters = named_queries(), dict[str, Parameter](given)
    variables, is_about_bills = settings.for_views, query == "billed_runs"
    if query in named:
        query, defaults = named[query].text, named[query].defaults
        if unknown := set(given) - set(defaults):
            raise ExplainedError(
                f"no parameter {min(unknown)}; this query has {', '.join(defaults)}"
            )
        for edge in {"since", "until"} & set(given):
            parameters[edge] = datetime.fromtimestamp(instant(given[edge], zone_of(settings)), UTC)
        parameters = defaults | parameters
    elif query.isidentifier():
        raise ExplainedError(f"no query is named {query}; there are {', '.join(named)}")
    if is_about_bills:
        from poolwatch.cli.pricing import tracing_variables

        variables |= tracing_variables(settings, given.get("since"), given.get("until"))
    return SqlRequest(query=query, parameters=parameters, variables=variables)


def metrics(settings: Settings, at: str | None, only_pool: str | None) -> None:
    when = instant(at, zone_of(settings)) if at else None
    request = MetricsRequest(at=when, pool=only_pool, variables=settings.for_views)
    page = b"".join(ask(settings.db, request))
    if sys.stdout.isatty():
        page = "\n".join(map(escaped, page.decode().split("\n"))).encode()
    sys.stdout.buffer.write(page)


def backup(settings: Settings, target: Path) -> None:
    check_for_backup(settings, target)
    if is_device(target) or not target.parent.is_dir():
        raise ExplainedError(f"{target}: give the name of a regular file, in a folder that exists")
    with replacing(target) as stream:
        scratch = Path(stream.name).parent / "copy"
        stream.writelines(ask(settings.db, BackupRequest(), scratch))
        stream.flush()
        narrow(stream, settings.db)
        if is_database(target) and (lost := lost_by_replacing(target, Path(stream.name))):
            raise ExplainedError(
                f"{target} is a database, and replacing it would lose {lost};"
                " give another name, or remove it first"
            )
    print(f"Wrote {target} ({target.stat().st_size / 1e6:,.1f} MB).")
