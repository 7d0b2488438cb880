package journal

import (
	"time"

	"github.com/hookline/hookline/engine"
)

// RouterWake receives when there may be new messages or tasks for the router.
func (s *Store) RouterWake() <-chan struct{} { return s.activity.wakeRouter }

// StepEnded follows each of the router's tries to store a verdict.
func (s *Store) StepEnded(err error) {
	if err != nil {
		s.announce(Decided) // if it was stored after all, the actors hear of it that way
	}
	s.activity.progress()
}

// PassOnHints gives the subscription a verdict of the router that has one hint for each of some endpoints.
func (s *Store) PassOnHints(stamp VerdictStamp, kind HintKind, tenant engine.Tenant, endpoints ...engine.EndpointID) {
	var h hints
	for _, endpoint := range endpoints {
		h = h.add(kind, tenant, endpoint)
	}
	s.feed.decided(stamp, h)
}

// PassOnDeliveries gives the subscription the verdict of a step that routed deferred messages.
func (s *Store) PassOnDeliveries(stamp VerdictStamp, tenant engine.Tenant, step []engine.MatchedMessage) {
	var h hints
	for _, m := range step {
		h = s.routed(h, stamp.Number, tenant, m.LoggedMessage, m.Matches, m.AcceptedAt)
	}
	s.feed.decided(stamp, h)
	s.admission.routed(tenant, step[len(step)-1].Position+1, time.Time{})
}

// routed adds the offers of a message whose deliveries are stored, and records that it has waited for that since some time.
func (s *Store) routed(h hints, verdict int64, tenant engine.Tenant, m *engine.LoggedMessage, matches []engine.Match, since time.Time) hints {
	deliveries := 0
	for _, match := range matches {
		if match.Delivers {
			h = h.offer(verdict, tenant, match, m)
			deliveries++
		}
	}
	s.instruments.routed(tenant, m, deliveries, since)
	return h
}
