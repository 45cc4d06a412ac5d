"""A release's databases open whole, and know the events that they hold."""

import json
import re
import shutil
from collections import Counter

import duckdb
import pytest
from pyarrow.parquet import read_table

from poolwatch.api import sql
from poolwatch.ingest.store import schema
from poolwatch.ingest.store.archive import Archive
from poolwatch.parsers.events import LOG_FAMILIES
from tests.golden import survey
from tests.golden.release import RELEASES
from tests.support import poolwatch, rows, utc

# Figures that differ from a release's on purpose: "view.column" or a whole "view", and the reason.
CORRECTED = {
    "runs.confirmed": "History that is the only source confirms nothing.",
    "starvation.cause": "Causes are right or unknown.",
    "group_cycles.cause": "Likewise.",
    "waits": "Likewise. Each job's total is checked apart.",
}
# Likewise the rows of a pool, schedd and cluster.
CORRECTED_JOBS = {
    ("misfiled", "cm.example.org", 3): "`phsyics.cms002` may be a login, so its owner is unknown."
}


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    """Gives a copy of a release's database. Opening it, which upgrades it, is done only once."""
    folders = {}

    def copy_of(release, name, target):
        if (key := (release.version, name)) not in folders:
            folders[key] = release.unpack(name, tmp_path_factory.mktemp("upgraded"))
            sql("select 1", db=folders[key] / "pool.duckdb")
        return shutil.copytree(folders[key], target / name) / "pool.duckdb"

    return copy_of


@pytest.fixture(params=["database", "archived"])
def db(request, release, upgraded, tmp_path):
    """Neither lies where it was made, so the archive has moved."""
    return upgraded(release, request.param, tmp_path)


def comparable(text):
    """The last digits of a sum depend on the order of its terms."""
    return repr(json.loads(text, parse_float=lambda number: round(float(number), 6)))


def assert_released_rows(release, db):
    for view, stored in release.read("rows").items():
        if view in CORRECTED:
            continue
        released = release.interface["views"][view]
        kept = {name: n for n, name in enumerate(released) if f"{view}.{name}" not in CORRECTED}
        found = Counter(comparable(row) for (row,) in rows(db, survey.rows_query(view, kept)))
        expected = Counter(
            comparable(json.dumps([row[n] for n in kept.values()])) for row in stored
        )
        corrected = tuple(repr(list(job))[:-1] + "," for job in CORRECTED_JOBS)
        missing, added = (
            [row for row in rest if not row.startswith(corrected)]
            for rest in (expected - found, found - expected)
        )
        assert (view, missing[:3], added[:3]) == (view, [], [])


def test_every_view_has_the_released_columns_and_rows(release, db):
    for view, columns in release.interface["views"].items():
        found = [row[:2] for row in rows(db, f"describe {view}") if row[0] in columns]
        assert found == list(columns.items()), view
    assert_released_rows(release, db)


def test_each_job_waits_as_long_as_it_did(upgraded, tmp_path):
    release = next(each for each in RELEASES if each.version == "0.2.0")
    db = upgraded(release, "database", tmp_path)
    released = Counter()
    for row in release.read("rows")["waits"]:
        wait = dict(zip(release.interface["views"]["waits"], row, strict=True))
        released[wait["job_id"]] += wait["seconds"]
    found = rows(db, "select job_id::varchar, sum(seconds) from waits group by all")
    assert dict(found) == pytest.approx(released)


def test_loading_the_same_logs_stores_no_event_twice(db, logs, tmp_path):
    assert " 0 events" in poolwatch("load", "--config", logs / "pool.toml", "--db", db).stdout
    # A copy beside the original has no position, so only its events' ids keep it from counting.
    copy = shutil.copytree(logs, tmp_path / "copy")
    assert " 0 events" not in poolwatch("load", "--config", copy / "pool.toml", "--db", db).stdout
    for family in LOG_FAMILIES:
        repeats = f"select id from stored_{family} group by id, origin having count(*) > 1"
        assert rows(db, repeats) == [], family


def test_a_backup_holds_the_archived_events(release, upgraded, tmp_path):
    db = upgraded(release, "archived", tmp_path)
    poolwatch("backup", copy := tmp_path / "copy.duckdb", "--db", db)
    shutil.rmtree(db.parent)
    assert_released_rows(release, copy)


def test_the_archive_takes_new_files_beside_the_released_ones(release, upgraded, tmp_path):
    db = upgraded(release, "archived", tmp_path)
    assert "Moved 0" not in poolwatch("archive", "--db", db, "--before", "2100-01-01").stdout
    assert_released_rows(release, db)


def test_closed_bills_are_printed_as_they_were(upgraded, tmp_path):
    release = next(each for each in RELEASES if each.version == "0.2.0")
    db = upgraded(release, "archived", tmp_path)
    for week, printed in release.read("bills").items():
        bill = json.loads(poolwatch("bill", "--week", week, "--format", "json", "--db", db).stdout)
        assert as_far_as(printed, bill) == printed


def as_far_as(released, found):
    """What is found, less the keys that have been added since."""
    if isinstance(released, dict):
        return {name: as_far_as(value, found[name]) for name, value in released.items()}
    if isinstance(released, list):
        return [as_far_as(*pair) for pair in zip(released, found, strict=True)]
    return found


def test_the_upgrade_takes_out_secrets_and_closes_the_files(tmp_path):
    release = next(each for each in RELEASES if each.version == "0.2.0")
    for name in "database", "archived":
        db = release.unpack(name, tmp_path) / "pool.duckdb"
        if name == "archived":
            # These events are the latest, so the release's own archive does not have them.
            archive_as_stored(db)
        assert b"Hunter2" in everything_in(db.parent)
        said = poolwatch("sql", "from gaps", "--db", db).stderr
        assert "only by its owner and its group" in said
        assert not re.search(b"Hunter2|UrlPassWord", everything_in(db.parent))
        assert [path for path in db.parent.rglob("*") if path.stat().st_mode & 0o007] == []
        assert poolwatch("sql", "from gaps", "--db", db).stderr == ""


def archive_as_stored(db):
    with duckdb.connect(db) as connection:
        schema.migrate(connection)
        archive = Archive(connection, db)
        archive.renew()
        list(archive.move(utc("2100-01-01")))


def everything_in(folder):
    """The bytes of the files, and their rows, which may be compressed there."""
    found = [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
    found += (repr(read_table(path).to_pylist()).encode() for path in folder.rglob("*.parquet"))
    with duckdb.connect(folder / "pool.duckdb", read_only=True) as connection:
        for (table,) in connection.execute("select table_name from duckdb_tables()").fetchall():
            found.append(
                repr(
                    connection.execute(f"select columns(*)::varchar from {table}").fetchall()
                ).encode()
            )
    return b"".join(found)
