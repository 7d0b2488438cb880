package service

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/control"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/input"
)

// EndpointEdit changes an endpoint's fields, in which secrets are masks and nil stands for the default.
type EndpointEdit func(*api.EndpointFields) (Named, error)

// Named says what an edit has named, which can mean something even if the value stays.
type Named struct {
	Status, Ordering, MaxInFlight, PrivateMetadata bool
	// Whole says that the caller has sent back an endpoint as it was read.
	Whole bool
}

// EndpointDefaults are the fields that the operator gives new endpoints.
type EndpointDefaults struct {
	text []byte
	// plain is an endpoint that has nothing else.
	plain *engine.Endpoint
}

// ParseEndpointDefaults reads a JSON object of api.EndpointFields, or blank text.
func ParseEndpointDefaults(text []byte) (EndpointDefaults, error) {
	text, err := input.Text(text)
	if err != nil {
		return EndpointDefaults{}, err
	}
	if input.IsBlank(text) {
		text = []byte("{}")
	}
	defaults := EndpointDefaults{text: text}
	defaults.plain, err = defaults.NewEndpoint(func(fields *api.EndpointFields) (Named, error) {
		if fields.URL != nil || fields.Secret != nil || fields.ExternalID != nil || fields.FormerID != nil {
			return Named{}, input.Invalid("url, secret and external_id", "each endpoint has its own: remove them")
		}
		if fields.OAuth2 != nil || fields.TLS != nil { // one customer could reach another's receiver with them
			return Named{}, input.Invalid("oauth2 and tls", "each endpoint has its own: remove them")
		}
		fields.URL = new("https://example.com")
		return Named{}, nil
	}, catalog.Call{})
	if err != nil {
		return EndpointDefaults{}, err
	}
	return defaults, cmp.Or(engine.ValidateFilter(defaults.plain.Filter), engine.ValidateTransform(defaults.plain.Transform))
}

// fields returns a copy that may be changed.
func (d EndpointDefaults) fields() (*api.EndpointFields, error) {
	fields := new(api.EndpointFields)
	return fields, input.Object(d.text, fields, false)
}

// NewEndpoint applies the defaults, and then the edit, to an endpoint that has nothing set.
func (d EndpointDefaults) NewEndpoint(edit EndpointEdit, call catalog.Call) (*engine.Endpoint, error) {
	fields, err := d.fields()
	if err != nil {
		return nil, err
	}
	named, err := edit.by(call, fields)
	if err != nil {
		return nil, err
	}
	if !named.MaxInFlight && named.Ordering && convert.ValueOr(fields.Ordering, "") == api.OrderingStrict {
		fields.MaxInFlight = nil // the operator's default yields to the caller's ordering
	}
	e := &engine.Endpoint{Details: engine.Details{Secret: newSecret(call)}}
	if err := applyFields(fields, e, nil); err != nil || call.ByAdmin() {
		return e, err
	}
	return e, e.CheckLocks(d.inPlaceOf(e))
}

// Change applies an edit to e.
func (d EndpointDefaults) Change(e *engine.Endpoint, edit EndpointEdit, call catalog.Call) (resumption control.Resumption, err error) {
	previous := *e
	fields := fieldsOf(e)
	named, err := edit.by(call, fields)
	if err != nil {
		return resumption, err
	}
	// An endpoint that is sent back whole carries the defaults and ceilings in effect, which must not thereby become settings.
	if named.Whole && convert.ValueOr(fields.RateLimit, 0) == e.Rate() {
		fields.RateLimit = convert.OrNil(e.RateLimit)
	}
	if named.Whole && convert.ValueOr(fields.Ordering, "") == api.Ordering(e.Ordering) {
		if convert.ValueOr(fields.MaxInFlight, 0) == e.InFlightLimit() {
			fields.MaxInFlight = convert.OrNil(e.MaxInFlight)
		}
		if e.OrderingByDefault {
			fields.Ordering = nil
		}
	}
	if err := cmp.Or(d.keepHeaders(fields, e), changeScheme(fields, e, call), applyFields(fields, e, &previous)); err != nil {
		return resumption, err
	}
	if named.Status && !named.Whole && e.Status == engine.Disabled && call.ByAdmin() {
		e.DisabledBy = engine.ByAdmin // also if it was disabled already
	}
	return control.Resumption{ResetCircuit: named.Status && e.Status == engine.Active, SkipCatchUp: !convert.ValueOr(fields.CatchUp, true)}, nil
}

// keepHeaders lets the operator's headers follow to a new host. A new endpoint
// there would get them too, and a customer does not have their values to give again.
func (d EndpointDefaults) keepHeaders(fields *api.EndpointFields, e *engine.Endpoint) error {
	operators, err := d.fields()
	for name, value := range operators.Headers {
		if stored, found := e.Header(name); !found || value == nil || stored != *value {
			continue
		}
		for spelled, given := range fields.Headers {
			if strings.EqualFold(spelled, name) && convert.ValueOr(given, "") == api.Mask {
				fields.Headers[spelled] = value
			}
		}
	}
	return err
}

// MergeHeaders lets a name in the patch replace or remove a header that is spelled in another case.
func MergeHeaders(headers, patch map[string]*string) map[string]*string {
	patched := map[string]bool{}
	for name := range patch {
		patched[strings.ToLower(name)] = true
	}
	merged := map[string]*string{}
	for name, value := range headers {
		if !patched[strings.ToLower(name)] {
			merged[name] = value
		}
	}
	maps.Copy(merged, patch)
	return merged
}

// fieldsOf returns what may be set of an endpoint, but for its secret. It shares no memory with e.
func fieldsOf(e *engine.Endpoint) *api.EndpointFields {
	details := e.Masked()
	fields := &api.EndpointFields{
		URL: &details.URL, Name: &details.Name, Metadata: details.Metadata, Headers: map[string]*string{},
		PrivateMetadata: e.PrivateMetadata, Locked: slices.Clone(e.Locked), Transform: new(e.Transform), FormerID: new(e.FormerID),
		ExternalID: new(e.ExternalID), Status: new(api.EndpointStatus(e.Status)), EventTypes: convert.Strings[api.TypePattern](e.EventTypes), Filter: new(e.Filter),
		Channels:  convert.Strings[api.Channel](e.Channels),
		Signature: new(api.SignatureScheme(e.Signature)), Format: new(api.Format(e.Format)), Timeout: new(api.Duration(e.Timeout)),
		MaxInFlight: convert.OrNil(e.MaxInFlight), RateLimit: convert.OrNil(e.RateLimit), HeaderPrefix: new(e.HeaderPrefix()),
		Retry: &api.RetryFields{
			Schedule:  append([]api.Duration{}, convert.Numbers[api.Duration](e.Retry.Schedule)...),
			StopOn4xx: new(e.Retry.StopOn4xx), DisableOnExhaustion: new(e.Retry.DisableOnExhaustion),
		},
		Breaker: &api.BreakerFields{Failures: new(e.Breaker.Failures), Cooldown: new(api.Duration(e.Breaker.Cooldown))},
	}
	fields.OAuth2, fields.TLS = proofFields(&details)
	if !e.OrderingByDefault {
		fields.Ordering = new(api.Ordering(e.Ordering))
	}
	for name, mask := range details.Headers {
		fields.Headers[name] = &mask
	}
	if e.LegacySignature != nil {
		fields.LegacySignature = new(api.LegacySignatureFields(*e.LegacySignature))
	}
	return fields
}

// applyFields sets all of e that may be set, and validates it. previous is nil for a new endpoint.
func applyFields(fields *api.EndpointFields, e, previous *engine.Endpoint) error {
	switch {
	case fields.URL == nil:
		return input.Invalid("url", `it is required: give a URL such as "https://example.com/webhooks"`)
	case convert.ValueOr(fields.MaxInFlight, 1) == 0:
		return input.Invalid("max_in_flight", `use 1 or more, null for the default, or the status "paused" to send nothing`)
	case convert.ValueOr(fields.RateLimit, 1) == 0:
		return input.Invalid("rate_limit", `use more than 0, null for no limit, or the status "paused" to send nothing`)
	}
	if err := engine.ValidateChoice("header_prefix", convert.ValueOr(fields.HeaderPrefix, api.HeaderPrefixWebhook)); err != nil {
		return err
	}
	reason, by := e.DisabledReason, e.DisabledBy
	e.Settings = settingsFrom(fields)
	e.DisabledReason, e.DisabledBy = reason, by

	givenURL := strings.TrimSpace(*fields.URL)
	e.URL, e.Name, e.Metadata, e.Headers = givenURL, convert.ValueOr(fields.Name, ""), fields.Metadata, map[string]string{}
	e.PrivateMetadata = fields.PrivateMetadata
	e.Transform = tidyTransform(convert.ValueOr(fields.Transform, ""))
	for name, value := range fields.Headers {
		if value != nil {
			e.Headers[name] = *value
		}
	}
	if secret := fields.Secret; secret != nil && (*secret != api.Mask || previous == nil) {
		e.Rotate(engine.Secret(*secret), 0, time.Time{})
	}
	if err := cmp.Or(e.Unmask(previous), applyProof(fields, e, previous), e.ValidateChange(previous), e.Validate()); err != nil {
		return err
	}
	if path := pathOf(e.URL); path != pathOf(givenURL) && path == pathOf(e.Masked().URL) {
		return input.Invalid("url", "its path is masked, and this format would show it: give the URL in full")
	}
	return nil
}

func settingsFrom(fields *api.EndpointFields) engine.Settings {
	s := engine.DefaultSettings()
	retry, breaker := convert.ValueOr(fields.Retry, api.RetryFields{}), convert.ValueOr(fields.Breaker, api.BreakerFields{})
	set(&s.Status, (*engine.Status)(fields.Status))
	set(&s.ExternalID, fields.ExternalID)
	set(&s.FormerID, fields.FormerID)
	set(&s.Filter, fields.Filter)
	set(&s.Signature, (*engine.SignatureScheme)(fields.Signature))
	set(&s.Format, (*engine.Format)(fields.Format))
	set(&s.Timeout, (*engine.Duration)(fields.Timeout))
	set(&s.Ordering, (*engine.Ordering)(fields.Ordering))
	s.OrderingByDefault = fields.Ordering == nil
	s.SvixHeaders = convert.ValueOr(fields.HeaderPrefix, "") == api.HeaderPrefixSvix
	set(&s.MaxInFlight, fields.MaxInFlight)
	set(&s.RateLimit, fields.RateLimit)
	set(&s.Retry.StopOn4xx, retry.StopOn4xx)
	set(&s.Retry.DisableOnExhaustion, retry.DisableOnExhaustion)
	set(&s.Breaker.Failures, breaker.Failures)
	set(&s.Breaker.Cooldown, (*engine.Duration)(breaker.Cooldown))
	s.Locked = slices.Compact(slices.Sorted(slices.Values(fields.Locked)))
	s.Channels = engine.NewChannels(fields.Channels)
	if fields.EventTypes != nil {
		s.EventTypes = convert.Strings[engine.TypePattern](fields.EventTypes)
	}
	if retry.Schedule != nil {
		s.Retry.Schedule = convert.Numbers[engine.Duration](retry.Schedule)
	}
	if fields.LegacySignature != nil {
		s.LegacySignature = new(engine.LegacySignature(*fields.LegacySignature))
	}
	return s
}

// tidyTransform keeps leading space, which counts for the places of faults.
func tidyTransform(source string) string { return strings.TrimRightFunc(source, unicode.IsSpace) }

func pathOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Path
}

func set[T any](target, value *T) {
	if value != nil {
		*target = *value
	}
}
