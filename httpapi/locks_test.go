package httpapi

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/internal/testkit/certs"
)

func (r *response) locked(field api.Lock) {
	r.t.Helper()
	r.refused(http.StatusForbidden, api.CodeForbidden, string(field))
}

func (f *fixture) asManager() *fixture {
	f.t.Helper()
	return f.as(f.createToken(acme, `{"scope":"manage"}`).Token)
}

func TestEachLockBindsTokensAndOnlyItsField(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	customer := f.asManager()
	changes := map[api.Lock]string{
		"url": `"https://receiver.invalid/other"`, "name": `"n"`, "external_id": `"x"`, "metadata": `{"a":1}`, "status": `"paused"`,
		"event_types": `["a"]`, "filter": `"true"`, "secret": `"sixteen characters or more"`, "signature": `"ed25519"`,
		"legacy_signature": `{"header":"X-Signed"}`, "headers": `{"X-A":"b"}`, "format": `"raw"`, "transform": `"message.data"`, "timeout": `"1s"`, "retry": `{"stop_on_4xx":true}`,
		"ordering": `"strict"`, "max_in_flight": `2`, "rate_limit": `3`, "breaker": `{"failures":9}`,
		"header_prefix": `"svix"`, "channels": `["a"]`,
		"oauth2": `{"token_url":"https://issuer.invalid","client_id":"id","client_secret":"secret"}`,
		"tls":    fmt.Sprintf(`{"ca":%q}`, certs.Issue(t, nil, "authority", certs.Year).PEM),
	}
	for _, field := range api.Lock("").Values() {
		require.Contains(t, changes, field)
		_, path := f.createEndpoint(nowhere, `,"locked":["`+string(field)+`"]`)
		change := `{"` + string(field) + `":` + changes[field] + `}`
		customer.patch(path, change).locked(field)
		customer.patch(path, customer.get(path).body).is(http.StatusOK)
		if field != api.LockName {
			customer.patch(path, `{"name":"mine"}`).is(http.StatusOK)
		}
		assert.Equal(t, []api.Lock{field}, f.patched(path, change).Locked)
		assert.Contains(t, f.trail("action=endpoint.*")[0].Changed, string(field), "the audit trail calls it by the same name")
	}
}

func TestNoWayLeadsRoundALock(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	customer := f.asManager()
	_, path := f.createEndpoint(nowhere, `,"status":"paused","locked":["status","secret","max_in_flight","status"]`)

	customer.patch(path, `{"status":null}`).locked(api.LockStatus)
	customer.post(path+"/replays", `{"select":"all","resume":true}`).locked(api.LockStatus)
	customer.post(path+"/secret/rotate", ``).locked(api.LockSecret)
	customer.patch(path, `{"signature":"ed25519"}`).locked(api.LockSecret)
	customer.patch(path, `{"ordering":"key"}`).locked(api.LockMaxInFlight)
	for _, locked := range []string{`null`, `[]`, `["status","secret","max_in_flight","url"]`} {
		customer.patch(path, `{"locked":`+locked+`}`).locked("locked")
	}
	customer.patch(path, `{"locked":["secret","status","max_in_flight"]}`).is(http.StatusOK)
	customer.post(acme+"/endpoints", `{"url":"`+nowhere+`","locked":["url"]}`).locked("locked")
	customer.delete(path).locked(api.LockMaxInFlight)

	f.patch(path, `{"locked":["filtre"]}`).invalid("locked")
	assert.Empty(t, f.patched(path, `{"locked":null}`).Locked)
	customer.delete(path).is(http.StatusNoContent)
}

func TestALockedFormatHoldsTheTransformToo(t *testing.T) {
	t.Parallel()
	f := newFixture(t, func(o *setup) { o.EndpointDefaults = []byte(`{"locked":["format"]}`) })
	customer := f.asManager()
	const raw = `"transform":"message.data"`
	customer.post(acme+"/endpoints", `{"url":"`+nowhere+`",`+raw+`}`).locked(api.LockFormat)
	_, path := customer.createEndpoint(nowhere, "")
	customer.patch(path, `{`+raw+`}`).locked(api.LockFormat)
	customer.post(path+"/test", `{`+raw+`}`).locked(api.LockFormat)
	f.patch(path, `{`+raw+`}`).is(http.StatusOK)
	customer.delete(path).locked(api.LockFormat)
}

func TestACeilingHidesNoChangeFromALock(t *testing.T) {
	t.Parallel()
	f := newFixture(t, func(o *setup) {
		o.EndpointDefaults = []byte(`{"ordering":"key","max_in_flight":4,"locked":["max_in_flight"]}`)
	})
	customer := f.asManager()
	_, path := customer.createEndpoint(nowhere, "")
	f.patch(acme, `{"limits":{"max_in_flight":2}}`).is(http.StatusOK)

	customer.patch(path, `{"max_in_flight":null}`).locked(api.LockMaxInFlight)
	customer.patch(path, customer.get(path).body).is(http.StatusOK)
	customer.delete(path).is(http.StatusNoContent) // the next one would have the same
}

func TestATokensReplayJobLeavesALockedStatusAlone(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	failing := newReceiver(t, func(w http.ResponseWriter, _ *http.Request, _ []byte) { w.WriteHeader(http.StatusInternalServerError) })
	_, path := f.createEndpoint(failing, `,"retry":{"schedule":[],"disable_on_exhaustion":true},"locked":["status"]`)
	f.publish(`{"type":"a","data":1}`)
	f.await("the disabling", func() bool { return decode[api.Endpoint](f.get(path), http.StatusOK).Status == api.StatusDisabled })

	const preview = `{"select":"all","resume":true,"dry_run":true}`
	assert.Contains(t, f.asManager().post(acme+"/replays", preview).is(http.StatusOK).body, `"left_out":1`)
	assert.Contains(t, f.post(acme+"/replays", preview).is(http.StatusOK).body, `"left_out":0`)
}

func TestLocksInTheOperatorsDefaultsBindATokensNewEndpoint(t *testing.T) {
	t.Parallel()
	f := newFixture(t, func(o *setup) {
		o.EndpointDefaults = []byte(`{"rate_limit":5,"locked":["rate_limit","url"],"private_metadata":{"plan":"free"}}`)
	})
	customer := f.asManager()
	customer.post(acme+"/endpoints", `{"url":"`+nowhere+`","rate_limit":null}`).locked(api.LockRateLimit)
	customer.post(acme+"/endpoints", `{"url":"`+nowhere+`","locked":[]}`).locked("locked")
	e, path := customer.createEndpoint(nowhere, "")
	assert.Nil(t, e.PrivateMetadata)
	assert.JSONEq(t, `{"plan":"free"}`, string(decode[api.Endpoint](f.get(path), http.StatusOK).PrivateMetadata))
	customer.patch(path, `{"rate_limit":6}`).locked(api.LockRateLimit)
	customer.delete(path).is(http.StatusNoContent) // the next one would have the same locks

	_, path = f.createEndpoint(nowhere, `,"rate_limit":1`)
	customer.delete(path).locked(api.LockRateLimit)
}

func TestPrivateMetadataIsTheOperators(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	customer := f.asManager()
	_, path := f.createEndpoint(nowhere, `,"private_metadata":{"note":"MARKER","plan":1}`)
	const merged = `{"note":"MARKER","plan":2}`
	assert.JSONEq(t, merged, string(f.patched(path, `{"private_metadata":{"plan":2}}`).PrivateMetadata))
	f.patch(path, `{"private_metadata":[]}`).invalid("private_metadata")

	for _, reply := range []*response{
		customer.patch(path, `{"name":"mine"}`), customer.patch(path, customer.get(path).body), customer.post(path+"/secret/rotate", ``),
		customer.get(path + "?at=2999-01-01T00:00:00Z"), customer.get(acme + "/endpoints"), customer.get(path + "/history"),
	} {
		assert.NotRegexp(t, "MARKER|private", reply.is(http.StatusOK).body, reply.request)
	}
	for _, guess := range []string{merged, `{"plan":3}`, `null`} { // a right one gets the same answer
		customer.patch(path, `{"private_metadata":`+guess+`}`).locked("private_metadata")
	}
	customer.post(acme+"/endpoints", `{"url":"`+nowhere+`","private_metadata":{}}`).locked("private_metadata")
	assert.JSONEq(t, merged, string(decode[api.Endpoint](f.get(path), http.StatusOK).PrivateMetadata))

	history := list[api.Event](f, path+"/history?order=asc")
	assert.Equal(t, []string{"private_metadata"}, history[1].Data.Changed)
	assert.Len(t, list[api.Event](customer, path+"/history"), len(history)-1)
	assert.NotContains(t, f.get("/v1/tenants/_system/messages").body, "MARKER")
}
