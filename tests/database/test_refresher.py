"""However events arrive, the derived tables come out as a rebuild makes them."""

import logging
import os
import random
import signal
import subprocess
from collections import Counter
from contextlib import suppress
from itertools import islice

import duckdb
import pytest

from benchmarks import pool
from poolwatch.database import catalogue, deriving, refresher
from poolwatch.database.folds import jobs as job_fold
from poolwatch.database.folds import workers
from poolwatch.database.opening import open_for_writing
from poolwatch.database.refresher import Refresher
from poolwatch.ingest.batch import Batch
from poolwatch.ingest.store.archive import Archive
from poolwatch.ingest.store.writer import Store, StoredFile
from poolwatch.parsers.errors import ExplainedError
from tests.support import (
    CAPTURES,
    COMMAND,
    DATA,
    ZONES,
    as_root,
    count,
    event_log_header,
    executing,
    jobs,
    load,
    submitted,
    without_privilege,
)
from tests.support.log_events import events_of

DAY = 86_400
SEEDS = range(int(os.environ.get("SEEDS", 3)))


class Killed(Exception):
    pass


class DiesInRefresh(Refresher):
    def refresh(self):
        super().refresh()
        raise Killed


@pytest.fixture(scope="module")
def stories(tmp_path_factory):
    """Lists of events. Those of one pool bear on each other."""
    folder = tmp_path_factory.mktemp("stories")
    pool.write(folder / "days", 40, logs=["EventLog", "user.log", "dags"], jobs_a_day=10)
    shape = pool.Shape(150, pool.GROUPS[:2], users=4, machines=2, cycle_seconds=600)
    crowded = pool.Pool(folder / "crowded", ["EventLog", "NegotiatorLog"], shape)
    crowded.run_until(lambda: crowded.now > pool.START + DAY / 2)
    (lost := folder / "lost").mkdir()
    for sequence in 1, 2, 3:
        at = sequence * DAY
        (lost / f"EventLog.{sequence}").write_text(
            event_log_header(sequence, when=at) + submitted(sequence, at) + executing(sequence, at)
        )
    recorded = "accounting", "misfiled-groups", "post-script", "starvation", "verbose-new-year"
    return [
        events_of(folder / "days", pool="generated"),
        events_of(folder / "crowded", pool="crowded"),
        events_of(lost, pool="lost"),
        events_of(CAPTURES / "crashes/log", pool="crashes"),
        events_of(CAPTURES / "preempt-limits/log", zone="America/Chicago", pool="preempt-limits"),
        events_of(DATA / "causes/scarce-kinds", pool="scarce-kinds"),
        events_of(CAPTURES / "scarce-kinds/ads", pool="scarce-kinds"),
        events_of(DATA / "census/live-25.14/census.gz", pool="live"),
        *(
            events_of(CAPTURES / name, zone=ZONES.get(name, "UTC"), schedd=name)
            for name in recorded
        ),
    ]


def derived_rows(connection):
    tables = connection.execute(catalogue.statement("derived_tables")).fetchall()
    return {
        name: Counter(connection.execute(f"select t::varchar from {name} as t").fetchall())
        for (name,) in tables
    }


def shuffled_batches(stories, dice, how_many):
    batches = [[] for _ in range(how_many)]
    for events in stories:
        cuts = sorted(dice.choices(range(len(events)), k=2 * how_many))
        for start, end in zip([0, *cuts], [*cuts, len(events)], strict=True):
            for batch in dice.sample(batches, dice.choice([1, 1, 1, 2])):
                batch += events[start:end]
    return batches


@pytest.mark.parametrize("seed", SEEDS)
def test_any_history_of_arrivals_gives_the_tables_of_a_rebuild(seed, stories, db, monkeypatch):
    dice = random.Random(seed)
    batches = shuffled_batches(stories, dice, 6)
    mishaps = dice.sample(["replace", "replace", "archive", "kill", "kill load", None], 6)
    load(db)
    for events, mishap in zip(batches, mishaps, strict=True):
        with open_for_writing(db) as connection:
            store = Store(connection, Refresher(connection))
            if mishap == "kill":
                with pytest.raises(Killed):
                    Store(connection, DiesInRefresh(connection)).write(Batch(events))
            if mishap == "kill load":
                Store(connection, Refresher(connection), defer=True).write(Batch(events))
                with monkeypatch.context() as patch:
                    patch.setattr(refresher, "CHUNK_EVENTS", 500)
                    patch.setattr(refresher, "MIN_MARKS_FOR_LANES", 1)
                    list(islice(Refresher(connection).catch_up(), dice.randint(1, 12)))
                continue
            store.write(Batch(events))
            if mishap == "replace":
                # It is refused for a file of which something is archived.
                with suppress(ExplainedError):
                    store.forget([StoredFile(e.file_id) for e in dice.sample(events, 2)], [])
            if mishap == "archive":
                list(Archive(connection, db).move(dice.choice(stories[0]).time))

    with open_for_writing(db) as connection:
        kept_up = derived_rows(connection)
        catalogue.disown_tables(connection)
        monkeypatch.setattr(refresher, "MIN_MARKS_FOR_LANES", 1)
        deriving.derive(connection)
        rebuilt = derived_rows(connection)
    assert all(
        rebuilt[f"derived_{name}"]
        for name in ("runs", "group_cycles", "script_runs", "dag_runs", "machines", "blockers")
    )
    assert rebuilt["derived_waiting"]
    for name, rows in rebuilt.items():
        assert (name, list(kept_up[name] - rows)[:3], list(rows - kept_up[name])[:3]) == (
            name,
            [],
            [],
        )


def test_workers_fold_as_one_process_does_even_if_one_is_killed(stories, db, monkeypatch):
    def rebuilt():
        catalogue.disown_tables(connection)
        deriving.derive(connection)
        return derived_rows(connection)

    with open_for_writing(db) as connection:
        Store(connection, Refresher(connection)).write(Batch([*stories[0], *stories[-1]]))
        alone = derived_rows(connection)
        monkeypatch.setattr(job_fold, "RECORDS_IN_A_PART", 100)
        assert rebuilt() == alone
        [worker] = workers.in_workers(eval, [("__import__('os').getpid()",)])
        os.kill(worker, signal.SIGKILL)
        assert rebuilt() == alone


def outdated(db, logs):
    (logs / "job.log").write_text(jobs(1, 2))
    with duckdb.connect(load(db, logs)) as connection:
        connection.execute("delete from derived_jobs; comment on table derived_marks is 'older'")
    return db


def test_other_deriving_sql_means_a_rebuild_that_shows_its_progress(db, logs, monkeypatch, caplog):
    outdated(db, logs)
    monkeypatch.setattr(deriving, "PROGRESS_SECONDS", 0)
    with caplog.at_level(logging.INFO, "poolwatch"):
        assert count(db, "jobs") == 2
    assert "% done" in caplog.text


@as_root
def test_a_reader_that_cannot_rebuild_is_told_what_to_do(db, logs):
    outdated(db, logs).chmod(0o444)
    command = *without_privilege(), *COMMAND, "sql", "from jobs", "--db", db
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "run this command once as its owner" in done.stderr) == (1, True)
