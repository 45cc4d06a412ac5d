"""The alerts as a Grafana provisioning file.

Grafana expands no environment variables in annotations, so their `$` stands unescaped.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from grafana_foundation_sdk.builders import alerting, expr, prometheus
from grafana_foundation_sdk.models.alerting import Query, RelativeTimeRange

from deploy.monitoring.alert import ANY_POOL, OWN_LABELS, WEB_URL, Alert
from deploy.monitoring.alerts import NOT_SCRAPED

# As in grafana/provisioning/datasources/poolwatch.yml.
DATA_SOURCE_UID = "poolwatch-prometheus"
_WEB_URL = '{{ with index $values.url.Labels "url" }}{{ . }}'


def document(groups: Mapping[str, Sequence[Alert]]) -> object:
    return {
        "apiVersion": 1,
        "groups": [
            {
                "orgId": 1,
                "name": name,
                "folder": "poolwatch",
                "interval": "1m",
                "rules": [_rule(alert) for alert in alerts],
            }
            for name, alerts in groups.items()
        ],
    }


def _rule(alert: Alert) -> object:
    # Grafana gives an alert the result of each other query whose labels include the alert's.
    details = {label: f"{{{{ $values.{label}.Labels.{label} }}}}" for label in alert.details}
    # One rule says that Prometheus is away, while the others keep their state. `Error` would skip
    # `for`, so that one failed query paged. `Alerting` waits.
    if watches_prometheus := alert is NOT_SCRAPED:
        alert = replace(alert, summary="Prometheus does not answer, or has no poolwatch target")
    lookups = dict(alert.details)
    if alert.page:
        lookups["url"] = f"{alert.query}* on () group_left (url) {WEB_URL}"
    return {
        "uid": alert.name,
        "title": alert.name,
        "condition": "firing",
        "data": [
            _instant("A", alert.query if watches_prometheus else _lasting(alert)),
            *(_instant(label, _for_all(query)) for label, query in lookups.items()),
            _any_value("firing", of="A"),
        ],
        "for": f"{alert.pending_minutes if watches_prometheus else 0}m",
        # The queries give nothing while all is well.
        "noDataState": "OK",
        "execErrState": "Alerting" if watches_prometheus else "KeepLast",
        "labels": {"severity": alert.severity},
        "annotations": alert.annotations("$values.A.Value", details, _WEB_URL),
    }


def _lasting(alert: Alert) -> str:
    """The query does the waiting: `KeepLast` would fire a pending alert while queries fail."""
    if not alert.pending_minutes:
        return alert.query
    minutes = alert.pending_minutes + 1
    return f"{alert.query}and count_over_time((\n{alert.query})[{minutes}m:1m]) >= {minutes}\n"


def _for_all(detail: str) -> str:
    """One query without data would silence the whole rule, so this one always has some."""
    return detail.replace(OWN_LABELS, ANY_POOL) + " or on () vector(0)"


def _instant(name: str, query: str) -> Query:
    return (
        alerting.Query(name)
        .datasource_uid(DATA_SOURCE_UID)
        .relative_time_range(RelativeTimeRange(from_val=600, to=0))
        .model(prometheus.Dataquery().ref_id(name).expr(query).instant())
        .build()
    )


def _any_value(name: str, of: str) -> Query:
    """Unlike Prometheus, Grafana takes 0 to mean that all is well. No alert's value is negative."""
    above = expr.ExprTypeThresholdConditionsEvaluator().type("gt").params([-1])
    condition = expr.ExprTypeThresholdConditions().evaluator(above)
    return (
        alerting.Query(name)
        .datasource_uid("__expr__")
        .relative_time_range(RelativeTimeRange(from_val=0, to=0))
        .model(expr.TypeThreshold().ref_id(name).expression(of).conditions([condition]))
        .build()
    )
