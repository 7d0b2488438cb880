package api

// Limit is what keeps an endpoint's backlog from draining faster.
type Limit string

// The limits.
const (
	LimitMaxInFlight Limit = "max_in_flight"
	LimitRateLimit   Limit = "rate_limit"
	LimitReplayRate  Limit = "replay_rate"
	LimitOrdering    Limit = "ordering"
	LimitReceiver    Limit = "receiver"
	LimitRetry       Limit = "retry"
	LimitRetryAfter  Limit = "retry_after"
	LimitBreaker     Limit = "breaker"
	LimitPaused      Limit = "paused"
	LimitDisabled    Limit = "disabled"
	LimitSuspended   Limit = "suspended"
	LimitHookline    Limit = "hookline"
)

// Values implements [Enum].
func (Limit) Values() []Limit {
	return []Limit{
		LimitMaxInFlight, LimitRateLimit, LimitReplayRate, LimitOrdering, LimitReceiver, LimitRetry,
		LimitRetryAfter, LimitBreaker, LimitPaused, LimitDisabled, LimitSuspended, LimitHookline,
	}
}

// EndpointHealth selects endpoints by how they are doing.
type EndpointHealth string

// Those that are behind or failing are active, and may be both. Unhealthy are they, those that have
// lost a message or are stuck on one, and all that are not active.
const (
	HealthHealthy   EndpointHealth = "healthy"
	HealthUnhealthy EndpointHealth = "unhealthy"
	HealthBehind    EndpointHealth = "behind"
	HealthFailing   EndpointHealth = "failing"
)

// Values implements [Enum].
func (EndpointHealth) Values() []EndpointHealth {
	return []EndpointHealth{HealthHealthy, HealthUnhealthy, HealthBehind, HealthFailing}
}

// EndpointSort is what endpoints are listed by.
type EndpointSort string

// The orders of endpoints.
const (
	SortCreated     EndpointSort = "created"
	SortBacklog     EndpointSort = "backlog"
	SortBacklogAge  EndpointSort = "backlog_age"
	SortFailureRate EndpointSort = "failure_rate"
	SortSeverity    EndpointSort = "severity"
)

// Values implements [Enum].
func (EndpointSort) Values() []EndpointSort {
	return []EndpointSort{SortCreated, SortBacklog, SortBacklogAge, SortFailureRate, SortSeverity}
}
