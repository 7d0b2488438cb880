package journal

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
	lease    engine.Lease
	endpoint engine.EndpointID
	resumed  engine.Position
	// circuit is JSON, or empty.
	circuit string
}

// Record queues an outcome, with the events and notices that follow from it. The
// endpoint is as Judge left it. Outcomes commit in the order of the calls, and
// are tried until they do or the lease has moved; done must not block.
func (s *Store) Record(lease engine.Lease, e *engine.Endpoint, outcome *engine.Outcome, done func(error)) {
	a := &recordedAttempt{Outcome: *outcome, lease: lease, endpoint: e.ID, resumed: e.Resumed}
	r := &request{tenant: e.Tenant, attempt: a, done: done}
	if outcome.Circuit != nil {
		circuit, _ := json.Marshal(outcome.Circuit)
		a.circuit = string(circuit)
		// The text may quote the receiver, and Postgres refuses what is not text.
		a.Answer.Error = strings.ToValidUTF8(strings.ReplaceAll(a.Answer.Error, "\x00", ""), "\uFFFD")
	}
	// Were the failure of a notice announced, the tenant's would loop, and SystemTenant would get one for each pair of its endpoints.
	if outcome.Result == engine.Failed && !outcome.Quiet && !engine.IsNotice(outcome.Delivery.MessageID) {
		if notice := identified(engine.FailureNotice(e, outcome, time.Now())); notice != nil {
			r.messages = append(r.messages, notice)
			if copied := engine.TenantsCopy(notice, e); copied != nil {
				r.messages = append(r.messages, copied)
			}
		}
	}
	if c := breakerChange(e, outcome); c != nil {
		c.Resumed, c.Data.Circuit = e.Resumed, outcome.Circuit
		r.changes = append(r.changes, c)
	}
	if outcome.Disable != "" {
		r.changes = append(r.changes, SettingsChange(engine.EventEndpointDisabled, e))
	}
	s.appender.submit(r)
}

func breakerChange(e *engine.Endpoint, outcome *engine.Outcome) *Change {
	switch outcome.Breaker {
	case engine.BreakerOpens:
		return NewChange(engine.EventBreakerOpened, e).withNotice(e)
	case engine.BreakerReopens:
		return NewChange(engine.EventBreakerOpened, e)
	case engine.BreakerCloses:
		return NewChange(engine.EventBreakerClosed, e).withNotice(e)
	default:
		return nil
	}
}
