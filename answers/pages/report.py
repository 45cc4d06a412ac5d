"""The accounting report, of the pool, a group or the viewer."""

from zoneinfo import ZoneInfo

from poolwatch.answers.pages.inquiry import WEEK, Inquiry, Instead
from poolwatch.answers.period import Period
from poolwatch.answers.report import Reports
from poolwatch.queries.statements import Row, rows


def report(inquiry: Inquiry) -> Row:
    """Without a period it is of the last complete week that has data, if there is one."""
    question, now = inquiry.question, inquiry.parameters["now"]
    group, user = _whose(inquiry)
    found = rows(inquiry.session, "report/weeks", zone=question.zone, pool=question.pool)
    weeks, zone = [row["week"] for row in found], ZoneInfo(question.zone)
    period = question.period or Period.last_week(now, zone)
    if question.seconds:
        recent = Period.ending(inquiry.latest, question.zone, question.seconds)
        period = Period.between(str(int(recent.since)), str(int(recent.until)), now, zone)
    elif weeks and not question.period and period.label not in weeks:
        period = Period.last_week(min(inquiry.latest, now) + WEEK, zone)
    [figures] = Reports(inquiry.session, period, question.pool, [group], user).figures(now)
    if "error" in figures:
        raise Instead("missing", kind="group", near=[])
    return {
        "report": figures | {"admin_logs_only": False},
        "groups": inquiry.paged("groups", figures["groups"]),
        "users": inquiry.paged("users", figures["users"]),
        "weeks": weeks,
        "has_own": question.viewer.login in inquiry.sight.names("user"),
        "other_groups": inquiry.sight.names("group"),
    }


def _whose(inquiry: Inquiry) -> tuple[str | None, str | None]:
    """The group that was asked for, or else the widest report that the viewer may see."""
    sight, login = inquiry.sight, inquiry.question.viewer.login
    if user := inquiry.question.user:
        if user not in sight.names("user") or not (user == login or sight.sees_group(None)):
            raise Instead("missing", kind="report", near=[])
        return None, user
    if inquiry.question.name:
        return inquiry.find("group")["name"], None
    if sight.sees_group(None):
        return None, None
    if groups := sight.names("group"):
        return groups[0], None
    if login in sight.names("user"):
        return None, login
    raise Instead("missing", kind="no_jobs", near=[])
