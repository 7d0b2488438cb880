// Package fromsvix says what Svix's records are in Hookline's terms, so that its dialect and the import make the same.
package fromsvix

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
)

// MaxInFlight is how many requests an endpoint may have open.
const MaxInFlight = 64

// SetUp has a new endpoint behave as Svix's do. Receivers depend on the body and the headers, so those are always set.
// The rest yields to what the fields already give or lock, and to the tenant's ceiling for requests at once, unless that is 0.
func SetUp(fields *api.EndpointFields, ceiling int) {
	const second, minute, hour = api.Duration(time.Second), api.Duration(time.Minute), api.Duration(time.Hour)
	free := func(field api.Lock) bool { return !slices.Contains(fields.Locked, field) }
	fields.Format, fields.HeaderPrefix = new(api.FormatRaw), new(api.HeaderPrefixSvix)
	if fields.Timeout == nil && free(api.LockTimeout) {
		fields.Timeout = new(30 * second)
	}
	if fields.Retry = cmp.Or(fields.Retry, &api.RetryFields{}); fields.Retry.Schedule == nil && free(api.LockRetry) {
		fields.Retry.Schedule = []api.Duration{5 * second, 5 * minute, 30 * minute, 2 * hour, 5 * hour, 10 * hour, 10 * hour}
	}
	if fields.Ordering != nil || !free(api.LockOrdering) {
		return
	}
	fields.Ordering = new(api.OrderingBestEffort)
	if fields.MaxInFlight == nil && free(api.LockMaxInFlight) {
		fields.MaxInFlight = new(min(MaxInFlight, cmp.Or(ceiling, MaxInFlight)))
	}
}

// Secret returns a secret of Svix's as Hookline writes it, and the scheme that it is for. Without a prefix it is base64, not text.
func Secret(secret string) (string, api.SignatureScheme) {
	if strings.HasPrefix(secret, "whsk_") {
		return secret, api.SignatureEd25519
	}
	return "whsec_" + strings.TrimPrefix(secret, "whsec_"), api.SignatureHMAC
}

// Example returns the first of a schema's examples, or nil.
func Example(schema []byte) []byte {
	var keywords struct {
		Examples []jsontext.Value `json:"examples"`
	}
	if json.Unmarshal(schema, &keywords) != nil || len(keywords.Examples) == 0 {
		return nil
	}
	return keywords.Examples[0]
}
