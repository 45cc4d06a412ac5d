"""How a worker reads a part of a log."""

from collections.abc import Sequence

from poolwatch.ingest.batch import Batch
from poolwatch.ingest.bulk.columns import ColumnParser
from poolwatch.ingest.bulk.job_columns import JobLogColumns
from poolwatch.ingest.bulk.negotiator_columns import NegotiatorColumns
from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.log_file import LogFile
from poolwatch.ingest.follow.open_files import Annotate
from poolwatch.ingest.follow.positions import Position
from poolwatch.ingest.follow.reader import Reader
from poolwatch.ingest.store.arrow import Tables, to_tables
from poolwatch.parsers.core.base import Parser
from poolwatch.parsers.core.context import Context
from poolwatch.parsers.core.state import ParserState
from poolwatch.parsers.events import family_of
from poolwatch.parsers.kinds import KINDS

_BY_COLUMNS: tuple[type[ColumnParser], ...] = JobLogColumns, NegotiatorColumns


def column_parser(tables: Tables, context: Context, state: ParserState) -> Parser:
    plain = KINDS[context.origin].parser
    for by_columns in _BY_COLUMNS:
        if issubclass(by_columns, plain):
            parser = by_columns(context, state)
            parser.tables = tables
            return parser
    return plain(context, state)


def read(
    file: LogFile, position: Position, source: Source, annotators: Sequence[Annotate], up_to: int
) -> Batch:
    """Moves the position on."""
    batch = Batch()
    reader = Reader(
        file, position, source.site, live=False,
        new_parser=lambda context, state: column_parser(batch.tables, context, state),
    )  # fmt: skip
    batch.events, batch.log_bytes, _ = reader.next_batch(up_to=up_to)
    for annotate in annotators:
        batch.events += annotate(batch.events, reader, source)
    return batch


def packed(batch: Batch) -> Batch:
    """Tables pass between processes far quicker than events. Damage stays, to be counted."""
    damage = [event for event in batch.events if family_of(type(event)) == "pipeline"]
    others = (event for event in batch.events if family_of(type(event)) != "pipeline")
    return Batch(damage, batch.checkpoints, batch.tables + to_tables(others), batch.log_bytes)
