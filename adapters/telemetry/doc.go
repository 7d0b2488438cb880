// Package telemetry sets up OpenTelemetry from the standard OTEL_* variables.
//
// Metrics are always on offer as Prometheus text. Spans and metrics leave over
// OTLP only when an endpoint is set; until then the tracer is a no-op that
// still passes a producer's trace context along. OTEL_SDK_DISABLED stops all
// export, and leaves the Prometheus text.
//
// A collector's trouble never reaches delivery: spans wait in a bounded queue
// and are dropped when it is full, failures are logged once a minute, and
// shutdown waits two seconds at most.
//
// The providers are handed out and not made global, which keeps Proto.Actor's
// own metrics off. The SDK takes its error handler and logger only globally:
// see [LogErrors].
package telemetry
