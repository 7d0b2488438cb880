package engine

import (
	"fmt"
	"time"
)

// longestDebt bounds how long messages that were not asked for keep a tenant's publishes waiting.
const longestDebt = time.Minute

// PublishAllowance is how many messages a tenant may publish now. It holds a second's worth at most, and starts full.
type PublishAllowance struct {
	rate float64
	// spent is what it lacks of being full.
	spent float64
	at    time.Time
}

func (a *PublishAllowance) full() float64 { return max(a.rate, 1) }

// Refill brings it up to a time, at a rate in messages a second that holds from now on.
func (a *PublishAllowance) Refill(rate float64, now time.Time) {
	a.spent = max(0, a.spent-rate*now.Sub(a.at).Seconds())
	a.rate, a.at = rate, now
}

// Take spends so many, or returns a *LimitError. More than it can hold pass when it is full, and leave a debt.
func (a *PublishAllowance) Take(messages int) error {
	if lacking := a.spent + min(float64(messages), a.full()) - a.full(); lacking > 0 {
		return &LimitError{
			Limit: LimitOfPublishRate, RetryAfter: max(time.Duration(lacking/a.rate*float64(time.Second)), time.Nanosecond),
			Is: fmt.Sprintf("%g messages a second: nothing was stored, so send it again after Retry-After", a.rate),
		}
	}
	a.spent += float64(messages)
	return nil
}

// Charge spends so many without asking. A negative number gives them back.
func (a *PublishAllowance) Charge(messages int) {
	a.spent = max(0, min(a.spent+float64(messages), max(a.spent, a.full()+a.rate*longestDebt.Seconds())))
}

// Unused reports whether it is full.
func (a *PublishAllowance) Unused() bool { return a.spent == 0 }
