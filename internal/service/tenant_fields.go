package service

import (
	"cmp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/input"
)

// TenantEdit changes a tenant's fields, in which nil stands for the default.
type TenantEdit func(*api.TenantFields) error

// ParseTenantDefaults reads blank text, or a JSON object of limits, which may stand under "limits" as in a tenant.
func ParseTenantDefaults(text []byte) (engine.TenantLimits, error) {
	text, err := input.Text(text)
	if err != nil || input.IsBlank(text) {
		return engine.TenantLimits{}, err
	}
	var members map[string]jsontext.Value
	if json.Unmarshal(text, &members) == nil && len(members) == 1 && members["limits"] != nil {
		text = members["limits"]
	}
	var fields api.TenantLimitFields
	if err := input.Object(text, &fields, false); err != nil {
		return engine.TenantLimits{}, err
	}
	return limitsFrom(fields)
}

// fieldsOfTenant shares no memory with t that an edit could change.
func fieldsOfTenant(t *engine.TenantRecord) *api.TenantFields {
	return &api.TenantFields{
		Name: new(t.Name), ExternalID: new(t.ExternalID), Metadata: t.Metadata, Status: new(t.Terms.Status()), Notices: new(t.Terms.Notices),
		Limits: new(LimitFields(t.Terms.Limits)),
	}
}

// LimitFields returns a copy of limits, as the API has them.
func LimitFields(l engine.TenantLimits) api.TenantLimitFields {
	fields := api.TenantLimitFields{PublishRate: convert.OrNil(l.PublishRate), RateLimit: convert.OrNil(l.RateLimit), MaxInFlight: convert.OrNil(l.MaxInFlight)}
	if l.Endpoints != nil {
		fields.Endpoints = new(*l.Endpoints)
	}
	if l.EventTypes != nil {
		fields.EventTypes = convert.Strings[api.TypePattern](l.EventTypes)
	}
	return fields
}

// applyTenantFields sets all of t that may be set, and validates it.
func applyTenantFields(fields *api.TenantFields, t *engine.TenantRecord) (err error) {
	status := convert.ValueOr(fields.Status, api.TenantActive)
	t.Name, t.ExternalID, t.Metadata = convert.ValueOr(fields.Name, ""), convert.ValueOr(fields.ExternalID, ""), fields.Metadata
	t.Terms.Suspended, t.Terms.Notices = status == api.TenantSuspended, convert.ValueOr(fields.Notices, false)
	t.Terms.Limits, err = limitsFrom(convert.ValueOr(fields.Limits, api.TenantLimitFields{}))
	return cmp.Or(t.Validate(), engine.ValidateChoice("status", status), err)
}

func limitsFrom(fields api.TenantLimitFields) (engine.TenantLimits, error) {
	const remedy = "use more than 0, or null for the default"
	l := engine.TenantLimits{Endpoints: fields.Endpoints}
	switch {
	case convert.ValueOr(fields.PublishRate, 1) == 0:
		return l, input.Invalid("limits.publish_rate", remedy)
	case convert.ValueOr(fields.RateLimit, 1) == 0:
		return l, input.Invalid("limits.rate_limit", remedy+`: the status "suspended" sends nothing`)
	case convert.ValueOr(fields.MaxInFlight, 1) == 0:
		return l, input.Invalid("limits.max_in_flight", remedy+`: the status "suspended" sends nothing`)
	case fields.EventTypes != nil:
		l.EventTypes = append(engine.AllowedTypes{}, convert.Strings[engine.TypePattern](fields.EventTypes)...)
	}
	set(&l.PublishRate, fields.PublishRate)
	set(&l.RateLimit, fields.RateLimit)
	set(&l.MaxInFlight, fields.MaxInFlight)
	return l, l.Validate()
}
