package engine

import (
	"time"

	"github.com/google/uuid"
)

// LoggedMessage is a message of the log, without its payload.
type LoggedMessage struct {
	Position    Position
	AcceptedAt  time.Time
	ID          MessageID
	Type        MessageType
	Channels    Channels
	Lane        Lane
	Traceparent string
}

// LoggedChange is what routing needs to know of any other event. Its JSON is that of hookline.read_changes.
type LoggedChange struct {
	Position Position  `json:"position"`
	Kind     EventKind `json:"kind"`
	Tenant   Tenant    `json:"tenant"`
	Endpoint uuid.UUID `json:"endpoint_id"`
	// Message is the one that was erased.
	Message uuid.UUID `json:"message_id"`

	// These are empty unless the endpoint's settings changed.
	Status     Status        `json:"status"`
	EventTypes []TypePattern `json:"event_types"`
	Channels   Channels      `json:"channels"`
	Filter     string        `json:"filter"`

	// Terms is nil unless the tenant's own have been set. If that ends a suspension, Waiting are its endpoints with a backlog.
	Terms   *Terms      `json:"terms"`
	Waiting []uuid.UUID `json:"waiting"`
}

// ApplyTo brings the roster of the change's tenant up to it.
func (c *LoggedChange) ApplyTo(roster *Roster) {
	switch {
	case c.Kind == EventTenantDeleted: // its endpoints' own events may be gone already
		*roster = Roster{}
	case c.Status.Collects():
		roster.Set(Subscriber{ID: EndpointID(c.Endpoint), EventTypes: c.EventTypes, Channels: c.Channels, Filter: c.Filter})
	case c.Status != "":
		roster.Remove(EndpointID(c.Endpoint))
	}
}
