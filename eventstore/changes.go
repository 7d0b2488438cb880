package eventstore

import (
	"github.com/google/uuid"

	"github.com/hookline/hookline/engine"
)

// loggedChange is a change as hookline.read_changes gives it.
type loggedChange struct {
	Position engine.Position  `json:"position"`
	Kind     engine.EventKind `json:"kind"`
	Tenant   engine.Tenant    `json:"tenant"`
	Endpoint uuid.UUID        `json:"endpoint_id"`
	// Message is the one that was erased.
	Message uuid.UUID `json:"message_id"`

	// These are empty unless the endpoint's settings changed.
	Status     engine.Status        `json:"status"`
	EventTypes []engine.TypePattern `json:"event_types"`
	Filter     string               `json:"filter"`
}

// applyTo brings the roster of the change's tenant up to it.
func (c *loggedChange) applyTo(roster *engine.Roster) {
	switch {
	case c.Kind == engine.EventTenantDeleted: // its endpoints' own events may be gone already
		*roster = engine.Roster{}
	case c.Status.Collects():
		roster.Set(engine.Subscriber{ID: engine.EndpointID(c.Endpoint), EventTypes: c.EventTypes, Filter: c.Filter})
	case c.Status != "":
		roster.Remove(engine.EndpointID(c.Endpoint))
	}
}
