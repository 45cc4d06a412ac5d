"""The parse command."""

import json
import logging
import sys
from contextlib import closing

from poolwatch.cli.wiring import checked_sources, follower_for, name_schedds, require_logs
from poolwatch.ingest.batch import Batch
from poolwatch.ingest.follow.follower import Options
from poolwatch.ingest.kafka import messages
from poolwatch.parsers.events.dagman import ScriptDetail
from poolwatch.parsers.events.pipeline import PipelineEvent, Unparsed
from poolwatch.service.tally import Tally
from poolwatch.settings.site import Settings

log = logging.getLogger(__name__)


class _Printer:
    def write(self, batch: Batch) -> None:
        for event in batch.events:
            if isinstance(event, Unparsed):
                log.warning("%s, byte %d: %s", event.source, event.source_offset, event.reason)
            elif not isinstance(event, PipelineEvent | ScriptDetail):
                line = messages.encode(event)
                if not line.isascii():
                    # JSON itself escapes only the ASCII control codes.
                    line = json.dumps(json.loads(line), separators=(",", ":")).encode()
                sys.stdout.buffer.write(line + b"\n")


def parse(settings: Settings) -> None:
    sources = name_schedds(checked_sources(settings, live=False), {}, None)
    printer = Tally(_Printer())
    with closing(follower_for(settings, sources, {}, Options())) as follower:
        for batch in follower.to_end():
            printer.write(batch)
    require_logs(follower)
