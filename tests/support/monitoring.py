"""Real Prometheus and Alertmanager on the shipped configuration, and captures played as if live."""

import json
import re
import subprocess
import threading
import urllib.parse
import urllib.request
from collections import deque
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import yaml
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Message

from deploy.monitoring.files import DEPLOY
from tests.support import CAPTURES, append, eventually
from tests.support.kafka_node import free_port

RULES = "prometheus/poolwatch.rules.yml"
GRAFANA_RULES = "grafana/provisioning/alerting/poolwatch.yml"
# Of the shipped waits, only these are cut, to seconds.
HURRIED = {
    "PostScriptFailed",
    "PostScriptsFailingAcrossOwners",
    "NegotiatorSilent",
    "PoolwatchDown",
}
STAMP = re.compile(r"(12/2[56]/26 |12/25 |2026-12-25[ T])(\d\d:\d\d:\d\d)|\b17981\d{5}\b")
DATE_FORMATS = {
    "12/25/26 ": "%m/%d/%y ",
    "12/26/26 ": "%m/%d/%y ",
    "12/25 ": "%m/%d ",
    "2026-12-25 ": "%Y-%m-%d ",
    "2026-12-25T": "%Y-%m-%dT",
}


def shipped(name):
    return yaml.safe_load((DEPLOY / name).read_text())


def rules_in(document):
    return [rule for group in document["groups"] for rule in group["rules"]]


def shipped_dashboards():
    return [json.loads(path.read_text()) for path in sorted(DEPLOY.glob("grafana/dashboards/*"))]


def recorded(clock_time):
    """The captures are taken to be of one day."""
    return datetime.fromisoformat(f"2026-12-25 {clock_time}Z").timestamp()


class Player:
    """Appends a capture's logs to files in `folder`. `retime` moves each time in them."""

    def __init__(self, capture, patterns, folder, retime):
        self._retime, self._lines = retime, {}
        for pattern in patterns:
            for path in (CAPTURES / capture).glob(pattern):
                target = folder / path.relative_to(CAPTURES / capture)
                target.parent.mkdir(parents=True, exist_ok=True)
                self._lines[target] = deque(path.read_text().splitlines(keepends=True))

    def play(self, until="23:59:59", only="*"):
        for target, lines in self._lines.items():
            due = []
            while target.match(only) and lines and self._starts_by(lines[0], until):
                due.append(STAMP.sub(self._moved, lines.popleft()))
            if due:
                append(target, "".join(due))

    @staticmethod
    def _starts_by(line, until):
        opening = re.match(r"(?:\d{3} \(\S+\) )?[\d/-]+ (\d\d:\d\d:\d\d)", line)
        return not opening or opening[1] <= until

    def _moved(self, found):
        if not found[1]:
            return str(int(self._retime(int(found[0]))))
        moved = datetime.fromtimestamp(self._retime(recorded(found[2])), UTC)
        return moved.strftime(DATE_FORMATS[found[1]] + "%H:%M:%S")


@contextmanager
def webhook():
    """Gives its URL, and the list of the notifications that it receives."""
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", received
        finally:
            server.shutdown()


@contextmanager
def mail_server():
    """Gives its port, and the list of the messages that it receives."""
    received = []

    class Handler(Message):
        handle_message = staticmethod(received.append)

    server = Controller(Handler(), hostname="127.0.0.1", port=free_port())
    server.start()
    try:
        yield server.port, received
    finally:
        server.stop()


def get(address, route, **parameters):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    url = f"http://{address}{route}?{urllib.parse.urlencode(parameters)}"
    with direct.open(url, timeout=60) as response:
        return response.read()


@contextmanager
def _server(program, folder, config, *flags):
    address, path = f"127.0.0.1:{free_port()}", folder / f"{program}.yml"
    path.write_text(yaml.safe_dump(config))
    command = program, f"--config.file={path}", f"--web.listen-address={address}", *flags
    with path.with_suffix(".log").open("w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
    try:
        eventually(lambda: bool(get(address, "/-/ready")))
        yield address
    finally:
        process.kill()
        process.wait()


def alertmanager(folder, webhook_url, mail_port=None):
    """The shipped file, with its webhooks uncommented. It sends mail only if given a port."""
    text = (
        (DEPLOY / "prometheus/alertmanager.yml")
        .read_text()
        .replace("\n    #webhook", "\n    webhook")
    )
    config = yaml.safe_load(re.sub(r"#(  - url: ).*", rf"\g<1>{webhook_url}", text))
    config["route"] |= {"group_wait": "1s", "group_interval": "1s"}
    if mail_port:
        config["global"]["smtp_smarthost"] = f"127.0.0.1:{mail_port}"
    else:
        for receiver in config["receivers"]:
            del receiver["email_configs"]
    flags = f"--storage.path={folder / 'silences'}", "--cluster.listen-address="
    return _server("prometheus-alertmanager", folder, config, *flags)


def prometheus(folder, alertmanager_address, targets):
    config, rules = shipped("prometheus/prometheus.yml"), shipped(RULES)
    for rule in rules_in(rules):
        if rule["alert"] in HURRIED:
            rule["for"] = "2s"
    (folder / config["rule_files"][0]).write_text(yaml.safe_dump(rules))
    config["global"] = {"scrape_interval": "5s", "evaluation_interval": "1s"}
    config["alerting"]["alertmanagers"][0]["static_configs"][0]["targets"] = [alertmanager_address]
    config["scrape_configs"][0]["static_configs"][0]["targets"] = targets
    flags = f"--storage.tsdb.path={folder / 'series'}", "--rules.alert.resend-delay=10s"
    return _server("prometheus", folder, config, *flags)
