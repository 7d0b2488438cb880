package api

import "time"

// Stats are counts and latencies over a period, in all and in steps.
type Stats struct {
	Since time.Time   `json:"since" doc:"The start of the period, rounded down to a minute."`
	Until time.Time   `json:"until" doc:"The end of the period, rounded up to a minute."`
	Step  Duration    `json:"step" example:"15m"`
	Total Tally       `json:"total"`
	Steps []StatsStep `json:"steps" nullable:"false" doc:"Oldest first, without gaps. The last ends at until, so it may be short."`
}

// StatsStep is what happened in one step.
type StatsStep struct {
	Start time.Time `json:"start"`
	Tally
}

// Tally is what happened in a stretch of time. An attempt counts when it has ended.
type Tally struct {
	Messages         *int64      `json:"messages,omitzero" doc:"Accepted messages, without duplicates. Absent for an endpoint. Across tenants, those of _system are left out."`
	Attempts         int64       `json:"attempts" doc:"Test pings are not counted."`
	Succeeded        int64       `json:"succeeded" doc:"Attempts that got a 2xx, and so deliveries that succeeded."`
	FailedAttempts   int64       `json:"failed_attempts" doc:"The other attempts, whether or not a retry followed."`
	FailedDeliveries int64       `json:"failed_deliveries" doc:"Deliveries that ended as failed."`
	SuccessRate      *float64    `json:"success_rate" doc:"The share of attempts that succeeded, from 0 to 1. Null without attempts."`
	Latency          Percentiles `json:"latency_ms" doc:"From a message's acceptance to the receiver's 2xx, retries included and replays left out."`
	Duration         Percentiles `json:"attempt_duration_ms" doc:"The time that attempts took."`
}

// Percentiles are in milliseconds, estimated to within 19%, and null where nothing was measured.
type Percentiles struct {
	P50 *float64 `json:"p50"`
	P95 *float64 `json:"p95"`
	P99 *float64 `json:"p99"`
}
