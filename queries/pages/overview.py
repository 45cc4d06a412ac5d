"""The first page: what is wrong, each group against its quota, and how far the logs reach."""

from collections.abc import Iterator

from poolwatch.queries import doctor
from poolwatch.queries.explain import JOB_ID
from poolwatch.queries.pages.inquiry import DAY, Inquiry, Instead
from poolwatch.queries.statements import Row, prepare, rows
from poolwatch.queries.worded_query import WordedQuery

SHOWN_PER_RULE = 3


def overview(inquiry: Inquiry) -> Row:
    reaches = inquiry.rows("reaches")
    inquiry.settle_period(DAY)
    return {
        "rules": list(_findings_by_rule(inquiry)),
        "quotas": list(_quotas(inquiry, {row["pool"] for row in reaches})),
        "reaches": reaches,
        "latest": inquiry.latest,
        "has_jobs": any(
            row["name"] == inquiry.question.viewer.login for row in inquiry.sight.places("user")
        ),
    }


def finding(rule: WordedQuery, case: Row) -> Row:
    """With the jobs and the DAG that it names, to be linked."""
    links = [
        {"kind": "job", "name": name}
        for name in (case["subject"], case.get("job"))
        if name and JOB_ID.fullmatch(name) and "." in name
    ]
    if dag := case.get("dag"):
        links.append({"kind": "dag", "dag": dag})
    schedd = case.get("job_schedd", case.get("schedd"))
    return doctor.worded(rule, case) | {"schedd": schedd, "links": links}


def _findings_by_rule(inquiry: Inquiry) -> Iterator[Row]:
    session, only, parameters = inquiry.session, inquiry.question.only, inquiry.parameters
    rules = [rule for rule in doctor.rules(session) if only in (None, rule.name)]
    if not rules:
        raise Instead("missing", kind="rule", near=[])
    prepare(session, doctor.PERIOD_TABLES, parameters)
    is_seen = inquiry.sight.finding_filter(parameters["since"])
    for rule in rules:
        if cases := list(filter(is_seen, doctor.cases(session, rule, parameters))):
            page = inquiry.paged("findings", cases)
            shown = page["rows"] if only else cases[:SHOWN_PER_RULE]
            yield page | {
                "rule": rule.name,
                "title": rule.words["title"],
                "rows": [finding(rule, case) for case in shown],
            }


def _quotas(inquiry: Inquiry, pools: set[str]) -> Iterator[Row]:
    """Each pool's last cycle in the period, as /metrics would have shown it."""
    since, until = (inquiry.parameters[edge].timestamp() for edge in ("since", "until"))
    for pool in sorted(pools):
        cycle = rows(inquiry.session, "metrics/latest_cycle", pool=pool, since=since, until=until)
        groups = [
            row
            for row in cycle
            if row["acct_group"] and inquiry.sight.sees_group(row["acct_group"])
        ]
        if groups:
            groups.sort(
                key=lambda row: (row["acct_group"] == "<none>", row["acct_group"].split("."))
            )
            yield {"pool": pool, "cores": cycle[0]["pool_cores"], "groups": groups}
