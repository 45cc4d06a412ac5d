"""Keeps our files from other accounts. They tell what every user has run."""

import os
import stat
from contextlib import suppress
from pathlib import Path


def close_to_others(path: Path) -> bool:
    """Returns whether it had been open."""
    mode = stat.S_IMODE(path.stat().st_mode)
    if mode & stat.S_IRWXO:
        path.chmod(mode & ~stat.S_IRWXO)
    return bool(mode & stat.S_IRWXO)


def take_over_access(new: Path, old: os.stat_result) -> None:
    """Give a file the owner and mode of the one that it replaces, and let in nobody further.

    Others get only what the umask has given the new file as well.
    """
    mode = stat.S_IMODE(old.st_mode) & (0o770 | new.stat().st_mode)
    for owner, group in (-1, old.st_gid), (old.st_uid, -1):
        with suppress(PermissionError):
            os.chown(new, owner, group)
    new.chmod(mode if new.stat().st_gid == old.st_gid else mode & ~stat.S_IRWXG)
