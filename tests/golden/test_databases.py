"""A release's databases open whole, and know the events that they hold."""

import json
import shutil
from collections import Counter

import pytest

from poolwatch.parsers.events import LOG_FAMILIES
from tests.golden import survey
from tests.golden.release import RELEASES
from tests.support import poolwatch, rows

# Figures that differ from a release's on purpose: "view.column" or a whole "view", and the reason.
CORRECTED: dict[str, str] = {}


@pytest.fixture(params=["database", "archived"])
def db(request, release, tmp_path):
    """Neither lies where it was made, so the archive has moved."""
    return release.unpack(request.param, tmp_path) / "pool.duckdb"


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
        missing, added = list(expected - found), list(found - expected)
        assert (view, missing[:3], added[:3]) == (view, [], [])


def test_every_view_has_the_released_columns_and_rows(release, db):
    for view, columns in release.interface["views"].items():
        found = [row[:2] for row in rows(db, f"describe {view}") if row[0] in columns]
        assert found == list(columns.items()), view
    assert_released_rows(release, db)


def test_loading_the_same_logs_stores_no_event_twice(db, logs, tmp_path):
    assert " 0 events" in poolwatch("load", "--config", logs / "pool.toml", "--db", db).stdout
    # A copy beside the original has no position, so only its events' ids keep it from counting.
    copy = shutil.copytree(logs, tmp_path / "copy")
    assert " 0 events" not in poolwatch("load", "--config", copy / "pool.toml", "--db", db).stdout
    for family in LOG_FAMILIES:
        repeats = f"select id from stored_{family} group by id, origin having count(*) > 1"
        assert rows(db, repeats) == [], family


def test_a_backup_holds_the_archived_events(release, tmp_path):
    db = release.unpack("archived", tmp_path) / "pool.duckdb"
    poolwatch("backup", copy := tmp_path / "copy.duckdb", "--db", db)
    shutil.rmtree(db.parent)
    assert_released_rows(release, copy)


def test_the_archive_takes_new_files_beside_the_released_ones(release, tmp_path):
    db = release.unpack("archived", tmp_path) / "pool.duckdb"
    assert "Moved 0" not in poolwatch("archive", "--db", db, "--before", "2100-01-01").stdout
    assert_released_rows(release, db)


def test_closed_bills_are_printed_as_they_were(tmp_path):
    release = next(each for each in RELEASES if each.version == "0.2.0")
    db = release.unpack("archived", tmp_path) / "pool.duckdb"
    for week, printed in release.read("bills").items():
        bill = json.loads(poolwatch("bill", "--week", week, "--format", "json", "--db", db).stdout)
        assert {name: bill[name] for name in printed} == printed
