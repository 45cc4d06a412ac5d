"""Adds to a failed script what only the files beside its DAG can tell: its command and output."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.log_file import Guard, LogFile, printable, user_name
from poolwatch.parsers.core.context import dag_of
from poolwatch.parsers.dagman import dag_files
from poolwatch.parsers.events import Event
from poolwatch.parsers.events.dagman import ScriptDetail, ScriptEnded
from poolwatch.parsers.ids import event_id

# Of a longer file, only the end is read.
MAX_FILE_BYTES = 8 * 1024 * 1024
MAX_TEXT = 2000
# A debug record is written as the script ends, which DAGMan may notice a poll later.
MAX_DELAY_SECONDS = 60


class ScriptDetails:
    def __init__(self, dag_roots: Sequence[Path], *, with_output: bool) -> None:
        self._roots, self._with_output = tuple(root.resolve() for root in dag_roots), with_output

    def __call__(self, events: list[Event], log: LogFile, source: Source) -> list[Event]:
        failures = [
            e for e in events if type(e) is ScriptEnded and e.exit_code != 0 and not e.skipped_node
        ]
        if not failures:
            return []
        # A user wrote the DAG's files, so only that user's own files are opened.
        uid = log.opened.st_uid
        guard = source.guard or Guard(user_name(uid), uid, (*self._roots, source.folder.resolve()))

        def read(path: str) -> str:
            with suppress(OSError, ValueError), LogFile(path, guard) as file:
                start = max(0, file.opened.st_size - MAX_FILE_BYTES)
                return file.read(start, MAX_FILE_BYTES).decode("utf-8-sig", errors="replace")
            return ""

        scripts = dag_files.DagScripts(dag_of(log.path), read)
        outputs = lru_cache(4)(lambda path: dag_files.outputs(read(path)))
        details: list[Event] = []
        for failure in failures:
            if script := scripts.find(failure.node, failure.script):
                records = outputs(script.debug_file) if script.debug_file else {}
                details.append(
                    self._detail(failure, script, records.get((failure.node, failure.script), []))
                )
        return details

    def _detail(
        self, failure: ScriptEnded, script: dag_files.Script, records: list[dag_files.Output]
    ) -> ScriptDetail:
        ended = failure.time.timestamp()
        near = [record for record in records if -2 <= ended - record.ended <= MAX_DELAY_SECONDS]
        record = min(near, key=lambda record: abs(ended - record.ended), default=None)
        text = record.text[-MAX_TEXT:] if record and self._with_output else None
        return ScriptDetail(
            **failure.model_dump(include=set(ScriptDetail.model_fields) - {"id", "kind"}),
            id=event_id(f"detail {failure.id} {text is None}"),
            kind="script_detail",
            verdict_id=failure.id,
            command=(record or script).command[:MAX_TEXT],
            debug_file=printable(script.debug_file)[-MAX_TEXT:] if script.debug_file else None,
            text=text,
        )
