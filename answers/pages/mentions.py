"""Finds known names in running text, in order to hide them or to link them."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from poolwatch.answers.holds import ADVICE
from poolwatch.answers.waiting import STOPS, WAITS
from poolwatch.answers.worded_query import WordedQuery, worded_queries
from poolwatch.answers.wording import CAUSES
from poolwatch.queries.statements import ROOT


class Mentions:
    """Of whole names, the longest first. A dot parts words, as in `group.user@domain`."""

    def __init__(self, names: Iterable[str], flags: int = 0) -> None:
        choices = "|".join(map(re.escape, sorted(filter(None, names), key=len, reverse=True)))
        self._pattern = re.compile(rf"(?<![\w-])(?:{choices or '(?!)'})(?![\w-])", flags)

    def within(self, text: str) -> Iterator[re.Match[str]]:
        """A group may be named `other`. Such a word is a name only in a path or an address."""
        for found in self._pattern.finditer(text):
            is_plain = found[0].isdecimal() or found[0].lower() in _own_words()
            around = (
                text[: found.start()].rpartition(" ")[2] + text[found.end() :].partition(" ")[0]
            )
            if not is_plain or "/" in around or "@" in around:
                yield found


@cache
def _own_words() -> frozenset[str]:
    """Those that verdicts and findings are made of."""
    stories = (WordedQuery(f"stories/{file.stem}") for file in ROOT.glob("stories/*.toml"))
    templates = (
        re.sub(r"\{%.*?%\}", " ", query.words.get(part, ""))
        for query in (*worded_queries("rules"), *stories)
        for part in ("title", "verdict", "summary", "merged", "fix", "fix_for_user")
    )
    waits = (field for wait in WAITS.values() for field in wait if isinstance(field, str))
    phrases = *waits, *STOPS.values(), *CAUSES.values(), *(each["step"] for each in ADVICE)
    return frozenset(re.findall(r"\w+", " ".join((*templates, *phrases)).lower()))
