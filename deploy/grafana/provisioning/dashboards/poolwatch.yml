apiVersion: 1
providers:
  - name: poolwatch
    folder: poolwatch
    type: file
    options:
      path: /var/lib/grafana/dashboards/poolwatch
