"""Parsing, loading and querying in the test's own process."""

import hashlib
import os
import shutil
import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

import pyarrow as pa
from prometheus_client.parser import text_string_to_metric_families

from poolwatch.answers.requests import MetricsRequest, SqlRequest
from poolwatch.database.deriving import derive
from poolwatch.database.opening import open_for_writing
from poolwatch.database.refresher import Refresher
from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.follower import Follower, Options
from poolwatch.ingest.store.writer import Store
from poolwatch.parsers.core.context import Context, Site
from poolwatch.parsers.core.signs import HEAD_BYTES
from poolwatch.parsers.core.state import ParserState
from poolwatch.parsers.events import FAMILIES, LOG_FAMILIES
from poolwatch.parsers.kinds import make_parser
from poolwatch.parsers.recognise import recognise
from tests.support.asking import ask
from tests.support.places import CAPTURES, DATA
from tests.support.times import utc

# The variable that names a folder for all the workers of one run.
SHARED_FOLDER = "TESTS_SHARED_FOLDER"


def site(zone="UTC", pool="default", schedd="ap1", **more):
    return Site(pool, schedd, ZoneInfo(zone), **more)


@cache
def empty_database():
    """Making the views takes longer than most tests do."""
    with tempfile.TemporaryDirectory() as folder:
        with open_for_writing(path := Path(folder, "empty.duckdb")):
            pass
        return path.read_bytes()


def load(db, *paths, options=None, **site_settings):
    """What `poolwatch load` does, without the cost of a process.

    A recording may come from an earlier load. To see the effect of a patch, use `load_sources`.
    """
    sources = [Source(str(path), site(**site_settings)) for path in paths]
    is_recorded = all(CAPTURES in path.parents or DATA in path.parents for path in map(Path, paths))
    if options or db.exists() or not (is_recorded and SHARED_FOLDER in os.environ):
        return load_sources(db, sources, options)
    # Many tests begin with the same recording, so one run of the tests loads each only once.
    named = repr([(source.pattern, source.site) for source in sources]).encode()
    shared = Path(os.environ[SHARED_FOLDER], f"{hashlib.sha256(named).hexdigest()}.duckdb")
    if shared.exists():
        shutil.copy(shared, db)
    else:
        os.rename(shutil.copy(load_sources(db, sources), f"{shared}.{os.getpid()}"), shared)
    return db


def load_pools(db, paths_by_pool, zones=None, **site_settings):
    """Each under a pool of its own. One load of many is far quicker than many loads."""
    sources = []
    for pool, paths in paths_by_pool.items():
        (folder := db.parent / "pools" / pool).mkdir(parents=True)
        for path in paths:
            (shutil.copytree if path.is_dir() else shutil.copy2)(path, folder / path.name)
        sources.append(
            Source(str(folder), site((zones or {}).get(pool, "UTC"), pool, **site_settings))
        )
    return load_apart(db, sources)


def load_sources(db, sources, options=None):
    return _load(db, [sources], options or Options(), defer=True)


def load_apart(db, sources):
    """As if each came from a shipper of its own, so that alike logs are not refused as copies."""
    return _load(db, [[source] for source in sources], Options(), defer=True, remembers=False)


def load_in_turn(db, paths, where, derives_each):
    return _load(db, [[Source(str(path), where)] for path in paths], Options(), not derives_each)


def _load(db, loads, options, defer, remembers=True):
    if not db.exists():
        db.write_bytes(empty_database())
    with open_for_writing(db) as connection:
        store = Store(connection, Refresher(connection), defer=defer)
        for sources in loads:
            saved = store.checkpoints() if remembers else {}
            with closing(Follower(sources, saved, options)) as follower:
                for batch in follower.to_end():
                    store.write(batch)
        derive(connection)
    return db


def rows(db, query):
    table = pa.ipc.open_stream(b"".join(ask(Path(db), SqlRequest(query=query)))).read_all()
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


def value(db, query):
    [(only,)] = rows(db, query)
    return only


def count(db, relation):
    return value(db, f"select count(*) from {relation}")


def contents(db):
    """Every stored row, less the name that its file had at the time."""
    orders = {
        f"raw_{family}": "id, origin" if family in LOG_FAMILIES else "id" for family in FAMILIES
    }
    return {
        t: rows(db, f"select * exclude (source) from {t} order by {by}") for t, by in orders.items()
    }


def samples(page):
    families = text_string_to_metric_families(page)
    return [sample for family in families for sample in family.samples]


def metric(page, name, **labels):
    """The sum of the matching series, or None if there is none."""
    found = [
        s.value for s in samples(page) if s.name == name and labels.items() <= s.labels.items()
    ]
    return sum(found) if found else None


def metrics(db, at=None, **variables):
    request = MetricsRequest(
        at=at and utc(at).timestamp(), variables={k: str(v) for k, v in variables.items()}
    )
    return b"".join(ask(db, request)).decode()


def context_for(data, name="jobs.log", written_at="2026-06-01", **site_settings):
    where = site(**site_settings)
    identity = recognise(data[:HEAD_BYTES], name, where.time_format)
    written = utc(written_at).timestamp()
    return Context(
        where,
        identity.origin,
        name,
        identity.file_id,
        "ana",
        lambda: written,
        lambda at: [data[at:]],
    )


def parse(log, **settings):
    data = log.encode() if isinstance(log, str) else log
    return (
        make_parser(context_for(data, **settings), ParserState()).feed(data, 0, final=True).events
    )


def loaded(db, logs, *cycles):
    (logs / "NegotiatorLog").write_text("".join(cycles))
    return load(db, logs)
