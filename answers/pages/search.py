"""One search over jobs, users, groups, machines and DAGs."""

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
        exact += [named(kind, name) for name in names.fitting(kind, given, known)]
        partial += [named(kind, name) for name in known if given.lower() in name.lower()]
    if found := exact or partial:
        return {"view": "choices", "kind": "name", "choices": inquiry.paged("choices", found)}
    near = [row for kind in KINDS for row in inquiry.nearest(kind, LIKENESS)]
    raise Instead("missing", kind="name", near=near_jobs(inquiry) or near)
