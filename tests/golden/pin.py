"""Stores what a release makes and offers, in a folder named after it. See README.md."""

import gzip
import json
import os
import shutil
import socket
import subprocess
import sys
import tarfile
import tomllib
import uuid
from contextlib import ExitStack, closing
from pathlib import Path

from kafka import KafkaConsumer

from tests import support
from tests.golden import survey
from tests.support import CAPTURES, DATA, Process, append, poolwatch
from tests.support.bills import BY_THE_SECOND
from tests.support.kafka_node import KafkaNode

HERE = Path(__file__).parent
# Paths and the host's name are stored in databases and messages, so both are made up.
POOL, HOST = Path("/srv/pool"), "cm.example.org"
LOGS = POOL / "logs"
COPIED = "accounting", "post-script", "starvation", "misfiled-groups/log", "crashes", "job-kinds"
CONFIG = "--config", LOGS / "pool.toml"
SAVED_SETTINGS = "starvation_share", "pool_full_share", "episode_gap_minutes", "default_group"
# This leaves some events in the tables, and some of every family in the archive.
ARCHIVED_BEFORE = "2026-12-25T11:59:45Z"


def main(release_python, version):
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", POOL.parent], check=True)
    socket.sethostname(HOST)
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    support.COMMAND[0] = release_python
    (out := HERE / version).mkdir()

    copy_logs()
    pin_databases(out)
    pack(out / "logs.tar.xz", LOGS)
    write_json(out / "ids.json.gz", survey.ids(LOGS))
    pin_settings(out)
    (scratch := POOL / "scratch").mkdir()
    with ExitStack() as stack:
        kafka = KafkaNode(scratch).start()
        stack.callback(kafka.kill)

        def start(*arguments):
            process = Process(scratch / f"{arguments[0]}.txt", *arguments)
            stack.callback(process.kill)
            return process

        pin_shipping(out, kafka, f"golden-{version}")
        topics = "--kafka", kafka.address
        services = {
            command: survey.service_metrics(command, start, LOGS, topics, scratch)
            for command in ("run", "ship", "consume")
        }
    pin_interface(out, services)


def copy_logs():
    for name in COPIED:
        shutil.copytree(CAPTURES / name, LOGS / name)
    shutil.copytree(DATA / "cases/secrets-in-holds", LOGS / "secrets")
    shutil.copy(DATA / "cases/precmd-arguments/StarterLog.slot1_1", LOGS / "secrets")
    shutil.copy(HERE / "pool.toml", LOGS)
    # A gap that sequence numbers reveal, and a record that is cut short.
    (LOGS / "accounting/log/EventLog.1").unlink()
    append(LOGS / "starvation/home/bio001/jobs.log", "005 (oops\n...\n")
    append(LOGS / "starvation/home/bio001/jobs.log", support.submitted(900, "2026-12-25 11:46:00"))


def pin_databases(out):
    (folder := POOL / "db").mkdir()
    db = folder / "pool.duckdb"
    every = tomllib.loads((HERE / "every-setting.toml").read_text())
    saved = [f"{name} = {json.dumps(every[name])}" for name in SAVED_SETTINGS]
    for name in "group_rules", "reservations":
        saved += f"[[{name}]]", *(f"{k} = {json.dumps(v)}" for k, v in every[name][0].items())
    (POOL / "saved.toml").write_text("\n".join(saved))
    # The DAGs lie outside this root, which fills `unreadable_dags`.
    poolwatch("load", *CONFIG, "--db", db, "--dag-root", folder)
    # A history file that goes away is a gap of the kind that is stored.
    (LOGS / "accounting/spool/history").unlink()
    poolwatch("load", *CONFIG, "--db", db)
    flags = "--pool", "physics", "--schedd", HOST, "--timezone", "UTC"
    poolwatch("load", LOGS / "starvation", "--config", POOL / "saved.toml", "--db", db, *flags)
    pin_bills(out, db)
    pack(out / "database.tar.xz", folder)

    views = {}
    for view in survey.views_and_named_queries()[0]:
        query = survey.rows_query(view, columns_of(view))
        views[view] = [json.loads(each["row"]) for each in select(query)]
        assert views[view], f"the logs give {view} no rows"
    write_json(out / "rows.json.gz", views)

    poolwatch("archive", "--db", db, "--before", ARCHIVED_BEFORE)
    pack(out / "archived.tar.xz", folder)


def pin_bills(out, db):
    (rates := POOL / "rates.toml").write_text(f'currency = "EUR"\n{BY_THE_SECOND}')
    bills = {}
    for week in "2026-W51", "2026-W52":
        flags = "--week", week, "--timezone", "America/Chicago", "--format", "json"
        closed = poolwatch("bill", *flags, "--config", rates, "--db", db, "--close")
        bills[week] = json.loads(closed.stdout)
    write_json(out / "bills.json.gz", bills)


def select(query):
    db = POOL / "db/pool.duckdb"
    return json.loads(poolwatch("sql", query, "--db", db, "--format", "json").stdout)


def columns_of(view):
    return {each["column_name"]: each["column_type"] for each in select(f"describe {view}")}


def pin_settings(out):
    known = ask_release("settings.site", "Settings", "list(Settings.model_fields)")
    assert set(known) == set(tomllib.loads((HERE / "every-setting.toml").read_text()))
    shutil.copy(HERE / "every-setting.toml", out)


def pin_shipping(out, kafka, prefix):
    """The state, one real message of each shape, and a composed one of each kind."""
    state = POOL / "shipper"
    flags = "--kafka", kafka.address, "--topic-prefix", prefix, "--send-script-output"
    poolwatch("ship", *CONFIG, *flags, "--state", state, "--once")
    pack(out / "shipper.tar.xz", state)
    by_shape = {}
    with closing(
        KafkaConsumer(
            bootstrap_servers=kafka.address,
            auto_offset_reset="earliest",
            consumer_timeout_ms=10_000,
        )
    ) as consumer:
        consumer.subscribe(pattern=f"{prefix}.*")
        for record in consumer:
            fields = json.loads(record.value)
            by_shape.setdefault((fields["kind"], *fields), record.value.decode())
    schema = ask_release("parsers.events", "EVENT", "EVENT.json_schema()")
    composed = ask_release(
        "parsers.events",
        "EVENT",
        "[EVENT.dump_json(EVENT.validate_python(each)).decode() for each in json.load(sys.stdin)]",
        list(with_every_field(schema)),
    )
    lines = [*(by_shape[shape] for shape in sorted(by_shape)), *composed]
    (out / "messages.jsonl").write_text("".join(f"{line}\n" for line in lines))


def with_every_field(schema):
    for kind, reference in schema["discriminator"]["mapping"].items():
        fields = schema["$defs"][reference.rpartition("/")[2]]["properties"]
        values = {name: example(f"{kind} {name}", rules) for name, rules in fields.items()}
        yield values | {"kind": kind, "schema_version": fields["schema_version"]["maximum"]}


def example(name, rules):
    rules = rules.get("anyOf", [rules])[0]
    if "const" in rules:
        return rules["const"]
    if choices := rules.get("enum"):
        return choices[0]
    if "pattern" in rules:
        return str(uuid.uuid5(uuid.NAMESPACE_OID, name))
    if rules.get("format") == "date-time":
        return "2026-03-02T09:00:00Z"
    examples = {"string": name, "integer": 7, "number": 1.5, "boolean": True, "object": {"A": 1}}
    return examples[rules["type"]]


def pin_interface(out, services):
    views, named_queries = survey.views_and_named_queries()
    interface = {
        "commands": survey.commands(),
        "named_queries": named_queries,
        "views": {view: columns_of(view) for view in views},
        "pool_metrics": survey.pool_metrics(POOL / "db/pool.duckdb"),
        "services": services,
    }
    (out / "interface.json").write_text(json.dumps(interface, indent=1) + "\n")


def ask_release(module, name, expression, given=None):
    code = (
        f"import json, sys; from poolwatch.{module} import {name}; print(json.dumps({expression}))"
    )
    command = support.COMMAND[0], "-P", "-c", code
    return json.loads(subprocess.check_output(command, input=json.dumps(given).encode()))


def pack(path, folder):
    with tarfile.open(path, "w:xz") as tar:
        for each in sorted(folder.iterdir()):
            tar.add(each, each.name)


def write_json(path, value):
    path.write_bytes(gzip.compress(json.dumps(value).encode(), mtime=0))


if __name__ == "__main__":
    if sys.argv[-1] != "--unshared":
        # In namespaces of its own, the mount and the host's name reach no other process.
        unshare = "unshare", "--map-root-user", "--mount", "--uts"
        os.execvp("unshare", [*unshare, sys.executable, *sys.orig_argv[1:], "--unshared"])
    main(os.path.abspath(sys.argv[1]), sys.argv[2])
