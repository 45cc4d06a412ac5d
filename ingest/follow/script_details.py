"""Adds to a failed script what only the files beside its DAG can tell: its command and output."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.log_file import Guard, LogFile, printable, user_name
from poolwatch.ingest.follow.reader import Reader
from poolwatch.parsers.dagman import dag_files
from poolwatch.parsers.events import Event
from poolwatch.parsers.events.dagman import ScriptDetail, ScriptEnded
from poolwatch.parsers.ids import event_id

# Of a longer file, only the end is read.
MAX_FILE_BYTES = 8 * 1024 * 1024
# Nothing else is read meanwhile, so a DAG's files, and its debug files, each have a limit in all.
DAG_BYTES, DEBUG_BYTES = 8 * 1024 * 1024, 32 * 1024 * 1024
# Trying to open a file counts as reading this much.
BYTES_PER_OPEN = 4096
MAX_TEXT = 2000
# A debug record is written as the script ends, which DAGMan may notice a poll later.
MAX_DELAY_SECONDS = 60


class Allowance:
    """Reads a user's files until their bytes add up to a limit."""

    def __init__(self, guard: Guard, limit: int) -> None:
        self._guard, self._left = guard, limit

    def read(self, path: str) -> str:
        self._left -= BYTES_PER_OPEN
        if (size := min(self._left, MAX_FILE_BYTES)) > 0:
            with suppress(OSError, ValueError), LogFile(path, self._guard) as file:
                start = max(0, file.opened.st_size - size)
                data = b"" if file.is_archive else file.read(start, size)
                self._left -= len(data)
                return data.decode("utf-8-sig", errors="replace")
        return ""


def owners_guard(reader: Reader, source: Source, roots: Sequence[Path]) -> Guard:
    """A user wrote the DAG's files, so only that user's own files are opened."""
    uid = reader.file.opened.st_uid
    return source.guard or Guard(user_name(uid), uid, (*roots, source.folder.resolve()))


class ScriptDetails:
    def __init__(self, dag_roots: Sequence[Path], *, with_output: bool) -> None:
        self._roots, self._with_output = tuple(root.resolve() for root in dag_roots), with_output

    def __call__(self, events: list[Event], reader: Reader, source: Source) -> list[Event]:
        failures = [
            e for e in events if type(e) is ScriptEnded and e.exit_code != 0 and not e.skipped_node
        ]
        if not failures:
            return []
        guard = owners_guard(reader, source, self._roots)
        read_dag, read_debug = Allowance(guard, DAG_BYTES).read, Allowance(guard, DEBUG_BYTES).read
        outputs = cache(lambda path: dag_files.outputs(read_debug(path)))
        dags: dict[int, dag_files.DagFiles] = {}
        details: list[Event] = []
        for failure in failures:
            run = reader.position.state.dagman.submission_at(failure.source_offset)
            if run.offset not in dags:
                dags[run.offset] = dag_files.DagFiles(reader.file.path, run, read_dag)
            if script := dags[run.offset].find(failure.node, failure.script):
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
