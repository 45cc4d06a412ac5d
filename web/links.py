"""Turns the names in an answer into links."""

from collections.abc import Iterable, Mapping
from typing import Any

from markupsafe import Markup

from poolwatch.answers.pages.mentions import Mentions
from poolwatch.reports.escaping import escaped
from poolwatch.reports.words import group_name
from poolwatch.web import addresses

Row = Mapping[str, Any]

_LINK = Markup('<a href="{}">{}</a>')


class Links:
    """A `place` is any row with a pool, and perhaps a schedd. It says which of a name is meant."""

    def __init__(self, answer: Row) -> None:
        self._openable = {(row["kind"], row["name"]) for row in answer.get("links", ())}
        self._kinds = {row["name"]: row["kind"] for row in answer.get("links", ())}
        self._mentions = Mentions(self._kinds)
        self._schedds = {row["pool"]: row["schedds"] for row in answer.get("pools", ())}

    def address(self, kind: str, name: str, place: Row, **more: Any) -> str:
        """It names the pool and the schedd only where there are several."""
        pool = place.get("pool")
        if len(self._schedds) > 1:
            more["pool"] = pool
        if kind in ("job", "dag") and self._schedds.get(pool, 0) > 1:
            more["schedd"] = place.get("schedd")
        return addresses.of(kind, name, **more)

    def to(
        self, kind: str, name: str | None, place: Row, text: str | None = None, **more: Any
    ) -> Markup:
        """Just the name, if its page is not for this viewer."""
        words = escaped(text or (group_name(name) if kind == "group" else name or "(unknown)"))
        if name and (kind in ("job", "dag") or (kind, name) in self._openable):
            return _LINK.format(self.address(kind, name, place, **more), words)
        return Markup.escape(words)

    def within(
        self, text: str, place: Row, more: Iterable[Row] = (), own: str = "", *, short: bool = False
    ) -> Markup:
        """Running text. `more` are the jobs and DAGs in it, and `own` is the page's subject.

        With `short`, a DAG's link shows only the name of its file.
        """
        extra = {row.get("dag") or row["name"]: row["kind"] for row in more}
        kinds = self._kinds | extra
        pieces, done = list[str](), 0
        for found in (Mentions(kinds) if extra else self._mentions).within(text):
            name, start = found[0], found.start()
            # A user's name in a path is that of a folder.
            if name != own and not text.endswith("/", 0, start):
                words = name.rpartition("/")[2] if short and kinds[name] == "dag" else name
                pieces += escaped(text[done:start]), self.to(kinds[name], name, place, words)
                done = found.end()
        return Markup().join([*pieces, escaped(text[done:])])
