package svix

import (
	"encoding/base64"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	sdk "github.com/svix/svix-webhooks/go"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestAnEndpointBehavesAsSvixsUsersExpect(t *testing.T) {
	t.Parallel()
	d, receiver := newDialect(t), blackbox.NewReceiver(t).SkipVerifying()
	app, secret := d.makeApp(t), base64.StdEncoding.EncodeToString([]byte("twenty-four bytes of key"))
	id := d.Post(app+"/endpoint", receiver.Fields(blackbox.J{
		"uid": "main", "secret": secret, "version": 1, "filterTypes": nil, "eventTypes": []string{"a"}, "headers": blackbox.J{"X-One": "1", "X-Two": "2"},
	})).Expect(201).Str("id")
	endpoint, own := app+"/endpoint/main", d.Server.TenantNamed(t, d.Get(app).Str("id"))
	assert.JSONEq(t, `["raw","svix","best_effort",64,"30s",["5s","5m","30m","2h","5h","10h","10h"],["a"]]`,
		own.Get("/endpoints/"+id).Expect(200).Get("[format,header_prefix,ordering,max_in_flight,timeout,retry.schedule,event_types]").Raw)
	assert.Equal(t, "whsec_"+secret, d.Get(endpoint+"/secret").Expect(200).Str("key"))

	d.Patch(endpoint+"/headers", `{"headers":{"x-one":null,"X-Three":"3"}}`).Expect(204)
	assert.JSONEq(t, `{"headers":{},"sensitive":["X-Three","X-Two"]}`, string(d.Get(endpoint+"/headers").Expect(200).Body))
	for range 2 {
		d.WithHeader("idempotency-key", "once").Post(endpoint+"/secret/rotate", `{"key":null}`).Expect(204)
	}
	rotated := d.Get(endpoint + "/secret").Str("key")
	assert.NotEqual(t, "whsec_"+secret, rotated)

	own.Publish("b", `1`)
	message := own.Publish("a", `{"z": 1}`)
	request := receiver.WaitRequests(1)[0]
	assert.Equal(t, []string{`{"z": 1}`, message, "", "2", "3"},
		[]string{string(request.Body), request.Header.Get("svix-id"), request.Header.Get("X-One"), request.Header.Get("X-Two"), request.Header.Get("X-Three")})
	assert.Len(t, strings.Fields(request.Header.Get("svix-signature")), 2, "one rotation")
	for _, key := range []string{secret, rotated} {
		verifier, err := sdk.NewWebhook(key)
		require.NoError(t, err)
		require.NoError(t, verifier.Verify(request.Body, request.Header))
	}

	d.Do(http.MethodPut, endpoint+"/headers", `{"headers":{"X-Four":"4","X-Five":"5"}}`).Expect(204)
	d.Patch(endpoint+"/headers", `{"headers":{},"deleteHeaders":["x-five"]}`).Expect(204)
	assert.JSONEq(t, `["X-Four"]`, d.Get(endpoint+"/headers").Get("sensitive").Raw)

	own.Patch("/endpoints/main", `{"secret":"a secret that is plain text"}`).Expect(200)
	assert.Equal(t, "whsec_"+base64.StdEncoding.EncodeToString([]byte("a secret that is plain text")), d.Get(endpoint+"/secret").Str("key"))
}

func TestAnImportedEndpointKeepsItsIDThroughChanges(t *testing.T) {
	t.Parallel()
	d := newDialect(t)
	const app, id = "app_1srOrx2ZWZBpBUvZwXKQmoEYga2", "ep_1srOrx2ZWZBpBUvZwXKQmoEYga2"
	own, endpoint := d.Server.TenantNamed(t, app), "/app/"+app+"/endpoint/"+id
	own.Post("/endpoints", `{"url":"https://me:password@receiver.invalid","former_id":"`+id+`","status":"paused","timeout":"9s"}`).Expect(201)
	const shown = "[id,uid,description,disabled,filterTypes,eventTypes,channels,rateLimit,metadata]"

	patched := d.Patch(endpoint, `{"uid":"u","description":"d","filterTypes":["a"],"channels":["c"],"throttleRate":3,"metadata":{"k":"v"}}`).Expect(200)
	assert.JSONEq(t, `["`+id+`","u","d",false,["a"],["a"],["c"],3,{"k":"v"}]`, patched.Get(shown).Raw)
	patched = d.Patch("/app/"+app+"/endpoint/u", `{"channels":null,"metadata":{"l":"w"}}`).Expect(200)
	assert.JSONEq(t, `["`+id+`","u","d",false,["a"],["a"],3,{"l":"w"}]`, patched.Get(shown).Raw)
	replaced := d.Do(http.MethodPut, endpoint, blackbox.J{"url": patched.Str("url"), "disabled": false}).Expect(200)
	assert.JSONEq(t, `["`+id+`","",false,{}]`, replaced.Get(shown).Raw)
	assert.NotContains(t, replaced.Str("url"), "password")
	assert.JSONEq(t, `["paused","9s",["*"]]`, own.Get("/endpoints/"+id).Get("[status,timeout,event_types]").Raw)

	assert.True(t, d.Patch(endpoint, `{"disabled":true}`).Get("disabled").Bool())
	d.Patch(endpoint, `{"disabled":false}`).Expect(200)
	assert.Equal(t, "active", own.Get("/endpoints/"+id).Str("status"))

	d.Get(d.makeApp(t) + "/endpoint/" + id).Expect(404)
	d.Delete(endpoint).Expect(204)
	d.Get(endpoint).Expect(404)
	own.Post("/endpoints", `{"url":"https://receiver.invalid","former_id":"`+id+`"}`).Expect(201)
}
