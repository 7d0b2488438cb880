package journal

import (
	"time"

	"github.com/hookline/hookline/engine"
)

// ReplayPlan is a request with all that it depends on, as the log keeps it: a stored format.
type ReplayPlan struct {
	Select engine.Selection `json:"select"`
	Since  time.Time        `json:"since,omitzero"`
	Until  time.Time        `json:"until,omitzero"`
	// After is the position at which the range starts, exclusive.
	After      engine.Position      `json:"after"`
	EventTypes []engine.TypePattern `json:"event_types,omitempty"`
	// Messages are the positions of those that were named, in order.
	Messages []engine.Position `json:"messages,omitempty"`
	// Subscribed and Filter are the endpoint's subscription at the time of the request.
	Subscribed     []engine.TypePattern `json:"subscribed"`
	Filter         string               `json:"filter,omitempty"`
	SubscribedOnly bool                 `json:"subscribed_only,omitempty"`
	// Before is the position at which the range ends, exclusive, if Until had passed; else zero.
	Before engine.Position `json:"before,omitempty"`
	// Expected is how many messages matched at the time, as far as they were counted.
	Expected int64 `json:"expected"`
	// RetainedSince is set if the range began before the oldest time that retention vouches for.
	RetainedSince time.Time `json:"retained_since,omitzero"`
}

// End returns the position at which the range ends, exclusive.
func (p *ReplayPlan) End(requestedAt engine.Position) engine.Position {
	if p.Before != 0 {
		return p.Before
	}
	return requestedAt
}
