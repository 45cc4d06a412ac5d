# The central side of a pool with many hosts: a broker, `poolwatch consume`, the pages, Prometheus,
# Alertmanager and Grafana. Shippers run on the HTCondor hosts, and send to 127.0.0.1:9092.
# Copy example.env to .env and fill it in, then: docker compose up --detach --build
# On Debian 12 the program is docker-compose.
# Only Grafana asks for a password, so everything listens on the host's loopback alone.

x-service: &service
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  kafka:
    <<: *service
    image: docker.io/apache/kafka:4.1.1
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      # INSIDE is for the other containers, and OUTSIDE for the published port.
      KAFKA_LISTENERS: INSIDE://:19092,OUTSIDE://:9092,CONTROLLER://localhost:19093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,OUTSIDE://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:19093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      interval: 30s
      timeout: 30s
      start_period: 60s

  poolwatch:
    <<: *service
    build: &poolwatch
      context: ../..
      dockerfile: deploy/compose/Containerfile
    command: [consume, "--kafka=kafka:19092", "--listen=0.0.0.0:9818"]
    ports: ["127.0.0.1:9818:9818"]
    environment:
      POOLWATCH_CONFIG: /etc/poolwatch/poolwatch.toml
    volumes:
      - ../poolwatch.toml:/etc/poolwatch/poolwatch.toml:ro
      - poolwatch:/var/lib/poolwatch
    read_only: true
    tmpfs: [/tmp]
    depends_on:
      kafka:
        condition: service_healthy

  # The rest share the host's network, so that they use the same files as without containers
  # and reach the host's shipper and mail server.
  web:
    <<: *service
    build: *poolwatch
    network_mode: host
    command: [web, "--listen=127.0.0.1:9820"]
    environment:
      POOLWATCH_CONFIG: /etc/poolwatch/poolwatch.toml
    volumes:
      - ../poolwatch.toml:/etc/poolwatch/poolwatch.toml:ro
      # It asks `consume` through the socket beside the database.
      - poolwatch:/var/lib/poolwatch:ro
    read_only: true
    tmpfs: [/tmp]
    depends_on: [poolwatch]

  prometheus:
    <<: *service
    image: docker.io/prom/prometheus:v3.5.0
    network_mode: host
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.listen-address=127.0.0.1:9090
    volumes:
      - ../prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  alertmanager:
    <<: *service
    image: docker.io/prom/alertmanager:v0.28.1
    network_mode: host
    command:
      - --config.file=/etc/alertmanager/alertmanager.yml
      - --storage.path=/alertmanager
      - --web.listen-address=127.0.0.1:9093
      # Empty, or it would listen for peers on every address.
      - --cluster.listen-address=
    volumes:
      - ../prometheus:/etc/alertmanager:ro
      - alertmanager:/alertmanager

  grafana:
    <<: *service
    image: docker.io/grafana/grafana:12.3.1
    network_mode: host
    environment:
      GF_SERVER_HTTP_ADDR: 127.0.0.1
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in .env}
      PROMETHEUS_URL: http://127.0.0.1:9090
    volumes:
      - ../grafana/provisioning:/etc/grafana/provisioning:ro
      - ../grafana/dashboards:/var/lib/grafana/dashboards/poolwatch:ro
      - grafana:/var/lib/grafana

volumes:
  kafka:
  poolwatch:
  prometheus:
  alertmanager:
  grafana:
