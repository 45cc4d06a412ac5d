"""The accounting report, of the pool or of one group."""

from zoneinfo import ZoneInfo

from poolwatch.queries.pages.inquiry import WEEK, Inquiry, Instead
from poolwatch.queries.period import Period
from poolwatch.queries.report.figures import Reports
from poolwatch.queries.statements import Row, rows


def report(inquiry: Inquiry) -> Row:
    """Without a period it is of the last complete week that has data, if there is one."""
    question, sight, now = inquiry.question, inquiry.sight, inquiry.parameters["now"]
    groups = sight.names("group")
    if question.name:
        group = inquiry.find("group")["name"]
    elif sight.sees_group(None):
        group = None
    elif groups:
        group = groups[0]
    else:
        raise Instead("forbidden")
    found = rows(inquiry.session, "report/weeks", zone=question.zone, pool=question.pool)
    weeks, zone = [row["week"] for row in found], ZoneInfo(question.zone)
    period = question.period or Period.last_week(now, zone)
    if weeks and not question.period and period.label not in weeks:
        period = Period.last_week(min(inquiry.latest, now) + WEEK, zone)
    [figures] = Reports(inquiry.session, period, question.pool, [group]).figures(now)
    return {
        "report": figures | {"admin_logs_only": False},
        "groups": inquiry.paged("groups", figures["groups"]),
        "users": inquiry.paged("users", figures["users"]),
        "weeks": weeks,
        "other_groups": groups,
    }
