"""The load command."""

import dataclasses
import logging
import os
import shlex
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import duckdb
import pyarrow as pa

from poolwatch.answers.wording import counted
from poolwatch.cli.wiring import (
    checked_sources,
    follower_for,
    is_file,
    name_schedds,
    require_logs,
)
from poolwatch.cli.writing import ONE_WRITER, damaged_records, database, saved_settings, sightings
from poolwatch.database.client import ask_for_rows, is_served
from poolwatch.database.deriving import derive
from poolwatch.database.hand_over import HandOver, without_lost_files
from poolwatch.database.opening import drop_cache
from poolwatch.database.refresher import Refresher
from poolwatch.database.twins import Twins
from poolwatch.ingest.batch import Batch
from poolwatch.ingest.bulk.parallel import Workers
from poolwatch.ingest.follow.follower import Follower, Options, annotators_for
from poolwatch.ingest.follow.log_file import printable
from poolwatch.ingest.store.replace import Replacement
from poolwatch.ingest.store.writer import Store
from poolwatch.parsers.errors import ExplainedError, StoredOtherwise
from poolwatch.queries.statements import Row, rows
from poolwatch.service.catching_up import CAUGHT_UP
from poolwatch.service.tally import Tally
from poolwatch.settings.site import Settings

log = logging.getLogger(__name__)


class _OwnDatabase:
    """Takes the batches when no service does, and leaves what is derived until the end."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, memory_limit: str) -> None:
        self.connection, self._memory_limit = connection, memory_limit
        twins = Twins(connection, users_logs=True)
        self.store = Store(connection, Refresher(connection), twins.check, defer=True)
        self.store.write(Batch(checkpoints={CAUGHT_UP: None}))

    def checkpoints(self) -> dict[str, str]:
        return self.store.checkpoints()

    def rows(self, name: str) -> list[Row]:
        return rows(self.connection, name)

    def write(self, batch: Batch) -> None:
        self.store.write(batch)
        self.drop_cache()

    def drop_cache(self) -> None:
        with self.connection.cursor() as session:
            drop_cache(session, self._memory_limit)
        pa.default_memory_pool().release_unused()


def load(settings: Settings, *, replace: bool, list_passed_over: bool = False) -> None:
    try:
        _load(settings, replace=replace, list_passed_over=list_passed_over)
    except StoredOtherwise as error:
        # One command cannot give each of several [[sources]] its own settings.
        if settings.sources:
            raise
        raise ExplainedError(f"{error.cause} {_remedy(settings, error.twin, replace)}") from None


def _remedy(settings: Settings, twin: tuple[str, str] | None, is_replacing: bool) -> str:
    paths = settings.paths
    given = {"--pool": settings.pool, "--schedd": settings.schedd, "--year": settings.year}
    if not twin:
        advice = "Keep to that, or correct it"
    elif is_replacing:
        advice = "Correct that schedd's other logs along with it"
        files = ask_for_rows(settings.db, "lookups/files")
        others = (row["path"] for row in files if (row["pool"], row["schedd"]) == twin)
        paths = [*paths, *(path for path in others if os.path.exists(path) and path not in paths)]
    else:
        advice = "Give it those names"
        given["--pool"], given["--schedd"] = twin
    given |= {"--timezone": getattr(settings.timezone, "key", None), "--db": str(settings.db)}
    flags = (str(word) for pair in given.items() if pair[1] for word in pair)
    return f"{advice}: poolwatch load --replace {shlex.join([*paths, *flags])}"


def _load(settings: Settings, *, replace: bool, list_passed_over: bool) -> None:
    sources = checked_sources(settings, live=False)
    own_files = os.path.abspath(settings.db)
    annotators = annotators_for([Path(root) for root in settings.dag_roots])
    with closing(Workers(annotators)) as workers, ExitStack() as stack:
        target: HandOver | _OwnDatabase
        if is_served(settings.db):
            target = HandOver(settings.db)
        else:
            connection = stack.enter_context(database(settings, ONE_WRITER))
            target = _OwnDatabase(connection, settings.memory_limit)
        options = Options(
            is_ours=is_file(settings.db),
            read_most=workers.read_most,
            read_small=workers.read_small,
            sightings=sightings(target.rows),
        )
        sources, tally = name_schedds(sources, target.checkpoints(), target), Tally(target)
        with ExitStack() as reading:
            replacement = None
            if replace:
                store = target.store if isinstance(target, _OwnDatabase) else target
                reading.enter_context(store.all_or_nothing())
                replacement = Replacement(store, sources, options.is_ours)
                options = dataclasses.replace(options, replaced=replacement.sites)
            damaged_before, saved = damaged_records(target.rows), target.checkpoints()
            saved = without_lost_files(saved) if isinstance(target, HandOver) else saved
            follower = follower_for(settings, sources, saved, options)
            reading.callback(follower.close)
            batches = _with_progress(follower) if sys.stderr.isatty() else follower.to_end()
            _write_all(batches, tally.write)
            if replacement:
                replacement.check(follower.tracked)
        if isinstance(target, _OwnDatabase):
            target.store.write(saved_settings(settings))
            workers.close()
            derive(target.connection, target.drop_cache)
        tally.unparsed = max(0, damaged_records(target.rows) - damaged_before)
        passed_over = [p for p in follower.passed_over() if not p.startswith(own_files)]
        for path in passed_over if list_passed_over else ():
            print(printable(path))
        require_logs(follower)
        for row in target.rows("lookups/mixed_schedds"):
            log.warning(
                "the name %s has jobs from several submit hosts (%s), whose ids may collide;"
                " `doctor` shows how to part them",
                row["schedd"],
                ", ".join(row["names"][:5]),
            )
        if (gaps := target.rows("lookups/losses")[0]["gaps"]) > tally.gaps:
            log.warning("the view `gaps` lists %s in all", counted(gaps, "gap"))
    print(f"Read {counted(len(follower.positions()), 'log')} into {settings.db}: {tally}.")
    if passed_over:
        hint = "" if list_passed_over else "; --list-passed-over names them"
        print(f"Passed over {counted(len(passed_over), 'other file')}{hint}.")
    if tally.unparsed:
        log.warning("%s went to the view `unparsed`", counted(tally.unparsed, "damaged record"))


def _write_all(batches: Iterator[Batch], write: Callable[[Batch], None]) -> None:
    """Write each batch while the next is parsed: DuckDB works outside the interpreter's lock."""
    with ThreadPoolExecutor(1) as writer:
        written: Future[None] | None = None
        for batch in batches:
            if written:
                written.result()
            written = writer.submit(write, batch)
        if written:
            written.result()


def _with_progress(follower: Follower) -> Iterator[Batch]:
    from rich.console import Console
    from rich.progress import DownloadColumn, Progress

    columns = (*Progress.get_default_columns(), DownloadColumn())
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as progress:
        task = progress.add_task("Loading", total=None)
        total = 0
        for batch in follower.to_end():
            behind = follower.bytes_behind().total()
            total = max(total, behind + sum(position.offset for position in follower.positions()))
            progress.update(task, total=total, completed=total - behind)
            yield batch
        progress.update(task, total=total or 1, completed=total or 1)
