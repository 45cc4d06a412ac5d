"""Nothing that a release offered has gone, and its ids are still ours."""

from tests.golden import survey
from tests.support import poolwatch

# What was taken away on purpose. CHANGELOG.md has the step for each.
REMOVED_FLAGS = {"init": ["--config"]}


def missing(released, found):
    return sorted(set(released) - set(found))


def test_commands_and_flags(release):
    found = survey.commands()
    for command, flags in release.interface["commands"].items():
        assert missing(flags, found[command]) == REMOVED_FLAGS.get(command, []), command


def test_settings(release):
    # An unknown setting or a refused value fails any command.
    poolwatch("sql", "--config", release.folder / "every-setting.toml")


def test_views_and_named_queries(release):
    views, named_queries = survey.views_and_named_queries()
    assert missing(release.interface["views"], views) == []
    assert missing(release.interface["named_queries"], named_queries) == []


def test_the_metrics_of_the_pool(release, tmp_path):
    db = release.unpack("database", tmp_path) / "pool.duckdb"
    assert missing(release.interface["pool_metrics"], survey.pool_metrics(db)) == []


def test_the_routes_and_metrics_of_each_service(release, start, logs, topics, tmp_path):
    # In the pinned order, in which `consume` reads what `ship` has sent.
    for command, released in release.interface["services"].items():
        found = survey.service_metrics(command, start, logs, topics, tmp_path)
        assert missing(released["routes"], found["routes"]) == [], command
        assert missing(released["metrics"], found["metrics"]) == [], command


def test_ids(release, logs):
    """A parser may come to make events of lines that it used to pass over."""
    found = survey.ids(logs)
    for origin, ids in release.read("ids").items():
        assert missing(ids, found[origin])[:3] == [], origin
