"""Chooses a drafting parser for the kinds of log that have one."""

from functools import partial

from poolwatch.ingest.bulk.drafts import DraftingParser, Drafts
from poolwatch.ingest.bulk.job_drafts import DraftingJobLogParser
from poolwatch.ingest.bulk.negotiator_drafts import DraftingNegotiatorParser
from poolwatch.ingest.follow.log_file import LogFile
from poolwatch.ingest.follow.positions import Position
from poolwatch.ingest.follow.reader import Reader
from poolwatch.parsers.core.base import Parser
from poolwatch.parsers.core.context import Context, Site
from poolwatch.parsers.core.state import ParserState
from poolwatch.parsers.kinds import KINDS

# History has no drafting parser: its requests are often expressions, which fail validation.
_DRAFTING: tuple[type[DraftingParser], ...] = DraftingJobLogParser, DraftingNegotiatorParser


def drafting_parser(drafts: Drafts | None, context: Context, state: ParserState) -> Parser:
    plain = KINDS[context.origin].parser
    for drafting in _DRAFTING:
        if drafts and issubclass(drafting, plain):
            parser = drafting(context, state)
            parser.drafts = drafts
            return parser
    return plain(context, state)


def drafting_reader(file: LogFile, position: Position, site: Site, drafts: Drafts | None) -> Reader:
    return Reader(file, position, site, live=False, new_parser=partial(drafting_parser, drafts))
