package journal

import (
	"slices"
	"time"

	"github.com/google/uuid"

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
	// Subscribed, Channels and Filter are the endpoint's subscription at the time of the request, and Allowed its tenant's limit.
	Subscribed     []engine.TypePattern `json:"subscribed"`
	Channels       engine.Channels      `json:"channels,omitempty"`
	Filter         string               `json:"filter,omitempty"`
	Allowed        engine.AllowedTypes  `json:"allowed,omitempty"`
	SubscribedOnly bool                 `json:"subscribed_only,omitempty"`
	// Before is the position at which the range ends, exclusive, if Until had passed; else zero.
	Before engine.Position `json:"before,omitempty"`
	// Expected is how many messages matched at the time, as far as they were counted.
	Expected int64 `json:"expected"`
	// RetainedSince is set if the range began before the oldest time that retention vouches for.
	RetainedSince time.Time `json:"retained_since,omitzero"`
	// AsOf, unless zero, is the position from which on the log is disregarded, as a dry run did.
	AsOf engine.Position `json:"as_of,omitempty"`
	// Background puts it in the endpoint's other queue, where Rate may pace it.
	Background bool    `json:"background,omitempty"`
	Rate       float64 `json:"rate,omitempty"`
	// Job is the one that requested it, if any.
	Job uuid.UUID `json:"job,omitzero"`
}

// End returns the position at which the range ends, exclusive.
func (p *ReplayPlan) End(requestedAt engine.Position) engine.Position {
	if p.Before != 0 {
		return min(p.Before, p.JudgedAt(requestedAt))
	}
	return p.JudgedAt(requestedAt)
}

// JudgedAt returns the position at which it takes stock of what has become of each message.
func (p *ReplayPlan) JudgedAt(requestedAt engine.Position) engine.Position {
	if p.AsOf != 0 {
		return p.AsOf
	}
	return requestedAt
}

// For returns a copy with what depends on the endpoint.
func (p *ReplayPlan) For(e *engine.Endpoint) *ReplayPlan {
	plan := *p
	plan.Subscribed, plan.Channels, plan.Filter, plan.Allowed = e.EventTypes, e.Channels, e.Filter, e.Terms.Limits.EventTypes
	if p.SubscribedOnly && !e.CreatedAt.Before(p.RetainedSince) {
		plan.RetainedSince = time.Time{}
	}
	return &plan
}

// ReplayJobPlan is a replay to many endpoints: a stored format.
type ReplayJobPlan struct {
	Replay      ReplayPlan       `json:"replay"`
	Endpoints   EndpointSelector `json:"endpoints"`
	Resume      bool             `json:"resume,omitempty"`
	SkipCatchUp bool             `json:"skip_catch_up,omitempty"`
	// Actor has started the job.
	Actor *engine.Actor `json:"actor,omitempty"`
	// ByToken binds the job, which runs without its caller, to the endpoints' locks.
	ByToken bool `json:"by_token,omitempty"`
}

// EndpointSelector narrows the endpoints of a job. Zero fields narrow nothing.
type EndpointSelector struct {
	Tenants []engine.Tenant     `json:"tenants,omitempty"`
	IDs     []engine.EndpointID `json:"ids,omitempty"`
	Status  engine.Status       `json:"status,omitempty"`
	// Type selects the endpoints whose patterns match it.
	Type engine.MessageType `json:"type,omitempty"`
}

// Matches reports whether it selects the endpoint.
func (s *EndpointSelector) Matches(e *engine.Endpoint) bool {
	return (s.Tenants == nil || slices.Contains(s.Tenants, e.Tenant)) && (s.IDs == nil || slices.Contains(s.IDs, e.ID)) &&
		(s.Status == "" || s.Status == e.Status) &&
		(s.Type == "" || slices.ContainsFunc(e.EventTypes, func(p engine.TypePattern) bool { return p.Matches(s.Type) }))
}

// LeavesOut reports whether an endpoint is disabled and stays so: a job revives none that a person disabled, or that answered 410.
func (p *ReplayJobPlan) LeavesOut(e *engine.Endpoint) bool {
	failed := e.DisabledReason == engine.DisabledFailing || e.DisabledReason == engine.DisabledExhausted
	return e.Status == engine.Disabled && (!p.Resume || !failed || (p.ByToken && e.LocksStatus()))
}
