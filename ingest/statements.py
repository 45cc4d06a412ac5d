"""Reads SQL files, which lie in a folder `sql` beside the modules that run them."""

from collections.abc import Callable
from functools import cache
from pathlib import Path


def statements_beside(module_file: str) -> Callable[[str], str]:
    """Gives a function from a file's name, without `.sql`, to its text."""
    folder = Path(module_file).parent / "sql"
    return cache(lambda name: (folder / f"{name}.sql").read_text(encoding="utf-8"))
