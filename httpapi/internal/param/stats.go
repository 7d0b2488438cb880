package param

// Stats is the query of statistics.
type Stats struct {
	Since string `query:"since" doc:"An RFC 3339 time, at which the first step starts. By default a day before until, rounded down to a step." example:"2026-01-31T00:00:00Z"`
	Until string `query:"until" doc:"An RFC 3339 time. By default now."`
	Step  string `query:"step" doc:"A whole number of minutes that gives at most 1,500 steps. By default a round one that gives up to about 120." example:"1h"`
}
