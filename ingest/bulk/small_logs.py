"""Lets a worker read many small job logs whole, for users who keep a log for each job."""

from contextlib import suppress

from pydantic import ValidationError

from poolwatch.ingest.batch import Batch
from poolwatch.ingest.bulk.drafting import drafting_reader
from poolwatch.ingest.bulk.drafts import Drafts
from poolwatch.ingest.bulk.tables import drafts_to_tables
from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.log_file import LogFile
from poolwatch.ingest.follow.positions import as_saved, new_position
from poolwatch.ingest.follow.tracker import SmallLogs
from poolwatch.parsers.jobs.parser import JobLogParser
from poolwatch.parsers.kinds import KINDS, Kind

_RECORD_ENDS = (b"\n...\n", b"\n}\n", b"\n</c>\n")


def read_small_logs(files: list[tuple[str, Source]]) -> SmallLogs:
    """Archives, unreadable files and logs that end in mid-record are left to the follower."""
    with suppress(ValidationError):
        return _read_all(files, Drafts())
    return _read_all(files, None)


def _read_all(files: list[tuple[str, Source]], drafts: Drafts | None) -> SmallLogs:
    read = SmallLogs(Batch(), {})
    for path, source in files:
        with suppress(OSError), LogFile(path, source.guard) as file:
            _read(file, source, drafts, read)
    read.batch.tables = drafts_to_tables(drafts) if drafts else []
    return read


def _read(file: LogFile, source: Source, drafts: Drafts | None, read: SmallLogs) -> None:
    identity = source.identify(file)
    if identity is None:
        read.other_files[file.path] = file.opened
    elif _is_users_job_log(KINDS[identity.origin]) and file.tail().endswith(_RECORD_ENDS):
        position = new_position(file, identity, source)
        reader = drafting_reader(file, position, source.site, drafts)
        parsed = reader.next_batch(up_to=file.opened.st_size + 1)
        # A file that grew meanwhile gets no position. Its drafts land, and later count as repeats.
        if position.caught_up_at and not position.tentative:
            read.batch.extend(Batch(parsed.events, log_bytes=parsed.consumed))
            read.batch.checkpoints[position.key] = as_saved(position)


def _is_users_job_log(kind: Kind) -> bool:
    return kind.parser is JobLogParser and not kind.pool_wide
