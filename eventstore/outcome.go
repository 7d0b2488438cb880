package eventstore

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/hookline/hookline/engine"
)

// maxRecordedDuration fits the column. Only a frozen process takes longer.
const maxRecordedDuration = 30 * time.Minute

type recordedAttempt struct {
	engine.Outcome
	lease    Lease
	endpoint engine.EndpointID
	resumed  engine.Position
	// circuit is JSON, or empty.
	circuit string
}

// Record queues an outcome, with the events and news that follow from it. The
// endpoint is as Judge left it. Outcomes commit in the order of the calls, and
// are tried until they do or the lease has moved; done must not block.
func (s *Store) Record(lease Lease, e *engine.Endpoint, outcome *engine.Outcome, done func(error)) {
	a := &recordedAttempt{Outcome: *outcome, lease: lease, endpoint: e.ID, resumed: e.Resumed}
	r := &request{tenant: e.Tenant, attempt: a, done: done}
	if outcome.Circuit != nil {
		circuit, _ := json.Marshal(outcome.Circuit)
		a.circuit = string(circuit)
		// The text may quote the receiver, and Postgres refuses what is not text.
		a.Answer.Error = strings.ToValidUTF8(strings.ReplaceAll(a.Answer.Error, "\x00", ""), "\uFFFD")
	}
	if outcome.Result == engine.Failed && !outcome.Quiet {
		if news := identified(engine.FailureNews(e, outcome, time.Now())); news != nil {
			r.messages = append(r.messages, news)
		}
	}
	if c := breakerChange(e, outcome); c != nil {
		c.Resumed, c.Data.Circuit = e.Resumed, outcome.Circuit
		r.changes = append(r.changes, c)
	}
	if outcome.Disable != "" {
		r.changes = append(r.changes, settingsChange(engine.EventEndpointDisabled, e))
	}
	s.appender.submit(r)
}

func breakerChange(e *engine.Endpoint, outcome *engine.Outcome) *change {
	switch outcome.Breaker {
	case engine.BreakerOpens:
		return newChange(engine.EventBreakerOpened, e).withNews(e)
	case engine.BreakerReopens:
		return newChange(engine.EventBreakerOpened, e)
	case engine.BreakerCloses:
		return newChange(engine.EventBreakerClosed, e).withNews(e)
	default:
		return nil
	}
}
