package dashboard_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestAStaleFormShowsItsConflictsAndSavesNothing(t *testing.T) {
	server, tenant := setUp(t)
	receiver := blackbox.NewReceiver(t)
	v := signedIn(t, server, newToken(tenant, "manage").Str("token"))
	for _, c := range []struct {
		field, shown string
		theirs       J
		mine         map[string]string
	}{
		{"event_types", "It is now: a, theirs", J{"event_types": []string{"a", "theirs"}}, map[string]string{"event_types": "a, mine"}},
		{"headers", "The headers were changed", J{"headers": J{"X-Key": "theirs"}}, map[string]string{"header:X-Key": "remove"}},
		{"url", "It is now: " + receiver.URL, J{"url": receiver.URL + "?code=theirs"}, map[string]string{"url": receiver.URL + "?code=mine"}},
	} {
		endpoint := tenant.Endpoint(receiver, J{"url": receiver.URL + "?code=old", "event_types": []string{"a"}, "headers": J{"X-Key": "old"}})
		settings := endpointPage(tenant, endpoint) + "/settings"
		form := v.get(settings).form(settings)
		endpoint.Update(c.theirs)
		endpoint.Update(J{"timeout": "3s"})
		form.Set("name", "Mine")
		for name, text := range c.mine {
			form.Set(name, text)
		}

		refused := v.post(settings, form).expect(http.StatusConflict)
		assert.Contains(t, refused.textAt("about-"+c.field), "changed meanwhile")
		assert.Contains(t, refused.text(), c.shown)
		assert.Empty(t, endpoint.Read().Str("name"))
		v.post(settings, refused.form(settings)).expect(http.StatusOK)
		assert.JSONEq(t, `["Mine","3s"]`, endpoint.Read().Get("[name,timeout]").Raw)
	}
}

func TestASaveThatIsSentAgainIsNoConflict(t *testing.T) {
	server, tenant := setUp(t)
	receiver := blackbox.NewReceiver(t)
	v, settings := signedIn(t, server, adminKey(server)), endpointPage(tenant, tenant.Endpoint(receiver))+"/settings"
	form := v.get(settings).form(settings)
	form.Set("url", receiver.URL+"/twice")
	v.post(settings, form).expect(http.StatusOK)
	v.post(settings, form).expect(http.StatusOK)
}

func TestStaffLockFieldsAndTheTenantSeesThemLocked(t *testing.T) {
	server, tenant := setUp(t)
	endpoint := tenant.Endpoint(blackbox.NewReceiver(t), J{"filter": "true", "format": "raw"})
	base := endpointPage(tenant, endpoint)
	settings := base + "/settings"
	staff, customer := signedIn(t, server, adminKey(server)), signedIn(t, server, newToken(tenant, "manage").Str("token"))
	stale := customer.get(settings).form(settings)

	page := staff.get(settings)
	for _, lock := range api.Lock("").Values() {
		assert.Contains(t, page.source, `name="locked" value="`+lock+`"`)
	}
	form := page.form(settings)
	form["locked"] = []string{"url", "status", "filter", "format", "secret"}
	form.Set("private_metadata", `{"plan": "hush"}`)
	staff.post(settings, form).expect(http.StatusOK)

	page = customer.get(settings)
	assert.Regexp(t, `URL Locked.*Filter Locked.*Only the operator can rotate it`, page.text())
	assert.NotRegexp(t, `hush|Private|Pause|Disable the endpoint`, page.text())
	form = page.form(settings)
	form.Set("name", "Mine")
	assert.Contains(t, customer.post(settings+"/test", form).textAt("test-result"), "The test arrived")
	customer.post(settings, form).expect(http.StatusOK)
	assert.JSONEq(t, `["Mine",["filter","format","secret","status","url"],{"plan":"hush"}]`, endpoint.Read().Get("[name,locked,private_metadata]").Raw)
	assert.NotContains(t, customer.get(base+"/history").source, "hush")
	assert.Contains(t, customer.post(base+"/delete", nil).expect(http.StatusForbidden).text(), "locked")

	stale.Set("filter", "false")
	assert.Contains(t, customer.post(settings, stale).expect(http.StatusUnprocessableEntity).textAt("about-filter"), "Only the operator")

	form = staff.get(settings).form(settings)
	form.Del("locked")
	staff.post(settings, form).expect(http.StatusOK)
	assert.Equal(t, "[]", endpoint.Read().Get("locked").Raw)
}

func TestSettingsShowTheTenantsLimitsAndKeepWithinThem(t *testing.T) {
	server, tenant := setUp(t)
	settings := endpointPage(tenant, tenant.Endpoint(blackbox.NewReceiver(t))) + "/settings"
	tenant.Patch("", J{"limits": J{"max_in_flight": 4}}).Expect(http.StatusOK)
	v := signedIn(t, server, newToken(tenant, "manage").Str("token"))
	page := v.get(settings)
	assert.Contains(t, page.textAt("about-max_in_flight"), "limit is 4")
	form := page.form(settings)
	form.Set("max_in_flight", "5")
	assert.Contains(t, v.post(settings, form).expect(http.StatusUnprocessableEntity).textAt("about-max_in_flight"), "4")
}

func TestHistoryTellsEachChangeInWords(t *testing.T) {
	server, tenant := setUp(t)
	endpoint := tenant.Endpoint(blackbox.NewReceiver(t), J{"name": "Billing", "headers": J{"X-Key": "old"}})
	v, base := signedIn(t, server, newToken(tenant, "read").Str("token")), endpointPage(tenant, endpoint)
	latest := func() string {
		return textOf(v.get(base + "/history?type=endpoint.*").expect(http.StatusOK).elements("li")[0])
	}
	for _, c := range []struct {
		change J
		told   string
	}{
		{J{"timeout": "5s", "retry": J{"stop_on_4xx": true}}, `^Settings changed.*Give up after a 4xx: No → Yes Timeout: 15s → 5s$`},
		{J{"headers": J{"X-Key": "new"}}, `Extra headers: a hidden value was replaced`},
		{J{"max_in_flight": 1}, `Requests at once: set anew, and still 1$`},
		{J{"status": "disabled", "filter": "true"}, `^Disabled.*by hand. Filter: empty → true$`},
		{J{"status": "active"}, `^Enabled by the sender`},
		{J{"status": "paused"}, `^Paused`},
		{J{"status": "active"}, `^Resumed`},
	} {
		endpoint.Update(c.change)
		assert.Regexp(t, c.told, latest())
	}
	endpoint.Post("/secret/rotate", nil).Expect(http.StatusOK)
	assert.Regexp(t, `^Secret rotated.*The old secret signs too, until`, latest())
	assert.Contains(t, v.get(base).text(), "The old secret signs too, until")

	endpoint.Delete("").Expect(http.StatusNoContent)
	assert.Regexp(t, `^Deleted`, latest())
	assert.Regexp(t, `Billing Deleted http://127\.0\.0\.1.*Nothing more is sent`, v.get(base).expect(http.StatusOK).text())
}

func TestAnHTTPSReceiverIsAddedTestedMovedAndDeliveredTo(t *testing.T) {
	t.Parallel()
	trust := blackbox.TrustReceivers(t)
	if trust == nil {
		t.Skip("the receivers' certificate cannot be trusted on this system")
	}
	server := blackbox.Start(t, trust)
	tenant := server.Tenant(t)
	first, second := blackbox.NewReceiverOver(t, blackbox.TLS), blackbox.NewReceiverOver(t, blackbox.HTTP2)
	second.Secret = first.Secret
	v := signedIn(t, server, newToken(tenant, "manage").Str("token"))
	v.post(tenantPage(tenant)+"/endpoints/new", url.Values{"url": {first.URL}, "secret": {first.Secret}, "headers": {"X-Key: hidden"}}).expect(http.StatusOK)
	base := tenantPage(tenant) + "/endpoints/" + tenant.Get("/endpoints").Str("data.0.id")
	require.Contains(t, v.post(base+"/test", nil).textAt("test-result"), "The test arrived")
	assert.Equal(t, "hidden", first.Requests()[0].Header.Get("X-Key"))

	settings := base + "/settings"
	form := v.get(settings).form(settings)
	form.Set("url", second.URL)
	tested := v.post(settings+"/test", form).expect(http.StatusOK)
	assert.Regexp(t, `The test arrived.*not saved yet.*went without X-Key`, tested.textAt("test-result"))
	require.Equal(t, []int{1, 1}, []int{first.Count(), second.Count()})
	assert.Empty(t, second.Requests()[0].Header.Get("X-Key"))

	form = tested.form(settings)
	form.Set("header:X-Key", "remove")
	v.post(settings, form).expect(http.StatusOK)
	second.WaitAccepted(tenant.Publish("order.paid", `{}`))
	blackbox.Wait(t, "the delivery to show", func() bool { return strings.Contains(v.get(base+"/deliveries").textAt("deliveries"), "200 OK") })
}
