"""Many small pools in one database, since making a database takes longer than asking it."""

from contextlib import closing

from poolwatch.database.deriving import derive
from poolwatch.database.opening import open_for_writing
from poolwatch.database.refresher import Refresher
from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.follower import Follower, Options
from poolwatch.ingest.store.writer import Store
from tests.support.driving import site


def source(path, pool, schedd="ap1.example.org", zone="UTC"):
    return Source(str(path), site(zone, pool=pool, schedd=schedd))


def written(folder, pool, files, schedd="ap1.example.org"):
    """A source whose files have the given names and texts."""
    (home := folder / pool / schedd).mkdir(parents=True)
    for name, text in files.items():
        (home / name).write_text(text)
    return source(home, pool, schedd)


def load_sources(db, sources):
    with open_for_writing(db) as connection:
        store = Store(connection, Refresher(connection), defer=True)
        # Files that begin alike would be taken for copies if one follower saw them all.
        for each in sources:
            with closing(Follower([each], {}, Options())) as follower:
                for batch in follower.to_end():
                    store.write(batch)
        derive(connection)
    return db
