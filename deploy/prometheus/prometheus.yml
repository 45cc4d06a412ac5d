# A whole configuration for a Prometheus on the host of `poolwatch run` or `poolwatch consume`.
# If you have one already, take the entries under rule_files and scrape_configs.
global:
  scrape_interval: 30s
  evaluation_interval: 30s

# Leave these two sections out if Grafana evaluates the alerts.
rule_files:
  - poolwatch.rules.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["127.0.0.1:9093"]

scrape_configs:
  # The alerts and dashboards know the job by this name.
  - job_name: poolwatch
    static_configs:
      - targets:
          - 127.0.0.1:9818
          # With Kafka, add each host's `poolwatch ship --listen HOST:9819`, to see how far
          # behind it is and what it cannot read.
          # - cm.example.org:9819
          # - ap1.example.org:9819
