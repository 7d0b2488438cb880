package engine

import (
	"slices"
	"time"
)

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
	// Planned is when its schedule has the next attempt, if it has been made due by hand before that.
	Planned time.Time
	// Spared counts its attempts that spent no step of the schedule.
	Spared int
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
	WaitSuspended  WaitReason = "suspended"
)

// Waiting is what the store knows about one pending delivery beyond its endpoint.
type Waiting struct {
	DueAt time.Time
	// Background says that it is of a replay that live messages pass.
	Background bool
	// Blocked says that an earlier delivery is pending which the endpoint's ordering does not let it pass.
	Blocked bool
}

// Sending is what only an endpoint's machine knows. Its JSON goes from node to node.
type Sending struct {
	InFlight []Place `json:"in_flight,omitzero"`
	// AtRate says that the endpoint's rate limit sets its pace, and ReplayAtRate that a background replay's sets its own.
	AtRate       bool `json:"at_rate,omitzero"`
	ReplayAtRate bool `json:"replay_at_rate,omitzero"`
}

// Idle reports whether there is nothing to tell.
func (s *Sending) Idle() bool { return len(s.InFlight) == 0 && !s.AtRate && !s.ReplayAtRate }

// WaitingFor returns what holds a delivery back. Of several clocks, that is the one that ends last.
func (e *Endpoint) WaitingFor(place Place, w Waiting, s *Sending, now time.Time) WaitReason {
	until := e.NotBefore(w.DueAt, now)
	switch {
	case slices.Contains(s.InFlight, place):
		return WaitInFlight
	case e.Terms.Suspended:
		return WaitSuspended
	case e.Status == Paused:
		return WaitPaused
	case e.Status != Active:
		return WaitDisabled
	case now.Before(e.Circuit.HoldUntil) && !until.After(e.Circuit.HoldUntil):
		return WaitRetryAfter
	case w.Blocked:
		return WaitOrdering
	case e.BreakerState(now) != BreakerClosed && !w.DueAt.After(later(now, e.Circuit.OpenUntil)):
		return WaitBreaker
	case w.DueAt.After(now):
		return WaitRetry
	case s.AtRate, s.ReplayAtRate && w.Background:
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
