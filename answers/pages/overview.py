"""The first page: what is wrong, each group against its quota, and how far the logs reach."""

from collections.abc import Iterator
from functools import partial

from poolwatch.answers import doctor
from poolwatch.answers.explain import JOB_ID
from poolwatch.answers.pages.inquiry import DAY, Inquiry, Instead
from poolwatch.answers.worded_query import WordedQuery
from poolwatch.queries.statements import Row, rows

SHOWN_PER_RULE = 3


def overview(inquiry: Inquiry) -> Row:
    question = inquiry.question
    rules = [rule for rule in doctor.rules(inquiry.session) if question.only in (None, rule.name)]
    if not rules:
        raise Instead("missing", kind="rule", near=[])
    inquiry.settle_period(DAY)
    # Every other rule goes to a second session.
    with inquiry.meanwhile(partial(_cases, rules=rules[::2])) as other_half:
        figures = {
            "quotas": list(_quotas(inquiry)),
            "reaches": inquiry.rows("reaches"),
            "latest": inquiry.latest,
            "has_jobs": question.viewer.login in inquiry.sight.names("user"),
        }
        is_seen = inquiry.sight.finding_filter(inquiry.parameters["since"])
        cases = _cases(inquiry, rules[1::2])
        cases |= other_half.result()
    seen = ((rule, list(filter(is_seen, cases[rule]))) for rule in rules)
    return figures | {"rules": [_findings(inquiry, rule, own) for rule, own in seen if own]}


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


def _cases(inquiry: Inquiry, rules: list[WordedQuery]) -> dict[WordedQuery, list[Row]]:
    doctor.prepare_period(inquiry.session, inquiry.parameters)
    return {rule: doctor.cases(inquiry.session, rule, inquiry.parameters) for rule in rules}


def _findings(inquiry: Inquiry, rule: WordedQuery, cases: list[Row]) -> Row:
    page = inquiry.paged("findings", cases)
    shown = page["rows"] if inquiry.question.only else cases[:SHOWN_PER_RULE]
    return page | {
        "rule": rule.name,
        "title": rule.words["title"],
        "rows": [finding(rule, case) for case in shown],
    }


def _quotas(inquiry: Inquiry) -> Iterator[Row]:
    """Each pool's last cycle in the period, as /metrics would have shown it."""
    since, until = (inquiry.parameters[edge].timestamp() for edge in ("since", "until"))
    for pool in (row["pool"] for row in inquiry.pools if inquiry.is_asked_for(row)):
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
