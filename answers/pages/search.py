"""One search over jobs, users, groups, machines, DAGs, nodes, pools and schedds."""

from poolwatch.answers import names
from poolwatch.answers.pages.inquiry import Inquiry, Instead, named
from poolwatch.answers.pages.jobs import near_jobs, places_of
from poolwatch.queries.statements import Row

KINDS = "user", "group", "machine", "dag"
# Below this, a name of another kind is no near match but noise.
LIKENESS = 0.6


def search(inquiry: Inquiry) -> Row:
    """The things of that name, or else those whose names hold it."""
    given = inquiry.question.name
    exact, partial = places_of(inquiry), list[Row]()
    for kind in KINDS:
        known = inquiry.sight.names(kind)
        fitting = (names.fitting(kind, form, known) for form in _forms(kind, given))
        exact += [named(kind, name) for name in next(filter(None, fitting), [])]
        partial += [named(kind, name) for name in known if given.lower() in name.lower()]
    exact = _pools(inquiry, given) + exact or inquiry.rows("node_jobs", name=given)
    if found := exact or partial:
        return {"view": "choices", "kind": "name", "choices": inquiry.paged("choices", found)}
    near = [row for kind in KINDS for row in inquiry.nearest(kind, LIKENESS)]
    raise Instead("missing", kind="name", near=near_jobs(inquiry) or near)


def _forms(kind: str, given: str) -> list[str]:
    """Pages also print slots, submitters and "(no group)"."""
    other = {
        "machine": given.rpartition("@")[2],
        "user": given.partition("@")[0].rpartition(".")[2],
        "group": "<none>" if given.lower().strip("()") == "no group" else given,
    }
    return [given, other.get(kind, given)]


def _pools(inquiry: Inquiry, given: str) -> list[Row]:
    """Those of that name, or with a schedd of that name."""
    places = [*inquiry.pools, *inquiry.rows("reaches")]
    own = (
        row
        for row in places
        if given.lower() in (row["pool"].lower(), str(row.get("schedd")).lower())
    )
    return [named("pool", pool) for pool in sorted({row["pool"] for row in own})]
