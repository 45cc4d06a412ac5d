apiVersion: 1
datasources:
  - name: poolwatch
    # The alert rules name the data source by this.
    uid: poolwatch-prometheus
    type: prometheus
    access: proxy
    # Grafana has no defaults for variables. On a plain host, grafana-server.conf sets this one.
    url: ${PROMETHEUS_URL}
    jsonData:
      # Prometheus's scrape_interval.
      timeInterval: 30s
