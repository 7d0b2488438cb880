package api

import (
	"encoding/json"
	"time"
)

// TenantRecord is a tenant as it is shown.
type TenantRecord struct {
	ID              Tenant          `json:"id"`
	Name            string          `json:"name"`
	ExternalID      *string         `json:"external_id"`
	Metadata        json.RawMessage `json:"metadata,omitzero" doc:"Not shown to the tenant's tokens."`
	Status          TenantStatus    `json:"status"`
	Notices         bool            `json:"notices"`
	Limits          TenantLimits    `json:"limits" doc:"Its own. Null stands for the installation's default."`
	EffectiveLimits TenantLimits    `json:"effective_limits" doc:"What binds the tenant's tokens, with the defaults. Null is no limit."`
	Endpoints       int             `json:"endpoints" doc:"How many it has."`
	CreatedAt       time.Time       `json:"created_at"`
	UpdatedAt       time.Time       `json:"updated_at"`
}

// TenantStatus says whether a tenant is served.
type TenantStatus string

// The statuses of a tenant.
const (
	TenantActive    TenantStatus = "active"
	TenantSuspended TenantStatus = "suspended"
)

// Values implements [Enum].
func (TenantStatus) Values() []TenantStatus { return []TenantStatus{TenantActive, TenantSuspended} }

// TenantLimits bound a tenant. Nil is not set.
type TenantLimits struct {
	Endpoints   *int          `json:"endpoints"`
	PublishRate *float64      `json:"publish_rate"`
	RateLimit   *float64      `json:"rate_limit"`
	MaxInFlight *int          `json:"max_in_flight"`
	EventTypes  []TypePattern `json:"event_types,omitzero" doc:"Absent if it is not set."`
}

// TenantFields is the body that puts or patches a tenant. On the wire, null resets a field to its default.
type TenantFields struct {
	Name       *string            `json:"name,omitzero" maxLength:"255" example:"Acme Inc."`
	ExternalID *string            `json:"external_id,omitzero" maxLength:"255" doc:"A second name of your own, which may change. No other tenant has it, not even as its id."`
	Metadata   json.RawMessage    `json:"metadata,omitzero" doc:"A JSON object of your own, up to 16 KiB."`
	Status     *TenantStatus      `json:"status,omitzero" doc:"suspended accepts messages, sends nothing, and makes the tenant's tokens read-only."`
	Notices    *bool              `json:"notices,omitzero" doc:"Tells the tenant's own endpoints what happens to its endpoints."`
	Limits     *TenantLimitFields `json:"limits,omitzero"`

	// These are ignored, so that a tenant can be sent back as it was read.
	ID              json.RawMessage `json:"id,omitzero" readOnly:"true"`
	EffectiveLimits json.RawMessage `json:"effective_limits,omitzero" readOnly:"true"`
	Endpoints       json.RawMessage `json:"endpoints,omitzero" readOnly:"true"`
	CreatedAt       json.RawMessage `json:"created_at,omitzero" readOnly:"true"`
	UpdatedAt       json.RawMessage `json:"updated_at,omitzero" readOnly:"true"`
}

// TenantLimitFields sets a tenant's limits. One that is not set is the installation's default.
type TenantLimitFields struct {
	Endpoints   *int          `json:"endpoints,omitzero" minimum:"0" doc:"How many it may have."`
	PublishRate *float64      `json:"publish_rate,omitzero" exclusiveMinimum:"0" doc:"Messages a second, on all nodes together."`
	RateLimit   *float64      `json:"rate_limit,omitzero" exclusiveMinimum:"0" doc:"The most attempts a second at each endpoint."`
	MaxInFlight *int          `json:"max_in_flight,omitzero" minimum:"1" maximum:"256" doc:"The most requests at once at each endpoint."`
	EventTypes  []TypePattern `json:"event_types,omitzero" minItems:"1" maxItems:"256" doc:"No other type is delivered, replayed or shown to its tokens."`
}
