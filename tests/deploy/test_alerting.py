"""From growing logs, through Kafka and Prometheus, to a webhook."""

import gzip
import json
import re
import shlex
import subprocess
import time
from contextlib import ExitStack

from tests.support import ANY_PORT, DATA, ROOT, count, eventually, poolwatch, require
from tests.support.monitoring import (
    GRAFANA_RULES,
    RULES,
    Player,
    alertmanager,
    get,
    mail_server,
    prometheus,
    recorded,
    rules_in,
    shipped,
    shipped_dashboards,
    webhook,
)

CONFIG = """
timezone = "UTC"
schedd = "ap1"
sources = [{paths = ["physics"], pool = "physics"}, {paths = ["flows"], pool = "flows"}]
web_url = "https://pool.example.org"
paging = [{group = "*", minutes = 240, cores = 1}]
"""
# By the captures' timelines: group_cdf's last starved cycle, and the time between the failure of
# bio001's DAG and its rescue.
CDF_STILL_STARVED = "11:46:30"
NOT_YET_RESCUED = "11:59:50"
SCHEDD_IS_BACK = "01:37:55"


class Site:
    """What the test can ask of the running programs."""

    def __init__(self, address, received):
        self._address, self._received = address, received

    def api(self, route, **parameters):
        return json.loads(get(self._address, f"/api/v1/{route}", **parameters))["data"]

    def query(self, expression):
        return [series["metric"] for series in self.api("query", query=expression)["result"]]

    def notifications(self, name):
        return [each for each in list(self._received) if each["groupLabels"]["alertname"] == name]

    def told(self, name, label):
        """What the webhook last heard of each alert, by the last part of this label."""
        return {
            alert["labels"][label].rpartition("/")[2]: alert
            for notification in self.notifications(name)
            for alert in notification["alerts"]
        }

    def statuses(self, name, label):
        return {key: alert["status"] for key, alert in self.told(name, label).items()}


def players(folder):
    """The starvation is slowed twentyfold, to pass 30 minutes. Both end just before now."""
    start = int(time.time()) - 180

    def slowed(at):
        offset = at - recorded(CDF_STILL_STARVED)
        return start + (offset * 20 if offset < 0 else offset)

    def shifted(at):
        return start + at - recorded(NOT_YET_RESCUED)

    dag_logs = "home/*/*.dagman.out", "home/*/*.nodes.log"
    return (
        Player("starvation", ["log/*"], folder / "physics", slowed),
        Player("post-script", ["log/*", *dag_logs], folder / "flows", shifted),
    )


def play_a_crash(folder):
    """One crash and a few refused claims: enough for the panels, and too few for an alert."""
    shift = time.time() - 180 - recorded(SCHEDD_IS_BACK)
    logs = "log/SchedLog", "log/MasterLog"
    Player("crashes", logs, folder, lambda at: at + shift).play(SCHEDD_IS_BACK)


def test_trouble_in_the_logs_reaches_a_webhook_and_so_does_its_end(db, start, topics, tmp_path):
    require("prometheus", "prometheus")
    require("prometheus-alertmanager", "prometheus-alertmanager")
    config = tmp_path / "poolwatch.toml"
    config.write_text(CONFIG)
    physics, flows = players(tmp_path)
    physics.play("11:44:44")
    # Owners come from the EventLog. In real life the DAGs' files would have the same ones.
    flows.play(only="log/*")
    play_a_crash(tmp_path / "flows")
    consumer = start("consume", "--config", config, *topics, "--db", db, *ANY_PORT)
    shipper = start("ship", "--config", config, *topics, "--state", tmp_path / "state", *ANY_PORT)
    targets = [process.url.removeprefix("http://") for process in (consumer, shipper)]

    with ExitStack() as stack:
        url, received = stack.enter_context(webhook())
        manager = stack.enter_context(alertmanager(tmp_path, url))
        site = Site(stack.enter_context(prometheus(tmp_path, manager, targets)), received)
        ads = (tmp_path / "flows/log/EventLog").read_text().count("\n028 (")
        eventually(lambda: count(db, "job_events where pool = 'flows' and code = 28"), ads)
        eventually(lambda: bool(site.query('htcondor_group_quota_cores{group="group_idle"}')))
        # So far the log ends half an hour ago.
        eventually(lambda: site.statuses("NegotiatorSilent", "pool"), {"physics": "firing"})
        assert site.query('ALERTS{alertname=~"Group.*|Post.*"}') == []

        physics.play(CDF_STILL_STARVED)
        flows.play(NOT_YET_RESCUED)
        starved = {"group_cdf": "firing", "group_other": "firing"}
        failed = dict.fromkeys(["cleanup.dag", "inner.dag", "outcomes.dag"], "firing")
        eventually(lambda: site.statuses("GroupStarved", "group"), starved)
        eventually(lambda: site.statuses("PostScriptFailed", "dag"), failed)
        eventually(lambda: site.statuses("NegotiatorSilent", "pool"), {"physics": "resolved"})
        check_what_the_alerts_say(site, db)
        check_grafanas_rules(site)

        physics.play()
        flows.play()
        eventually(
            lambda: site.statuses("GroupStarved", "group"), starved | {"group_cdf": "resolved"}
        )
        eventually(
            lambda: site.statuses("PostScriptFailed", "dag"), failed | {"cleanup.dag": "resolved"}
        )
        play_a_census(tmp_path / "flows")
        check_the_dashboards(site)
        check_the_metrics(consumer.get("/metrics")[1], shipper.get("/metrics")[1])

        shipper.kill()
        eventually(lambda: site.statuses("PoolwatchDown", "instance").get(targets[1]), "firing")
        health = {rule["health"] for rule in rules_in(site.api("rules"))}

    assert health == {"ok"}
    assert {(each["groupLabels"]["alertname"], each["receiver"]) for each in received} == {
        ("GroupStarved", "warnings"),
        ("PostScriptFailed", "warnings"),
        ("NegotiatorSilent", "pages"),
        ("PoolwatchDown", "pages"),
    }
    # group_idle never asked for anything, and group_bio has not waited long.
    assert set(site.told("GroupStarved", "group")) == set(starved)
    for_dags = [each["status"] for each in site.notifications("PostScriptFailed")]
    assert sorted(for_dags) == ["firing", "firing", "firing", "resolved"]


def test_the_guides_test_messages_arrive_by_mail_and_by_webhook(tmp_path):
    require("prometheus-alertmanager", "prometheus-alertmanager")
    commands = re.findall(r"(?m)^amtool .*", (ROOT / "docs/deploy.md").read_text())
    with (
        webhook() as (url, posted),
        mail_server() as (port, mailed),
        alertmanager(tmp_path, url, port) as address,
    ):
        for command in commands:
            subprocess.run(shlex.split(command.replace("127.0.0.1:9093", address)), check=True)
        eventually(lambda: sorted(each["receiver"] for each in posted), ["pages", "warnings"])
        eventually(
            lambda: [(each["To"], each["Subject"]) for each in mailed],
            [("root@localhost", "[firing] Test")] * 2,
        )


def check_what_the_alerts_say(site, db):
    groups, dags = site.told("GroupStarved", "group"), site.told("PostScriptFailed", "dag")
    assert groups["group_cdf"]["annotations"]["summary"].endswith(": pool_full")
    assert groups["group_other"]["annotations"]["summary"].endswith(": no_quota")
    summary = dags["cleanup.dag"]["annotations"]["summary"]
    assert summary == "POST script failed in bio001's cleanup.dag, node process"
    for alert, word in (groups["group_cdf"], "starved"), (dags["cleanup.dag"], "process"):
        _, *arguments = shlex.split(alert["annotations"]["command"])
        assert word in poolwatch(*arguments, "--db", db).stdout


def check_grafanas_rules(site):
    """Each query runs, and each alert finds one series in each of the rule's other queries."""
    firing = set()
    for rule, twin in zip(rules_in(shipped(GRAFANA_RULES)), rules_in(shipped(RULES)), strict=True):
        results = {
            query["refId"]: site.query(query["model"]["expr"])
            for query in rule["data"]
            if query["datasourceUid"] != "__expr__"
        }
        # Grafana's query also does the waiting, for which this Prometheus is too young.
        alerts = results.pop("A") or site.query(twin["expr"])
        for detail, found in results.items():
            assert found, "a query without data would silence the rule"
            for labels in alerts:
                [own] = [series for series in found if labels.items() <= series.items()]
                assert detail in own
        if alerts:
            firing.add(rule["title"])
    assert firing >= {"GroupStarved", "PostScriptFailed"}


def play_a_census(folder):
    """A recorded one, which ends now."""
    text = gzip.decompress((DATA / "census/live-25.14/census.gz").read_bytes()).decode()
    shift = int(time.time()) - json.loads(text.splitlines()[-1])["time"]
    (folder / "census").write_text(re.sub(r"\b17\d{8}\b", lambda at: str(int(at[0]) + shift), text))


def check_the_dashboards(site):
    def filled(text):
        return re.sub(r"\$(pool|group)", ".*", text).replace("$__rate_interval", "1m")

    boards = shipped_dashboards()
    expressions = [
        target["expr"]
        for board in boards
        for panel in board["panels"]
        for target in panel["targets"]
    ]
    eventually(lambda: [each for each in expressions if not site.query(filled(each))], [])
    expected = {"pool": {"physics", "flows"}, "group": {"group_cdf", "group_idle"}}
    expected["pages"] = {"https://pool.example.org"}
    for variable in (each for board in boards for each in board["templating"]["list"]):
        if variable["type"] == "query":
            series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
            values = site.api(f"label/{label}/values", **{"match[]": filled(series)})
            assert set(values) >= expected[variable["name"]]


def check_the_metrics(*pages):
    for page in pages:
        subprocess.run(["promtool", "check", "metrics"], input=page, text=True, check=True)
    served = set(re.findall(r"^# TYPE (\w+)", "".join(pages), re.MULTILINE))
    names = r"\b(?:htcondor|poolwatch)_\w+"
    assert served <= set(re.findall(names, (ROOT / "docs/metrics.md").read_text()))
    assert set(re.findall(names, json.dumps([shipped(RULES), shipped_dashboards()]))) <= served
