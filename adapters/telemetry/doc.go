// Package telemetry sets up OpenTelemetry from the standard OTEL_* variables.
//
// Metrics are always on offer as Prometheus text. Spans and metrics leave over
// OTLP only when an endpoint is set; until then the tracer is a no-op that
// still passes a producer's trace context along. OTEL_SDK_DISABLED leaves only
// the Go runtime and process metrics.
//
// A collector's trouble never reaches delivery: spans wait in a bounded queue
// and are dropped when it is full, failures are logged once a minute, and
// shutdown waits two seconds at most.
//
// The providers are handed out and not made global, which keeps Proto.Actor's
// own metrics off. Only the SDK's error handler and logger are set globally,
// because it takes them in no other way.
package telemetry
