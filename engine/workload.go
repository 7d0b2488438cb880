package engine

import (
	"math"
	"time"
)

const (
	// A rate limit counts as reached from rateReached of it, and a number of requests at once from concurrencyReached.
	rateReached, concurrencyReached = 0.9, 0.7
	// farthestForecast is beyond any time that is worth naming.
	farthestForecast = 365 * 24 * time.Hour
)

// Patience is how long a message may wait for its first attempt before its endpoint is behind. The other times derive from it.
type Patience time.Duration

// Window is how far back attempts count, and how soon a backlog should be gone.
func (p Patience) Window() time.Duration { return 2 * time.Duration(p) }

// Late is a wait that makes an endpoint worth a look.
func (p Patience) Late() time.Duration { return time.Duration(p) / 2 }

// Slice is a third of the time over which arrivals are counted.
func (p Patience) Slice() time.Duration { return time.Duration(p) / 3 }

// Brief is a wait that does not count, and the time from one look to the next.
func (p Patience) Brief() time.Duration { return time.Duration(p) / 6 }

// Workload is what an endpoint has yet to do, and how it has been getting on.
type Workload struct {
	At       time.Time
	Patience Patience

	Pending int64
	// OldestPending is when the first of the pending deliveries was queued.
	OldestPending time.Time
	// OldestUntried is the same for those that have had no attempt, and that no replay made.
	OldestUntried time.Time
	// Ready counts the first few hundred deliveries that wait for no retry, and Lanes how many of them key ordering lets go at once.
	Ready, Lanes int
	// Retrying says that a delivery waits for its retry.
	Retrying bool
	// Paced says that the first of those that are ready belongs to a replay with a rate.
	Paced bool
	// Arrivals counts what was queued in the quietest of the last three slices, so that one burst is not taken for a rate.
	Arrivals int64
	Recent   RecentAttempts

	// BehindSince is zero unless the endpoint has been announced as behind.
	BehindSince time.Time
	// FailureRate is the share of attempts that failed, in this hour and the last. It is nil without any.
	FailureRate  *float64
	FilterErrors int64
	// Lost counts the messages, up to 100, whose delivery failed within a day and has not been made good.
	Lost int64
	// StuckSince is OldestPending if that delivery has failed an attempt and waited for long, and else zero.
	StuckSince time.Time
}

// RecentAttempts are the last attempts that an endpoint made with its present backlog and settings.
type RecentAttempts struct {
	// Since is when the time that they cover begins.
	Since                   time.Time
	Count, Ended, Succeeded int
	// Took is the sum of their durations.
	Took time.Duration
}

// Bottleneck is what keeps a backlog from draining faster.
type Bottleneck string

// The bottlenecks.
const (
	AtInFlight   Bottleneck = "max_in_flight"
	AtRate       Bottleneck = "rate_limit"
	AtReplayRate Bottleneck = "replay_rate"
	AtOrdering   Bottleneck = "ordering"
	AtReceiver   Bottleneck = "receiver"
	AtRetry      Bottleneck = "retry"
	AtRetryAfter Bottleneck = "retry_after"
	AtBreaker    Bottleneck = "breaker"
	AtPaused     Bottleneck = "paused"
	AtDisabled   Bottleneck = "disabled"
	AtSuspended  Bottleneck = "suspended"
	AtHookline   Bottleneck = "hookline"
)

// Outlook is what will become of a backlog. It is zero without one.
type Outlook struct {
	// DrainRate is in deliveries that end in a second.
	DrainRate float64
	// CaughtUpAt is zero unless the backlog is shrinking.
	CaughtUpAt time.Time
	LimitedBy  Bottleneck
	// SuggestedInFlight is zero unless a higher max_in_flight would help.
	SuggestedInFlight int
}

// Outlook judges the endpoint's backlog.
func (w *Workload) Outlook(e *Endpoint) Outlook {
	if w.Pending == 0 {
		return Outlook{}
	}
	drain, arrivals := w.perSecond(w.Recent.Ended), float64(w.Arrivals)/w.Patience.Slice().Seconds()
	o := Outlook{DrainRate: math.Round(drain*1000) / 1000, LimitedBy: w.bottleneck(e)}
	switch o.LimitedBy {
	case AtRetry, AtRetryAfter, AtBreaker, AtPaused, AtDisabled, AtSuspended:
		return o
	case AtInFlight:
		wanted := arrivals + float64(w.Pending)/w.Patience.Window().Seconds()
		if e.Rate() > 0 {
			wanted = min(wanted, e.Rate())
		}
		needed := max(wanted*w.Recent.Took.Seconds()/float64(max(1, w.Recent.Ended)), float64(e.InFlightLimit()+1))
		// A power of two has room to spare, and stays the same from one look to the next.
		suggested := int(min(math.Exp2(math.Ceil(math.Log2(needed))), maxEndpointInFlight))
		if suggested = underCeiling(suggested, e.Terms.Limits.MaxInFlight); suggested > e.InFlightLimit() {
			o.SuggestedInFlight = suggested
		}
	default:
	}
	if left := float64(w.Pending) / (drain - arrivals); left > 0 && left < farthestForecast.Seconds() {
		o.CaughtUpAt = w.At.Add(time.Duration(left*float64(time.Second)) + time.Second).Truncate(time.Second).UTC()
	}
	return o
}

func (w *Workload) span() time.Duration { return max(w.At.Sub(w.Recent.Since), time.Millisecond) }

func (w *Workload) perSecond(count int) float64 { return float64(count) / w.span().Seconds() }

// concurrency is how many requests were open on average. The last of the time is left out: its requests have not ended.
func (w *Workload) concurrency() float64 {
	if w.Recent.Took == 0 {
		return 0
	}
	usual := w.Recent.Took / time.Duration(w.Recent.Count)
	return w.Recent.Took.Seconds() / max(w.span()-usual, usual).Seconds()
}

func (w *Workload) bottleneck(e *Endpoint) Bottleneck {
	allowed := w.Ready // by the ordering
	switch e.Ordering {
	case Strict:
		allowed = 1
	case ByKey:
		allowed = w.Lanes
	default:
	}
	ceiling, recent := e.InFlightLimit(), &w.Recent
	saturated := w.concurrency() >= concurrencyReached*float64(min(allowed, ceiling))
	switch {
	case e.Terms.Suspended:
		return AtSuspended
	case e.Status == Paused:
		return AtPaused
	case e.Status != Active:
		return AtDisabled
	case w.At.Before(e.Circuit.HoldUntil):
		return AtRetryAfter
	case e.BreakerState(w.At) != BreakerClosed:
		return AtBreaker
	case w.Ready == 0, w.Retrying && e.Ordering == Strict:
		return AtRetry
	case e.Rate() > 0 && w.perSecond(recent.Count+1) >= rateReached*e.Rate():
		return AtRate
	case saturated && allowed > ceiling && ceiling < maxEndpointInFlight && recent.Succeeded > 0:
		return AtInFlight
	case saturated && allowed <= ceiling && allowed < w.Ready:
		return AtOrdering
	case !saturated && w.Paced:
		return AtReplayRate
	case !saturated && w.Retrying && e.Ordering == ByKey && allowed < w.Ready:
		return AtRetry
	case saturated, recent.Succeeded < recent.Count, recent.Count == 0 && w.span() <= time.Duration(e.Timeout):
		return AtReceiver
	case w.Retrying && w.Ready <= ceiling:
		return AtRetry
	default:
		return AtHookline
	}
}

// Behind reports whether an endpoint that succeeds is behind. Late says that, within the window, a delivery succeeded
// at a first attempt for which it had waited long: that tells a queue that moves too slowly from a key that is stuck.
// It takes a long wait to fall behind and a brief one to have caught up, so that the answer does not flap.
func (w *Workload) Behind(e *Endpoint, late bool) bool {
	var waited time.Duration
	if !w.OldestUntried.IsZero() {
		waited = w.At.Sub(w.OldestUntried)
	}
	working := e.Sends() && e.BreakerState(w.At) == BreakerClosed
	switch {
	case w.BehindSince.IsZero():
		nearlyDone := float64(w.Pending) <= w.perSecond(w.Recent.Ended)*w.Patience.Slice().Seconds()
		return working && late && min(waited, w.At.Sub(e.Terms.ResumedAt)) >= time.Duration(w.Patience) && !nearlyDone
	case w.Pending > 0 && (!working || !e.Circuit.FailingSince.IsZero()):
		return true
	case waited < w.Patience.Brief():
		return false
	default:
		return late || (w.bottleneck(e) != AtRetry && (waited >= time.Duration(w.Patience) || w.Recent.Succeeded == 0))
	}
}
