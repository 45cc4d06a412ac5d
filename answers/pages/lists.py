"""The lists of groups, users and machines, and of the requests that should change."""

from poolwatch.answers import doctor
from poolwatch.answers.pages.inquiry import WEEK, Inquiry
from poolwatch.queries.statements import Row

_NO_USAGE: Row = {"core_hours": 0, "runs": 0, "failures": 0}


def usage(inquiry: Inquiry, kind: str) -> Row:
    """Every name that the viewer may look up, with those that used the most first."""
    inquiry.settle_period(WEEK)
    facts = doctor.prepare_period(inquiry.session, inquiry.parameters)
    used = {row["name"]: row for row in inquiry.rows("usage_by", kind=kind)}
    found: list[Row] = [
        _NO_USAGE | {"name": n} | used.get(n, {}) for n in inquiry.sight.names(kind)
    ]
    found.sort(key=lambda row: -row["core_hours"])
    return facts | {"view": "list", "kind": kind, "names": inquiry.paged("names", found)}


def requests(inquiry: Inquiry) -> Row:
    inquiry.settle_period(WEEK)
    facts = doctor.prepare_period(inquiry.session, inquiry.parameters)
    return facts | {"kinds": inquiry.paged_rows("kinds", "request_list")}
