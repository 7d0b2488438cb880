package engine_test

import (
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
)

// marker stands in for secret text, which must never be shown.
const marker = "s3cr3t-marker"

func validEndpoint() *engine.Endpoint {
	return &engine.Endpoint{
		Settings: engine.DefaultSettings(),
		Details:  engine.Details{URL: "https://example.com/hook", Secret: engine.NewSecret([32]byte{1})},
	}
}

func requireRefused(t *testing.T, field string, err error) {
	t.Helper()
	var fault *engine.FieldError
	require.ErrorAs(t, err, &fault)
	assert.Equal(t, field, fault.Field)
	assert.NotEmpty(t, fault.Remedy)
	assert.NotContains(t, err.Error(), marker)
	assert.NotContains(t, err.Error(), "%!")
}

func TestTenantNames(t *testing.T) {
	for _, name := range []string{"a", "0", "Acme_1.eu-west", "_system", "_other", "-a", "auth0|5f7c8e", "é", "a..b", strings.Repeat("a", 128)} {
		tenant, err := engine.ParseTenant(name)
		require.NoError(t, err)
		assert.Equal(t, engine.Tenant(name), tenant)
	}
	for _, name := range []string{
		"", ".", "..", "a b", "a/b", `a\b`, "a%2Fb", "a?", "a#", `"a"`, "a\x00", "a\x7f", "\xff", "a\u00a0", "a\u202e", "a\u3164", strings.Repeat("a", 129),
	} {
		_, err := engine.ParseTenant(name)
		requireRefused(t, "tenant", err)
	}
}

func TestMessageValidation(t *testing.T) {
	atLimit := engine.Message{
		Type: engine.MessageType(strings.Repeat("a", 251) + ".B_-"), IdempotencyKey: strings.Repeat("é", 255), OrderingKey: "order 7",
		Timestamp: time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC),
	}
	require.NoError(t, atLimit.Validate())
	assert.Zero(t, testing.AllocsPerRun(10, func() { _ = atLimit.Validate() }))

	for _, bad := range []engine.MessageType{"", ".a", "a.", "a..b", "a.*", "a/*", "/", "a b", `a"`, "é", atLimit.Type + "a"} {
		requireRefused(t, "type", (&engine.Message{Type: bad}).Validate())
	}
	for _, bad := range []string{"a\x00", "a\n", "\xff", "\u0085", strings.Repeat("é", 256)} {
		requireRefused(t, "idempotency_key", (&engine.Message{Type: "a", IdempotencyKey: bad}).Validate())
		requireRefused(t, "ordering_key", (&engine.Message{Type: "a", OrderingKey: bad}).Validate())
	}
	for _, bad := range []time.Time{
		time.Date(9999, 12, 31, 23, 0, 0, 0, time.FixedZone("", -7200)),
		time.Date(1, 1, 1, 0, 0, 0, 0, time.FixedZone("", 3600)),
	} {
		requireRefused(t, "timestamp", (&engine.Message{Type: "a", Timestamp: bad}).Validate())
	}
}

func TestEndpointAtItsLimitsIsValid(t *testing.T) {
	e := validEndpoint()
	require.NoError(t, e.Validate())
	e.URL = "HTTP://user:p%40ss@[::1]:65535/a?b=c"
	e.Metadata = []byte(` {"path": "C:\\u0000", "n": 1e999}`)
	e.Secret = "sixteen letters."
	e.Headers = map[string]string{"User-Agent": "Mine", "x-empty": ""}
	e.LegacySignature = &engine.LegacySignature{Header: "X-Sig", Prefix: "sha256=", TypeHeader: "X-Type", IDHeader: "X-Id"}
	e.EventTypes = []engine.TypePattern{"*.insert", "a.*.b"}
	e.Timeout, e.MaxInFlight, e.RateLimit = engine.Duration(30*time.Second), 256, 0.5
	e.Retry.Schedule, e.Breaker, e.Status = nil, engine.BreakerPolicy{}, engine.Disabled
	require.NoError(t, e.Validate())
}

func TestBadEndpointNamesItsField(t *testing.T) {
	refused := func(field string, change func(*engine.Endpoint)) {
		t.Helper()
		e := validEndpoint()
		change(e)
		requireRefused(t, field, e.Validate())
	}
	for _, url := range []string{
		"", "example.com", "ftp://example.com", "https://", "https://:80", "https:example.com", " https://example.com", "https://example.com/\x00",
		"https://example.com:0", "https://example.com:65536", "https://u:" + marker + "/@example.com", "https://u:1#" + marker + "@example.com",
		"https://example.com/%zz" + marker, "https://example.com/" + strings.Repeat("a", 4096),
	} {
		refused("url", func(e *engine.Endpoint) { e.URL = url })
	}
	for _, metadata := range []string{
		`[]`, `"a"`, `{`, `{} {}`, `{"a":"\u0000"}`, `{"\u0000":1}`, `{"a":"\ud800"}`, `{"a":1,"a":2}`,
		`{"a":"` + strings.Repeat("x", 16<<10) + `"}`, `{"a":` + strings.Repeat("[", 32) + strings.Repeat("]", 32) + `}`,
	} {
		refused("metadata", func(e *engine.Endpoint) { e.Metadata = []byte(metadata) })
	}
	for _, secret := range []engine.Secret{
		"", marker, "whsec_" + marker, "whsec_c2hvcnQ=", "whsec_" + engine.Secret(strings.Repeat("A", 88)), marker + marker + "\n",
		" " + vectorSecret, "whsk_" + vectorKeyPair, "whpk_" + vectorKeyPair,
	} {
		refused("secret", func(e *engine.Endpoint) { e.Secret = secret })
	}
	for _, name := range []string{"WEBHOOK-Signature", "Host", "Content-Length", "content-type", "Traceparent", "Idempotency-Key", "X-Idempotency-Key"} {
		refused("headers."+name, func(e *engine.Endpoint) { e.Headers = map[string]string{name: marker} })
		refused("legacy_signature.header", func(e *engine.Endpoint) { e.LegacySignature = &engine.LegacySignature{Header: name} })
	}
	for _, rate := range []float64{-1, 1e-9, 1e9, math.NaN(), math.Inf(1)} {
		refused("rate_limit", func(e *engine.Endpoint) { e.RateLimit = rate })
	}
	legacy := &engine.LegacySignature{Header: "X-Sig"}
	for field, change := range map[string]func(*engine.Endpoint){
		"name":             func(e *engine.Endpoint) { e.Name = "a\x00" },
		"external_id":      func(e *engine.Endpoint) { e.ExternalID = strings.Repeat("a", 256) },
		"status":           func(e *engine.Endpoint) { e.Status = engine.Deleted },
		"event_types":      func(e *engine.Endpoint) { e.EventTypes = nil },
		"event_types[1]":   func(e *engine.Endpoint) { e.EventTypes = []engine.TypePattern{"a", "a*"} },
		"signature":        func(e *engine.Endpoint) { e.Signature = "rsa" },
		"format":           func(e *engine.Endpoint) { e.Format = "xml" },
		"ordering":         func(e *engine.Endpoint) { e.Ordering = "" },
		"timeout":          func(e *engine.Endpoint) { e.Timeout = engine.Duration(30*time.Second + 1) },
		"retry.schedule":   func(e *engine.Endpoint) { e.Retry.Schedule = make([]engine.Duration, 101) },
		"max_in_flight":    func(e *engine.Endpoint) { e.Ordering, e.MaxInFlight = engine.Strict, 2 },
		"breaker.failures": func(e *engine.Endpoint) { e.Breaker.Failures = -1 },
		"breaker.cooldown": func(e *engine.Endpoint) { e.Breaker.Cooldown = 0 },
		"legacy_signature": func(e *engine.Endpoint) { e.Signature, e.LegacySignature = engine.Ed25519, legacy },
		"headers":          func(e *engine.Endpoint) { e.Headers = map[string]string{"X-Key: " + marker: ""} },
		"headers.X-Line":   func(e *engine.Endpoint) { e.Headers = map[string]string{"X-Line": marker + "\r\nHost: b"} },
		"headers.x-a":      func(e *engine.Endpoint) { e.Headers = map[string]string{"X-A": "1", "x-a": "2"} },
		"headers.x-sig":    func(e *engine.Endpoint) { e.LegacySignature, e.Headers = legacy, map[string]string{"x-sig": "1"} },

		"retry.schedule[2]": func(e *engine.Endpoint) { e.Retry.Schedule[2] = engine.Duration(9 * time.Millisecond) },
		"headers.Authorization": func(e *engine.Endpoint) {
			e.URL, e.Headers = "https://u:p@example.com", map[string]string{"Authorization": marker}
		},
		"legacy_signature.id_header": func(e *engine.Endpoint) {
			e.LegacySignature = &engine.LegacySignature{Header: "X-Sig", IDHeader: "x-sig"}
		},
		"legacy_signature.prefix": func(e *engine.Endpoint) { e.LegacySignature = &engine.LegacySignature{Header: "X-Sig", Prefix: "\n"} },
	} {
		refused(field, change)
	}
	requireRefused(t, "filter", engine.ValidateFilter("message.type =="))
	refused("max_in_flight", func(e *engine.Endpoint) { e.MaxInFlight = 257 })
	refused("headers", func(e *engine.Endpoint) {
		e.Headers = map[string]string{}
		for i := range 33 {
			e.Headers["X-"+strconv.Itoa(i)] = ""
		}
	})
}
