package api

// Latency says whose time a delivery took, in milliseconds. The parts add up to the total.
// Hookline, Queue and Held are nil where a version that did not record them had a share in the delivery.
type Latency struct {
	Total    int64  `json:"total"`
	Hookline *int64 `json:"hookline" doc:"Hookline's own delay. This, queue and held are null if a version that did not record them had a share in the delivery."`
	Queue    *int64 `json:"queue" doc:"Behind the endpoint's other requests."`
	Held     *int64 `json:"held" doc:"By a retry's schedule, the breaker, Retry-After, the rate limit, ordering or a pause."`
	Receiver int64  `json:"receiver" doc:"What the delivery's own attempts took."`
}
