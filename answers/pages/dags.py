"""The list of DAGs, and the page of one."""

from poolwatch.answers.pages.inquiry import WEEK, Inquiry, Instead
from poolwatch.queries.statements import Row


def dags(inquiry: Inquiry) -> Row:
    inquiry.settle_period(WEEK)
    inquiry.prepare("listed_dags")
    return {"tally": inquiry.rows("dag_tally"), "dags": inquiry.paged_rows("dags", "dag_list")}


def dag(inquiry: Inquiry) -> Row:
    subject = inquiry.find("dag")
    inquiry.parameters |= {"since": subject["first_at"], "until": subject["until"]}
    inquiry.prepare("dag_runs")
    runs, only = inquiry.rows("dag_run_list"), inquiry.question.only
    run = next((run for run in runs if only in (None, str(run["number"]), run["run_id"])), None)
    if only and not run:
        raise Instead("missing", kind="run", near=[subject])
    stories = inquiry.stories("dag", run["run_id"] if run else None)
    inner = stories[0].facts["inner"] if stories else None
    is_seen = inner and inquiry.sight.sees_dag(inner["dag"], inner)
    return subject | {
        "story": stories[0].told if stories else None,
        "inner": {"kind": "dag", "dag": inner["dag"]} if inner and is_seen else None,
        "run": run,
        "runs": inquiry.paged("runs", runs),
        "nodes": inquiry.paged(
            "nodes", inquiry.rows("dag_nodes", run=run["number"]) if run else []
        ),
        "scripts": inquiry.paged_rows("scripts", "failed_scripts"),
    }
