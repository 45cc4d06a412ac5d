"""Who sees what. Every page is answered through one Sight, which works in two steps.

1. Rows. A page reads only the jobs, runs, groups and DAGs that pass the macro `is_seen`. A story or
   a finding tells of many jobs at once, so it is shown only to a viewer who sees them all.
2. Words. One's own job can still name another person, such as the user whom it preempted. So each
   text of the answer loses the names that the viewer may not see.
"""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cached_property, partial
from typing import Any

import duckdb

from poolwatch.answers import doctor
from poolwatch.answers.findings import owners_of
from poolwatch.answers.pages.mentions import Mentions
from poolwatch.answers.pages.question import Viewer
from poolwatch.queries.statements import Row, prepare, rows

STAND_INS = {"user": "[another user]", "group": "[another group]"}
# These fields hold our own keywords, or the address of a row that the viewer sees.
_VERBATIM = frozenset(
    {
        "view", "kind", "state", "status", "cause", "starvation_cause", "stopped_by", "rule",
        "family", "origin", "script", "timezone", "pool", "schedd", "machine", "dag",
        "severity", "resource", "limited_by", "run_id", "id",
    }
)  # fmt: skip
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:+Z-]+")


class Sight:
    def __init__(self, session: duckdb.DuckDBPyConnection, viewer: Viewer) -> None:
        self._session, self._viewer = session, viewer
        self._also_named = {"<none>", viewer.login or "", *viewer.leads}
        prepare(session, ("pages/sql/viewer", "pages/sql/is_seen"), viewer.model_dump())

    def names(self, kind: str) -> list[str]:
        """The users, groups, machines or DAGs that the viewer may look up."""
        known = self.dags if kind == "dag" else self._names
        return sorted({row["name"] for row in known if row["kind"] == kind and row["is_seen"]})

    @cached_property
    def dags(self) -> list[Row]:
        """Those that the viewer sees, a row for each schedd."""
        return rows(self._session, "pages/sql/dag_names", dag=None)

    def sees_dag(self, dag: str, place: Row) -> bool:
        return any(
            (row["pool"], row["schedd"]) == (place["pool"], place["schedd"])
            for row in rows(self._session, "pages/sql/dag_names", dag=dag)
        )

    def sees_group(self, group: str | None) -> bool:
        """None stands for the whole pool."""
        leads = self._viewer.leads
        return self._viewer.is_admin or any(doctor.is_within(group, led) for led in leads)

    def _wholly_seen_users(self, since: datetime) -> set[str]:
        """Those of whose jobs since then the viewer sees every one."""
        own = {self._viewer.login} if self._viewer.login else set()
        if not self._viewer.leads:
            return own
        return own | {
            row["owner"] for row in rows(self._session, "pages/sql/wholly_seen", since=since)
        }

    def sees_all_of(self, user: str, since: datetime) -> bool:
        return self._viewer.is_admin or user in self._wholly_seen_users(since)

    def finding_filter(self, since: datetime) -> Callable[[Row], bool]:
        """Tells of a rule's row whether the viewer sees everybody whom it is about."""
        if self._viewer.is_admin:
            return lambda _: True
        users = self._wholly_seen_users(since)

        def is_seen(case: Row) -> bool:
            # A copied log belongs to whoever copied it, so its jobs' owners say more.
            owners = owners_of(case | {"file_owner": None}) or owners_of(case)
            # The `acct_group` of a misfiled submitter is only a guess at what was meant.
            group = case.get("charged_group", case.get("acct_group"))
            if seen := users.issuperset(owners) if owners else self.sees_group(group):
                self._also_named.add(case.get("meant_group") or "")
            return seen

        return is_seen

    def shown(self, answer: Row) -> Row:
        """The answer without others' names, and with `links`: those in it that can be opened."""
        text = "\n".join(_texts(answer)).lower()
        present = [row for row in self._names if row["name"].lower() in text]
        links = [{"kind": row["kind"], "name": row["name"]} for row in present if row["is_seen"]]
        named = self._also_named | {row["name"] for row in present if row["may_be_named"]}
        # An empty stand-in keeps the name. HTCondor ignores the case of groups, so this does too.
        stand_ins = {row["name"].lower(): STAND_INS.get(row["kind"], "") for row in present}
        stand_ins |= dict.fromkeys(map(str.lower, named), "")
        if any(stand_ins.values()):
            mentions = Mentions(stand_ins, re.IGNORECASE)
            answer = _rewritten(answer, partial(_without_names, mentions, stand_ins))
        return answer | {"links": links}

    @cached_property
    def _names(self) -> list[Row]:
        return rows(self._session, "pages/sql/names")


def _without_names(mentions: Mentions, stand_ins: dict[str, str], text: str) -> str:
    for found in reversed(list(mentions.within(text))):
        if stand_in := stand_ins.get(found[0].lower(), STAND_INS["user"]):
            text = text[: found.start()] + stand_in + text[found.end() :]
    return text


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _rewritten(value: Any, rewrite: Callable[[str], str]) -> Any:
    match value:
        case str() if not _ISO_TIME.fullmatch(value):
            return rewrite(value)
        case list() | tuple():
            return [_rewritten(item, rewrite) for item in value]
        case dict():
            kept = {key for key in _VERBATIM if isinstance(value.get(key), str)}
            return value | {key: _rewritten(value[key], rewrite) for key in value.keys() - kept}
    return value
