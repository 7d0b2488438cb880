package actors

import (
	"time"

	"github.com/hookline/hookline/engine"
)

// screen has the endpoint's present filter decide about a delivery that was left
// undecided. It returns the message that reports back, or nil if the request may go.
func (a *endpointActor) screen(to *destination, d engine.Delivery, m *engine.Message) any {
	unsent, err := a.filterInTurn(to, d, m)
	if unsent != nil {
		return unsent
	}
	if err == nil { // the turn may have been long in coming, and the message erased since
		_, err = a.node.store.LoadMessage(a.ctx, &d, nil)
	}
	if err != nil || a.destination.Load() != to {
		return attemptDropped{d.Place, err}
	}
	return nil
}

// filterInTurn runs one filter at a time on a node: these are the ones that may use up their whole cost limit.
func (a *endpointActor) filterInTurn(to *destination, d engine.Delivery, m *engine.Message) (*engine.Attempt, error) {
	select {
	case a.node.filtering <- struct{}{}:
		defer func() { <-a.node.filtering }()
		return engine.Screen(to.filter, d, m, time.Now()), nil
	case <-a.tenure.closed:
		return nil, errLeaseLapsed
	case <-a.ctx.Done():
		return nil, errLeaseLapsed
	}
}
