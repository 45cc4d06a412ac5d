"""The kinds of log. docs/extending.md says how to add one."""

from typing import NamedTuple

from poolwatch.parsers.census.dumps import JsonDumpParser, LongDumpParser
from poolwatch.parsers.census.parser import CensusParser
from poolwatch.parsers.core.base import Parser
from poolwatch.parsers.core.context import Context
from poolwatch.parsers.core.state import ParserState
from poolwatch.parsers.daemons.access_point import ScheddParser, ShadowParser
from poolwatch.parsers.daemons.machine import StartdParser, StarterParser
from poolwatch.parsers.daemons.master import MasterParser
from poolwatch.parsers.dagman.parser import DagmanParser
from poolwatch.parsers.events.base import LogKind
from poolwatch.parsers.history.parser import (
    HistoryParser,
    JobFileParser,
    JsonParser,
    LongParser,
    XmlParser,
)
from poolwatch.parsers.jobs.parser import JobLogParser
from poolwatch.parsers.negotiator.parser import NegotiatorParser


class Kind(NamedTuple):
    # Its SIGNS say how the log is recognised.
    parser: type[Parser]
    # A daemon writes and rotates it for a whole pool or schedd, so no user's copy is trusted.
    pool_wide: bool = False
    # It tells of all users' jobs but is not rotated. A user's copy is passed over.
    is_export: bool = False
    is_of_one_job: bool = False
    # What a user's copy of a pool-wide log is read as. If None, the copy is refused.
    untrusted_as: LogKind | None = None
    # More is always to come, so a file that vanishes before rotation has ended it leaves a gap.
    endless: bool = False
    # Its first record numbers or dates each file, so the order of rotation needs no local time.
    numbered: bool = False
    # Its events name a schedd.
    has_schedd: bool = True
    # It only explains what other logs tell, so a gap in it casts no doubt on a schedd's jobs.
    only_explains: bool = False
    # Its parser's state depends only on the last few records, so workers can share a large file.
    in_segments: bool = False

    @property
    def is_users(self) -> bool:
        return not (self.pool_wide or self.is_export)

    @property
    def has_jobs(self) -> bool:
        return issubclass(self.parser, JobLogParser | HistoryParser)

    @property
    def names_its_schedd(self) -> bool:
        """An owner can edit a job's GlobalJobId, so a file of a single job is not believed."""
        return self.has_jobs and not (self.is_users or self.is_of_one_job)

    @property
    def has_local_times(self) -> bool:
        return not issubclass(self.parser, HistoryParser | CensusParser)


# A file is of the first kind whose parser recognises it.
# fmt: off
KINDS: dict[LogKind, Kind] = {
    "history": Kind(HistoryParser, pool_wide=True, endless=True, in_segments=True),
    "history_file": Kind(JobFileParser, is_export=True, is_of_one_job=True),
    "history_long": Kind(LongParser, is_export=True, in_segments=True),
    "history_json": Kind(JsonParser, is_export=True),
    "history_xml": Kind(XmlParser, is_export=True),
    "epoch_file": Kind(HistoryParser, is_export=True, is_of_one_job=True),
    "census": Kind(CensusParser, pool_wide=True, numbered=True, has_schedd=False,
                   only_explains=True),
    "ads_long": Kind(LongDumpParser, is_export=True, has_schedd=False, only_explains=True),
    "ads_json": Kind(JsonDumpParser, is_export=True, has_schedd=False, only_explains=True),
    "negotiator_log": Kind(NegotiatorParser, pool_wide=True, has_schedd=False, in_segments=True),
    "match_log": Kind(NegotiatorParser, pool_wide=True, has_schedd=False, in_segments=True),
    "dagman_out": Kind(DagmanParser, in_segments=True),
    "master_log": Kind(MasterParser, pool_wide=True, only_explains=True),
    "sched_log": Kind(ScheddParser, pool_wide=True, only_explains=True),
    "shadow_log": Kind(ShadowParser, pool_wide=True, only_explains=True),
    "start_log": Kind(StartdParser, pool_wide=True, only_explains=True),
    "starter_log": Kind(StarterParser, pool_wide=True, only_explains=True),
    "event_log": Kind(JobLogParser, pool_wide=True, untrusted_as="user_log", endless=True,
                      numbered=True, in_segments=True),
    "nodes_log": Kind(JobLogParser, in_segments=True),
    "user_log": Kind(JobLogParser, in_segments=True),
}
# fmt: on
NO_KNOWN_KIND = (
    "not a NegotiatorLog, MatchLog, job event log, history, dagman.out, dump of ads"
    " or other known log"
)


def make_parser(context: Context, state: ParserState) -> Parser:
    return KINDS[context.origin].parser(context, state)
