# Routes the alerts as prometheus/alertmanager.yml does. Grafana has one tree of policies, and this
# file REPLACES it: copy it to provisioning/alerting/ only if you have no policies of your own.
# Mail also needs the [smtp] section of grafana.ini.
apiVersion: 1
contactPoints:
  - orgId: 1
    name: warnings
    receivers:
      - uid: poolwatch-warnings
        type: email
        settings:
          addresses: root@localhost
  - orgId: 1
    name: pages
    receivers:
      - uid: poolwatch-pages
        type: email
        settings:
          addresses: root@localhost

policies:
  - orgId: 1
    receiver: warnings
    group_by: [alertname, pool]
    group_wait: 30s
    group_interval: 5m
    repeat_interval: 24h
    routes:
      - object_matchers: [[severity, "=", critical]]
        receiver: pages
        repeat_interval: 4h
      - object_matchers: [[alertname, "=", PostScriptFailed]]
        group_by: [alertname, pool, schedd, dag]
        repeat_interval: 96h
