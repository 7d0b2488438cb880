package engine

import (
	"reflect"
	"slices"
	"time"
)

const (
	// MaxUncommitted is how far a Machine runs ahead of the store. With what is
	// in flight, it bounds what a crash can repeat.
	MaxUncommitted = 64
	// rateSlack lets a rate limit make up for a timer that fired late.
	rateSlack = 10 * time.Millisecond
)

// Machine decides, for one endpoint, which delivery is sent next and what to
// read from the store. It holds a bounded window of the backlog; the store
// holds the rest, and a new Machine needs nothing from the one before.
//
// Its driver reports what happened (Update, SetClock, Offer, Wake, Rewind, Loaded,
// Finish, Abort, Vanish, Committed), then asks what to do (NextLoad, CanStart,
// Start), calls Observe, and asks again at WakeAt. It must commit outcomes in the order in
// which Finish returned them.
type Machine struct {
	endpoint        Endpoint
	disableAfter    time.Duration
	deliveringSince time.Time
	// moved holds the deliveries in flight to a URL that has been replaced since.
	moved []Place

	live queue
	// queues has the live one first, and the background one if the endpoint has had such a replay.
	queues []*queue
	ramp   ramp

	uncommitted int
	// reordering holds everything back, after a change of ordering, until what
	// was started under the old one has been committed.
	reordering bool
	// nextStart is the earliest start that the rate limit, or the rest after a timeout, allows.
	nextStart time.Time
	// keptPace says that the last start came as soon as the rate limit allowed.
	keptPace bool
	// lastStarted is the delivery that last moved nextStart.
	lastStarted Place
	// abandoned is the start of the oldest delivery that was taken back since the last Observe.
	abandoned time.Time
}

// NewMachine returns the machine of an endpoint, knowing nothing of its backlog yet.
// See Judgement for the other arguments.
func NewMachine(endpoint *Endpoint, disableAfter time.Duration, deliveringSince time.Time) *Machine {
	m := &Machine{endpoint: *endpoint, disableAfter: disableAfter, deliveringSince: deliveringSince}
	m.live.window.ordering, m.queues = endpoint.Ordering, []*queue{&m.live}
	m.ramp.reset()
	m.live.account.setClock(deliveringSince)
	m.Rewind()
	return m
}

// Endpoint returns the endpoint as the machine knows it, uncommitted outcomes included.
func (m *Machine) Endpoint() *Endpoint { return &m.endpoint }

// Update takes the endpoint as it has been read, and reports whether its version or its tenant's terms were new.
func (m *Machine) Update(stored *Endpoint) bool {
	before := m.endpoint
	switch {
	case stored.Version > before.Version:
		m.endpoint = *stored
	case stored.Version == before.Version && !reflect.DeepEqual(stored.Terms, before.Terms):
		m.endpoint.Terms = stored.Terms
		stored = &m.endpoint
	default:
		return false
	}
	if stored.Resumed == before.Resumed {
		m.endpoint.Circuit = before.Circuit // ours is ahead of the store's
	}
	if stored.URL != before.URL {
		m.moved = m.InFlight()
		m.ramp.reset()
	}
	if stored.Rate() != before.Rate() {
		m.nextStart = m.startAfterNewRate(before.Rate())
	}
	if before.Status == Disabled && stored.Status != Disabled {
		m.Rewind() // a catch-up may put deliveries ahead of those in the window
	}
	if stored.Ordering != before.Ordering {
		m.reordering = true
		m.Rewind()
		m.release()
	}
	return true
}

// startAfterNewRate ends the wait for an earlier rate, but not that for the tenant's ceiling, which changing the rate again and again would else pass.
func (m *Machine) startAfterNewRate(earlier float64) time.Time {
	ceiling := m.endpoint.Terms.Limits.RateLimit
	if ceiling == 0 || earlier == 0 {
		return time.Time{}
	}
	return m.nextStart.Add(time.Duration(float64(time.Second) * (1/ceiling - 1/earlier)))
}

// SetClock says that now may not follow from the times that the machine has been told, or
// that its endpoint was stored with. Waits that began in what is now the future end.
func (m *Machine) SetClock(now time.Time) {
	m.endpoint.Circuit.dropMisdated(now)
	m.deliveringSince = sooner(m.deliveringSince, now)
	if m.nextStart.After(now) {
		m.nextStart = now
	}
	for _, q := range m.queues {
		if q.nextStart.After(now) {
			q.nextStart = now
		}
		q.account.setClock(now)
	}
	m.ramp.dropMisdated(now)
	m.Rewind()
}

// Allowance returns how many requests the endpoint is trusted with at present: max_in_flight at most.
func (m *Machine) Allowance() int {
	return min(max(int(m.ramp.allowance), m.sending()), m.endpoint.InFlightLimit())
}

func (m *Machine) sending() int { return len(m.ramp.open) }

func (m *Machine) running() bool { return m.endpoint.Sends() && !m.reordering }

// heldUntil returns the end of the receiver's Retry-After or the breaker's cooldown.
func (m *Machine) heldUntil(now time.Time) time.Time { return m.endpoint.NotBefore(time.Time{}, now) }

func (m *Machine) probing(now time.Time) bool { return m.endpoint.BreakerState(now) == BreakerHalfOpen }

// next returns the delivery to start now and its queue, or nil.
func (m *Machine) next(now time.Time) (*entry, *queue) {
	if !m.running() || m.sending() >= m.endpoint.InFlightLimit() || m.uncommitted >= MaxUncommitted ||
		now.Before(m.heldUntil(now)) || now.Before(m.nextStart) || now.Before(m.ramp.roomAt()) {
		return nil, nil
	}
	probing := m.probing(now)
	if probing && (m.sending() > 0 || !m.live.reader.readForProbe) {
		return nil, nil
	}
	for _, q := range m.queues {
		if e := q.startable(now, probing && m.endpoint.Circuit.ProbeNewest); e != nil {
			return e, q
		}
	}
	return nil, nil
}

// find returns a delivery that has been started, and its queue.
func (m *Machine) find(place Place) (*entry, *queue) {
	for _, q := range m.queues {
		if e := q.window.find(place); e != nil {
			return e, q
		}
	}
	return nil, nil
}

// CanStart reports whether Start has a delivery to give.
func (m *Machine) CanStart(now time.Time) bool {
	e, _ := m.next(now)
	return e != nil
}

// Start returns the delivery to send now. CanStart must have said that there
// is one. Each is answered by one of Finish, Abort and Vanish.
func (m *Machine) Start(now time.Time) Delivery {
	e, q := m.next(now)
	e.state, e.probe = sending, m.probing(now)
	m.moved = slices.DeleteFunc(m.moved, func(p Place) bool { return p == e.Place })
	m.ramp.start(e.Place, now)
	m.live.reader.readForProbe = false
	if rate := m.endpoint.Rate(); rate > 0 {
		m.keptPace = now.Sub(m.nextStart) < paceSlack
		m.nextStart, m.lastStarted = paced(m.nextStart, now, rate), e.Place
	}
	if e.Replay != nil && e.Replay.Rate > 0 {
		q.keptPace = now.Sub(q.nextStart) < paceSlack
		q.nextStart = paced(q.nextStart, now, e.Replay.Rate)
	}
	return e.Delivery
}

// paced returns when a rate allows the next start, after one at now that it had allowed from planned.
func paced(planned, now time.Time, rate float64) time.Time {
	if now.Sub(planned) > rateSlack {
		planned = now
	}
	return planned.Add(time.Duration(float64(time.Second) / rate))
}

// Upcoming returns the messages of up to limit deliveries that wait in the windows, for reading ahead.
func (m *Machine) Upcoming(limit int) []Delivery {
	upcoming := make([]Delivery, 0, min(limit, len(m.live.window.entries)))
	for _, q := range m.queues {
		for _, e := range q.window.entries {
			if e.state == waiting && len(upcoming) < limit {
				upcoming = append(upcoming, e.Delivery)
			}
		}
	}
	return upcoming
}

// InFlight returns the deliveries that are being sent.
func (m *Machine) InFlight() []Place {
	var places []Place
	for _, request := range m.ramp.open {
		places = append(places, request.place)
	}
	return places
}

// Finish judges an attempt. The driver stores the outcome and then calls Committed.
func (m *Machine) Finish(attempt Attempt, jitter float64) Outcome {
	e, q := m.find(attempt.Delivery.Place)
	timedOut := attempt.Answer.StatusCode == 0 && attempt.Duration >= time.Duration(m.endpoint.Timeout)
	latency, split := m.split(q, &attempt)
	m.ramp.finish(&attempt, timedOut, m.endpoint.InFlightLimit())
	m.live.reader.readForProbe = false
	outcome := Judge(&m.endpoint, attempt, Judgement{
		Probe: e.probe, Moved: slices.Contains(m.moved, e.Place), Jitter: jitter, DisableAfter: m.disableAfter,
		DeliveringSince: later(m.deliveringSince, m.endpoint.Terms.ResumedAt),
	})
	outcome.RunAhead, outcome.Latency, outcome.Split = m.uncommitted, latency, split
	q.noteLane(&outcome)
	m.uncommitted++
	if timedOut {
		m.restAfterTimeout(&attempt, jitter)
	}
	if attempt.Unsent != "" && m.lastStarted == e.Place {
		m.nextStart = attempt.StartedAt // the rate limit is for requests
	}
	switch outcome.Result {
	case Succeeded:
		e.state = succeeded
		q.window.unblockAfter(e)
	case Pending:
		e.state, e.DueAt = deferred, outcome.DueAt
	default:
		e.state = failed
	}
	return outcome
}

// restAfterTimeout keeps endpoints that hang together from dialling together, time after time.
// It spares those with several requests in flight, where one slow key must not delay the others.
func (m *Machine) restAfterTimeout(attempt *Attempt, jitter float64) {
	if m.endpoint.InFlightLimit() == 1 {
		rest := time.Duration(float64(m.endpoint.Timeout) * maxJitter * jitter)
		m.nextStart = later(m.nextStart, attempt.StartedAt.Add(attempt.Duration+rest))
	}
}

// Abort takes back a delivery for which no request was made, or none that counts.
func (m *Machine) Abort(place Place) {
	m.abandoned = sooner(m.abandoned, m.ramp.drop(place).since)
	e, _ := m.find(place)
	e.state = waiting
	m.Rewind() // it may have been cancelled meanwhile
	m.release()
}

// Vanish takes back a delivery whose message has been erased. The router is about to cancel it.
func (m *Machine) Vanish(place Place) {
	m.ramp.drop(place)
	e, q := m.find(place)
	e.state = vanished
	q.window.unblockAfter(e)
	m.release()
}

// Committed says that the outcome of the delivery's last attempt is stored.
func (m *Machine) Committed(place Place) {
	m.uncommitted--
	e, q := m.find(place)
	e.committed = true
	if e.state == failed {
		q.window.unblockAfter(e)
	}
	m.release()
}

// release lets go of committed deliveries, and takes up a new ordering once none is left of the old.
func (m *Machine) release() {
	for _, q := range m.queues {
		q.release()
	}
	if m.reordering && !m.Busy() {
		m.reordering = false
		for _, q := range m.queues {
			q.window.ordering = m.endpoint.Ordering
		}
		m.Rewind()
	}
}

// Busy reports whether the driver still owes the machine a report.
func (m *Machine) Busy() bool { return m.sending() > 0 || m.uncommitted > 0 || m.loading() != nil }

// Disposable reports whether a new machine would do as well as this one: it is
// not busy, owes no pause to a rate, and has not worked its way past a
// blocked backlog that its successor would have to read again.
func (m *Machine) Disposable(now time.Time) bool {
	if m.Busy() || now.Before(m.nextStart) || m.CanStart(now) {
		return false
	}
	return !slices.ContainsFunc(m.queues, func(q *queue) bool { return now.Before(q.nextStart) || (m.running() && q.reader.skipped) })
}

// WakeAt returns when the passing of time alone gives the machine something to do, or zero.
func (m *Machine) WakeAt(now time.Time) (wakeAt time.Time) {
	if !m.running() {
		return wakeAt
	}
	for _, q := range m.queues {
		work := q.reader.nextRead(now)
		if q.window.oldestStartable() != nil {
			work = now
			if m.sending() < m.endpoint.InFlightLimit() {
				work = later(now, m.ramp.roomAt())
			}
		}
		if work.IsZero() {
			continue
		}
		if at := later(later(work, q.nextStart), later(m.heldUntil(now), m.nextStart)); at.After(now) {
			wakeAt = sooner(wakeAt, at)
		}
	}
	return wakeAt
}
