package engine

import (
	"cmp"
	"encoding/json"
	"time"
)

// TenantRecord is what is known of a tenant. One that has only been used has zero terms.
type TenantRecord struct {
	ID Tenant
	// Version is the position of its last change, or zero.
	Version   Position
	CreatedAt time.Time
	UpdatedAt time.Time
	// Endpoints counts those that are not deleted.
	Endpoints int

	Name     string
	Metadata json.RawMessage
	// Terms are its own; see TenantPolicy.InForce.
	Terms Terms
}

// Terms say what a tenant may do and gets. They go into the log, and their JSON is a stored format.
type Terms struct {
	Suspended bool `json:"suspended,omitzero"`
	// ResumedAt is when its last suspension ended. No failure and no wait counts from before it.
	ResumedAt time.Time `json:"resumed_at,omitzero"`
	// Notices has its own endpoints told of what happens to its endpoints.
	Notices bool         `json:"notices,omitzero"`
	Limits  TenantLimits `json:"limits,omitzero"`
}

// TenantLimits bound a tenant. The zero value of each is not set.
type TenantLimits struct {
	Endpoints *int `json:"endpoints,omitzero"`
	// PublishRate is in messages a second.
	PublishRate float64 `json:"publish_rate,omitzero"`
	// RateLimit and MaxInFlight are ceilings for each endpoint.
	RateLimit   float64      `json:"rate_limit,omitzero"`
	MaxInFlight int          `json:"max_in_flight,omitzero"`
	EventTypes  AllowedTypes `json:"event_types,omitzero"`
}

// TenantPolicy is what the operator has set for all tenants. The zero value limits nothing.
type TenantPolicy struct {
	// Defaults stand in for each limit that a tenant does not set.
	Defaults TenantLimits
	// Explicit says that using a name does not create a tenant.
	Explicit bool
}

// InForce returns a tenant's terms with the defaults filled in. SystemTenant is the operator's, and gets none.
func (p *TenantPolicy) InForce(tenant Tenant, own Terms) Terms {
	if tenant == SystemTenant {
		return own
	}
	limits, defaults := &own.Limits, &p.Defaults
	limits.Endpoints = cmp.Or(limits.Endpoints, defaults.Endpoints)
	limits.PublishRate = cmp.Or(limits.PublishRate, defaults.PublishRate)
	limits.RateLimit = cmp.Or(limits.RateLimit, defaults.RateLimit)
	limits.MaxInFlight = cmp.Or(limits.MaxInFlight, defaults.MaxInFlight)
	if limits.EventTypes == nil {
		limits.EventTypes = defaults.EventTypes
	}
	return own
}

// MustExist reports whether the tenant has to be created before it is used.
func (p *TenantPolicy) MustExist(tenant Tenant) bool { return p.Explicit && tenant != SystemTenant }
