package httpapi

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
)

func TestATenantIsPutWholeAndPatchedInPart(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.get(acme).refused(http.StatusNotFound, api.CodeTenantNotFound, "")
	f.call(http.MethodPatch, acme, `{"status":"suspended"}`).refused(http.StatusNotFound, api.CodeTenantNotFound, "")
	created := f.call(http.MethodPut, acme, `{"name":"Acme","metadata":{"plan":"gold","seats":1.0},"limits":{"endpoints":0,"event_types":["a.*"]}}`)
	assert.Equal(t, new(0), decode[api.TenantRecord](created, http.StatusCreated).EffectiveLimits.Endpoints)
	repeated := f.call(http.MethodPut, acme, created.body)
	assert.Equal(t, http.StatusOK, repeated.status)
	assert.Equal(t, created.body, repeated.body, "sent back, it changes nothing")

	patched := decode[api.TenantRecord](f.call(http.MethodPatch, acme, `{"metadata":{"plan":null},"limits":{"endpoints":null,"rate_limit":2}}`), http.StatusOK)
	assert.Equal(t, "Acme", patched.Name)
	assert.Equal(t, `{"seats":1.0}`, string(patched.Metadata))
	assert.Equal(t, api.TenantLimits{RateLimit: new(2.0), EventTypes: []api.TypePattern{"a.*"}}, patched.Limits)
	assert.Equal(t, new(engine.DefaultTokenEndpoints), patched.EffectiveLimits.Endpoints)
	f.call(http.MethodPatch, acme, `{"name":"Stale"}`, "If-Match", created.header.Get("ETag")).refused(http.StatusPreconditionFailed, api.CodePreconditionFailed, "")
	f.call(http.MethodDelete, acme, "", "If-Match", created.header.Get("ETag")).refused(http.StatusPreconditionFailed, api.CodePreconditionFailed, "")
	assert.NotContains(t, f.as(f.createToken(acme, `{"scope":"read"}`).Token).get(acme).body, "seats")

	for field, body := range map[string]string{
		"name": `{"name":"a\u0000"}`, "metadata": `{"metadata":[]}`, "status": `{"status":"paused"}`,
		"limits.endpoints": `{"limits":{"endpoints":-1}}`, "limits.publish_rate": `{"limits":{"publish_rate":0}}`,
		"limits.rate_limit": `{"limits":{"rate_limit":-1}}`, "limits.max_in_flight": `{"limits":{"max_in_flight":257}}`,
		"limits.event_types": `{"limits":{"event_types":[]}}`,
	} {
		f.call(http.MethodPatch, acme, body).refused(http.StatusUnprocessableEntity, api.CodeInvalidField, field)
	}
	replaced := f.call(http.MethodPut, acme, `{}`)
	assert.Contains(t, replaced.body, `"limits":{"endpoints":null,"publish_rate":null,"rate_limit":null,"max_in_flight":null}`)
	assert.Empty(t, decode[api.TenantRecord](replaced, http.StatusOK).Name)
}

func TestWithoutALimitOnlyTheAdminMakesEndpointsWithoutEnd(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	customer := f.as(f.createToken(acme, `{"scope":"manage"}`).Token)
	var last string
	for range engine.DefaultTokenEndpoints {
		_, last = customer.createEndpoint(nowhere, "")
	}
	customer.post(acme+"/endpoints", `{"url":"`+nowhere+`"}`).refused(http.StatusForbidden, api.CodeLimitExceeded, "")
	assert.Equal(t, http.StatusNoContent, customer.call(http.MethodDelete, last, "").status)
	customer.createEndpoint(nowhere, "")
	f.createEndpoint(nowhere, "")
	assert.Equal(t, engine.DefaultTokenEndpoints+1, decode[api.TenantRecord](f.get(acme), http.StatusOK).Endpoints)
}
