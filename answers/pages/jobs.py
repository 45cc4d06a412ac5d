"""The page of a job or a cluster, and the list of jobs that a user's page has too."""

from poolwatch.answers.explain import JOB_ID, Story
from poolwatch.answers.pages.inquiry import Inquiry, Instead
from poolwatch.queries.statements import Row


def job(inquiry: Inquiry) -> Row:
    place = _place(inquiry)
    inquiry.prepare("job_state")
    cluster, proc = inquiry.parameters["cluster"], place["proc_id"]
    name = str(cluster) if proc is None else f"{cluster}.{proc}"
    inquiry.parameters |= {"name": name, "proc": proc}
    inquiry.parameters |= {key: place[key] for key in ("pool", "schedd")}
    if proc is None:
        told = inquiry.told("job")
        story = told if place["is_wholly_seen"] else None
        return place | {"view": "cluster", "name": name, "story": story} | job_list(inquiry)
    # An id can be used again, by someone else. A job that only the negotiator names has no row.
    jobs = {row["job_id"]: row for row in inquiry.rows("job")}
    lives = [
        _life(inquiry, story, jobs.get(story.facts["job_id"]))
        for story in reversed(inquiry.stories("job"))
        if story.facts["job_id"] in jobs or place["is_wholly_seen"]
    ]
    return place | {"name": name, "lives": lives}


def users_jobs(inquiry: Inquiry) -> Row:
    """Of the user whose `name` is among the parameters."""
    inquiry.parameters["owner"] = inquiry.parameters["name"]
    inquiry.prepare("job_state")
    return {"story": inquiry.told("user")} | job_list(inquiry)


def job_list(inquiry: Inquiry) -> Row:
    """The story of their cluster or user must have been told, which finds their waits."""
    inquiry.prepare("listed_jobs")
    return {"tally": inquiry.rows("job_tally"), "jobs": inquiry.paged_rows("jobs", "job_list")}


def places_of(inquiry: Inquiry) -> list[Row]:
    """The schedds at which the viewer sees a job or cluster of that id."""
    if not (number := JOB_ID.fullmatch(inquiry.question.name)):
        return []
    inquiry.parameters |= {"cluster": int(number[1]), "proc": number[2] and int(number[2])}
    return inquiry.rows("job_places")


def near_jobs(inquiry: Inquiry) -> list[Row]:
    return inquiry.rows("near_jobs") if inquiry.parameters["cluster"] is not None else []


def _place(inquiry: Inquiry) -> Row:
    places = places_of(inquiry)
    chosen = list(filter(inquiry.is_asked_for, places))
    if len(chosen) > 1:
        raise Instead("choices", kind="job", choices=inquiry.paged("choices", chosen))
    if not chosen:
        raise Instead("missing", kind="job", near=places or near_jobs(inquiry))
    return chosen[0] | {"places": places}


def _life(inquiry: Inquiry, story: Story, job: Row | None) -> Row:
    stretches = inquiry.rows("life", job_id=story.facts["job_id"])
    # The DAG that the job runs, or else the one of which it is a node.
    dag = story.facts["dag"]
    if not dag and job and job["dag_node"]:
        dag = inquiry.rows("dag_of_node", **job)[0]["dag"]
    return {
        "story": story.told,
        "job": job,
        "dag": dag if dag and inquiry.sight.sees_dag(dag, story.facts) else None,
        "bar": stretches,
        "stretches": inquiry.paged("stretches", stretches),
    }
