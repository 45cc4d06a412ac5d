"""Ways to drive poolwatch, and scraps of logs."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from prometheus_client.parser import text_string_to_metric_families

from poolwatch.api import QueryError, sql
from poolwatch.database.client import ask
from poolwatch.database.opening import open_for_writing
from poolwatch.database.requests import MetricsRequest
from poolwatch.ingest.follow.finder import Source
from poolwatch.ingest.follow.follower import Follower, Options
from poolwatch.ingest.store.writer import Store
from poolwatch.parsers.context import Context, Site
from poolwatch.parsers.recognise import HEAD_BYTES, make_parser, recognise
from poolwatch.parsers.state import ParserState

ROOT = Path(__file__).parent.parent
CAPTURES = ROOT / "examples" / "captures"
DATA = ROOT / "tests" / "data"
PUBLIC = ROOT.parent / "shared" / "public-logs"
ANY_PORT = "--listen", "127.0.0.1:0"
ZONES = {
    "starvation": "UTC",
    "misfiled-groups": "UTC",
    "post-script": "UTC",
    "reserved-nodes": "UTC",
    "accounting": "America/Chicago",
    "verbose-new-year": "Europe/Berlin",
    "autumn-recovery": "Europe/Berlin",
    "endings": "UTC",
    "composed-8.2": "UTC",
}
# Python's own options keep the source folders, named `cli` and so on, off the path.
COMMAND = [sys.executable, "-P", "-m", "poolwatch.cli"]


def require(program, package):
    if not shutil.which(program):
        report = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        report(f"{program} is missing: install {package}")


def poolwatch(*arguments, check=True, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=180, **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done


def failure(*arguments, **options):
    """The one line that a failing command prints."""
    done = poolwatch(*arguments, check=False, **options)
    assert done.returncode != 0
    assert done.stdout == ""
    [line] = done.stderr.splitlines()
    return line


def site(zone="UTC", pool="default", schedd="ap1", **more):
    return Site(pool, schedd, ZoneInfo(zone), **more)


@cache
def _empty_database():
    """Making the views takes longer than most tests do."""
    with tempfile.TemporaryDirectory() as folder:
        with open_for_writing(path := Path(folder, "empty.duckdb")):
            pass
        return path.read_bytes()


def load(db, *paths, options=None, **site_settings):
    """What `poolwatch load` does, without the cost of a process."""
    if not db.exists():
        db.write_bytes(_empty_database())
    with open_for_writing(db) as connection:
        store = Store(connection)
        sources = [Source(str(path), site(**site_settings)) for path in paths]
        with closing(Follower(sources, store.checkpoints(), options or Options())) as follower:
            for batch in follower.to_end():
                store.write(batch)
    return db


def rows(db, query):
    return [tuple(row.values()) for row in sql(query, db=db).to_pylist()]


def value(db, query):
    [(only,)] = rows(db, query)
    return only


def count(db, relation):
    return value(db, f"select count(*) from {relation}")


def contents(db):
    """Every stored row, less the name that its file had at the time."""
    tables = "raw_jobs", "raw_negotiator", "raw_dagman", "raw_history", "raw_pipeline"
    return {t: rows(db, f"select * exclude (source) from {t} order by all") for t in tables}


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


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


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


def eventually(probe, expected=True, seconds=60):
    """Wait until the probe gives what is expected. A service may not be answering yet."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            found = probe()
        except (QueryError, OSError) as error:
            found = error
        if found == expected or time.monotonic() > deadline:
            break
        time.sleep(0.1)
    assert found == expected


class Process:
    """A poolwatch command that keeps running."""

    def __init__(self, log, *arguments, wrapper=(), **options):
        self._command = [*wrapper, *COMMAND, *map(str, arguments)]
        self._log, self._options = log, options
        self.start()

    def start(self):
        with self._log.open("ab") as log:
            self._skip = log.tell()
            self.popen = subprocess.Popen(self._command, stdout=log, stderr=log, **self._options)

    @property
    def output(self):
        return self._log.read_text()

    @property
    def url(self):
        def announced():
            assert self.popen.poll() is None, self.output
            return re.search(
                r"serving (http://\S+)/metrics", self._log.read_bytes()[self._skip :].decode()
            )

        eventually(lambda: bool(announced()))
        return announced()[1]

    def get(self, route):
        try:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(self.url + route, timeout=60) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def metric(self, name, **labels):
        status, page = self.get("/metrics")
        assert status == 200, self.output
        return metric(page, name, **labels)

    @contextmanager
    def frozen(self):
        """Whatever happens meanwhile falls between two of its looks at the files."""
        self.popen.send_signal(signal.SIGSTOP)
        os.waitpid(self.popen.pid, os.WUNTRACED)
        yield
        self.popen.send_signal(signal.SIGCONT)

    @contextmanager
    def down(self):
        self.stop()
        yield
        self.start()

    def stop(self):
        assert self.url
        self.popen.terminate()
        assert self.popen.wait(60) == 0, self.output
        assert "Traceback" not in self.output, self.output

    def kill(self):
        self.popen.kill()
        self.popen.wait()


def append(path, text):
    with path.open("ab") as file:
        file.write(text.encode() if isinstance(text, str) else text)


def stamp(second):
    return f"{utc('2026-03-02 09:00') + timedelta(seconds=second):%Y-%m-%d %H:%M:%S}"


def job_event(code, cluster, when, text):
    when = when if isinstance(when, str) else stamp(when)
    return f"{code:03} ({cluster:03}.000.000) {when} {text}\n...\n"


def submitted(cluster, when=None, host="ap1.example.org"):
    text = f"Job submitted from host: <192.0.2.5:9618?alias={host}>"
    return job_event(0, cluster, cluster if when is None else when, text)


def executing(cluster, when):
    return job_event(1, cluster, when, "Job executing on host: <192.0.2.7:9618>")


def terminated(cluster, when, more=""):
    return job_event(
        5, cluster, when, f"Job terminated.\n\t(1) Normal termination (return value 0){more}"
    )


def post_script(cluster, when, node, status):
    text = f"POST Script terminated.\n\t(1) Normal termination (return value {status})\n    DAG Node: {node}"
    return job_event(16, cluster, when, text)


def jobs(*clusters):
    """One submit event for each."""
    return "".join(map(submitted, clusters))


def event_log_header(sequence, size=0, when=0):
    created = int(utc(stamp(0)).timestamp()) + sequence
    info = (
        f"Global JobLog: ctime={created} id=0.1.{sequence} sequence={sequence} size={size} events=0"
    )
    return f"008 (-01.-01.-01) {stamp(when)} {info:256}\n...\n"


def daemon_log(second, *messages):
    at = utc(stamp(second))
    return "".join(f"{at:%m/%d/%y %H:%M:%S} {message}\n" for message in messages)


def history_ad(cluster, queued, started=None, ended=None, **attributes):
    """Times are seconds after the start that `stamp` uses."""
    start = int(utc(stamp(0)).timestamp())
    ad = {
        "ClusterId": cluster,
        "ProcId": 0,
        "Owner": '"ana"',
        "JobStatus": 4,
        "JobUniverse": 5,
        "ExitCode": 0,
    }
    ad |= {"QDate": start + queued, "EnteredCurrentStatus": start + ended, "NumJobStarts": 0}
    if started is not None:
        ad |= {"JobStartDate": start + started, "JobCurrentStartDate": start + started}
        ad |= {
            "NumJobStarts": 1,
            "RemoteWallClockTime": float(ended - started),
            "CpusProvisioned": 1,
        }
    lines = "".join(f"{name} = {value}\n" for name, value in sorted((ad | attributes).items()))
    return f"{lines}*** Offset = 0 ClusterId = {cluster} ProcId = 0\n"
