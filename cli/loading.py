"""The load command."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing

from poolwatch.cli.settings import Settings
from poolwatch.cli.wiring import (
    checked_sources,
    follower_for,
    is_file,
    name_schedds,
    require_logs,
)
from poolwatch.cli.writing import damaged_records, database, warn_of_shared_schedds
from poolwatch.database.deriving import derive
from poolwatch.database.opening import drop_cache
from poolwatch.database.refresher import Refresher
from poolwatch.ingest.batch import Batch
from poolwatch.ingest.bulk.parallel import Workers
from poolwatch.ingest.follow.follower import Follower, Options
from poolwatch.ingest.follow.log_file import printable
from poolwatch.ingest.store.replace import forget
from poolwatch.ingest.store.writer import Store
from poolwatch.queries.statements import rows
from poolwatch.queries.wording import counted
from poolwatch.service.tally import Tally

_ADVICE = (
    "stop the service, load, and start it again (it resumes where it stopped), or copy the files"
    " into a folder that it follows, or send them to `consume` with `poolwatch ship --once`"
)

log = logging.getLogger(__name__)


def load(settings: Settings, *, replace: bool, list_passed_over: bool = False) -> None:
    sources = checked_sources(settings, live=False)
    own_files = os.path.abspath(settings.db)
    with closing(Workers()) as workers, database(settings, _ADVICE) as connection:
        store = Store(connection, Refresher(connection), defer=True)
        options = Options(
            is_ours=is_file(settings.db), read_most=workers.read_most, read_small=workers.read_small
        )
        sources = name_schedds(sources, store.checkpoints(), store)
        if replace:
            forget(store, sources, options.is_ours)
        tally, damaged_before = Tally(store), damaged_records(connection)

        def write(batch: Batch) -> None:
            tally.write(batch)
            drop_cache(connection, settings.memory_limit)

        with closing(follower_for(settings, sources, store.checkpoints(), options)) as follower:
            _write_all(
                _with_progress(follower) if sys.stderr.isatty() else follower.to_end(), write
            )
        derive(connection)
        tally.unparsed = max(0, damaged_records(connection) - damaged_before)
        passed_over = [p for p in follower.passed_over() if not p.startswith(own_files)]
        for path in passed_over if list_passed_over else ():
            print(printable(path))
        require_logs(follower)
        warn_of_shared_schedds(connection)
        if (gaps := rows(connection, "lookups/losses")[0]["gaps"]) > tally.gaps:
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
