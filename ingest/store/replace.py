"""Forgets what was read from some files, so that they can be read afresh."""

import os
from collections.abc import Callable, Sequence

from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.log_file import LogFile
from poolwatch.ingest.follow.positions import Positions
from poolwatch.ingest.store.writer import Store, StoredFile


def forget(
    store: Store, sources: Sequence[Source], is_ours: Callable[[os.stat_result], bool]
) -> set[str]:
    """Returns the files' paths. Rows stay whose file has rotated away and cannot be read again."""
    saved = Positions(store.checkpoints())
    files: set[StoredFile] = set()
    positions: set[str] = set()
    paths: set[str] = set()
    for source in sources:
        for path in source.files(lambda *_: None):
            try:
                if is_ours(os.stat(path)):
                    continue
                with LogFile(path) as file:
                    identity = source.identify(file)
            except OSError:
                continue  # The load that follows reports it.
            if identity is None:
                continue
            paths.add(path)
            alike = saved.with_file_id(identity.file_id)
            own = [p for p in alike if p.path == path or p.inode == file.opened.st_ino]
            # A copy that was loaded under a pool or schedd of its own is left alone.
            others = {(p.pool, p.schedd) for p in alike if os.path.exists(p.path)} if own else set()
            others -= {(p.pool, p.schedd) for p in own}
            if others:
                files |= {StoredFile(identity.file_id, p.pool, p.schedd) for p in own}
                files.add(StoredFile(identity.file_id, source.site.pool, source.site.schedd))
            else:
                files.add(StoredFile(identity.file_id))
            positions |= {p.key for p in alike if (p.pool, p.schedd) not in others}
    store.forget(files, positions)
    return paths
