package dashboard_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestRotatingUnderALegacyHeaderSuggestsNoOverlap(t *testing.T) {
	server, tenant := setUp(t)
	receiver := blackbox.NewReceiver(t)
	plain, legacy := endpointPage(tenant, tenant.Endpoint(receiver)),
		endpointPage(tenant, tenant.Endpoint(receiver, J{"legacy_signature": J{"header": "X-Signature"}}))
	v := signedIn(t, server, adminKey(server))
	assert.Equal(t, "24h", v.get(plain+"/settings").form(plain+"/rotate").Get("overlap"))

	settings := v.get(legacy + "/settings")
	assert.Contains(t, settings.textAt("rotate"), "X-Signature holds one signature")
	v.post(legacy+"/rotate", settings.form(legacy+"/rotate")).expect(http.StatusUnprocessableEntity)
	assert.Contains(t, v.post(legacy+"/rotate", url.Values{"overlap": {"0s"}}).expect(http.StatusOK).textAt("secret"), "whsec_")
}

func TestChangingTheSchemeShowsWhatTheReceiverNeeds(t *testing.T) {
	server, tenant := setUp(t)
	receiver := blackbox.NewReceiver(t).SkipVerifying()
	endpoint := tenant.Endpoint(receiver)
	v, settings := signedIn(t, server, adminKey(server)), endpointPage(tenant, endpoint)+"/settings"
	choose := func(scheme string) *page {
		form := v.get(settings).form(settings)
		form.Set("signature", scheme)
		return v.post(settings, form).expect(http.StatusOK)
	}
	asymmetric := choose("ed25519")
	assert.Contains(t, asymmetric.text(), endpoint.Read().Str("public_key"))
	assert.Empty(t, asymmetric.textAt("secret"))

	secret := choose("hmac").textAt("secret")
	endpoint.Post("/test", nil).Expect(http.StatusOK)
	require.NoError(t, receiver.WaitRequests(1)[0].Verify(secret))
}

func TestAMaskedHeaderHasToBeTypedAgainForAnotherHost(t *testing.T) {
	server, tenant := setUp(t)
	first, second := blackbox.NewReceiver(t), blackbox.NewReceiver(t).SkipVerifying()
	endpoint := tenant.Endpoint(first, J{"url": first.URL + "/?code=hidden", "headers": J{"X-Key": "hidden"}})
	v, settings := newVisitor(t, server), endpointPage(tenant, endpoint)+"/settings"
	shown := v.get(newToken(tenant, "manage").Str("portal_url") + "&next=" + settings)
	assert.NotContains(t, shown.source, "code=hidden")

	form := shown.form(settings)
	form.Set("url", second.URL)
	refused := v.post(settings, form).expect(http.StatusUnprocessableEntity)
	assert.Contains(t, refused.textAt("about-headers"), "give the value of X-Key again")
	form = refused.form(settings)
	form.Set("headers", "x-key: typed")
	assert.Contains(t, v.post(settings, form).expect(http.StatusUnprocessableEntity).textAt("about-headers"), "is saved already")
	form.Del("headers")
	form.Set("header:X-Key", "replace")
	assert.Contains(t, v.post(settings, form).expect(http.StatusUnprocessableEntity).textAt("about-headers"), "Give the new value of X-Key")
	form.Set("header-value:X-Key", "typed")
	v.post(settings, form).expect(http.StatusOK)
	endpoint.Post("/test", nil).Expect(http.StatusOK)
	assert.Equal(t, "typed", second.WaitRequests(1)[0].Header.Get("X-Key"))
}

func TestOnlyTheAdminIsOfferedToEnableWhatTheAdminDisabled(t *testing.T) {
	server, tenant := setUp(t)
	endpoint := tenant.Endpoint(blackbox.NewReceiver(t), J{"status": "disabled"})
	tenant.Publish("order.paid", `{}`)
	customer, base := signedIn(t, server, newToken(tenant, "manage").Str("token")), endpointPage(tenant, endpoint)

	barred := customer.get(base + "/replays?select=missed").expect(http.StatusOK)
	assert.Contains(t, barred.textAt("endpoint-condition"), "Only the operator can enable it")
	assert.Empty(t, barred.textAt("endpoint-switch"))
	assert.NotContains(t, barred.form(base+"/replays"), "resume")
	assert.Contains(t, customer.post(base+"/status", url.Values{"status": {"active"}}).expect(http.StatusForbidden).text(), "Only the operator")
	assert.Equal(t, "Enable", signedIn(t, server, adminKey(server)).get(base).textAt("endpoint-switch"))
}

func TestEnablingWhatHooklineDisabledCatchesUpUnlessAskedNotTo(t *testing.T) {
	server, tenant := setUp(t)
	v := signedIn(t, server, newToken(tenant, "manage").Str("token"))
	catching, skipping := blackbox.NewReceiver(t, blackbox.Status(http.StatusGone), blackbox.Status(http.StatusOK)),
		blackbox.NewReceiver(t, blackbox.Status(http.StatusGone), blackbox.Status(http.StatusOK))
	endpoints := []blackbox.Endpoint{tenant.Endpoint(catching), tenant.Endpoint(skipping)}
	tenant.Publish("order.paid", `1`)
	for _, endpoint := range endpoints {
		endpoint.WaitField("status", "disabled")
	}
	missed := tenant.Publish("order.paid", `2`)

	first, second := endpointPage(tenant, endpoints[0]), endpointPage(tenant, endpoints[1])
	assert.Regexp(t, "gets what it has missed.*Enable without catching up", v.get(second).textAt("endpoint-condition"))
	v.post(first+"/status", url.Values{"status": {"active"}}).expect(http.StatusOK)
	v.post(second+"/status", url.Values{"status": {"active"}, "catch_up": {"false"}}).expect(http.StatusOK)
	later := tenant.Publish("order.paid", `3`)
	catching.WaitAccepted(missed, later)
	skipping.WaitAccepted(later)
	assert.NotContains(t, skipping.IDs(), missed)
	assert.NotContains(t, v.get(first+"/history").expect(http.StatusOK).text(), "disabled_by")
}

func TestThePortalShowsASecretAgainWhereThatIsAllowed(t *testing.T) {
	closed, closedTenant := setUp(t)
	receiver := blackbox.NewReceiver(t).SkipVerifying()
	page := endpointPage(closedTenant, closedTenant.Endpoint(receiver))
	admin := signedIn(t, closed, adminKey(closed))
	assert.NotContains(t, admin.get(page+"/settings").text(), "Show the secret")
	admin.post(page+"/reveal", nil).expect(http.StatusForbidden)

	server := blackbox.Start(t, blackbox.Env{"HOOKLINE_REVEAL_SECRETS": "true"})
	tenant, v := server.Tenant(t), newVisitor(t, server)
	endpoint := tenant.Endpoint(receiver, J{"external_id": "crm/17", "secret": "<b>sixteen characters"})
	page = endpointPage(tenant, endpoint)
	v.get(newToken(tenant, "manage").Str("portal_url"))
	settings := v.get(tenantPage(tenant) + "/endpoints/crm%2F17/settings").expect(http.StatusOK)
	shown := v.post(page+"/reveal", settings.form(page+"/reveal")).expect(http.StatusOK)
	assert.Equal(t, "<b>sixteen characters", shown.textAt("secret"))
	assert.NotContains(t, shown.text(), "only this once")
	assert.Empty(t, v.get(page+"/settings").textAt("secret"))
	assert.Contains(t, v.get(tenantPage(tenant)+"/audit").text(), "Read a signing secret")
	assert.Equal(t, "<b>sixteen characters\n", server.Command("endpoints", "secret", "-t", tenant.Name, "crm/17").Run(t).Stdout())

	endpoint.Update(J{"locked": []string{"secret"}})
	assert.NotContains(t, v.get(page+"/settings").text(), "Show the secret")
	v.post(page+"/reveal", nil).expect(http.StatusForbidden)
	v.get(tenantPage(tenant) + "/endpoints/nobody").expect(http.StatusNotFound)
}
