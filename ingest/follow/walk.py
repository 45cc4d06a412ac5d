"""Finds files under folders that users control.

The standard `glob` and `os.walk` recurse, follow links in circles, or hide what they cannot list.
"""

import os
import re
import stat
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from poolwatch.ingest.follow.log_file import check_link

OnError = Callable[[str, OSError], None]


def has_wildcard(pattern: str) -> bool:
    return re.search(r"[*?[]", pattern) is not None


def fixed_part(pattern: str) -> str:
    """The folder before a glob's first wildcard."""
    while has_wildcard(pattern):
        pattern = os.path.dirname(pattern)
    return pattern


def walk(top: str, on_error: OnError, pattern: str = "") -> Iterator[str]:
    """The files below `top` that match the pattern, or lie in a folder that does."""
    parts = [part for part in pattern.split(os.sep) if part]
    pending = [(top, 0)]
    while pending:
        path, depth = pending.pop()
        try:
            if depth >= len(parts) or parts[depth] == "**":
                if depth < len(parts) - 1:
                    pending.append((path, depth + 1))
                for entry in _entries(path):
                    if entry.is_dir(follow_symlinks=False):
                        pending.append((entry.path, depth))
                    elif depth >= len(parts) - 1:
                        yield entry.path
                continue
            for match in _matches(path, parts[depth]):
                if _is_folder(match, on_error):
                    pending.append((match, depth + 1))
                elif depth == len(parts) - 1:
                    yield match
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            on_error(path, error)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return list(entries)


def _matches(folder: str, part: str) -> list[str]:
    if not has_wildcard(part):
        os.lstat(path := os.path.join(folder, part))
        return [path]
    # As in a shell, a wildcard matches no hidden name.
    shown = (entry for entry in _entries(folder) if entry.name[0] != "." or part[0] == ".")
    return [entry.path for entry in shown if fnmatchcase(entry.name, part)]


def _is_folder(path: str, on_error: OnError) -> bool:
    try:
        target = os.stat(path)
        if stat.S_ISDIR(target.st_mode):
            check_link(path, target)
            return True
    except FileNotFoundError:
        pass
    except OSError as error:
        on_error(path, error)
    return False
