"""The alerts as a Prometheus rule file."""

from collections.abc import Mapping, Sequence

from deploy.monitoring.alert import OWN_LABELS, WEB_URL, Alert

_WEB_URL = f'{{{{ with query `{WEB_URL}` }}}}{{{{ . | first | label "url" }}}}'


def document(groups: Mapping[str, Sequence[Alert]]) -> object:
    return {
        "groups": [
            {"name": name, "rules": [_rule(alert) for alert in alerts]}
            for name, alerts in groups.items()
        ]
    }


def _rule(alert: Alert) -> object:
    details = {label: _lookup(alert, label) for label in alert.details}
    return {
        "alert": alert.name,
        "expr": alert.query,
        "for": f"{alert.pending_minutes}m",
        "labels": {"severity": alert.severity},
        "annotations": alert.annotations("$value", details, _WEB_URL),
    }


def _lookup(alert: Alert, detail: str) -> str:
    # %q keeps a user's text within its PromQL string.
    matchers = ", ".join(f"{label}=%[{n}]q" for n, label in enumerate(alert.labels, 1))
    query = alert.details[detail].replace(OWN_LABELS, matchers)
    values = " ".join(f"$labels.{label}" for label in alert.labels)
    return (
        f"{{{{ with printf `{query}` {values} | query }}}}"
        f'{{{{ . | first | label "{detail}" }}}}'
        "{{ else }}unknown{{ end }}"
    )
