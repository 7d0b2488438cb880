package dashboard_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestOneSearchLeadsToWhatItFinds(t *testing.T) {
	server, tenant := setUp(t)
	endpoint := tenant.Endpoint(blackbox.NewReceiver(t))
	message := tenant.PublishAll(blackbox.Message{Type: "a", Data: "1", IdempotencyKey: "order of " + tenant.Name})[0]
	staff, customer := signedIn(t, server, adminKey(server)), signedIn(t, server, newToken(tenant, "read").Str("token"))
	for text, want := range map[string]string{
		"webhook-id: " + message + ".": tenantPage(tenant) + "/messages/" + message,
		"order of " + tenant.Name:      tenantPage(tenant) + "/messages/" + message,
		endpoint.ID:                    endpointPage(tenant, endpoint),
	} {
		assert.Equal(t, want, staff.get("/ui/find?q="+url.QueryEscape(text)).expect(http.StatusOK).url.Path, text)
		assert.Equal(t, want, customer.get("/ui/find?q="+url.QueryEscape(text)).expect(http.StatusOK).url.Path, text)
	}

	tenant.Patch("", J{"name": "Société " + endpoint.ID[3:]}).Expect(http.StatusOK)
	endpoint.Update(J{"name": "At société " + endpoint.ID[3:]})
	part := url.QueryEscape(strings.ToUpper("été " + endpoint.ID[3:]))
	found := staff.get("/ui/find?q=" + part).expect(http.StatusOK)
	assert.Contains(t, found.textAt("found-tenants"), tenant.Name)
	assert.Contains(t, found.textAt("found-endpoints"), "At société")
	assert.Contains(t, staff.get("/ui/tenants?sort=backlog&q="+part).expect(http.StatusOK).textAt("tenants"), tenant.Name)
	assert.Contains(t, staff.get("/ui/tenants?q=no-"+part).expect(http.StatusOK).textAt("tenants"), "No tenant matches")
	assert.NotEmpty(t, staff.get("/ui/find?tenant=not+one&q="+part).expect(http.StatusUnprocessableEntity).textAt("about-tenant"))
}

func TestAnUnknownTenantIsNotInvented(t *testing.T) {
	server, known := setUp(t)
	unknown := server.TenantNamed(t, known.Name+"-misspelt")
	v := signedIn(t, server, adminKey(server))
	v.get("/ui/find?q=" + unknown.Name).expect(http.StatusNotFound)
	assert.Contains(t, v.get(tenantPage(unknown)).expect(http.StatusNotFound).text(), "No tenant has this id")
	v.post(tenantPage(unknown)+"/portal", url.Values{"scope": {"manage"}, "expires_in": {"1h"}}).expect(http.StatusNotFound)
	unknown.Get("").Expect(http.StatusNotFound)

	assert.Equal(t, tenantPage(unknown), v.post("/ui/new-tenant", url.Values{"id": {unknown.Name}, "name": {"Meant"}}).expect(http.StatusOK).url.Path)
	for _, id := range []string{unknown.Name, "a/b", ""} {
		assert.NotEmpty(t, v.post("/ui/new-tenant", url.Values{"id": {id}}).expect(http.StatusUnprocessableEntity).textAt("about-id"), id)
	}
	assert.Equal(t, "Meant", unknown.Get("").Str("name"))
}
