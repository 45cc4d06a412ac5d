"""What a poolwatch offers, seen from outside. Pinning and the tests ask in the same way."""

import json
import re
from collections import defaultdict

from prometheus_client.parser import text_string_to_metric_families

from tests.support import ANY_PORT, eventually, poolwatch

# Shortly after the last of the pinned logs, so that the series of recent trouble exist.
SCRAPED_AT = "2026-12-25T12:01:00Z"
ROUTES = "/health", "/metrics"


def commands():
    """Each command's flags, and the choices of those that have some."""
    return {" ".join(words): sorted(_flags(page)) for words, page in _help_pages()}


def _help_pages(*words):
    page = poolwatch(*words, "--help").stdout
    yield words, page
    for name in re.findall(r"^  ([a-z][\w-]*)", page.partition("Commands:")[2], re.MULTILINE):
        yield from _help_pages(*words, name)


def _flags(page):
    for flags, choices in re.findall(r"^  (-[\w-]+(?:, -[\w-]+)*)( \S*\|\S*)?", page, re.MULTILINE):
        for flag in flags.split(", "):
            yield flag
            yield from (f"{flag} {choice}" for choice in re.findall(r"\w+", choices))


def views_and_named_queries():
    views, _, queries = poolwatch("sql").stdout.partition("Named queries.")
    return (
        re.findall(r"^(\w+): one row per", views, re.MULTILINE),
        re.findall(r"^  (\w+) ", queries, re.MULTILINE),
    )


def ids(logs):
    """The ids that `parse` gives, for each kind of log."""
    found = defaultdict(set)
    for line in poolwatch("parse", "--config", logs / "pool.toml").stdout.splitlines():
        event = json.loads(line)
        found[event["origin"]].add(event["id"])
    return {origin: sorted(each) for origin, each in sorted(found.items())}


def series(page, prefix):
    """Each metric that has a sample, as `name{labels} type`."""
    return sorted(
        {
            f"{sample.name}{{{','.join(sorted(sample.labels))}}} {family.type}"
            for family in text_string_to_metric_families(page)
            for sample in family.samples
            if sample.name.startswith(prefix)
        }
    )


def pool_metrics(db):
    return series(poolwatch("metrics", "--db", db, "--at", SCRAPED_AT).stdout, "htcondor_")


def service_metrics(command, start, logs, topics, scratch):
    """Run a service until it has read something, check its routes, and list its own metrics."""
    (config := scratch / f"{command}.toml").write_text(
        f'db = "{command}.duckdb"\nstate = "{command}-state"\ndag_roots = ["."]\n'
        '[[paging]]\ngroup = "group_other"\nminutes = 1\ncores = 1\n'
    )
    # This EventLog names DAGs outside dag_roots, and this negotiator has the group that pages.
    paths = logs / "post-script/log/EventLog", logs / "starvation/log/NegotiatorLog"
    arguments = {"run": paths, "ship": (*paths, *topics), "consume": topics}[command]
    service = start(command, *arguments, "--config", config, *ANY_PORT)
    last_to_appear = {
        "run": ["poolwatch_unreadable_dag", "poolwatch_paging_deficit_cores"],
        "ship": ["poolwatch_unreadable_dag"],
        "consume": ["poolwatch_consumer_lag_messages", "poolwatch_paging_deficit_cores"],
    }
    for name in [*last_to_appear[command], "poolwatch_last_write_timestamp_seconds"]:
        eventually(lambda name=name: service.metric(name) is not None)
    if command == "ship":
        eventually(lambda: service.metric("poolwatch_bytes_behind"), 0)
    routes = [route for route in ROUTES if service.get(route)[0] == 200]
    page = service.get("/metrics")[1]
    service.stop()
    return {"routes": routes, "metrics": series(page, "poolwatch_")}


def rows_query(view, columns):
    """Gives each row as a JSON array."""
    names = ", ".join(f'"{name}"' for name in columns)
    return f"select json_array({names})::varchar as row from {view}"
