package dashboard

import (
	"fmt"
	"net/http"
	"strconv"

	"github.com/hookline/hookline/api"
)

// offer is what a tenant may choose from for an endpoint.
type offer struct {
	types  []*api.EventType
	Limits api.TenantLimits
	// Endpoints counts those that it has.
	Endpoints int
}

func (v *visit) offer() (*offer, error) {
	types, err := v.catalogue()
	if err != nil {
		return nil, err
	}
	tenant, err := v.rest.GetTenant(v.asVisitor, v.tenant)
	switch {
	case statusOf(err) == http.StatusNotFound: // its first endpoint creates it
		return &offer{types: types}, nil
	case err != nil:
		return nil, err
	}
	return &offer{types, tenant.EffectiveLimits, tenant.Endpoints}, nil
}

// Full reports whether the tenant has all the endpoints that its limit allows.
func (o *offer) Full() bool { return o.Limits.Endpoints != nil && o.Endpoints >= *o.Limits.Endpoints }

// fit tells of a limit beside the field that it bounds, and gives the event types their picker.
func (o *offer) fit(f *formField) {
	switch limits := &o.Limits; {
	case f.Locked:
	case f.Name == "rate_limit" && limits.RateLimit != nil:
		f.Placeholder = strconv.FormatFloat(*limits.RateLimit, 'f', -1, 64)
		f.Hint = "This account's limit is " + f.Placeholder + "."
	case f.Name == "max_in_flight" && limits.MaxInFlight != nil:
		f.Hint = fmt.Sprintf("This account's limit is %d. Only 1 with strict ordering.", *limits.MaxInFlight)
	case f.Name == eventTypesField:
		if limits.EventTypes != nil {
			f.Hint += " This account is limited to " + join(limits.EventTypes) + "."
		}
		f.Picker, f.Value = newPicker(o.types, f.Value)
		if f.Picker != nil {
			f.Label = "Other types or patterns"
		}
	}
}
