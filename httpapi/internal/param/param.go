// Package param holds the parameters that many routes share. Their inputs
// embed these types, which huma reads only if they are exported.
package param

import (
	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
)

// InTenant is the path of a route under a tenant. The name is checked before a handler sees it.
type InTenant struct {
	Tenant engine.Tenant `path:"tenant" doc:"Your id for the customer, percent-encoded: up to 128 bytes without spaces, slashes, double quotes, ?, # or %. A tenant exists once it is used." example:"acme"`
}

// Item is the path of one thing of a tenant.
type Item struct {
	InTenant
	ID string `path:"id"`
}

// Paging is the query of a list.
type Paging struct {
	Limit  int    `query:"limit" default:"50" minimum:"1" maximum:"250"`
	Cursor string `query:"cursor" doc:"The next_cursor or follow_cursor of an earlier page."`
	Order  string `query:"order" default:"desc" enum:"desc,asc" doc:"desc puts the newest first."`
}

// Period bounds the time at which messages were accepted.
type Period struct {
	Since string `query:"since" doc:"An RFC 3339 time: the message was accepted then or later." example:"2026-01-31T09:00:00Z"`
	Until string `query:"until" doc:"An RFC 3339 time: the message was accepted before then."`
}

// EndpointQuery is the query of a list of endpoints.
type EndpointQuery struct {
	Paging
	Status     api.EndpointStatus `query:"status"`
	EventType  engine.MessageType `query:"event_type" doc:"Those whose event_types match this type."`
	ExternalID string             `query:"external_id"`
	Health     api.EndpointHealth `query:"health" doc:"unhealthy takes those that are behind, failing, paused or disabled, or whose health has lost or stuck_since."`
	Sort       api.EndpointSort   `query:"sort" doc:"By default created. desc puts the largest or oldest backlog, the highest failure rate, or the worst trouble first. An endpoint whose figure changes between two pages may be on both, or on neither."`
}

// DeliveryFilter narrows a list of deliveries.
type DeliveryFilter struct {
	Period
	Status      api.DeliveryStatus `query:"status"`
	Unrecovered bool               `query:"unrecovered" doc:"With status=failed, leaves out those that are recovered. A page ends early after 20,000 of those."`
}

// DeliveryQuery is the query of a list of deliveries that spans endpoints.
type DeliveryQuery struct {
	Paging
	DeliveryFilter
	Type engine.TypePattern `query:"type" doc:"A type, or a pattern such as invoice.*"`
}

// Search is the query of a search.
type Search struct {
	Text string `query:"q" doc:"Required. A part of a name or URL, an idempotency key, or any text with an id in it." example:"webhook-id: msg_01maqcen9ne63t9919v2g0cm70"`
}
