"""The reasons for which a period's figures may be wrong. Each must be mended or accepted."""

from collections.abc import Collection, Iterable, Iterator
from datetime import timedelta
from fnmatch import fnmatchcase

import duckdb

from poolwatch.answers import doctor
from poolwatch.answers.bills.bill import Bill, Doubt
from poolwatch.answers.bills.ledger import Ledger
from poolwatch.answers.period import Period
from poolwatch.answers.worded_query import WordedQuery
from poolwatch.answers.wording import amount, counted
from poolwatch.parsers.errors import QueryError
from poolwatch.queries.statements import Row, rows

Session = duckdb.DuckDBPyConnection

# No two zones are further apart.
ZONES_APART = timedelta(hours=26)
MONTH = timedelta(days=31)
LONGEST_PERIOD = timedelta(days=366, hours=1)


def require_accepted(doubts: list[Doubt], accepted: Collection[str], refusal: str) -> None:
    """`refusal` says what is not done otherwise."""
    if unknown := set(accepted) - {doubt.name for doubt in doubts}:
        there_are = ", ".join(doubt.name for doubt in doubts) or "none"
        raise QueryError(f"{refusal}: no doubt is named {min(unknown)}; there are: {there_are}")
    if standing := [doubt for doubt in doubts if doubt.name not in accepted]:
        told = " ".join(f"[{each.name}] {each.text} {each.remedy}" for each in standing)
        raise QueryError(
            f"{refusal}, for {counted(len(standing), 'doubt')}. {told} If one is no fault,"
            f" accept it by its name, as in --accept {standing[0].name}"
        )


def of_logs(session: Session, period: Period, *, admin_logs_only: bool) -> Iterator[Doubt]:
    """The session must believe the same logs as the figures do."""
    since, until = period.edges
    edges = {"since": since, "until": until}
    yield from _findings(session, "twin_schedds", edges)
    yield from _findings(session, "mixed_schedds", edges)
    # The wrong zone may have moved the period's events out of it.
    wider = {"since": since - ZONES_APART, "until": until + ZONES_APART}
    counts = "is_in_event_log" if admin_logs_only else "is_in_job_logs"
    yield from _findings(session, "wrong_zone", wider, only_if=counts)
    for row in rows(session, "bills/gaps", **edges):
        yield Doubt(
            name=f"unread_logs:{row['subject']}",
            text=f"Usage may be missing, as the logs have {counted(row['gaps'], 'gap')}."
            f" The first is at {row['first']['source']}: {row['first']['reason']}.",
            remedy="Load the rotated files, or the schedd's history of that time.",
        )
    [state] = rows(session, "bills/state", **edges)
    if given_up := state["given_up"]:
        yield Doubt(
            name="lost_archive",
            text=f"The archive has lost {counted(len(given_up), 'file')} of these days, such as"
            f" {given_up[0]}.",
            remedy="Bring the files back, and run poolwatch archive --resync.",
        )
    if state["is_behind"]:
        yield Doubt(
            name="archive_away",
            text="Some events do not count yet, as they bear on archived ones.",
            remedy="Bring the archive back, and the service catches up.",
        )


def of_names(
    session: Session, table: str, groups: Iterable[str], machines: Collection[str] = ()
) -> Iterator[Doubt]:
    """`groups` and `machines` are those that the settings' [[table]] names."""
    remedy = "Correct its spelling in the settings."
    known = ["<none>", *(row["name"] for row in rows(session, "stories/group_names"))]
    for group in sorted(set(groups)):
        if not any(doctor.is_within(name, group) for name in known):
            text = f"[[{table}]] names the group {group}, which no log knows."
            yield Doubt(name=f"unknown_group:{group}", text=text, remedy=remedy)
    hosts = rows(session, "stories/machine_names") if machines else []
    for pattern in sorted(set(machines)):
        if not any(fnmatchcase(row["name"].lower(), pattern.lower()) for row in hosts):
            text = f"[[{table}]] has machines = {pattern!r}, which fits no whole host name."
            yield Doubt(name=f"unknown_machines:{pattern}", text=text, remedy=remedy)


def of_bill(session: Session, bill: Bill, ledger: Ledger) -> Iterator[Doubt]:
    period, terms = bill.period, bill.terms
    yield from of_logs(session, period, admin_logs_only=terms.admin_logs_only)
    rates = [rate for rate in terms.rates if rate.holds_in(period)]
    groups = [rate.group for rate in rates if rate.group]
    yield from of_names(session, "rates", groups, [r.machines for r in rates if r.machines])
    yield from _of_credits(bill, ledger)
    yield from _of_dates(session, bill, ledger)


def _of_credits(bill: Bill, ledger: Ledger) -> Iterator[Doubt]:
    """Only a run that was still going when its period closed can rightly turn out shorter."""
    for closed in ledger.on_record:
        adjustments = [line for line in bill.lines if line.period == closed.period != bill.period]
        seconds = -sum(line.measure for line in adjustments if line.resource == "core_hour")
        was_open = 3600 * sum(basis.still_running for basis in closed.bases)
        if not closed.voided_at and seconds > was_open + 1:
            yield Doubt(
                name=f"lost_usage:{_slug(closed.period.label)}",
                text=f"{amount(float(seconds) / 3600)} core-hours that were billed for"
                f" {closed.period.label} are no longer in the database, and would be credited.",
                remedy="If the archive or logs have gone, bring them back. If old events were"
                " deleted to save space, set adjust_since.",
            )


def _of_dates(session: Session, bill: Bill, ledger: Ledger) -> Iterator[Doubt]:
    period = bill.period
    check_dates = "Check the year in the dates."
    if (length := timedelta(seconds=period.until - period.since)) > LONGEST_PERIOD:
        text = f"The period is {length.days} days long."
        yield Doubt(name="long_period", text=text, remedy=check_dates)
    first = rows(session, "lookups/first_time")[0]["first"]
    if not bill.lines and (first is None or first - period.until > MONTH.total_seconds()):
        text = "Nothing has been loaded from the period, or from the month after it."
        yield Doubt(name="no_logs", text=text, remedy=f"{check_dates} Or load its logs.")
    for since, until in ledger.between_zones(period):
        if until - since <= ZONES_APART.total_seconds():
            start, end = (period.local(edge).isoformat() for edge in (since, until))
            yield Doubt(
                name=f"hours_left_out:{start}",
                text=f"The time from {start} to {end} would be on no bill, as the zone changes.",
                remedy=f"Keep to one zone, or close it first: --from {start} --to {end} --close.",
            )


def _findings(session: Session, name: str, edges: Row, only_if: str = "") -> Iterator[Doubt]:
    rule = WordedQuery(f"rules/{name}")
    for case in rule.rows(session, edges):
        if not only_if or case[only_if]:
            text, remedy = rule.say("summary", case), rule.say("fix", case)
            yield Doubt(name=f"{name}:{case['subject']}", text=text, remedy=remedy)


def _slug(label: str) -> str:
    """So that the name is one word to a shell."""
    return label.replace(" ", "_")
