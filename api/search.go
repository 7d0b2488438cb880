package api

import "time"

// SearchResult is what a search has found.
type SearchResult struct {
	Tenants    []TenantSummary `json:"tenants" nullable:"false" doc:"By a part of the id or name. Empty for a search within a tenant."`
	Endpoints  []FoundEndpoint `json:"endpoints" nullable:"false" doc:"By the id or former_id, or a part of the name, URL or external_id."`
	Messages   []FoundMessage  `json:"messages" nullable:"false" doc:"By the id or the idempotency key."`
	Incomplete bool            `json:"incomplete" doc:"There was more than a search shows or looks at. Give more of the text, or search within a tenant."`
}

// FoundEndpoint is enough of an endpoint to know it by.
type FoundEndpoint struct {
	ID         EndpointID `json:"id"`
	Tenant     Tenant     `json:"tenant"`
	Name       string     `json:"name"`
	URL        string     `json:"url" doc:"Masked, as for a token."`
	ExternalID *string    `json:"external_id"`
	Deleted    bool       `json:"deleted" doc:"One that is deleted is found by its id alone."`
}

// FoundMessage is enough of a message to know it by.
type FoundMessage struct {
	ID         MessageID   `json:"id"`
	Tenant     Tenant      `json:"tenant"`
	Type       MessageType `json:"type"`
	AcceptedAt time.Time   `json:"accepted_at"`
}
