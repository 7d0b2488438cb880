package api

import "time"

// Stats are counts and latencies over a period, in all and in steps.
type Stats struct {
	Since time.Time   `json:"since" doc:"The start of the period, rounded down to a minute."`
	Until time.Time   `json:"until" doc:"The end of the period, rounded up to a minute."`
	Step  Duration    `json:"step" example:"15m"`
	Total Tally       `json:"total"`
	Steps []StatsStep `json:"steps" nullable:"false" doc:"Oldest first, without gaps. The last ends at until, so it may be short."`

	Versions   []VersionStart `json:"versions" nullable:"false" doc:"The changes of Hookline's version in the period, oldest first: the last 100."`
	Groups     []StatsGroup   `json:"groups,omitzero" nullable:"false" doc:"Only with group_by, in the order of sort."`
	MoreGroups bool           `json:"more_groups,omitzero" doc:"There are more groups than limit."`
}

// VersionStart says when a node started with another version than the one before.
type VersionStart struct {
	At      time.Time `json:"at"`
	Version string    `json:"version"`
}

// StatsGroup is what happened in the whole period to one tenant, or to one type of message.
type StatsGroup struct {
	Tenant Tenant      `json:"tenant,omitzero"`
	Type   MessageType `json:"type,omitzero"`
	Tally
}

// StatsGrouping is what statistics are grouped by.
type StatsGrouping string

// The groupings.
const (
	GroupByTenant StatsGrouping = "tenant"
	GroupByType   StatsGrouping = "type"
)

// Values implements [Enum].
func (StatsGrouping) Values() []StatsGrouping { return []StatsGrouping{GroupByTenant, GroupByType} }

// StatsSort says which groups come first: those with the most of it.
type StatsSort string

// The orders of groups.
const (
	MostMessages       StatsSort = "messages"
	MostAttempts       StatsSort = "attempts"
	MostFailedAttempts StatsSort = "failed_attempts"
	MostLatency        StatsSort = "latency"
)

// Values implements [Enum].
func (StatsSort) Values() []StatsSort {
	return []StatsSort{MostMessages, MostAttempts, MostFailedAttempts, MostLatency}
}

// StatsStep is what happened in one step.
type StatsStep struct {
	Start   time.Time `json:"start"`
	Backlog *int64    `json:"backlog" doc:"The most deliveries that were pending at one count. They are counted every 3 to 30 seconds. Null before the first count."`
	Tally
}

// Tally is what happened in a stretch of time. An attempt counts when it has ended. Across tenants, _system is left out.
type Tally struct {
	Messages         *int64       `json:"messages,omitzero" doc:"Accepted messages, without duplicates. Absent for an endpoint."`
	Attempts         int64        `json:"attempts" doc:"Test pings are not counted."`
	Succeeded        int64        `json:"succeeded" doc:"Attempts that got a 2xx, and so deliveries that succeeded."`
	FailedAttempts   int64        `json:"failed_attempts" doc:"The other attempts, whether or not a retry followed."`
	FailedDeliveries int64        `json:"failed_deliveries" doc:"Deliveries that ended as failed."`
	SuccessRate      *float64     `json:"success_rate" doc:"The share of attempts that succeeded, from 0 to 1. Null without attempts."`
	Latency          LatencyStats `json:"latency_ms" doc:"From a message's acceptance to the receiver's 2xx, retries included and replays left out."`
	Duration         Percentiles  `json:"attempt_duration_ms" doc:"The time that attempts took."`
}

// Percentiles are in milliseconds, estimated to within 19%, never above the longest time, and null where nothing was measured.
type Percentiles struct {
	P50 *float64 `json:"p50"`
	P95 *float64 `json:"p95"`
	P99 *float64 `json:"p99"`
}

// LatencyStats has the percentiles of whole latencies, and of their parts.
type LatencyStats struct {
	Percentiles
	Mean     *float64  `json:"mean" doc:"The sum of the parts' means. Like them, it leaves out deliveries that have no split."`
	Hookline PartStats `json:"hookline"`
	Queue    PartStats `json:"queue"`
	Held     PartStats `json:"held"`
	Receiver PartStats `json:"receiver"`
}

// PartStats describes one part of a [Latency] over many deliveries. Means add up, and percentiles do not.
type PartStats struct {
	Mean *float64 `json:"mean"`
	Percentiles
}
