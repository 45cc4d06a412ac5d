"""Many small pools in one database, since making a database takes longer than asking it."""

from poolwatch.ingest.follow.finder import Source
from tests.support.driving import site


def source(path, pool, schedd="ap1.example.org", zone="UTC"):
    return Source(str(path), site(zone, pool=pool, schedd=schedd))


def written(folder, pool, files, schedd="ap1.example.org"):
    """A source whose files have the given names and texts."""
    (home := folder / pool / schedd).mkdir(parents=True)
    for name, text in files.items():
        (home / name).write_text(text)
    return source(home, pool, schedd)
