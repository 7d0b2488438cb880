# Critical: Hookline is not doing its job. Warning: it is, but someone should look.
# Every node reports the gauges of the whole database, so those take max, and counters take sum.
groups:
  - name: hookline
    rules:
      - alert: HooklineDown
        expr: up{job="hookline"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped"
          description: Check that the process runs, and that Prometheus has the present HOOKLINE_METRICS_KEY.

      - alert: HooklineDatabaseDown
        expr: hookline_database_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot read its database"
          description: Producers get 503, and delivery waits. The node's log has the cause. It recovers without a restart.

      - alert: HooklineNotDelivering
        expr: max by (job) (hookline_leases_free) > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} leases have no owner"
          description: Some or all endpoints get nothing. Check that a node runs with HOOKLINE_DELIVERY on.

      - alert: HooklineRouterBehind
        expr: max by (job) (hookline_router_lag_seconds) > 30
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: A message has waited {{ $value | humanizeDuration }} to be routed
          description: Look for "cannot route" in the log, and at the load on Postgres.

      - alert: HooklineShortOfConnections
        expr: hookline_background_failing_seconds{work="connections"} > 60
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} gets fewer than 6 connections to Postgres"
          description: Its API suffers first, then delivery. Raise the limit of the server, the database or the role.

      - alert: HooklineBackgroundFailing
        expr: hookline_background_failing_seconds{work!="connections"} > 120
        labels: { severity: warning }
        annotations:
          summary: "On {{ $labels.instance }}, {{ $labels.work }} has kept failing for {{ $value | humanizeDuration }}"
          description: The node's log and hookline doctor have the error. It recovers without a restart.

      - alert: HooklineLogReplaced
        expr: sum by (job) (increase(hookline_log_replaced_total[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: The database has lost commits, as in a failover to a replica that was behind
          description: Delivery goes on, but messages, changes and revocations from just before may be gone. Have them made again.

      - alert: HooklineRefusingMessages
        expr: sum by (job, reason) (rate(hookline_messages_refused_total{reason!~"idempotency_conflict|publish_rate"}[2m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Messages are refused as {{ $labels.reason }}
          description: Producers have to send them again. If overloaded, slow the busiest tenant or give Postgres more room.

      - alert: HooklineAttemptsFailing
        expr: |
          sum by (job) (rate(hookline_attempts_total{outcome!="succeeded"}[10m])) / sum by (job) (rate(hookline_attempts_total[10m])) > 0.5
          and sum by (job) (increase(hookline_attempts_total[10m])) > 100
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of attempts fail"
          description: If many endpoints fail at once, suspect DNS, the firewall or the egress proxy.

      - alert: HooklineDeliveriesFailed
        expr: sum by (job) (increase(hookline_attempts_total{outcome="failed"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Deliveries have ended as failed
          description: Search the log for "delivery failed". Replay them once the receiver is mended.

      - alert: HooklineDeliverySlow
        expr: histogram_quantile(0.95, sum by (job, le) (rate(hookline_delivery_latency_seconds_bucket[10m]))) > 60
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: One delivery in twenty takes over {{ $value | humanizeDuration }}
          description: A receiver is slow or catching up. Its endpoint may need a higher max_in_flight.

      - alert: HooklineBacklogOld
        expr: max by (job) (hookline_backlog_age_seconds{status="active"}) > 6 * 3600
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A delivery to an active endpoint has been pending for {{ $value | humanizeDuration }}
          description: The endpoint's deliveries say what each is waiting for.

      - alert: HooklineEndpointsBehind
        expr: max by (job) (hookline_endpoints_behind) > 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} endpoints succeed, and are falling behind"
          description: hookline doctor names them, with what limits each and the max_in_flight that would do.

      - alert: HooklineBreakersOpen
        expr: max by (job) (hookline_breakers_open) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: The breaker is open at {{ $value }} endpoints
          description: Their deliveries wait, and go out when the receiver answers again.

      # Without an outbox these two have no series, and stay quiet.
      - alert: HooklineOutboxStuck
        expr: max by (job) (hookline_outbox_up) == 0 or max by (job) (hookline_outbox_lag_seconds) > 60
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The outbox cannot be read, or its rows wait for over a minute
          description: The rows stay in the application's database meanwhile. Look for "cannot drain the outbox" in the log.

      - alert: HooklineOutboxParked
        expr: max by (job) (hookline_outbox_parked) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} outbox rows are unfit to send"
          description: Mend them and run hookline outbox retry, or run hookline outbox discard.

      - alert: HooklineBrokerStuck
        expr: max by (job, source) (hookline_broker_up) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "The source {{ $labels.source }} cannot consume its broker"
          description: Its records stay in the broker for as long as that keeps them. The source and hookline doctor say why.

      - alert: HooklineBrokerBehind
        # resets counts the times that the lag fell.
        expr: max by (job, source) (hookline_broker_lag > 0 and resets(hookline_broker_lag[5m]) == 0)
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The lag of {{ $labels.source }} is {{ $value }} records, and does not fall"
          description: Its tenant may be at its publish_rate. In Kafka, another member of the source's group may hold its partitions.

      - alert: HooklineBrokerDropped
        expr: sum by (job, source) (increase(hookline_broker_dropped_total[1h])) > 0
        labels: { severity: critical }
        annotations:
          summary: "The broker removed records before {{ $labels.source }} had read them"
          description: Publish them again, and have the broker keep records for longer.

      - alert: HooklineBrokerParked
        expr: max by (job, source) (hookline_broker_parked) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} records of {{ $labels.source }} are unfit to send"
          description: See why with hookline sources parked, and retry or discard them.

      - alert: HooklineBrokerWaiting
        expr: max by (job, source) (hookline_broker_waiting) > 50000
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} records of {{ $labels.source }} wait for their tenants"
          description: They take room in Postgres until then. Raise the publish_rate of those tenants, or have them produce less.
