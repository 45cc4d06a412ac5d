"""The HTTP routes, through the real server."""

import os
import resource
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from types import SimpleNamespace

import pytest
from prometheus_client.core import GaugeMetricFamily

from poolwatch.service.routes import MAX_SCRAPES, THREADS, HttpServer, routes
from poolwatch.settings.service import Address
from tests.support import ANY_PORT, failure, jobs, load, poolwatch

PLAIN = "text/plain; charset=utf-8"


def one_gauge():
    return [GaugeMetricFamily("answer", "Help.", 42)]


@contextmanager
def listening(collect=one_gauge, trouble=None):
    app = routes(SimpleNamespace(collect=collect), lambda: trouble)
    server = HttpServer(app, Address("127.0.0.1", 0))
    with ThreadPoolExecutor() as thread, closing(server):
        thread.submit(server.serve)
        yield server.url.removeprefix("http://")


def ask(address, path, method="GET"):
    with closing(HTTPConnection(address, timeout=20)) as connection:
        connection.request(method, path)
        reply = connection.getresponse()
        return reply.status, reply.headers["Content-Type"], reply.read().decode()


def test_a_healthy_service():
    with listening() as address:
        assert ask(address, "/metrics?any=thing") == (
            200,
            "text/plain; version=0.0.4; charset=utf-8",
            "# HELP answer Help.\n# TYPE answer gauge\nanswer 42.0\n",
        )
        assert ask(address, "/health") == (200, PLAIN, "ok\n")
        for path in "/", "/health/", "/static/x":
            assert ask(address, path) == (404, PLAIN, "poolwatch serves /metrics and /health\n")
        assert ask(address, "/metrics", "POST")[0] == 501


def test_a_service_in_trouble():
    with listening(lambda: 1 / 0, "the broker is away") as address:
        assert ask(address, "/health") == (503, PLAIN, "the broker is away\n")
        for _ in range(THREADS):
            assert ask(address, "/metrics") == (
                500,
                PLAIN,
                "the scrape failed; see poolwatch's log\n",
            )


def test_health_answers_however_many_scrapes_wait():
    finish = threading.Event()
    with (
        listening(lambda: finish.wait(30) and one_gauge()) as address,
        ThreadPoolExecutor(THREADS) as clients,
    ):
        scrapes = [clients.submit(ask, address, "/metrics") for _ in range(THREADS)]
        assert next(as_completed(scrapes)).result()[0] == 503
        assert ask(address, "/health")[0] == 200
        finish.set()
        assert [each.result()[0] for each in scrapes].count(200) == MAX_SCRAPES


def test_closing_waits_for_the_scrape_under_way():
    started, finished = threading.Event(), threading.Event()

    def slow():
        started.set()
        finished.wait(1)
        finished.set()
        return one_gauge()

    with ThreadPoolExecutor() as client:
        with listening(slow) as address:
            client.submit(ask, address, "/metrics")
            assert started.wait(20)
        assert finished.is_set()


@pytest.mark.skipif(resource.getrlimit(resource.RLIMIT_NOFILE)[0] < 2048, reason="too few files")
def test_with_over_a_thousand_files_open():
    with ExitStack() as files:
        for _ in range(1024):
            files.enter_context(open(os.devnull))
        with listening() as address:
            assert ask(address, "/health")[0] == 200


def test_a_port_in_use_is_named(db, logs):
    with listening() as address:
        said = failure("run", logs, "--db", db, "--listen", address)
    assert said.endswith(f"cannot listen on {address}: Address already in use")


def test_only_a_listener_imports_the_server(db, logs, tmp_path, topics):
    def imported(*command):
        variables = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
        # With `stdin` it starts afresh, and does its own imports.
        said = poolwatch(*command, env=variables, stdin=subprocess.DEVNULL).stderr
        return {"flask", "waitress"} & set(said.split())

    (logs / "jobs.log").write_text(jobs(1))
    ship = "ship", logs, *topics, "--state", tmp_path / "state", "--once"
    for command in ["--help"], ["sql", "from jobs", "--db", load(db, logs)], ship:
        assert imported(*command) == set(), command
    assert imported(*ship, *ANY_PORT) == {"flask", "waitress"}
