package httpapi

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/control"
	"github.com/hookline/hookline/internal/input"
)

// newEndpoint applies the operator's defaults, and then the request, to an endpoint that has nothing set.
func newEndpoint(defaults, request []byte, secret engine.Secret) (*engine.Endpoint, error) {
	var fields api.EndpointFields
	if err := input.Object(defaults, &fields, false); err != nil {
		return nil, err
	}
	given, err := mergeFields(&fields, request)
	if err != nil {
		return nil, err
	}
	if given["max_in_flight"] == nil && given["ordering"] != nil && valueOr(fields.Ordering, "") == api.OrderingStrict {
		fields.MaxInFlight = nil // the operator's default yields to the caller's ordering
	}
	e := &engine.Endpoint{Details: engine.Details{Secret: secret}}
	return e, applyFields(&fields, e, nil)
}

// patchEndpoint applies a merge patch.
func patchEndpoint(e *engine.Endpoint, defaults, patch []byte, call catalog.Call) (resumption control.Resumption, err error) {
	previous := *e
	fields := fieldsOf(e)
	given, err := mergeFields(fields, patch)
	if err != nil {
		return resumption, err
	}
	if given["secret"].Kind() == 'n' {
		return resumption, input.Invalid("secret", "an endpoint always has one: leave it out, or have a new one made with POST /secret/rotate")
	}
	sentBackWhole := given["id"] != nil
	// An endpoint that is sent back whole carries the defaults in effect, which must not thereby become settings.
	if sentBackWhole && valueOr(fields.Ordering, "") == api.Ordering(e.Ordering) {
		if e.MaxInFlight == 0 && valueOr(fields.MaxInFlight, 0) == e.InFlightLimit() {
			fields.MaxInFlight = nil
		}
		if e.OrderingByDefault {
			fields.Ordering = nil
		}
	}
	if err := cmp.Or(keepDefaultHeaders(fields, e, defaults), changeScheme(fields, e, call), applyFields(fields, e, &previous)); err != nil {
		return resumption, err
	}
	if given["status"] != nil && !sentBackWhole && e.Status == engine.Disabled && call.ByAdmin() {
		e.DisabledBy = engine.ByAdmin // also if it was disabled already
	}
	return control.Resumption{ResetCircuit: given["status"] != nil && e.Status == engine.Active, SkipCatchUp: !valueOr(fields.CatchUp, true)}, nil
}

// keepDefaultHeaders lets the operator's headers follow to a new host. A new endpoint
// there would get them too, and a customer does not have their values to give again.
func keepDefaultHeaders(fields *api.EndpointFields, e *engine.Endpoint, defaults []byte) error {
	var operators api.EndpointFields
	err := input.Object(defaults, &operators, false)
	for name, value := range operators.Headers {
		if stored, found := e.Header(name); !found || value == nil || stored != *value {
			continue
		}
		for spelled, given := range fields.Headers {
			if strings.EqualFold(spelled, name) && valueOr(given, "") == api.Mask {
				fields.Headers[spelled] = value
			}
		}
	}
	return err
}

// mergeFields applies a merge patch, and returns its members. Decoding onto
// the fields does most of that, and leaves nil for each null.
func mergeFields(fields *api.EndpointFields, patch []byte) (given map[string]jsontext.Value, err error) {
	metadata, headers := fields.Metadata, fields.Headers
	fields.Metadata, fields.Headers = nil, nil
	if err := input.Object(patch, fields, false); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(patch, &given); err != nil {
		return nil, err
	}
	if given["headers"].Kind() != 'n' {
		fields.Headers = mergeHeaders(headers, fields.Headers)
	}
	switch kind := given["metadata"].Kind(); {
	case kind == 'n':
		fields.Metadata = nil
	case kind == 0 || sameJSON(metadata, fields.Metadata): // merging it with itself would drop its nulls
		fields.Metadata = metadata
	case kind == '{' && jsontext.Value(metadata).Kind() == '{':
		if err := input.CheckDepth("metadata", fields.Metadata); err != nil { // merging takes time by the square of the depth
			return nil, err
		}
		fields.Metadata, err = jsonpatch.MergePatch(metadata, fields.Metadata)
	}
	return given, err
}

// sameJSON ignores spaces, escapes and the order of names. Numbers must be spelled alike.
func sameJSON(a, b []byte) bool {
	x, errX := jsontext.AppendFormat(nil, a, jsontext.ReorderRawObjects(true))
	y, errY := jsontext.AppendFormat(nil, b, jsontext.ReorderRawObjects(true))
	return errX == nil && errY == nil && bytes.Equal(x, y)
}

// mergeHeaders lets a name in the patch replace or remove a header that is spelled in another case.
func mergeHeaders(headers, patch map[string]*string) map[string]*string {
	merged := map[string]*string{}
	names := slices.Collect(maps.Keys(patch))
	for name, value := range headers {
		if !slices.ContainsFunc(names, func(patched string) bool { return strings.EqualFold(patched, name) }) {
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
		ExternalID: new(e.ExternalID), Status: new(api.EndpointStatus(e.Status)), EventTypes: convertEach[api.TypePattern](e.EventTypes), Filter: new(e.Filter),
		Signature: new(api.SignatureScheme(e.Signature)), Format: new(api.Format(e.Format)), Timeout: new(api.Duration(e.Timeout)),
		MaxInFlight: orNull(e.MaxInFlight), RateLimit: orNull(e.RateLimit),
		Retry: &api.RetryFields{
			Schedule:  showEach(e.Retry.Schedule, func(d engine.Duration) api.Duration { return api.Duration(d) }),
			StopOn4xx: new(e.Retry.StopOn4xx), DisableOnExhaustion: new(e.Retry.DisableOnExhaustion),
		},
		Breaker: &api.BreakerFields{Failures: new(e.Breaker.Failures), Cooldown: new(api.Duration(e.Breaker.Cooldown))},
	}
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
	case valueOr(fields.MaxInFlight, 1) == 0:
		return input.Invalid("max_in_flight", `use 1 or more, null for the default, or the status "paused" to send nothing`)
	case valueOr(fields.RateLimit, 1) == 0:
		return input.Invalid("rate_limit", `use more than 0, null for no limit, or the status "paused" to send nothing`)
	}
	reason, by := e.DisabledReason, e.DisabledBy
	e.Settings = settingsFrom(fields)
	e.DisabledReason, e.DisabledBy = reason, by

	givenURL := strings.TrimSpace(*fields.URL)
	e.URL, e.Name, e.Metadata, e.Headers = givenURL, valueOr(fields.Name, ""), fields.Metadata, map[string]string{}
	for name, value := range fields.Headers {
		if value != nil {
			e.Headers[name] = *value
		}
	}
	if secret := fields.Secret; secret != nil && (*secret != api.Mask || previous == nil) {
		e.Rotate(engine.Secret(*secret), 0, time.Time{})
	}
	if err := cmp.Or(e.Unmask(previous), e.ValidateChange(previous), e.Validate()); err != nil {
		return err
	}
	if path := pathOf(e.URL); path != pathOf(givenURL) && path == pathOf(e.Masked().URL) {
		return input.Invalid("url", "its path is masked, and this format would show it: give the URL in full")
	}
	return nil
}

func settingsFrom(fields *api.EndpointFields) engine.Settings {
	s := engine.DefaultSettings()
	retry, breaker := valueOr(fields.Retry, api.RetryFields{}), valueOr(fields.Breaker, api.BreakerFields{})
	set(&s.Status, (*engine.Status)(fields.Status))
	set(&s.ExternalID, fields.ExternalID)
	set(&s.Filter, fields.Filter)
	set(&s.Signature, (*engine.SignatureScheme)(fields.Signature))
	set(&s.Format, (*engine.Format)(fields.Format))
	set(&s.Timeout, (*engine.Duration)(fields.Timeout))
	set(&s.Ordering, (*engine.Ordering)(fields.Ordering))
	s.OrderingByDefault = fields.Ordering == nil
	set(&s.MaxInFlight, fields.MaxInFlight)
	set(&s.RateLimit, fields.RateLimit)
	set(&s.Retry.StopOn4xx, retry.StopOn4xx)
	set(&s.Retry.DisableOnExhaustion, retry.DisableOnExhaustion)
	set(&s.Breaker.Failures, breaker.Failures)
	set(&s.Breaker.Cooldown, (*engine.Duration)(breaker.Cooldown))
	if fields.EventTypes != nil {
		s.EventTypes = convertEach[engine.TypePattern](fields.EventTypes)
	}
	if retry.Schedule != nil {
		s.Retry.Schedule = showEach(retry.Schedule, func(d api.Duration) engine.Duration { return engine.Duration(d) })
	}
	if fields.LegacySignature != nil {
		s.LegacySignature = new(engine.LegacySignature(*fields.LegacySignature))
	}
	return s
}

// checkEndpointDefaults returns the operator's defaults as an object that newEndpoint takes.
func checkEndpointDefaults(text []byte) ([]byte, error) {
	text, err := input.Text(text)
	if err == nil && input.IsBlank(text) {
		return []byte("{}"), nil
	}
	var fields api.EndpointFields
	err = cmp.Or(err, input.Object(text, &fields, false))
	switch {
	case err != nil:
	case fields.URL != nil || fields.Secret != nil || fields.ExternalID != nil:
		err = input.Invalid("url, secret and external_id", "each endpoint has its own: remove them")
	default:
		_, err = newEndpoint(text, []byte(`{"url": "https://example.com"}`), newSecret(catalog.Call{}))
		err = cmp.Or(err, engine.ValidateFilter(valueOr(fields.Filter, "")))
	}
	if err != nil {
		return nil, fmt.Errorf("HOOKLINE_ENDPOINT_DEFAULTS: %w", err)
	}
	return text, nil
}

func pathOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Path
}

func valueOr[T any](value *T, otherwise T) T {
	set(&otherwise, value)
	return otherwise
}

func set[T any](target, value *T) {
	if value != nil {
		*target = *value
	}
}
