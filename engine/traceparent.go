package engine

// TraceCarrier holds a message's Traceparent for OpenTelemetry's propagator to read or write, without a map.
type TraceCarrier struct{ Traceparent string }

const traceparentKey = "traceparent"

// Keys names the one header that is carried.
func (*TraceCarrier) Keys() []string { return []string{traceparentKey} }

// Get returns "" for any other header.
func (c *TraceCarrier) Get(key string) string {
	if key == traceparentKey {
		return c.Traceparent
	}
	return ""
}

// Set drops any other header.
func (c *TraceCarrier) Set(key, value string) {
	if key == traceparentKey {
		c.Traceparent = value
	}
}
