"""The queries in named/, which run by name. A file's first line is its question."""

import re
from pathlib import Path
from typing import NamedTuple

_FOLDER = Path(__file__).parent / "named"
DEFAULT_LIMIT = 20


class NamedQuery(NamedTuple):
    question: str
    text: str

    @property
    def defaults(self) -> dict[str, str | int | None]:
        names = dict.fromkeys(re.findall(r"\$(\w+)", self.text))
        return {name: DEFAULT_LIMIT if name == "limit" else None for name in names}


def named_queries() -> dict[str, NamedQuery]:
    texts = {path.stem: path.read_text(encoding="utf-8") for path in sorted(_FOLDER.glob("*.sql"))}
    return {
        name: NamedQuery(text.partition("\n")[0].lstrip("- "), text) for name, text in texts.items()
    }
