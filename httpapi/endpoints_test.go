package httpapi

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/service"
)

const everyField = `,"name":"Billing","external_id":"17","metadata":{"n":12345678901234567890,"none":null,"deep":{"a":"<"}},"status":"paused",
	"event_types":["invoice.*"],"filter":"message.data.n > 1","secret":"MARKER-secret-text","format":"raw","timeout":"30s",
	"legacy_signature":{"header":"X-Sig","prefix":"sha256="},"headers":{"X-Token":"MARKER-header","X-Other":"o"},"rate_limit":2.5,
	"retry":{"schedule":["1m","4h"],"stop_on_4xx":true},"ordering":"key","breaker":{"failures":0}`

func unnamedSettings() engine.Settings {
	settings := engine.DefaultSettings()
	settings.OrderingByDefault = true
	return settings
}

func (f *fixture) stored(e api.Endpoint) *engine.Endpoint {
	f.t.Helper()
	var id engine.EndpointID
	require.NoError(f.t, id.UnmarshalText([]byte(e.ID)))
	stored, err := f.setup.Store.Query.Endpoint(f.t.Context(), engine.Tenant(e.Tenant), id)
	require.NoError(f.t, err)
	return stored
}

func (f *fixture) patched(path, patch string) api.Endpoint {
	f.t.Helper()
	return decode[api.Endpoint](f.patch(path, patch), http.StatusOK)
}

func TestEndpointNeedsOnlyAURL(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	created, path := f.createEndpoint(" "+nowhere+`\n`, "")
	assert.Regexp(t, `^whsec_.{44}$`, created.Secret)
	assert.Equal(t, unnamedSettings(), f.stored(created).Settings)
	assert.Equal(t, api.Health{Breaker: api.BreakerClosed}, created.Health)
	assert.Equal(t, nowhere, created.URL)

	created.Secret = ""
	assert.Equal(t, created, decode[api.Endpoint](f.get(path), http.StatusOK))
	f.delete(path).is(http.StatusNoContent)
	f.get(path).notFound()
	f.delete(path).notFound()
	f.get(acme + "/endpoints/ep_nonsense").notFound()
	assert.Empty(t, list[api.Endpoint](f, acme+"/endpoints"))
}

func TestEndpointCanBeSentBackAsItWasRead(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	created, path := f.createEndpoint("https://user:MARKER-password@receiver.invalid/hook", everyField)
	before := f.stored(created)
	read := f.get(path).is(http.StatusOK)
	echoed := f.patch(path, read.body).is(http.StatusOK)

	after := f.stored(created)
	assert.Equal(t, before.Settings, after.Settings)
	assert.Equal(t, before.Details, after.Details)
	assert.Equal(t, "MARKER-header", after.Headers["X-Token"])
	assert.NotContains(t, read.body+echoed.body+f.get("/v1/endpoints").body, "MARKER")
	assert.Equal(t, 16, created.MaxInFlight)
	assert.Equal(t, 1, f.patched(path, `{"ordering":"strict"}`).MaxInFlight, "the limit still follows the ordering")
}

func TestPatchMergesAndNullResets(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	created, path := f.createEndpoint(nowhere, everyField)
	f.patched(path, `{"headers":{"x-other":null,"X-New":"n"},"metadata":{"none":null,"deep":{"b":2}},"retry":{"schedule":[]},
		"breaker":{"cooldown":"1m"},"legacy_signature":{"prefix":null},"max_in_flight":16,"secret":"********"}`)
	e := f.stored(created)
	assert.Equal(t, map[string]string{"X-Token": "MARKER-header", "X-New": "n"}, e.Headers)
	assert.JSONEq(t, `{"n":12345678901234567890,"deep":{"a":"<","b":2}}`, string(e.Metadata))
	assert.Contains(t, string(e.Metadata), "12345678901234567890")
	assert.Equal(t, engine.RetryPolicy{Schedule: []engine.Duration{}, StopOn4xx: true}, e.Retry)
	assert.Equal(t, engine.BreakerPolicy{Cooldown: engine.Duration(time.Minute)}, e.Breaker)
	assert.Equal(t, &engine.LegacySignature{Header: "X-Sig"}, e.LegacySignature)

	kept := f.patched(path, `{"ordering":"best_effort"}`)
	assert.Equal(t, 16, kept.MaxInFlight)
	assert.Empty(t, kept.Retry.Schedule)

	var nulls []string
	for field := range strings.FieldsSeq(`name external_id metadata status event_types filter signature format timeout
		legacy_signature headers rate_limit retry ordering max_in_flight breaker`) {
		nulls = append(nulls, fmt.Sprintf("%q:null", field))
	}
	f.patched(path, "{"+strings.Join(nulls, ",")+"}")
	e = f.stored(created)
	assert.Equal(t, unnamedSettings(), e.Settings)
	assert.Equal(t, engine.Details{URL: nowhere, Secret: "MARKER-secret-text"}, e.Details)
}

func TestConcurrentPatchesAreAllKept(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	created, path := f.createEndpoint(nowhere, "")
	var patchers sync.WaitGroup
	for i := range 8 {
		patchers.Go(func() { f.patched(path, fmt.Sprintf(`{"headers":{"X-%d":"v"}}`, i)) })
	}
	patchers.Wait()
	assert.Len(t, f.stored(created).Headers, 8)
}

func TestBadEndpointFieldsAreRefusedOnCreateAndOnUpdate(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	created, path := f.createEndpoint(nowhere, "")
	before := f.stored(created)
	for member, field := range map[string]string{
		`"headers":{"WEBHOOK-Signature":"MARKER"}`: "headers.WEBHOOK-Signature", `"headers":{"Host":"MARKER"}`: "headers.Host",
		`"headers":{"Content-Length":"1"}`: "headers.Content-Length", `"headers":{"X-A":"MARKER\r\nX-B: b"}`: "headers.X-A",
		`"headers":{"X-A":"********"}`: "headers.X-A", `"headers":{"Authorization: MARKER":1}`: "headers", `"headers":["MARKER"]`: "headers",
		`"name":"a\u0000"`: "name", `"name":"\ud800"`: "name", `"name":"a","name":"b"`: "name", `"secret":"whsec_MARKER"`: "secret",
		`"timeout":15`: "timeout", `"timeout":"31s"`: "timeout", `"retry":{"schedule":["1s","1 day"]}`: "retry.schedule[1]",
		`"event_types":[]`: "event_types", `"event_types":"a"`: "event_types", `"filter":"message.nope"`: "filter", `"metadata":[]`: "metadata",
		`"status":"deleted"`: "status", `"ordering":"strict","max_in_flight":2`: "max_in_flight", `"max_in_flight":0`: "max_in_flight",
		`"max_in_flight":"2"`: "max_in_flight", `"rate_limit":0`: "rate_limit", `"signature":"ed25519","legacy_signature":{"header":"X"}`: "legacy_signature",
	} {
		assert.NotContains(t, f.post(acme+"/endpoints", `{"url":"`+nowhere+`",`+member+`}`).invalid(field).Detail, "MARKER")
		assert.NotContains(t, f.patch(path, `{`+member+`}`).invalid(field).Detail, "MARKER")
	}
	for _, url := range []string{`null`, `""`, `"receiver.invalid"`, `"http://u:MARKER@receiver.invalid"`, `"https://u:MARKER%@receiver.invalid"`, `"https://[::1]/"`} {
		assert.NotContains(t, f.post(acme+"/endpoints", `{"url":`+url+`}`).invalid("url").Detail, "MARKER")
		assert.NotContains(t, f.patch(path, `{"url":`+url+`}`).invalid("url").Detail, "MARKER")
	}
	f.patch(path, `{"retry":{"shedule":null}}`).refused(http.StatusUnprocessableEntity, api.CodeUnknownField, "retry.shedule")
	f.patch(path, `{"secret":null}`).invalid("secret")
	f.patch(path, `null`).invalid("body")
	f.patch(path, ``).refused(http.StatusBadRequest, api.CodeInvalidJSON, "")

	assert.Equal(t, before, f.stored(created))
	assert.Len(t, list[api.Endpoint](f, acme+"/endpoints"), 1)
}

func TestLeavingAChatFormatDoesNotUnmaskItsURL(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	created, path := f.createEndpoint("https://chat.invalid/MARKER", `,"format":"slack"`)
	assert.Equal(t, "https://chat.invalid/********", created.URL)
	for _, patch := range []string{
		`{"format":"raw"}`, `{"format":null}`, `{"format":"raw","url":"https://chat.invalid/********"}`,
		`{"format":"raw","url":"https://chat.invalid/` + strings.Repeat("%2A", 8) + `"}`,
	} {
		f.patch(path, patch).invalid("url")
	}
	assert.Equal(t, created.URL, f.patched(path, `{"format":"discord"}`).URL)
	assert.Equal(t, "https://chat.invalid/MARKER", f.patched(path, `{"format":"raw","url":"https://chat.invalid/MARKER"}`).URL)
}

func TestExternalIDIsUniqueInItsTenant(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	const body = `{"url":"` + nowhere + `","external_id":"17"}`
	_, first := f.createEndpoint(nowhere, `,"external_id":"17"`)
	_, second := f.createEndpoint(nowhere, "")
	f.post(acme+"/endpoints", body).refused(http.StatusConflict, api.CodeExternalIDTaken, "external_id")
	f.patch(second, body).refused(http.StatusConflict, api.CodeExternalIDTaken, "external_id")
	f.post("/v1/tenants/other/endpoints", body).is(http.StatusCreated)
	f.delete(first).is(http.StatusNoContent)
	f.patched(second, body)
}

func TestOperatorsDefaultsApplyOnCreation(t *testing.T) {
	t.Parallel()
	f := newFixture(t, func(o *setup) {
		o.EndpointDefaults = []byte(`{"timeout":"30s","max_in_flight":8,"rate_limit":5,"retry":{"schedule":["1m"]}}`)
	})
	e, _ := f.createEndpoint(nowhere, `,"rate_limit":null,"retry":{"stop_on_4xx":true}`)
	assert.Equal(t, "30s", e.Timeout.String())
	assert.Equal(t, 8, e.MaxInFlight)
	assert.Nil(t, e.RateLimit)
	assert.Equal(t, api.RetryPolicy{Schedule: []api.Duration{api.Duration(time.Minute)}, StopOn4xx: true}, e.Retry)
	strict, _ := f.createEndpoint(nowhere, `,"ordering":"strict"`)
	assert.Equal(t, 1, strict.MaxInFlight)

	for _, defaults := range []string{`{`, `[]`, `{"timeout":"1h"}`, `{"timeuot":"1s"}`, `{"secret":"one-secret-for-everyone"}`} {
		options := f.setup.Options
		options.EndpointDefaults = []byte(defaults)
		_, err := service.New(options)
		require.ErrorContains(t, err, "HOOKLINE_ENDPOINT_DEFAULTS", defaults)
	}
}

func TestPingIsSignedWithTheSecretsThatRotationLeaves(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	type request struct {
		header http.Header
		body   []byte
	}
	requests := make(chan request, 1)
	e, path := f.createEndpoint(newReceiver(t, func(w http.ResponseWriter, r *http.Request, body []byte) {
		requests <- request{r.Header, body}
		_, _ = w.Write([]byte("pong"))
	}), `,"status":"disabled"`)
	assert.Equal(t, new(api.DisabledManually), e.DisabledReason)
	ping := func(body string, secrets ...string) (sent string, verified []bool) {
		result := decode[api.PingResult](f.post(path+"/test", body), http.StatusOK)
		result.DurationMS = 0
		require.Equal(t, api.PingResult{Success: true, URL: e.URL, Answer: api.Answer{StatusCode: new(200), ResponseBody: "pong"}}, result)
		got := <-requests
		return string(got.body), convert.Each(secrets, func(secret string) bool {
			verifier, err := standardwebhooks.NewWebhook(secret)
			require.NoError(t, err)
			return verifier.Verify(got.body, got.header) == nil
		})
	}
	rotate := func(body string) string {
		return decode[api.RotatedSecret](f.post(path+"/secret/rotate", body), http.StatusOK).Secret
	}

	second := rotate("")
	sent, verified := ping("", e.Secret, second)
	assert.Contains(t, sent, `"type":"test.ping"`)
	assert.Equal(t, []bool{true, true}, verified)
	overlapping := f.get(path)
	assert.WithinDuration(t, time.Now().Add(24*time.Hour), decode[api.Endpoint](overlapping, http.StatusOK).OverlapUntil, time.Hour)
	f.patch(path, overlapping.body).is(http.StatusOK)

	third := rotate(`{"overlap":"0s"}`)
	sent, verified = ping(`{"type":"a.b","data":{"z":1.10,  "z":"\ud800"}}`, e.Secret, second, third)
	assert.Contains(t, sent, `"data":{"z":1.10,  "z":"\ud800"}`)
	assert.Equal(t, []bool{false, false, true}, verified)
	assert.NotContains(t, f.get(path).body, "overlap_until")

	f.post(path+"/secret/rotate", `{"overlap":"-1s"}`).invalid("overlap")
	f.post(path+"/secret/rotate", `{"secret":"short"}`).invalid("secret")
	f.post(path+"/test", `{"type":"a b"}`).invalid("type")
}
