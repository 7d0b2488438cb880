package param

import "github.com/hookline/hookline/api"

// Stats is the query of statistics.
type Stats struct {
	Since string `query:"since" doc:"An RFC 3339 time, at which the first step starts. By default a day before until, rounded down to a step." example:"2026-01-31T00:00:00Z"`
	Until string `query:"until" doc:"An RFC 3339 time. By default now."`
	Step  string `query:"step" doc:"A whole number of minutes that gives at most 1,500 steps. By default a round one that gives up to about 120." example:"1h"`
}

// GroupedStats is the query of statistics that span endpoints.
type GroupedStats struct {
	Stats
	GroupBy api.StatsGrouping `query:"group_by" doc:"Adds groups. A tenant's own statistics group only by type."`
	Sort    api.StatsSort     `query:"sort" default:"messages" doc:"The groups with the most of this come first. Latency is the mean."`
	Limit   int               `query:"limit" default:"50" minimum:"1" maximum:"250" doc:"The most groups."`
}

// Slowest is the query of the slowest deliveries.
type Slowest struct {
	Since string          `query:"since" doc:"An RFC 3339 time, rounded down to a minute: they succeeded then or later. By default a day before until." example:"2026-01-31T14:05:00Z"`
	Until string          `query:"until" doc:"An RFC 3339 time, rounded up to a minute. By default now."`
	Part  api.LatencyPart `query:"part" default:"total" doc:"The part of the latency by which they rank."`
	Limit int             `query:"limit" default:"20" minimum:"1" maximum:"100"`
}
