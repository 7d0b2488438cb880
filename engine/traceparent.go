package engine

import (
	"context"

	"go.opentelemetry.io/otel/propagation"
)

// ContinueTrace returns a context that continues the trace of a traceparent, or none if that is empty or malformed.
func ContinueTrace(traceparent string) context.Context {
	if traceparent == "" {
		return context.Background()
	}
	return propagation.TraceContext{}.Extract(context.Background(), &traceCarrier{traceparent})
}

// TraceparentOf returns that of the context's span, or "".
func TraceparentOf(ctx context.Context) string {
	var carrier traceCarrier
	propagation.TraceContext{}.Inject(ctx, &carrier)
	return carrier.traceparent
}

// UsableTraceparent drops a malformed one, which is no reason to hold a message back.
func UsableTraceparent(text string) string {
	if text == "" {
		return ""
	}
	return TraceparentOf(ContinueTrace(text))
}

// traceCarrier holds a message's Traceparent for OpenTelemetry's propagator to read or write, without a map.
type traceCarrier struct{ traceparent string }

const traceparentKey = "traceparent"

// Keys names the one header that is carried.
func (*traceCarrier) Keys() []string { return []string{traceparentKey} }

// Get returns "" for any other header.
func (c *traceCarrier) Get(key string) string {
	if key == traceparentKey {
		return c.traceparent
	}
	return ""
}

// Set drops any other header.
func (c *traceCarrier) Set(key, value string) {
	if key == traceparentKey {
		c.traceparent = value
	}
}
