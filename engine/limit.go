package engine

import "time"

// slowLoad is how long a read of the backlog may take before it counts as a stall.
const slowLoad = 100 * time.Millisecond

// Limit is what keeps an endpoint from starting another request.
type Limit uint8

// The limits.
const (
	// LimitNone says that the machine knows of nothing that could start.
	LimitNone Limit = iota
	// LimitHookline is a commit, a read or a free socket that the machine waits for.
	LimitHookline
	// LimitInFlight is max_in_flight, or as much of it as the receiver has earned.
	LimitInFlight
	// LimitRate is the rate limit, a replay's rate, or the rest after a timeout.
	LimitRate
	LimitBreaker
	LimitRetryAfter
	// LimitOrder is a retry or a replay that nothing may pass.
	LimitOrder
	// LimitPause is any status but active, or a suspension of the tenant.
	LimitPause
)

// stretch is a time during which one limit holds. If until is zero, no clock ends it.
type stretch struct {
	limit       Limit
	from, until time.Time
}

// Limit returns what holds the endpoint back, once the driver has started all that it can.
func (m *Machine) Limit(now time.Time) Limit {
	for _, q := range m.queues {
		if s := m.stretchAt(q, now); s.limit != LimitNone && !s.from.After(now) {
			return s.limit
		}
	}
	return LimitNone
}

// paceOf returns the earliest start that the endpoint's rate and the queue's allow.
func (m *Machine) paceOf(q *queue) time.Time { return later(m.nextStart, q.nextStart) }

func (m *Machine) stretchAt(q *queue, now time.Time) stretch {
	switch circuit, breaker := &m.endpoint.Circuit, m.endpoint.BreakerState(now); {
	case !m.endpoint.Sends():
		return stretch{limit: LimitPause, from: now}
	case now.Before(circuit.HoldUntil):
		return stretch{LimitRetryAfter, now, m.heldUntil(now)}
	case breaker == BreakerOpen:
		return stretch{LimitBreaker, now, circuit.OpenUntil}
	case breaker == BreakerHalfOpen && m.sending() > 0:
		return stretch{limit: LimitBreaker, from: now}
	case m.sending() >= m.endpoint.InFlightLimit() || m.reordering && m.sending() > 0:
		return stretch{limit: LimitInFlight, from: now}
	case now.Before(m.ramp.roomAt()):
		return stretch{LimitInFlight, now, m.ramp.roomAt()}
	case now.Before(m.paceOf(q)):
		return stretch{LimitRate, now, m.paceOf(q).Add(rateSlack)}
	case m.uncommitted >= MaxUncommitted || q.window.oldestStartable() != nil:
		return stretch{limit: LimitHookline, from: now}
	case now.Before(q.reader.headDue):
		return stretch{LimitOrder, now, q.reader.headDue}
	case q.reader.load != nil:
		return stretch{limit: LimitHookline, from: later(now, q.reader.load.Now.Add(slowLoad))}
	case q.reader.barred:
		return stretch{limit: LimitOrder, from: now}
	default:
		return stretch{}
	}
}
