package dashboard_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestStaffLimitSuspendAndDeleteATenantWhosePortalSaysSo(t *testing.T) {
	server, tenant := setUp(t)
	endpoint := tenant.Endpoint(blackbox.NewReceiver(t))
	staff, base := signedIn(t, server, adminKey(server)), tenantPage(tenant)
	settings := base + "/settings"

	form := staff.get(settings).form(settings)
	form.Set("name", "<Acme>")
	form.Set("external_id", "crm-"+tenant.Name)
	form.Set("metadata", `{"plan": "gold"}`)
	form.Set("limits.event_types", "order.*, user.created")
	form.Set("limits.endpoints", "-1")
	assert.Contains(t, staff.post(settings, form).expect(http.StatusUnprocessableEntity).textAt("about-limits.endpoints"), "an empty field for the default")
	form.Set("limits.endpoints", "1000000")
	saved := staff.post(settings, form).expect(http.StatusOK)
	assert.Contains(t, saved.text(), "<Acme>")
	stored := tenant.Get("")
	assert.JSONEq(t, `[1000000, ["order.*", "user.created"], "gold"]`, stored.Get("[limits.endpoints,limits.event_types,metadata.plan]").Raw)
	assert.Equal(t, "crm-"+tenant.Name, stored.Str("external_id"))
	staff.post(settings, saved.form(settings)).expect(http.StatusOK)
	assert.Equal(t, stored.Body, tenant.Get("").Body, "an untouched form changes nothing")
	assert.Contains(t, staff.post(settings, form).expect(http.StatusUnprocessableEntity).text(), "Someone has changed this tenant")

	customer := signedIn(t, server, newToken(tenant, "manage").Str("token"))
	assert.NotContains(t, customer.get(base).text(), "suspended")
	customer.get(settings).expect(http.StatusNotFound)
	suspended := staff.post(base+"/status", saved.form(base+"/status"))
	tenant.Publish("order.paid", "1")
	endpoint.WaitDeliveries("suspended")
	seen := customer.get(endpointPage(tenant, endpoint) + "/deliveries").text()
	assert.Contains(t, seen, "This account is suspended.")
	assert.Contains(t, seen, "Read only")
	customer.post(base+"/status", url.Values{"status": {"active"}}).expect(http.StatusForbidden)
	staff.post(base+"/status", suspended.form(base+"/status"))
	endpoint.WaitDeliveries("succeeded")

	staff.post(base+"/delete", url.Values{"confirm": {"another"}}).expect(http.StatusUnprocessableEntity)
	tenant.Get("").Expect(http.StatusOK)
	staff.post(base+"/delete", url.Values{"confirm": {tenant.Name}}).expect(http.StatusOK)
	tenant.Get("").Expect(http.StatusNotFound)
}
