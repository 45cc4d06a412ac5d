# Mails poolwatch's alerts to root through this host's mail server. Put your own addresses under
# receivers. For a webhook, uncomment its lines there and give your URL.
global:
  smtp_smarthost: 127.0.0.1:25
  smtp_from: alertmanager@localhost
  smtp_require_tls: false

route:
  receiver: warnings
  # A full pool starves many groups at once. They share a notification.
  group_by: [alertname, pool]
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 24h
  routes:
    - matchers: ['severity="critical"']
      receiver: pages
      repeat_interval: 4h
    # One notification for each DAG: the alert ends a day after its last failure.
    - matchers: ['alertname="PostScriptFailed"']
      group_by: [alertname, pool, schedd, dag]
      repeat_interval: 96h

inhibit_rules:
  - source_matchers: ['alertname="GroupStarvedPastLimit"']
    target_matchers: ['alertname="GroupStarved"']
    equal: [pool, group]

receivers:
  - name: warnings
    email_configs:
      - &mail
        to: root@localhost
        send_resolved: true
        headers:
          Subject: >-
            [{{ .Status }}] {{ with .Alerts.Firing }}{{ (index . 0).Annotations.summary }}{{ else
            }}{{ (index .Alerts 0).Annotations.summary }}{{ end }}
    #webhook_configs:
    #  - url: https://hooks.example.org/poolwatch
  - name: pages
    email_configs:
      - <<: *mail
        to: root@localhost
    #webhook_configs:
    #  - url: https://hooks.example.org/poolwatch
