"""Lets a worker read many of users' small logs whole: a log for each job, or their DAGs'."""

from collections.abc import Sequence
from contextlib import suppress

from poolwatch.ingest.batch import Batch
from poolwatch.ingest.bulk.reading import packed, read
from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.log_file import LogFile
from poolwatch.ingest.follow.open_files import Annotate
from poolwatch.ingest.follow.positions import as_saved, new_position
from poolwatch.ingest.follow.rotation import Member
from poolwatch.ingest.follow.sites import Sites
from poolwatch.ingest.follow.tracker import SmallLogs
from poolwatch.parsers.kinds import KINDS


def read_small_logs(
    annotators: Sequence[Annotate], sites: Sites, files: list[tuple[str, Source]]
) -> SmallLogs:
    """Archives, unreadable files and logs that end in mid-record are left to the follower."""
    batch, other_files = Batch(), {}
    for path, source in files:
        with suppress(OSError), LogFile(path, source.guard) as file:
            if not (identity := source.identify(file)):
                other_files[path] = file.opened
            elif KINDS[identity.origin].is_users and not file.is_archive:
                site = sites.site_for(Member(file, identity), source)
                position = new_position(file, identity, source, site)
                whole = read(file, position, source, annotators, file.opened.st_size + 1)
                if position.caught_up_at and not position.tentative:
                    batch.extend(whole)
                    batch.checkpoints[position.key] = as_saved(position)
    return SmallLogs(packed(batch), other_files)
