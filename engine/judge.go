package engine

import "time"

const (
	// maxJitter is the share of a delay that jitter adds at most. The SQL that calls scheduled_delay knows it too.
	maxJitter = 0.1
	// maxSpared bounds a delivery's attempts that spend no step of its schedule: those by hand, and those told to wait briefly.
	maxSpared = 100
)

// Attempt is one request for a delivery, with its answer.
type Attempt struct {
	Delivery Delivery
	Type     MessageType
	// Version is that of the endpoint's settings by which it was sent.
	Version   Position
	StartedAt time.Time
	// SignedAt is the time in its signature: by another clock than StartedAt, and before any wait for a connection.
	SignedAt time.Time
	Duration time.Duration
	Answer   Answer
	// Traceparent is what the request carried. It is not stored.
	Traceparent string
	// AwaitedRoom is how long it waited behind other large payloads, or for its tenant's turn to run a transform, before it started.
	AwaitedRoom time.Duration
	// Unsent, if set, is how the delivery ends without a request. Answer.Error says why.
	Unsent DeliveryStatus
}

// Number counts a delivery's attempts from 1.
func (a *Attempt) Number() int { return a.Delivery.Attempts + 1 }

func (a *Attempt) byHand() bool { return a.StartedAt.Before(a.Delivery.Planned) }

// Outcome is an attempt with all that follows from it. It is stored as a whole or not at all.
type Outcome struct {
	Attempt
	// Result is the delivery's status afterwards.
	Result DeliveryStatus
	// DueAt is when the next attempt is due, if Result is Pending.
	DueAt time.Time
	// Spared is the delivery's afterwards.
	Spared int
	// Circuit is the endpoint's circuit afterwards, or nil if a healthy endpoint stayed healthy.
	Circuit *Circuit
	Breaker BreakerMove
	// Disable is why the endpoint is disabled now, or empty.
	Disable DisabledReason
	// Quiet says that a failure is one of too many to announce.
	Quiet bool
	// Latency is the delivery's up to the end of this attempt. It is known only if Split.
	Latency Latency
	Split   bool
	// RunAhead is how many of the endpoint's earlier outcomes are not committed yet.
	RunAhead int
}

// BreakerMove is what an attempt did to the breaker.
type BreakerMove int

// The moves of the breaker.
const (
	BreakerStays BreakerMove = iota
	BreakerOpens
	// BreakerReopens follows a failed probe.
	BreakerReopens
	BreakerCloses
)

// Judgement is what Judge needs beyond the endpoint and the attempt.
type Judgement struct {
	// Probe says that the attempt was sent through a half-open breaker.
	Probe bool
	// Jitter is a random number in [0, 1).
	Jitter float64
	// DisableAfter is how long a receiver may be tried in vain; zero is forever.
	DisableAfter time.Duration
	// DeliveringSince is the time from which Hookline has served the endpoint without a break.
	DeliveringSince time.Time
	// Moved says that the request went to a URL that the endpoint no longer has.
	Moved bool
}

// Judge decides what a receiver's answer means, and applies that to the endpoint's circuit and status.
func Judge(e *Endpoint, attempt Attempt, j Judgement) Outcome {
	now := attempt.StartedAt.Add(attempt.Duration)
	out := Outcome{Attempt: attempt, Spared: attempt.Delivery.Spared}
	wasOpen := e.Circuit.Cooldown != 0

	switch {
	case attempt.Unsent != "":
		judgeUnsent(&e.Circuit, &out, now)
	case attempt.Answer.Succeeded():
		out.Result = Succeeded
		wasHealthy := e.Circuit.FailingSince.IsZero()
		e.Circuit.close()
		e.Circuit.FailingSince, e.Circuit.Trying, e.Circuit.LastSuccess = time.Time{}, Trying{}, now
		e.Circuit.LastError, e.Circuit.Waits = "", 0
		if wasHealthy {
			return out
		}
	case j.Moved: // it spends an attempt, and says nothing of the present receiver
		out.Result = Failed
		e.Retry.plan(&out, now, false, j.Jitter)
	default:
		judgeFailure(e, &out, j, now)
	}

	if wasOpen && e.Circuit.Cooldown == 0 {
		out.Breaker = BreakerCloses
	}
	circuit := e.Circuit
	out.Circuit = &circuit
	return out
}

func judgeFailure(e *Endpoint, out *Outcome, j Judgement, now time.Time) {
	circuit, code := &e.Circuit, out.Answer.StatusCode
	if circuit.FailingSince.IsZero() {
		circuit.FailingSince = now
	}
	circuit.LastError = out.Answer.failure()
	transient := code == 0 || code == 408 || code == 429 || code >= 500
	paces, free := circuit.hold(code, e.askedWait(&out.Answer, now), now)
	switch {
	case paces:
	case !transient:
		circuit.close()
	case circuit.Cooldown == 0:
		if circuit.countFailure(e.Breaker, j.Probe, now) {
			out.Breaker = BreakerOpens
		}
	case circuit.countFailure(e.Breaker, j.Probe, now):
		out.Breaker = BreakerReopens
	}

	out.Result = Failed
	var disable DisabledReason
	switch {
	case e.isGone(&out.Answer):
		disable = DisabledGone
	case e.Retry.StopOn4xx && code/100 == 4 && !transient:
	case e.Retry.plan(out, now, free, j.Jitter):
	case e.Retry.DisableOnExhaustion:
		disable = DisabledExhausted
	}
	circuit.Trying.count(&out.Attempt, j, e.NotBefore(out.DueAt, now))
	if disable == "" && j.DisableAfter > 0 && time.Duration(circuit.Trying.Spent) >= j.DisableAfter {
		disable = DisabledFailing
	}
	if disable != "" && e.Status.Collects() {
		out.Disable, e.Status, e.DisabledReason = disable, Disabled, disable
	}
}

// plan sets the next attempt, and reports whether the schedule has one. After an attempt by hand, the one that was planned
// stands. Retry-After is left to the circuit, so that it ends with the receiver that asked for it.
func (p *RetryPolicy) plan(out *Outcome, now time.Time, free bool, jitter float64) bool {
	var due time.Time
	switch step := out.Number() - out.Spared; {
	case out.byHand() && out.Spared < maxSpared:
		due = out.Delivery.Planned
		out.Spared++
	case free && out.Spared < maxSpared:
		out.Spared++
	case step > len(p.Schedule):
		return false
	default:
		due = now.Add(time.Duration(float64(p.Schedule[step-1]) * (1 + maxJitter*jitter)))
	}
	out.Result = Pending
	out.DueAt = later(due, now).Truncate(time.Microsecond) // as it will be stored
	return true
}
