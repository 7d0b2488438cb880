// Package w3c reads and writes the W3C traceparent that a message carries.
package w3c

import (
	"context"

	"go.opentelemetry.io/otel/propagation"
)

// ContinueTrace returns a context that continues the trace of a traceparent, or none if that is empty or malformed.
func ContinueTrace(traceparent string) context.Context {
	if traceparent == "" {
		return context.Background()
	}
	return propagation.TraceContext{}.Extract(context.Background(), &carrier{traceparent})
}

// TraceparentOf returns that of the context's span, or "".
func TraceparentOf(ctx context.Context) string {
	var c carrier
	propagation.TraceContext{}.Inject(ctx, &c)
	return c.traceparent
}

// UsableTraceparent drops a malformed one, which is no reason to hold a message back.
func UsableTraceparent(text string) string {
	if text == "" {
		return ""
	}
	return TraceparentOf(ContinueTrace(text))
}

// carrier holds a message's Traceparent for OpenTelemetry's propagator to read or write, without a map.
type carrier struct{ traceparent string }

const traceparentKey = "traceparent"

// Keys names the one header that is carried.
func (*carrier) Keys() []string { return []string{traceparentKey} }

// Get returns "" for any other header.
func (c *carrier) Get(key string) string {
	if key == traceparentKey {
		return c.traceparent
	}
	return ""
}

// Set drops any other header.
func (c *carrier) Set(key, value string) {
	if key == traceparentKey {
		c.traceparent = value
	}
}
