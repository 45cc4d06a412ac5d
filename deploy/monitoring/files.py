"""The generated files of deploy/, as text."""

import json
from pathlib import Path

import yaml
from grafana_foundation_sdk.cog.encoder import JSONEncoder

from deploy.monitoring import grafana_rules, prometheus_rules
from deploy.monitoring.alerts import GROUPS
from deploy.monitoring.dashboards import dashboards

DEPLOY = Path(__file__).parent.parent
HEADING = "# Made by `make docs` from deploy/monitoring/alerts.py. docs/alerts.md is the runbook.\n"


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)


_Dumper.add_representer(str, _Dumper.represent_text)


def _json(document: object) -> str:
    return JSONEncoder(indent=2).encode(document) + "\n"


def _yaml(document: object) -> str:
    plain = json.loads(_json(document))
    return HEADING + yaml.dump(plain, Dumper=_Dumper, sort_keys=False, width=1000)


def generated() -> dict[str, str]:
    return {
        "prometheus/poolwatch.rules.yml": _yaml(prometheus_rules.document(GROUPS)),
        "grafana/provisioning/alerting/poolwatch.yml": _yaml(grafana_rules.document(GROUPS)),
        **{f"grafana/dashboards/{board.uid}.json": _json(board) for board in dashboards()},
    }
