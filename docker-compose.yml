# Copy .env.example to .env, fill it in, and run: docker compose up -d
name: hookline

services:
  hookline:
    build: .
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy
    # Any other HOOKLINE_* or OTEL_* setting goes in .env too.
    env_file:
      - path: .env
        required: false
    environment:
      HOOKLINE_DATABASE_URL: postgres://hookline@postgres:5432/hookline?sslmode=disable
      # Apart from the URL, so that no character in it needs escaping.
      PGPASSWORD: &postgres-password ${POSTGRES_PASSWORD:?set it in .env, for example to the output of openssl rand -hex 24}
      HOOKLINE_API_KEY: ${HOOKLINE_API_KEY:?set it in .env, for example to the output of openssl rand -hex 24}
      HOOKLINE_ENCRYPTION_KEY: ${HOOKLINE_ENCRYPTION_KEY:?set it in .env to the output of openssl rand -base64 32}
    ports:
      # Loopback only: put a TLS proxy in front before opening it to others.
      - 127.0.0.1:${HOST_PORT:-8080}:8080
    # Above the unready period (7s) and HOOKLINE_SHUTDOWN_TIMEOUT (35s), so that attempts in flight finish and are not repeated.
    stop_grace_period: 45s
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:17-bookworm
    restart: unless-stopped
    command: [postgres, -c, shared_buffers=256MB, -c, max_wal_size=2GB, -c, jit=off]
    environment:
      POSTGRES_USER: hookline
      POSTGRES_DB: hookline
      POSTGRES_PASSWORD: *postgres-password
    volumes:
      - postgres:/var/lib/postgresql/data
    shm_size: 256mb
    healthcheck:
      # Over TCP, because the server that sets up a new volume listens on its socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=hookline]
      interval: 2s
      timeout: 5s
      retries: 60
    stop_grace_period: 60s

  # The rest runs only with the profile: see docs/monitoring.md.
  jaeger:
    <<: &observability
      profiles: [observability]
      restart: unless-stopped
      cap_drop: [ALL]
      security_opt: ["no-new-privileges:true"]
    image: jaegertracing/jaeger:2.12.0
    command: [--config, /etc/jaeger.yml]
    environment:
      JAEGER_OTLP_LISTEN: 0.0.0.0:4318
      JAEGER_UI_LISTEN: 0.0.0.0:16686
    volumes:
      - ./deploy/jaeger.yml:/etc/jaeger.yml:ro
    ports:
      - 127.0.0.1:16686:16686
      # For the spans of a producer on this machine.
      - 127.0.0.1:4318:4318

  prometheus:
    <<: *observability
    image: prom/prometheus:v3.5.0
    command: [--config.file=/etc/prometheus/prometheus.yml, --storage.tsdb.path=/prometheus, --enable-feature=exemplar-storage]
    secrets: [hookline_metrics_key]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    ports:
      - 127.0.0.1:9090:9090

  grafana:
    <<: *observability
    image: grafana/grafana:12.2.0
    depends_on: [prometheus]
    # Without a password Grafana would take "admin". It is checked here because
    # Compose would demand a required variable even when the profile is off.
    entrypoint:
      - sh
      - -c
      - ': "$${GF_SECURITY_ADMIN_PASSWORD:?set GRAFANA_PASSWORD in .env}" && exec /run.sh'
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:-}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/delivery.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    ports:
      - 127.0.0.1:3000:3000

secrets:
  hookline_metrics_key:
    environment: HOOKLINE_METRICS_KEY

volumes:
  postgres:
  prometheus:
  grafana:
