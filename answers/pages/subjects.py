"""The pages of a user, a group, a machine and the pool."""

from poolwatch.answers import doctor, limits
from poolwatch.answers.pages.inquiry import DAY, WEEK, Inquiry, Instead
from poolwatch.answers.pages.jobs import users_jobs
from poolwatch.answers.pages.overview import linked
from poolwatch.answers.worded_query import WordedQuery
from poolwatch.queries.statements import Row

CHART_STEPS = 240


def user(inquiry: Inquiry) -> Row:
    subject = inquiry.find("user")
    inquiry.settle_period(WEEK, subject["last_at"])
    is_whole = inquiry.sight.sees_all_of(subject["name"], inquiry.parameters["since"])
    found = subject | users_jobs(inquiry) | {"is_whole": is_whole}
    return found if is_whole else found | {"story": None}


def group(inquiry: Inquiry) -> Row:
    subject = inquiry.find("group")
    name, others = subject["name"], inquiry.sight.names("group")
    inquiry.settle_period(DAY, subject["last_at"])
    relatives = [other for other in others if _parent(other) == name or _parent(name) == other]
    with inquiry.meanwhile(_shares) as shares:
        story = inquiry.told("group")
        return subject | {"story": story, "relatives": relatives} | shares.result()


def _parent(group: str) -> str:
    return group.rpartition(".")[0]


def _shares(inquiry: Inquiry) -> Row:
    """What a group had and wanted, when it starved, and who had the cores instead."""
    facts = doctor.prepare_period(inquiry.session, inquiry.parameters)
    doctor.prepare_starvation(inquiry.session, inquiry.parameters)
    inquiry.prepare("episodes", "group_runs")
    episodes, rule = inquiry.rows("episode_list"), WordedQuery("rules/starved_group")
    cases = doctor.cases(inquiry.session, rule, inquiry.parameters, facts) if episodes else []
    own = [case for case in cases if case.row["acct_group"] == inquiry.parameters["name"]]
    return {
        "finding": linked(own[0].worded(inquiry.reader), own[0]) if own else None,
        "levels": inquiry.rows("group_levels", steps=CHART_STEPS),
        "bands": episodes,
        "episodes": inquiry.paged("episodes", episodes),
        "holders": inquiry.paged("holders", inquiry.rows("holders")),
        "users": inquiry.paged_rows("users", "group_users"),
    }


def machine(inquiry: Inquiry) -> Row:
    subject = inquiry.find("machine")
    inquiry.settle_period(WEEK, subject["last_at"])
    inquiry.prepare("machine_runs")
    is_whole, stories = inquiry.sight.sees_group(None), inquiry.stories("machine")
    return subject | {
        "story": stories[0].told if is_whole and stories else None,
        # Whoever ran a job there may know that much.
        "is_at_fault": bool(stories and stories[0].facts["fault"]),
        "is_whole": is_whole,
        "ads": inquiry.paged("ads", inquiry.rows("machine_ads") if is_whole else []),
        "tally": inquiry.rows("run_tally"),
        "runs": inquiry.paged_rows("runs", "run_list"),
    }


def pool(inquiry: Inquiry) -> Row:
    if not inquiry.sight.sees_group(None):
        raise Instead("missing", kind="page", near=[])
    inquiry.settle_period(WEEK)
    found = limits.of_period(inquiry.session, inquiry.parameters, inquiry.reader)
    return {"limits": [each | {"command": None} for each in found]}
