"""Many small pools in one database, since making a database takes longer than asking it."""

from poolwatch.ingest.follow.finder import Source
from tests.support.driving import load_apart, site


def source(path, pool, schedd="ap1.example.org", zone="UTC"):
    return Source(str(path), site(zone, pool=pool, schedd=schedd))


def written(folder, pool, files, schedd="ap1.example.org"):
    """A source whose files have the given names and texts."""
    (home := folder / pool / schedd).mkdir(parents=True)
    for name, text in files.items():
        (home / name).write_text(text)
    return source(home, pool, schedd)


def load_each(folder, files_of_each):
    """One database for a table of cases. Each has names and texts, and its number as its pool."""
    sources = [written(folder, str(n), files, "ap1") for n, files in enumerate(files_of_each)]
    return load_apart(folder / "db", sources)
