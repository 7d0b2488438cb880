package engine

import "time"

// paceSlack is how long after a rate allowed it a start may come, and still have been waiting for it.
const paceSlack = 50 * time.Millisecond

// Sending says what the endpoint is doing. A rate sets the pace while it holds the next start
// back. If the receiver does that too, it counts only if it also held the last one back.
func (m *Machine) Sending(now time.Time) Sending {
	full := m.sending() >= m.endpoint.InFlightLimit() || now.Before(m.ramp.roomAt())
	setsPace := func(next time.Time, heldLast bool) bool {
		if full {
			return heldLast && now.Before(next)
		}
		return now.Before(next.Add(paceSlack))
	}
	s := Sending{InFlight: m.InFlight(), AtRate: m.endpoint.Rate() > 0 && setsPace(m.nextStart, m.keptPace)}
	for _, q := range m.queues {
		s.ReplayAtRate = s.ReplayAtRate || setsPace(q.nextStart, q.keptPace)
	}
	return s
}
