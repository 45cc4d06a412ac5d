"""The pages of a user, a group and a machine."""

from poolwatch.queries import doctor
from poolwatch.queries.pages.inquiry import DAY, WEEK, Inquiry
from poolwatch.queries.pages.jobs import job_list
from poolwatch.queries.pages.overview import finding
from poolwatch.queries.statements import Row
from poolwatch.queries.worded_query import WordedQuery

CHART_STEPS = 240


def user(inquiry: Inquiry) -> Row:
    subject = inquiry.find("user")
    inquiry.settle_period(WEEK, subject["last_at"])
    inquiry.parameters["owner"] = subject["name"]
    inquiry.prepare("job_state")
    told = inquiry.told("user")
    is_whole = inquiry.sight.sees_all_of(subject["name"], inquiry.parameters["since"])
    return subject | {"story": told if is_whole else None, "is_whole": is_whole} | job_list(inquiry)


def group(inquiry: Inquiry) -> Row:
    subject = inquiry.find("group")
    name, pool = subject["name"], subject["pool"]
    inquiry.settle_period(DAY, subject["last_at"])
    inquiry.prepare("episodes")
    episodes = inquiry.rows("episode_list")
    rule = WordedQuery("rules/starved_group")
    cases = doctor.cases(inquiry.session, rule, inquiry.parameters) if episodes else []
    return subject | {
        "story": inquiry.told("group"),
        "finding": next(
            (finding(rule, case) for case in cases if case["acct_group"] == name), None
        ),
        "levels": inquiry.rows("group_levels", steps=CHART_STEPS),
        "bands": episodes,
        "episodes": inquiry.paged("episodes", episodes),
        "holders": inquiry.paged("holders", inquiry.rows("holders")),
        "users": inquiry.paged_rows("users", "group_users"),
        "relatives": sorted(
            row["name"]
            for row in inquiry.sight.places("group")
            if row["pool"] == pool
            and (row["name"].rpartition(".")[0] == name or name.rpartition(".")[0] == row["name"])
        ),
    }


def machine(inquiry: Inquiry) -> Row:
    subject = inquiry.find("machine")
    inquiry.settle_period(WEEK, subject["last_at"])
    inquiry.prepare("machine_runs")
    is_whole = inquiry.sight.sees_group(None)
    return subject | {
        "story": inquiry.told("machine") if is_whole else None,
        "is_whole": is_whole,
        "tally": inquiry.rows("run_tally"),
        "runs": inquiry.paged_rows("runs", "run_list"),
    }
