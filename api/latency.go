package api

import "time"

// Latency says whose time a delivery took, in milliseconds. The parts add up to the total.
// Hookline, Queue and Held are nil where a version that did not record them had a share in the delivery.
type Latency struct {
	Total    int64  `json:"total"`
	Hookline *int64 `json:"hookline" doc:"Hookline's own delay. This, queue and held are null if a version that did not record them had a share in the delivery."`
	Queue    *int64 `json:"queue" doc:"Behind the endpoint's other requests."`
	Held     *int64 `json:"held" doc:"By a retry's schedule, the breaker, Retry-After, the rate limit, ordering or a pause."`
	Receiver int64  `json:"receiver" doc:"What the delivery's own attempts took."`
}

// LatencyPart names a field of [Latency].
type LatencyPart string

// The parts, and their sum.
const (
	PartTotal    LatencyPart = "total"
	PartHookline LatencyPart = "hookline"
	PartQueue    LatencyPart = "queue"
	PartHeld     LatencyPart = "held"
	PartReceiver LatencyPart = "receiver"
)

// Values implements [Enum].
func (LatencyPart) Values() []LatencyPart {
	return []LatencyPart{PartTotal, PartHookline, PartQueue, PartHeld, PartReceiver}
}

// Slowest lists the slowest of the deliveries that succeeded in a period, without replays.
type Slowest struct {
	Since time.Time      `json:"since"`
	Until time.Time      `json:"until"`
	Data  []SlowDelivery `json:"data" nullable:"false" doc:"The slowest first."`
}

// SlowDelivery is a delivery with what leads to its message and its trace.
type SlowDelivery struct {
	Delivery
	TraceID  *string `json:"trace_id"`
	TraceURL string  `json:"trace_url,omitzero" doc:"By HOOKLINE_TRACE_URL, and only for the admin."`
}
