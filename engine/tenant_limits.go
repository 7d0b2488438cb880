package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	// DefaultTokenEndpoints is how many endpoints a token may bring a tenant to, if no limit says otherwise.
	DefaultTokenEndpoints = 100
	maxTenantEndpoints    = 1_000_000
)

// LimitName is a tenant's limit, by the name that the API gives it.
type LimitName string

// The limits of a tenant.
const (
	LimitOfEndpoints   LimitName = "endpoints"
	LimitOfPublishRate LimitName = "publish_rate"
	LimitOfRate        LimitName = "rate_limit"
	LimitOfInFlight    LimitName = "max_in_flight"
	LimitOfEventTypes  LimitName = "event_types"
)

// LimitError means that nothing was done, because it would pass a limit of the tenant.
type LimitError struct {
	Limit LimitName
	// Field is the one of the request that is at fault, if any is.
	Field string
	// Is completes "the limit is", and says what to do.
	Is string
	// RetryAfter is zero unless waiting helps.
	RetryAfter time.Duration
}

func (e *LimitError) Error() string { return fmt.Sprintf("the tenant's limit %s is %s", e.Limit, e.Is) }

// TooManyEndpoints refuses one more than so many.
func TooManyEndpoints(most int) error {
	return &LimitError{Limit: LimitOfEndpoints, Is: fmt.Sprintf("%d, and it is reached: delete an endpoint, or have the limit raised", most)}
}

// ForTokens returns the limits with the bound that a token has without any.
func (l TenantLimits) ForTokens() TenantLimits {
	l.Endpoints = cmp.Or(l.Endpoints, new(DefaultTokenEndpoints))
	return l
}

// Validate checks the limits that are set. The error is a *FieldError.
func (l *TenantLimits) Validate() error {
	outOfRange := func(rate float64) bool { return rate != 0 && (rate < minRateLimit || rate > maxRateLimit) }
	switch {
	case l.Endpoints != nil && (*l.Endpoints < 0 || *l.Endpoints > maxTenantEndpoints):
		return refuse("limits.endpoints", "use a number from 0 to %d, or null for the default", maxTenantEndpoints)
	case outOfRange(l.PublishRate):
		return refuse("limits.publish_rate", "use %g to %d messages a second, or null for the default", minRateLimit, maxRateLimit)
	case outOfRange(l.RateLimit):
		return refuse("limits.rate_limit", "use %g to %d attempts a second, or null for the default", minRateLimit, maxRateLimit)
	case l.MaxInFlight < 0 || l.MaxInFlight > maxEndpointInFlight:
		return refuse("limits.max_in_flight", "use a number from 1 to %d, or null for the default", maxEndpointInFlight)
	case l.EventTypes != nil:
		return ValidateTypePatterns("limits.event_types", l.EventTypes)
	}
	return nil
}

// Check returns a *LimitError for a setting that has changed and passes a limit. One that a
// lowered limit has overtaken must not keep its endpoint from being changed: it is bound all the same.
func (l *TenantLimits) Check(s, before *Settings) error {
	switch {
	case s.RateLimit != before.RateLimit && l.RateLimit > 0 && s.RateLimit > l.RateLimit:
		return &LimitError{Limit: LimitOfRate, Field: "rate_limit", Is: fmt.Sprintf("%g: use no more than that", l.RateLimit)}
	case s.MaxInFlight != before.MaxInFlight && l.MaxInFlight > 0 && s.MaxInFlight > l.MaxInFlight:
		return &LimitError{Limit: LimitOfInFlight, Field: "max_in_flight", Is: fmt.Sprintf("%d: use no more than that", l.MaxInFlight)}
	}
	for i, pattern := range s.EventTypes {
		if !slices.Contains(before.EventTypes, pattern) && !l.EventTypes.Overlap(pattern) {
			return l.refuseType(fmt.Sprintf("event_types[%d]", i))
		}
	}
	return nil
}

// CheckType returns a *LimitError under field, unless the type is allowed.
func (l *TenantLimits) CheckType(field string, messageType MessageType) error {
	if l.EventTypes.Allow(messageType) {
		return nil
	}
	return l.refuseType(field)
}

func (l *TenantLimits) refuseType(field string) error {
	return &LimitError{Limit: LimitOfEventTypes, Field: field, Is: fmt.Sprintf("%q: choose among those", l.EventTypes)}
}

// Sends reports whether its status, and its tenant's, let the endpoint be sent anything.
func (e *Endpoint) Sends() bool { return e.Status == Active && !e.Terms.Suspended }

// InFlightLimit is that of the Settings, under the tenant's ceiling.
func (e *Endpoint) InFlightLimit() int {
	return underCeiling(e.Settings.InFlightLimit(), e.Terms.Limits.MaxInFlight)
}

// Rate is RateLimit under the tenant's ceiling.
func (e *Endpoint) Rate() float64 { return underCeiling(e.RateLimit, e.Terms.Limits.RateLimit) }

// underCeiling takes zero for no bound.
func underCeiling[N int | float64](value, ceiling N) N {
	return min(cmp.Or(value, ceiling), cmp.Or(ceiling, value))
}
