package engine

import (
	"slices"
	"time"
)

const (
	// longAgo is before any delivery that is still pending.
	longAgo = 10 * 365 * 24 * time.Hour
	// freshWait is how long a delivery can have waited without an earlier machine having come and gone.
	freshWait = 250 * time.Millisecond
)

// Past is what the log tells of an endpoint's time before its machine was made.
type Past struct {
	// Sample is the latest first attempt among the last few, if there is one. It waited in the same queue as what is pending now.
	Sample *PastAttempt
	// Last is the latest attempt, if there is one.
	Last *PastAttempt
	// Statuses are the latest, the oldest first. Before them the endpoint counts as active.
	Statuses []PastStatus
}

// PastAttempt is a recorded attempt.
type PastAttempt struct {
	EndedAt time.Time
	// DueAt is that of the retry, if one was planned.
	DueAt time.Time
	// Latency is nil if the attempt has no split.
	Latency *Latency
	Circuit Circuit
}

// PastStatus is the status that an endpoint had from a time on.
type PastStatus struct {
	Since  time.Time
	Status Status
}

// Waited reports whether a new machine needs the Past to explain what is on its first page.
func (p *Page) Waited(now time.Time) bool {
	old := func(d Delivery) bool { return now.Sub(later(d.QueuedAt, d.DueAt)) > freshWait }
	return p.Barred || p.HasBackground || slices.ContainsFunc(p.Queue, old) || slices.ContainsFunc(p.Due, old)
}

// Recall gives a new machine the time before it. Up to the last attempt that is an estimate: all
// waited as the sample did. From then on, time that no hold or pause explains was Hookline's.
func (m *Machine) Recall(past *Past, now time.Time) {
	for _, q := range m.queues {
		q.account.recall(past, &m.endpoint, now)
	}
}

func (a *account) recall(past *Past, e *Endpoint, now time.Time) {
	reached := now.Add(-longAgo)
	pass := func(until time.Time, limit Limit) {
		if until = sooner(until, now); until.After(reached) {
			a.ledger.book(reached, until, spentUnder(limit, until.Sub(reached)))
			reached = until
		}
	}
	switch s := past.Sample; {
	case s == nil || s.EndedAt.After(now):
	case s.Latency == nil:
		a.unknownUntil = s.EndedAt
	default:
		// What is older than the sample has been passed by it, so it was held.
		pass(s.EndedAt.Add(-s.Latency.Total()), LimitOrder)
		a.ledger.book(reached, s.EndedAt, spent{s.Latency.Queue + s.Latency.Receiver, s.Latency.Held, s.Latency.Hookline})
		reached = s.EndedAt
	}
	if last := past.Last; last != nil {
		held := later(last.EndedAt, later(last.Circuit.HoldUntil, last.Circuit.OpenUntil))
		if e.Ordering == Strict {
			held = later(held, last.DueAt)
		}
		pass(held, LimitOrder)
	}
	limit := LimitNone
	passStatus := func(until time.Time) {
		if terms := &e.Terms; !terms.SuspendedAt.IsZero() {
			pass(sooner(until, terms.SuspendedAt), limit)
			if terms.Suspended {
				pass(until, LimitPause)
			} else {
				pass(sooner(until, terms.ResumedAt), LimitPause)
			}
		}
		pass(until, limit)
	}
	for _, s := range past.Statuses {
		passStatus(s.Since)
		if limit = LimitPause; s.Status == Active {
			limit = LimitNone
		}
	}
	passStatus(now)
}
