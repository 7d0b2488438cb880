package engine

import (
	"slices"
	"time"
)

const (
	// slowStart is how long a request may take to leave before it counts as a stall for those behind it.
	slowStart = 50 * time.Millisecond
	// lanesPerGeneration bounds the ordering keys of which an account knows when they were last blocked.
	lanesPerGeneration = 512
)

// Latency is a delivery's time from its cause to the end of an attempt, by whose time it was.
type Latency struct {
	// Hookline is our own delay: all that the other parts do not explain.
	Hookline time.Duration
	// Queue was spent behind the endpoint's other requests.
	Queue time.Duration
	// Held was spent on a retry's schedule, the breaker, Retry-After, the rate limit, ordering or a pause.
	Held time.Duration
	// Receiver is what the delivery's own attempts took.
	Receiver time.Duration
}

// Total returns the sum of the parts.
func (l Latency) Total() time.Duration { return l.Hookline + l.Queue + l.Held + l.Receiver }

// account is a queue's record of why deliveries had to wait.
type account struct {
	ledger ledger
	// open is not in the ledger yet. When it began, the rates allowed the next start at pace.
	open stretch
	pace time.Time
	// unknownUntil is the end of the time of which nothing can be told.
	unknownUntil time.Time
	// blocked has, for recent lanes, the time until which their last attempt kept the next delivery waiting.
	blocked, blockedBefore map[Lane]time.Time
}

// Observe notes what limits the endpoint from now on. The driver calls it whenever it has done all that it can.
func (m *Machine) Observe(now time.Time) {
	if !m.abandoned.IsZero() {
		m.blame(m.abandoned, now, 1)
		m.abandoned = time.Time{}
	}
	for _, q := range m.queues {
		if len(q.window.entries) == 0 && !q.mayHaveUnread() {
			q.account.blocked, q.account.blockedBefore = nil, nil
		}
		q.account.enter(m.stretchAt(q, now), m.paceOf(q), now)
	}
}

// fork returns the account with which a second queue begins.
func (a *account) fork() account {
	return account{ledger: ledger{a.ledger.origin, slices.Clone(a.ledger.marks)}, open: a.open, pace: a.pace, unknownUntil: a.unknownUntil}
}

// enter ends the open stretch, unless the next one continues it.
func (a *account) enter(next stretch, pace, now time.Time) {
	if next.limit == a.open.limit && !next.from.After(now) && !a.open.from.After(now) && !a.open.endedBy(now) {
		a.open.until = next.until
		return
	}
	if a.open.limit == LimitInFlight && next.limit == LimitRate && a.pace.Equal(pace) {
		a.open.limit = LimitRate // a faster answer would have changed nothing
	}
	a.settle(now)
	a.open, a.pace = next, pace
}

func (s *stretch) endedBy(now time.Time) bool { return !s.until.IsZero() && s.until.Before(now) }

func (q *queue) mayHaveUnread() bool {
	return q.reader.skipped || q.reader.behind || q.reader.load != nil
}

// settle moves the open stretch into the ledger, as far as a time.
func (a *account) settle(now time.Time) {
	if s := &a.open; s.limit != LimitNone && s.from.Before(now) {
		end := sooner(s.until, now)
		a.ledger.book(s.from, end, spentUnder(s.limit, end.Sub(s.from)))
		s.from = end
	}
}

// blame says that one of some places in flight was taken by a delivery that Hookline had not sent yet.
func (m *Machine) blame(from, until time.Time, places int) {
	if lag := until.Sub(from); lag > slowStart {
		for _, q := range m.queues {
			q.account.settle(until)
			q.account.ledger.blame(from, until, lag/time.Duration(places))
		}
	}
}

// setClock forgets what now lies in the future.
func (a *account) setClock(now time.Time) {
	if a.ledger.origin.IsZero() || now.Before(a.open.from) || a.ledger.by(now) != a.ledger.by(now.Add(longAgo)) {
		*a = account{ledger: ledger{origin: now}}
	}
}

func (a *account) by(moment time.Time) spent {
	all := a.ledger.by(moment)
	if s := &a.open; s.limit != LimitNone && s.from.Before(moment) {
		all = all.plus(spentUnder(s.limit, sooner(s.until, moment).Sub(s.from)))
	}
	return all
}

// startOf returns when Start gave out a delivery that is in flight.
func (m *Machine) startOf(place Place) time.Time {
	return m.ramp.open[slices.IndexFunc(m.ramp.open, func(o openRequest) bool { return o.place == place })].since
}

// split returns the latency of a delivery as of its attempt, or false if the time before cannot be told apart.
func (m *Machine) split(q *queue, attempt *Attempt) (l Latency, known bool) {
	a, d := &q.account, &attempt.Delivery
	started := sooner(m.startOf(d.Place), attempt.StartedAt)
	m.blame(started.Add(attempt.AwaitedRoom), attempt.StartedAt, m.Allowance())
	if d.Earlier != nil {
		l = *d.Earlier
	}
	from := d.QueuedAt.Add(l.Total())
	if (d.Attempts > 0 && d.Earlier == nil) || from.Before(a.unknownUntil) {
		return Latency{}, false
	}
	left := max(0, attempt.StartedAt.Sub(from))
	take := func(part *time.Duration, length time.Duration) {
		length = min(max(length, 0), left)
		*part, left = *part+length, left-length
	}
	if d.DueAt.After(from) {
		take(&l.Held, d.DueAt.Sub(from))
		from = d.DueAt
	}
	if from.Before(started) {
		before := a.by(from)
		waited := a.by(started).minus(before)
		take(&l.Queue, waited.queue)
		take(&l.Held, waited.held)
		// While nothing limited the endpoint, a delivery can still have waited for its key.
		if freed := later(a.blocked[d.Lane], a.blockedBefore[d.Lane]); freed.After(from) {
			freed = sooner(freed, started)
			s := a.by(freed).minus(before)
			take(&l.Held, freed.Sub(from)-s.queue-s.held-s.stalled)
		}
	}
	take(&l.Queue, attempt.AwaitedRoom)
	l.Hookline += left
	l.Receiver += attempt.Duration
	return l, true
}

// noteLane remembers until when an attempt has kept the next delivery of its key waiting.
func (q *queue) noteLane(outcome *Outcome) {
	a, d := &q.account, &outcome.Delivery
	if q.window.ordering != ByKey || d.Lane == 0 {
		return
	}
	delete(a.blockedBefore, d.Lane)
	if outcome.Result != Pending && !q.mayHaveUnread() && q.window.nextInLane(d) == nil {
		delete(a.blocked, d.Lane)
		return
	}
	if a.blocked == nil || len(a.blocked) >= lanesPerGeneration {
		a.blocked, a.blockedBefore = map[Lane]time.Time{}, a.blocked
	}
	a.blocked[d.Lane] = later(outcome.StartedAt.Add(outcome.Duration), outcome.DueAt)
}
