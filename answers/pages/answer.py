"""Answers a page's question. Nothing leaves here without passing the viewer's Sight."""

from collections.abc import Callable
from functools import partial

from poolwatch.answers.pages import dags, jobs, lists, overview, report, search, subjects
from poolwatch.answers.pages.inquiry import Inquiry, Instead, Sessions
from poolwatch.answers.pages.question import Question, Topic
from poolwatch.queries.statements import Row

_FIGURES: dict[Topic, Callable[[Inquiry], Row]] = {
    "overview": overview.overview,
    "search": search.search,
    "job": jobs.job,
    "user": subjects.user,
    "group": subjects.group,
    "machine": subjects.machine,
    "dags": dags.dags,
    "dag": dags.dag,
    "report": report.report,
    "pool": subjects.pool,
    "requests": lists.requests,
    "groups": partial(lists.usage, kind="group"),
    "users": partial(lists.usage, kind="user"),
    "machines": partial(lists.usage, kind="machine"),
}


def answer(sessions: Sessions, question: Question) -> Row:
    """Its `view` names the template that shows it."""
    with sessions() as session:
        return _answer(Inquiry(sessions, session, question))


def _answer(inquiry: Inquiry) -> Row:
    question, pools = inquiry.question, inquiry.pools
    try:
        if question.pool and question.pool not in {row["pool"] for row in pools}:
            raise Instead("missing", kind="pool", near=[])
        figures = {"view": question.topic} | _FIGURES[question.topic](inquiry)
    except Instead as other:
        figures = other.answer
    period = inquiry.period and inquiry.period.model_dump(include={"since", "until"})
    return inquiry.sight.shown(figures | {"pools": pools, "period": period})
