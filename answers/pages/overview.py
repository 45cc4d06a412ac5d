"""The first page: the morning's list, each group against its quota, and how far the logs reach."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import groupby, islice
from operator import itemgetter

from poolwatch.answers import doctor, findings
from poolwatch.answers.explain import JOB_ID
from poolwatch.answers.findings import Case
from poolwatch.answers.pages.inquiry import DAY, WEEK, Inquiry, Instead
from poolwatch.answers.pages.jobs import users_jobs
from poolwatch.answers.worded_query import WordedQuery
from poolwatch.queries.statements import Row, prepare

SHOWN_GROUPS = 12
LINKED_JOBS = 20


def overview(inquiry: Inquiry) -> Row:
    question, viewer = inquiry.question, inquiry.question.viewer
    rules = [rule for rule in doctor.rules(inquiry.session) if question.only in (None, rule.name)]
    if not rules:
        raise Instead("missing", kind="rule", near=[])
    is_only_user = not (viewer.is_admin or viewer.leads)
    inquiry.settle_period(WEEK if is_only_user else DAY)
    # Every other rule goes to a second session.
    with inquiry.meanwhile(partial(_cases, rules=rules[::2])) as other_half:
        is_seen = inquiry.sight.finding_filter(inquiry.parameters["since"])
        facts, cases = _cases(inquiry, rules[1::2])
        has_jobs = viewer.login in inquiry.sight.names("user")
        figures = facts | {
            "quotas": list(_quotas(inquiry)),
            "reaches": inquiry.rows("reaches"),
            "latest": inquiry.latest,
            "has_jobs": has_jobs,
            "own": _own_jobs(inquiry) if has_jobs and is_only_user and not question.only else None,
        }
        cases += other_half.result()[1]
    seen = sorted((c for c in cases if is_seen(c.row)), key=lambda case: case.rule.words["rank"])
    figures |= {"total": len(seen), "titles": {rule.name: rule.words["title"] for rule in rules}}
    if question.only:
        page = inquiry.paged("findings", seen)
        shown = [linked(case.worded(inquiry.reader), case) for case in page["rows"]]
        return figures | {"findings": page | {"rows": shown}}
    # What an administrator has seen may still be news to a job's owner.
    acknowledged = doctor.acknowledged(inquiry.session) if viewer.is_admin else {}
    morning = findings.morning_list(seen, acknowledged)
    return figures | {
        "ongoing": _section(inquiry, morning.ongoing),
        "new": _section(inquiry, morning.new),
        "over": _counts(morning.over),
        "acknowledged": morning.acknowledged,
    }


def linked(finding: Row, case: Case, *merged: Case) -> Row:
    """With the jobs and the DAGs that it names, to be linked."""
    row = case.row
    culprits = (row.get("inner") or row).get("culprits") or ()
    nodes = (f"{each['cluster_id']}.0" for each in culprits[:1] if each["cluster_id"])
    held = (job for each in (case, *merged) for job in each.row.get("held_jobs") or ())
    jobs = row["subject"], row.get("job"), *islice(held, LINKED_JOBS), *nodes
    links = [{"kind": "job", "name": j} for j in jobs if j and JOB_ID.fullmatch(j) and "." in j]
    dags = row.get("dag"), row.get("outer_dag"), (row.get("inner") or {}).get("dag")
    links += [{"kind": "dag", "dag": dag} for dag in dags if dag]
    return finding | {"schedd": row.get("job_schedd", row.get("schedd")), "links": links}


def _section(inquiry: Inquiry, items: list[findings.Item]) -> Row:
    shown, rest = findings.foremost(items)
    return {
        "rows": [linked(item.worded(inquiry.reader), *item.cases) for item in shown],
        "more": _counts(Counter(item.cases[0].rule.name for item in rest)),
    }


def _counts(by_rule: Counter[str]) -> list[Row]:
    return [{"rule": rule, "count": count} for rule, count in by_rule.most_common()]


def _cases(inquiry: Inquiry, rules: list[WordedQuery]) -> tuple[Row, list[Case]]:
    session, parameters = inquiry.session, inquiry.parameters
    facts = doctor.prepare_period(session, parameters)
    doctor.prepare_starvation(session, parameters)
    return facts, [
        case for rule in rules for case in doctor.cases(session, rule, parameters, facts)
    ]


def _own_jobs(inquiry: Inquiry) -> Row | None:
    """In the pool where the viewer was last heard of."""
    login = inquiry.question.viewer.login
    places = list(filter(inquiry.is_asked_for, inquiry.rows("user_places", name=login)))
    if not places:
        return None
    pool = max(places, key=itemgetter("last_at"))["pool"]
    inquiry.parameters |= {"name": login, "pool": pool}
    return users_jobs(inquiry) | {"pool": pool}


def _quotas(inquiry: Inquiry) -> Iterator[Row]:
    prepare(inquiry.session, ["report/period_shares"], inquiry.parameters | {"user": None})
    for pool, own in groupby(inquiry.rows("quotas"), itemgetter("pool")):
        groups = list(own)
        yield {"pool": pool, "groups": groups[:SHOWN_GROUPS], "more": len(groups[SHOWN_GROUPS:])}
