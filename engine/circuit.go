package engine

import "time"

// maxCooldown is as far as failed probes stretch a cooldown.
const maxCooldown = 5 * time.Minute

// Circuit is what an endpoint's answers have taught us about it. Its JSON is a stored format.
type Circuit struct {
	// Failures counts consecutive failures that count toward the breaker.
	Failures int `json:"failures,omitempty"`
	// Cooldown is the length of the present cooldown; zero while the breaker is closed.
	Cooldown  Duration  `json:"cooldown,omitempty"`
	OpenUntil time.Time `json:"open_until,omitzero"`
	// ProbeNewest says that the next probe takes the newest due delivery, not the oldest.
	ProbeNewest bool `json:"probe_newest,omitempty"`
	// HoldUntil is the end of the wait that the receiver asked for with Retry-After.
	HoldUntil time.Time `json:"hold_until,omitzero"`
	// Waits counts the waits that it has asked for since the last success.
	Waits int `json:"waits,omitempty"`
	// FailingSince is the first failure since the last success.
	FailingSince time.Time `json:"failing_since,omitzero"`
	Trying       Trying    `json:"trying,omitzero"`
	LastSuccess  time.Time `json:"last_success,omitzero"`
	// LastError says how the latest failure since the last success went.
	LastError string `json:"last_error,omitempty"`
	// UnsentNoticesUntil is the time up to which the notices of failures without a request have used up their rate.
	UnsentNoticesUntil time.Time `json:"unsent_notices_until,omitzero"`
}

// BreakerState is the state of an endpoint's circuit breaker.
type BreakerState string

// The states of the breaker.
const (
	BreakerClosed   BreakerState = "closed"
	BreakerOpen     BreakerState = "open"
	BreakerHalfOpen BreakerState = "half_open"
)

// BreakerState returns the state of the endpoint's breaker at the given time.
func (e *Endpoint) BreakerState(now time.Time) BreakerState {
	switch {
	case e.Circuit.Cooldown == 0 || e.Breaker.Failures == 0:
		return BreakerClosed
	case now.Before(e.Circuit.OpenUntil):
		return BreakerOpen
	default:
		return BreakerHalfOpen
	}
}

// Healthy reports whether nothing has failed since the last success or reset.
func (c *Circuit) Healthy() bool {
	return c.FailingSince.IsZero() && !c.HoldUntil.After(c.LastSuccess)
}

// Closed returns the circuit with its breaker closed. It has failed for as long, and a Retry-After stands.
func (c *Circuit) Closed() Circuit {
	closed := *c
	closed.close()
	return closed
}

// Shortened returns the circuit as it would be, had its present cooldown been no longer than this one.
func (c *Circuit) Shortened(cooldown Duration) Circuit {
	shortened := *c
	if cooldown < c.Cooldown {
		shortened.Cooldown, shortened.OpenUntil = cooldown, c.OpenUntil.Add(time.Duration(cooldown-c.Cooldown))
	}
	return shortened
}

func (c *Circuit) close() {
	c.Failures, c.Cooldown, c.OpenUntil, c.ProbeNewest = 0, 0, time.Time{}, false
}

// dropMisdated ends the waits of a circuit whose last attempt lies in the future.
func (c *Circuit) dropMisdated(now time.Time) {
	if c.UnsentNoticesUntil.Sub(now) > unsentNoticeBurst*unsentNoticeEvery {
		c.UnsentNoticesUntil = now
	}
	if later(c.Trying.Counted, c.LastSuccess).Sub(now) <= ClockSlack {
		return
	}
	for _, t := range []*time.Time{&c.OpenUntil, &c.HoldUntil, &c.FailingSince, &c.LastSuccess, &c.Trying.Counted, &c.Trying.Planned} {
		if t.After(now) {
			*t = now
		}
	}
}

// countFailure reports whether the failure began a cooldown. One that was
// already in flight when the breaker opened does not.
func (c *Circuit) countFailure(policy BreakerPolicy, probe bool, now time.Time) bool {
	if policy.Failures == 0 {
		c.close()
		return false
	}
	c.Failures++
	switch {
	case c.Cooldown == 0 && c.Failures >= policy.Failures:
		c.Cooldown = policy.Cooldown
	case c.Cooldown != 0 && probe:
		c.Cooldown = min(2*c.Cooldown, max(Duration(maxCooldown), policy.Cooldown))
		c.ProbeNewest = !c.ProbeNewest
	default:
		return false
	}
	c.OpenUntil = now.Add(time.Duration(c.Cooldown))
	return true
}
