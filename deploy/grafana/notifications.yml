# Routes the alerts as prometheus/alertmanager.yml does. Grafana has one tree of policies, and this
# file REPLACES it: copy it to provisioning/alerting/ only if you have no policies of your own.
# Mail also needs grafana-mail.conf. For a webhook, uncomment its lines and give your URL.
apiVersion: 1
contactPoints:
  - orgId: 1
    name: warnings
    receivers:
      - uid: poolwatch-warnings
        type: email
        settings:
          addresses: root@localhost
      #- uid: poolwatch-warnings-webhook
      #  type: webhook
      #  settings:
      #    url: https://hooks.example.org/poolwatch
  - orgId: 1
    name: pages
    receivers:
      - uid: poolwatch-pages
        type: email
        settings:
          addresses: root@localhost
      #- uid: poolwatch-pages-webhook
      #  type: webhook
      #  settings:
      #    url: https://hooks.example.org/poolwatch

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
