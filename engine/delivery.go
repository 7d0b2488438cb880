package engine

import "time"

// DeliveryStatus says whether a delivery has ended, and how.
type DeliveryStatus string

// The statuses of a delivery.
const (
	Pending   DeliveryStatus = "pending"
	Succeeded DeliveryStatus = "succeeded"
	Failed    DeliveryStatus = "failed"
	Cancelled DeliveryStatus = "cancelled"
)

// Delivery is a pending delivery, as far as scheduling needs to know it.
type Delivery struct {
	Place     Place
	MessageID MessageID
	Lane      Lane
	// Attempts is how many have been made.
	Attempts int
	// QueuedAt is the time of the delivery's cause.
	QueuedAt time.Time
	// DueAt is when the next retry may start; zero before the first attempt.
	DueAt time.Time
	// Earlier is its latency up to the end of the last attempt. It is nil without one, or if that has no split.
	Earlier *Latency
	// Previous is the pending delivery just ahead in the same lane, or zero.
	// It is known only under key ordering.
	Previous Place
	// Undecided says that the filter failed on the message. It has to pass Screen before its first request.
	Undecided bool
	// Replay is nil unless a replay caused it.
	Replay *ReplayTerms
}

// WaitReason says why a pending delivery has not ended.
type WaitReason string

// What a pending delivery can be waiting for.
const (
	WaitQueue      WaitReason = "queue"
	WaitInFlight   WaitReason = "in_flight"
	WaitRetry      WaitReason = "retry"
	WaitOrdering   WaitReason = "ordering"
	WaitBreaker    WaitReason = "breaker"
	WaitRetryAfter WaitReason = "retry_after"
	WaitRateLimit  WaitReason = "rate_limit"
	WaitPaused     WaitReason = "paused"
	WaitDisabled   WaitReason = "disabled"
)

// Waiting is what is known about one pending delivery beyond its endpoint.
type Waiting struct {
	DueAt    time.Time
	InFlight bool
	// Blocked says that an earlier delivery is pending which the endpoint's ordering does not let it pass.
	Blocked bool
}

// WaitingFor returns the reason that would have to go first for the delivery to be sent.
func (e *Endpoint) WaitingFor(w Waiting, now time.Time) WaitReason {
	switch {
	case w.InFlight:
		return WaitInFlight
	case e.Status == Paused:
		return WaitPaused
	case e.Status != Active:
		return WaitDisabled
	case now.Before(e.Circuit.HoldUntil):
		return WaitRetryAfter
	case w.Blocked:
		return WaitOrdering
	case e.BreakerState(now) != BreakerClosed && !w.DueAt.After(later(now, e.Circuit.OpenUntil)):
		return WaitBreaker
	case w.DueAt.After(now):
		return WaitRetry
	case e.RateLimit > 0:
		return WaitRateLimit
	default:
		return WaitQueue
	}
}

// NotBefore returns the earliest time at which a delivery that is due at
// dueAt can be attempted, or zero if no clock holds it back.
func (e *Endpoint) NotBefore(dueAt, now time.Time) time.Time {
	if now.Before(e.Circuit.HoldUntil) {
		dueAt = later(dueAt, e.Circuit.HoldUntil)
	}
	if e.BreakerState(now) == BreakerOpen {
		dueAt = later(dueAt, e.Circuit.OpenUntil)
	}
	return dueAt
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// sooner treats the zero time as never.
func sooner(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
