package engine

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/hookline/hookline/api"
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

	Name string
	// ExternalID is a second name, which is unique and may change.
	ExternalID string
	Metadata   json.RawMessage
	// Terms are its own; see TenantPolicy.InForce.
	Terms Terms
}

// Validate checks the names and the metadata. The error is a *FieldError.
func (t *TenantRecord) Validate() error {
	if t.ExternalID == string(SystemTenant) {
		return refuse("external_id", "this name is reserved: choose another")
	}
	return cmp.Or(validateLabel("name", t.Name), validateLabel("external_id", t.ExternalID), refuseDots(t.ExternalID), validateMetadata("metadata", t.Metadata))
}

// Changed returns the API's names of the fields that differ in after.
func (t *TenantRecord) Changed(after *TenantRecord) []string {
	type fields struct {
		Name       string           `json:"name"`
		ExternalID string           `json:"external_id"`
		Status     api.TenantStatus `json:"status"`
		Notices    bool             `json:"notices"`
	}
	changed := FieldsOf(t.Terms.Limits).Changed(FieldsOf(after.Terms.Limits), nil)
	for i, name := range changed {
		changed[i] = "limits." + name
	}
	if !SameMetadata(t.Metadata, after.Metadata) {
		changed = append(changed, "metadata")
	}
	own := func(t *TenantRecord) Fields {
		return FieldsOf(fields{t.Name, t.ExternalID, t.Terms.Status(), t.Terms.Notices})
	}
	return append(changed, own(t).Changed(own(after), nil)...)
}

// Terms say what a tenant may do and gets. They go into the log, and their JSON is a stored format.
type Terms struct {
	Suspended bool `json:"suspended,omitzero"`
	// SuspendedAt and ResumedAt are when its last suspension began and ended. No failure and no lag counts from before that.
	SuspendedAt time.Time `json:"suspended_at,omitzero"`
	ResumedAt   time.Time `json:"resumed_at,omitzero"`
	// Notices has its own endpoints told of what happens to its endpoints.
	Notices bool         `json:"notices,omitzero"`
	Limits  TenantLimits `json:"limits,omitzero"`
}

// Status names the tenant's status.
func (t *Terms) Status() api.TenantStatus {
	if t.Suspended {
		return api.TenantSuspended
	}
	return api.TenantActive
}

// DateSuspension notes the time, if a suspension begins or ends with these terms.
func (t *Terms) DateSuspension(before *Terms, now time.Time) {
	switch {
	case t.Suspended == before.Suspended:
	case t.Suspended:
		t.SuspendedAt = now.UTC()
	default:
		t.ResumedAt = now.UTC()
	}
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

// LimitsOf returns the limits in force for a tenant, whose own terms are nil if it does not exist.
func (p *TenantPolicy) LimitsOf(tenant Tenant, own *Terms) TenantLimits {
	return p.InForce(tenant, *cmp.Or(own, &Terms{})).Limits
}

// MustExist reports whether the tenant has to be created before it is used.
func (p *TenantPolicy) MustExist(tenant Tenant) bool { return p.Explicit && tenant != SystemTenant }
