"""The shipped rules under promtool, and the files for Grafana against its SDK's models."""

import json
import re
import shlex
import subprocess

import pytest
import yaml
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.cog.plugins import register_default_plugins
from grafana_foundation_sdk.models.alerting import NotificationPolicy, Rule
from grafana_foundation_sdk.models.dashboard import Dashboard

from deploy.monitoring.files import DEPLOY, generated
from poolwatch.queries.named_queries import named_queries
from tests.support import DATA, ROOT, load, metric, metrics, post_script, require, rows, stamp
from tests.support.monitoring import GRAFANA_RULES, RULES, rules_in, shipped, shipped_dashboards

CASES = DATA / "alerts.test.yml"
ALERTS = {rule["alert"]: rule for rule in rules_in(shipped(RULES))}


def check(*command):
    require(command[0], "prometheus-alertmanager" if command[0] == "amtool" else "prometheus")
    done = subprocess.run(command, capture_output=True, text=True, timeout=180)
    assert done.returncode == 0, done.stdout + done.stderr


def check_series(folder, series, minute, expression, expected):
    """`series` have a sample a minute. `expected` maps the result's labels to values."""
    samples = [{"labels": labels, "value": value} for labels, value in expected.items()]
    case = {
        "interval": "1m",
        "input_series": [{"series": name, "values": values} for name, values in series.items()],
        "promql_expr_test": [
            {"expr": expression, "eval_time": f"{minute}m", "exp_samples": samples}
        ],
    }
    path = folder / "case.yml"
    path.write_text(json.dumps({"rule_files": [str(DEPLOY / RULES)], "tests": [case]}))
    check("promtool", "test", "rules", path)


def test_the_committed_files_are_current():
    files = generated()
    stale = [name for name, text in files.items() if (DEPLOY / name).read_text() != text]
    assert stale == [], "run `make docs`"
    assert {str(path.relative_to(DEPLOY)) for path in DEPLOY.glob("grafana/*/*.json")} <= set(files)


def test_the_configurations_are_valid():
    check("promtool", "check", "config", DEPLOY / "prometheus/prometheus.yml")
    check("amtool", "check-config", DEPLOY / "prometheus/alertmanager.yml")


def test_the_rules_fire_and_keep_silent():
    check("promtool", "test", "rules", CASES)


def test_every_alert_has_a_case_of_each():
    tests = yaml.safe_load(CASES.read_text())["tests"]
    cases = [case for test in tests for case in test.get("alert_rule_test", ())]
    assert {case["alertname"] for case in cases if case.get("exp_alerts")} == set(ALERTS)
    assert {case["alertname"] for case in cases if not case.get("exp_alerts")} == set(ALERTS)


def test_which_starved_groups_page(tmp_path):
    usual = dict(
        starvation_seconds="0+60x90", quota_cores="100x90", demand_cores="500x90", used_cores="10x90",
        cause="pool_full", page_seconds="3600x90", page_cores="50x90",
    )  # fmt: skip
    paging = {
        "steady": {},
        "growing": dict(used_cores="45-0.5x90"),
        "wobbling": dict(quota_cores="100 97 101 99 " * 23),
        "stalled_again": dict(used_cores="0+1x20 20x70"),
        "lower_threshold": dict(demand_cores="15x90", page_cores="5x90"),
    }
    silent = {
        "shrinking": dict(used_cores="0+0.3x90"),
        "shrinking_slowly": dict(used_cores="0+0.1x90"),
        "small_demand": dict(demand_cores="15x90"),
        "longer_threshold": dict(page_seconds="7200x90"),
        "no_thresholds": dict(page_seconds="_", page_cores="_"),
        "silent_negotiator": dict(pool="q"),
        **{cause: dict(cause=cause) for cause in ("no_quota", "no_match", "concurrency_limit")},
        "no_match_with_a_good_cycle": dict(cause="no_match", has_cause="1x69 0 1x20"),
    }
    last_cycle = "htcondor_negotiator_last_cycle_timestamp_seconds"
    series = {f'{last_cycle}{{pool="p"}}': "0+60x90", f'{last_cycle}{{pool="q"}}': "0x90"}
    for group, changes in (paging | silent).items():
        case = usual | changes
        labels = f'pool="{case.get("pool", "p")}", group="{group}"'
        for name in "starvation_seconds", "quota_cores", "demand_cores", "used_cores":
            series[f"htcondor_group_{name}{{{labels}}}"] = case[name].strip()
        cause = f'htcondor_group_starvation_cause{{{labels}, cause="{case["cause"]}"}}'
        series[cause] = case.get("has_cause", "1x90")
        series[f"poolwatch_paging_starvation_seconds{{{labels}}}"] = case["page_seconds"]
        series[f"poolwatch_paging_deficit_cores{{{labels}}}"] = case["page_cores"]
    ever = 'group by (group) (max_over_time(ALERTS{alertname="GroupStarvedPastLimit"}[2h]))'
    check_series(tmp_path, series, 90, ever, {f'{{group="{group}"}}': 1 for group in paging})


def test_ten_thousand_failing_nodes_are_one_alert(db, logs, tmp_path):
    failures = (post_script(n, n // 10, f"node{n}", 1) for n in range(1, 10_001))
    (logs / "big.dag.nodes.log").write_text("".join(failures))
    page = metrics(load(db, logs), stamp(3600))
    assert metric(page, "htcondor_dag_failed_nodes", script="post") == 10_000
    lines = (line.rpartition(" ") for line in page.splitlines() if line.startswith("htcondor_dag"))
    series = {name: f"{float(value)}x2" for name, _, value in lines}
    expected = {'{alertname="PostScriptFailed"}': 1}
    firing = 'count by (alertname) (ALERTS{alertstate="firing"})'
    check_series(tmp_path, series, 2, firing, expected)


@pytest.mark.parametrize("name", ALERTS)
def test_an_alert_has_a_severity_and_a_runbook(name):
    page, _, anchor = ALERTS[name]["annotations"]["runbook_url"].partition("#")
    runbook = (ROOT / page).read_text()
    assert f"\n### {name}\n" in runbook
    [row] = [line for line in runbook.splitlines() if line.startswith(f"| [{name}](#{anchor}) ")]
    assert ("critical" if "(critical)" in row else "warning") == ALERTS[name]["labels"]["severity"]
    wait = re.search(r", for (\d+) min \|$", row)
    assert f"{wait[1] if wait else 0}m" == ALERTS[name]["for"]


def test_the_queries_that_alerts_suggest_run(db, logs):
    load(db, logs)
    commands = {rule["annotations"]["command"] for rule in ALERTS.values()}
    queries = [shlex.split(each)[2] for each in commands if each.startswith("poolwatch sql ")]
    assert queries
    for query in queries:
        assert query in named_queries() or rows(db, query) == []


def test_grafana_has_the_same_rules():
    register_default_plugins()
    [source] = shipped("grafana/provisioning/datasources/poolwatch.yml")["datasources"]
    rules = rules_in(shipped(GRAFANA_RULES))
    assert [rule["title"] for rule in rules] == list(ALERTS)
    for rule in rules:
        twin, queries = ALERTS[rule["title"]], {query["refId"]: query for query in rule["data"]}
        assert queries["A"]["model"]["expr"].startswith(twin["expr"])
        assert rule["labels"] == twin["labels"]
        assert queries.pop(rule["condition"])["datasourceUid"] == "__expr__"
        assert {query["datasourceUid"] for query in queries.values()} == {source["uid"]}
        assert re.fullmatch(r"[\w-]{1,40}", rule["uid"])
        # Outside annotations, provisioning may take a `$` for an environment variable.
        assert "$" not in json.dumps(rule | {"annotations": None})
        # Grafana's templates cannot query, and its $value is not a number.
        texts = " ".join(rule["annotations"].values())
        assert not re.search(r"\$value\b|\| query", texts)
        assert set(re.findall(r"\$values\.(\w+)", texts)) <= set(queries)
        assert rule.keys() <= Rule.from_json(rule).to_json().keys()


def test_a_failed_query_in_grafana_fires_nothing_early():
    """`Error` skips `for`, and `KeepLast` lets an alert that is pending fire."""
    ways = [(rule["execErrState"], rule["for"]) for rule in rules_in(shipped(GRAFANA_RULES))]
    assert [way for way in ways if way != ("KeepLast", "0m")] == [("Alerting", "5m")]


def test_grafanas_queries_fire_in_the_cases_that_prometheus_does(tmp_path):
    rules = shipped(RULES)
    for rule, twin in zip(rules_in(rules), rules_in(shipped(GRAFANA_RULES)), strict=True):
        rule |= {"expr": twin["data"][0]["model"]["expr"], "for": twin["for"]}
    (tmp_path / "rules.yml").write_text(json.dumps(rules))
    (tmp_path / "cases.yml").write_text(
        CASES.read_text().replace(f"../../deploy/{RULES}", "rules.yml")
    )
    check("promtool", "test", "rules", tmp_path / "cases.yml")


def as_read_by(model, document):
    """The models drop whatever Grafana's schemas do not have."""
    return json.loads(JSONEncoder().encode(model.from_json(document)))


def test_grafana_routes_as_alertmanager_does():
    [policy] = shipped("grafana/notifications.yml")["policies"]
    del policy["orgId"]
    assert as_read_by(NotificationPolicy, policy) == policy
    for route in policy["routes"]:
        route["matchers"] = ['{}{}"{}"'.format(*each) for each in route.pop("object_matchers")]
    assert policy == shipped("prometheus/alertmanager.yml")["route"]


def test_the_dashboards_fit_the_schema_and_define_their_variables():
    register_default_plugins()
    for board in shipped_dashboards():
        assert as_read_by(Dashboard, board) == board
        defined = {variable["name"] for variable in board["templating"]["list"]}
        assert set(re.findall(r"\$\{?([a-z]+)", json.dumps(board))) == defined
