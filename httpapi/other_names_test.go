package httpapi

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/api"
)

func TestNoUseMakesATenantOfAnothersExternalID(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	const shadow, message = "/v1/tenants/the-uid", `{"type":"a","data":1}`
	f.call(http.MethodPut, acme, `{"external_id":"the-uid"}`).is(http.StatusCreated)

	for path, body := range map[string]string{
		"/messages": message, "/endpoints": `{"url":"` + nowhere + `"}`, "/tokens": `{"scope":"read"}`, "/sources": sourceBody,
	} {
		f.post(shadow+path, body).refused(http.StatusConflict, api.CodeExternalIDTaken, "tenant")
	}
	f.call(http.MethodPut, shadow, `{}`).refused(http.StatusConflict, api.CodeExternalIDTaken, "tenant")
	f.get(shadow).refused(http.StatusNotFound, api.CodeTenantNotFound, "")

	f.patch(acme, `{"external_id":"acme"}`).is(http.StatusOK)
	f.publish(message)
	f.createEndpoint(nowhere, "")
	f.post(shadow+"/messages", message).is(http.StatusAccepted)
}

// A producer may pass on a name that its customer has chosen.
func TestNoUIDLeadsToTheSystemTenant(t *testing.T) {
	t.Parallel()
	f := newFixture(t, func(o *setup) { o.web.SvixAPI = true })
	const app = `{"name":"a","uid":"_system"}`
	f.post("/api/v1/app", app).is(http.StatusUnprocessableEntity)
	f.createEndpoint(nowhere, "") // its notice makes the tenant

	f.post("/api/v1/app?get_if_exists=true", app).is(http.StatusUnprocessableEntity)
	f.post("/api/v1/auth/app-portal-access/_system", `{"application":`+app+`}`).is(http.StatusUnprocessableEntity)
	f.post("/api/v1/auth/app-portal-access/_system", `{}`).is(http.StatusNotFound)
	f.get("/api/v1/app/_system/msg").is(http.StatusNotFound)
}

// A client that deleted the endpoint ".." would ask to delete its tenant.
func TestNoExternalIDLeadsUpThePath(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	_, path := f.createEndpoint(nowhere, "")
	for _, name := range []string{".", ".."} {
		f.post(acme+"/endpoints", `{"url":"`+nowhere+`","external_id":"`+name+`"}`).invalid("external_id")
		f.patch(path, `{"external_id":"`+name+`"}`).invalid("external_id")
		f.patch(acme, `{"external_id":"`+name+`"}`).invalid("external_id")
	}
	assert.Equal(t, new("../a"), f.patched(path, `{"external_id":"../a"}`).ExternalID)
}
