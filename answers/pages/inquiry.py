"""The steps that most pages share: finding the subject, settling the period, and paging lists."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from typing import Any, TypeVar

import duckdb

from poolwatch.answers import names
from poolwatch.answers.explain import Kind, NoStory, Story, stories
from poolwatch.answers.pages.question import Question
from poolwatch.answers.pages.sight import Sight
from poolwatch.answers.period import Period
from poolwatch.answers.wording import Reader
from poolwatch.queries.statements import Row, prepare, rows

DAY = 86_400
WEEK = 7 * DAY
PAGE_ROWS = 25

Sessions = Callable[[], AbstractContextManager[duckdb.DuckDBPyConnection]]
T = TypeVar("T")


class Instead(Exception):
    """Another answer takes the place of the page: its subject is unknown, or there are several."""

    def __init__(self, view: str, **figures: Any) -> None:
        self.answer = {"view": view, **figures}


class Inquiry:
    def __init__(
        self, sessions: Sessions, session: duckdb.DuckDBPyConnection, question: Question
    ) -> None:
        self._sessions, self.session, self.question = sessions, session, question
        self.sight = Sight(session, question.viewer)
        self.reader = Reader(question.viewer.is_admin, is_on_page=True)
        self.period: Period | None = None
        # What the page's queries are given. It grows as the subject and the period become known.
        self.parameters: Row = dict.fromkeys(("owner", "cluster", "proc", "since", "until")) | {
            "is_current": True,
            "pool": question.pool,
            "schedd": question.schedd,
            "only": question.only,
            "now": time.time(),
        }

    def rows(self, query: str, **more: Any) -> list[Row]:
        return rows(self.session, f"pages/sql/{query}", **self.parameters | more)

    def prepare(self, *queries: str) -> None:
        prepare(self.session, [f"pages/sql/{query}" for query in queries], self.parameters)

    @contextmanager
    def meanwhile(self, work: Callable[["Inquiry"], T]) -> Iterator[Future[T]]:
        """In a second session. Most of a page's time goes on planning, which takes one core."""
        parameters, period = dict(self.parameters), self.period

        def in_own_session() -> T:
            with self._sessions() as session:
                other = Inquiry(self._sessions, session, self.question)
                other.parameters, other.period = parameters, period
                return work(other)

        with ThreadPoolExecutor(1) as thread:
            yield thread.submit(in_own_session)

    @cached_property
    def pools(self) -> list[Row]:
        return self.rows("pools")

    @property
    def latest(self) -> float:
        """The last time that has data, in the page's pool if it has one."""
        own = (row["last_at"] for row in self.pools if row["pool"] == self.parameters["pool"])
        return float(min((self._latest_of_all, *own)))

    @cached_property
    def _latest_of_all(self) -> float:
        now = self.parameters["now"]
        return float(rows(self.session, "lookups/latest_time", now=now)[0]["latest"] or now)

    def find(self, kind: Kind) -> Row:
        """The subject's name and place, and all its `places`. It is where it was last heard of."""
        fitting = names.fitting(kind, self.question.name, self.sight.names(kind))
        places = self._places(kind, fitting)
        chosen = list(filter(self.is_asked_for, places))
        if not chosen:
            raise Instead("missing", kind=kind, near=places[:PAGE_ROWS] or self.nearest(kind))
        if len({row["name"] for row in chosen}) > 1:
            raise Instead("choices", kind=kind, choices=self.paged("choices", chosen))
        ends = {row["pool"]: row["last_at"] for row in self.pools}
        place = max(chosen, key=lambda row: min(row["last_at"], ends.get(row["pool"], 0)))
        self.parameters |= {key: place.get(key) for key in ("name", "pool", "schedd")}
        return place | {"places": [row for row in places if row["name"] == place["name"]]}

    def _places(self, kind: Kind, fitting: list[str]) -> list[Row]:
        if kind == "dag":
            wanted = set(fitting)
            return [row for row in self.sight.dags if row["name"] in wanted]
        return [
            named(kind, name) | place
            for name in sorted(fitting)[:PAGE_ROWS]
            for place in self.rows(f"{kind}_places", name=name)
        ]

    def is_asked_for(self, place: Row) -> bool:
        pool, schedd = self.question.pool, self.question.schedd
        return pool in (None, place["pool"]) and schedd in (None, place.get("schedd", schedd))

    def nearest(self, kind: str, likeness: float = 0) -> list[Row]:
        known = self.sight.names(kind)
        return [
            named(kind, name)
            for short in names.nearest(kind, self.question.name, known, likeness)
            for name in names.fitting(kind, short, known)[:3]
        ]

    def settle_period(self, usual_seconds: int, last_at: float | None = None) -> Period:
        """The period that was asked for, or else one that ends with the subject's last data."""
        last_at, seconds = min(last_at or self.latest, self.latest), self.question.seconds
        period = self.question.period or Period.ending(
            last_at, self.question.zone, seconds or usual_seconds
        )
        start, end = period.edges
        self.parameters |= {"before": start, "since": start, "until": end}
        self.parameters["is_current"] = period.until > self.latest
        self.period = period
        return period

    def stories(self, kind: Kind, run: str | None = None) -> list[Story]:
        name, pool, schedd = (self.parameters[key] for key in ("name", "pool", "schedd"))
        try:
            return stories(self.session, kind, name, pool, schedd, self.period, self.reader, run)
        except NoStory:
            return []

    def told(self, kind: Kind) -> Row | None:
        """The story of a subject that has at most one."""
        return next((story.told for story in self.stories(kind)), None)

    def paged(self, name: str, everything: Sequence[object]) -> Row:
        skip = self._skip(name)
        return _page(name, everything[skip : skip + PAGE_ROWS], skip, len(everything))

    def paged_rows(self, name: str, query: str) -> Row:
        """For a query that takes $skip and $most, and gives the `total` in each row."""
        skip = self._skip(name)
        found = self.rows(query, skip=skip, most=PAGE_ROWS)
        return _page(name, found, skip, found[0]["total"] if found else 0)

    def _skip(self, name: str) -> int:
        return PAGE_ROWS * (self.question.pages.get(name, 1) - 1)


def named(kind: str, name: str) -> Row:
    return {"kind": kind, "dag" if kind == "dag" else "name": name}


def _page(name: str, shown: Sequence[object], skip: int, total: int) -> Row:
    return {
        "kind": name,
        "rows": shown,
        "skip": skip,
        "total": total,
        "page": skip // PAGE_ROWS + 1,
    }
