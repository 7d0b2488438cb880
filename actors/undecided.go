package actors

import (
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
		_, err = a.node.store.Journal.LoadMessage(a.ctx, a.tenant, &d, nil)
	}
	if err != nil || a.destination.Load() != to {
		return attemptDropped{d.Place, err}
	}
	return nil
}

func (a *endpointActor) filterInTurn(to *destination, d engine.Delivery, m *engine.Message) (unsent *engine.Attempt, err error) {
	if a.node.store.Journal.InFilterTurn(a.waits, a.tenant, func() { unsent = engine.Screen(to.filter, d, m, a.node.store.Nodes.Now()) }) != nil {
		return nil, errLeaseLapsed
	}
	return unsent, nil
}
