# Jaeger for a first look: traces stay in memory, and are gone after a restart.
service:
  extensions: [jaeger_storage, jaeger_query]
  pipelines:
    traces:
      receivers: [otlp]
      processors: [batch]
      exporters: [jaeger_storage_exporter]
  telemetry:
    metrics:
      level: none

extensions:
  jaeger_storage:
    backends:
      memory:
        memory:
          max_traces: 50000
  jaeger_query:
    storage:
      traces: memory
    http:
      endpoint: ${env:JAEGER_UI_LISTEN:-127.0.0.1:16686}
    grpc:
      endpoint: 127.0.0.1:0 # unused, but it cannot be turned off

receivers:
  otlp:
    protocols:
      http:
        endpoint: ${env:JAEGER_OTLP_LISTEN:-127.0.0.1:4318}

processors:
  batch:

exporters:
  jaeger_storage_exporter:
    trace_storage: memory
